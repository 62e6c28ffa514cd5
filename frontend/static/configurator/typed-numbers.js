// Numbers as people type them, whichever way their country writes them.

const TYPED = /^[^\d.,-]*(-?)([\d.,]*\d)(?:[.,:]-*)?(k(?!\p{L}))?[^\d.,]*\.?$/iu;
const GROUPED = /^[1-9]\d{0,2}(?:([.,])(?:\d{2,3}\1)*\d{3})$/;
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
