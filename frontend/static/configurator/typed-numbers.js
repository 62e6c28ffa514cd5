// Numbers as people type them, whichever way their country writes them.

const TYPED = /^[^\d.,-]*(-?)([\d.,]*\d)(?:[.,:]-*)?(k(?!\p{L}))?[^\d.,]*\.?$/iu;
const GROUPED = /^[1-9]\d{0,2}(?:([.,])(?:\d{2,3}\1)*\d{3})$/;
const MEASURES = /([\d.,'’\s]*\d)\s*([^\d\s.,]+)[.,]?/gy;
const DECIMAL_MARK = new Intl.NumberFormat().formatToParts(0.5).find(({ type }) => type === "decimal").value;

/**
 * What "1.200", "€ 1 200,50", "1200,-" or "1.5k" can mean, the likeliest first; nothing if it is no number.
 * `isFine` says that thousandths matter, so that the visitor's own decimal mark is taken as one.
 */
export function readings(text, isFine) {
  const [, sign, digits, thousands] = TYPED.exec(text.replace(/[\s'’]/g, "").replace("−", "-")) ?? [];
  if (!digits) return [];
  const plain = (whole) => whole.replace(/[.,]/g, "");
  const [, whole = digits, mark, fraction = ""] = /^(.*)([.,])(\d+)$/.exec(digits) ?? [];
  const isDecimal = /^\d*$/.test(whole) || (GROUPED.test(whole) && !whole.includes(mark));
  const found = [GROUPED.test(digits) && plain(digits), isDecimal && `${plain(whole)}.${fraction}`];
  if (thousands || (isFine && mark === DECIMAL_MARK)) found.reverse();
  return found.filter(Boolean).map((number) => Number(`${sign}${number}e${thousands ? 3 : 0}`));
}

/** The `readings` of "280 cm" or "8 ft 6 in" in a number attribute's own unit. A unit that it cannot convert gives none. */
export function measureReadings(text, { unit, conversions, step }) {
  const terms = [...text.toLowerCase().matchAll(MEASURES)];
  const isWhole = terms.reduce((length, [term]) => length + term.length, 0) === text.length;
  if (isWhole && terms.every(([, , name]) => Object.hasOwn(conversions, name))) {
    const [first, ...rest] = terms.map(([, digits, name]) => readings(digits, step < conversions[name]).map((size) => size * conversions[name]));
    return first.map((size) => rest.reduce((sum, [more]) => sum + more, size));
  }
  const bare = text.replace(unit || /$/, "");
  return /\p{L}|["”'’]$/u.test(bare) ? [] : readings(bare, step < 1);
}
