// Numbers as the visitor's locale writes them.

const currencies = new Map();

function currencyFormat(currency, signDisplay = "auto") {
  const key = currency + signDisplay;
  if (!currencies.has(key)) {
    currencies.set(key, new Intl.NumberFormat(undefined, { style: "currency", currency, signDisplay }));
  }
  return currencies.get(key);
}

/** Minor units in one major unit: 100 for EUR, 1 for JPY. */
export const minorUnits = (currency) => 10 ** currencyFormat(currency).resolvedOptions().maximumFractionDigits;

/** An amount in minor units. `signed` writes a difference: +€20.00. */
export function money(amount, currency, { signed = false } = {}) {
  if (amount == null) return "No price";
  return currencyFormat(currency, signed ? "exceptZero" : "auto").format(amount / minorUnits(currency));
}

export const number = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 }).format;

export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

export const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
