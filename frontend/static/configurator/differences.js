// Everything in which two builds differ, from their price lines, so that the rows add up to the difference in price.

import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { difference } from "./describe.js";

const NOTHING = { words: "None", price: 0 };

function summaries(lines) {
  const found = new Map();
  for (const [id, own] of Map.groupBy(lines, (line) => line.attribute)) {
    const prices = own.map((line) => line.price);
    found.set(id, {
      label: own[0].attribute_label,
      isCharge: own[0].kind === "charge",
      words: own.map(({ quantity, label }) => (quantity > 1 ? `${quantity} × ${label}` : label)).join(", "),
      price: prices.includes(null) ? null : prices.reduce((sum, each) => sum + each),
    });
  }
  return found;
}

/** By attribute or charge: `id`, `label`, the words `before` and `after`, and the `extra` price, or null if unknown. */
export function differences(linesBefore, linesAfter) {
  const [before, after] = [summaries(linesBefore), summaries(linesAfter)];
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((id) => {
    const [was, is] = [before.get(id) ?? NOTHING, after.get(id) ?? NOTHING];
    if (was.words === is.words && was.price === is.price) return [];
    const { label, isCharge } = after.get(id) ?? was;
    const extra = was.price == null || is.price == null ? null : is.price - was.price;
    return [{ id, label, extra, ...(!isCharge && { before: was.words, after: is.words }) }];
  });
}

export const differenceRow = ({ label, before, after, extra }) =>
  h(
    "p.swap",
    h("span.small.muted", label),
    before !== after && h("span", h("del", before), " ", icon("next"), h("span.visually-hidden", "becomes"), " ", h("b", after)),
    extra ? h("span.number.swap-price", difference(extra)) : null,
  );
