// Numbers as the visitor's locale writes them.

const currencies = new Map();

/** An amount in minor units, which have `decimals` digits (by default, as the browser has it). `signed` writes a difference: +€20. */
export function money(amount, currency, { decimals, signed = false } = {}) {
  if (amount == null) return "No price";
  const key = `${currency} ${decimals} ${signed}`;
  if (!currencies.has(key)) {
    const sign = signed && { signDisplay: "exceptZero", trailingZeroDisplay: "stripIfInteger" };
    currencies.set(
      key,
      new Intl.NumberFormat(undefined, {
        style: "currency",
        currency,
        minimumFractionDigits: decimals,
        ...sign,
      }),
    );
  }
  const format = currencies.get(key);
  return format.format(amount / 10 ** (decimals ?? format.resolvedOptions().maximumFractionDigits));
}

export const number = new Intl.NumberFormat(undefined, { maximumFractionDigits: 2 }).format;

export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

export const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
