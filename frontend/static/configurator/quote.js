// A complete build as a priced table: on paper, and before ordering.

import { $, fill, h } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { writeAddress } from "./address.js";
import { valueOf } from "./catalogue.js";
import { figure, figures, isPart, price } from "./describe.js";
import { note } from "./notes.js";
import { chosen, state } from "./store.js";

/** A question with several answers, which the shopper left open. */
export const isAssumed = ({ id, category, value_count: count }) => !category && count > 1 && !(id in state.selections);

/**
 * Every value that an order would store. The first argument has the fields of a completion.
 * With `answer`, each question that the shopper left open gets a button that calls it.
 */
export function buildTable({ selections, price: each, price_excl_vat: netEach }, answer, quantity = 1) {
  const { attributes, vat_percent: vat } = state.product;
  const total = each == null ? null : each * quantity;
  const net = quantity === 1 ? netEach : Math.round((total * 100) / (100 + vat));
  const line = (attribute) => {
    const value = valueOf(attribute, selections[attribute.id]);
    const part = isPart(attribute, value.id);
    const selected = attribute.id in state.selections;
    if (attribute.category && !part) return null;
    const change =
      answer &&
      isAssumed(attribute) &&
      h("button.link", { "aria-label": `Change ${attribute.label}`, onclick: () => answer(attribute) }, "Change");
    return h(
      "tr",
      h("th", { scope: "row" }, attribute.label),
      h("td", value.label, " ", !selected && h("span.badge.info", "Default"), " ", change),
      h("td.number", (Boolean(value.price) || (part && total != null)) && price(value.price)),
    );
  };
  const without = attributes.filter(
    (attribute) => attribute.category && !isPart(attribute, selections[attribute.id]),
  );
  const sum = (label, words) => h("tr", h("th", { scope: "row", colspan: 2 }, label), h("td.number", words));
  return h(
    "table.build",
    h(
      "tbody",
      attributes.map(line),
      without.length > 0 &&
        h(
          "tr",
          h("th", { scope: "row" }, "Left out"),
          h("td.muted", { colspan: 2 }, without.map(({ label }) => label).join(", ")),
        ),
    ),
    h(
      "tfoot",
      quantity > 1 && [total != null && sum("Price each", price(each)), sum("Quantity", number(quantity))],
      total != null &&
        vat > 0 && [sum("Without VAT", price(net)), sum(`VAT ${number(vat)}%`, price(total - net))],
      sum("Total", total == null ? "On request" : price(total)),
    ),
  );
}

export const shareableLink = () => new URL(writeAddress(state), location.href).href;

/** Fills the section that takes the page's place in print. */
export function drawQuote() {
  const { product, check, pending } = state;
  if (!check?.consistent || pending)
    return fill($("#quote"), h("p", "There is no quote: these choices are not confirmed to fit together."));
  const selections = Object.fromEntries(
    product.attributes.map((attribute) => [attribute.id, chosen(attribute)]),
  );
  fill(
    $("#quote"),
    h("h1", `Quote for your ${product.label}`),
    h("p.muted", new Date().toLocaleDateString(undefined, { dateStyle: "long" })),
    buildTable({ ...check, selections }),
    h(
      "p",
      figures(check)
        .map(({ label, value, unit }) => `${label}: ${figure(value, unit)}`)
        .join(" · "),
    ),
    check.notes.map(({ severity, message }) => note({ severity, message })),
    h("p.small", "Open this build again: ", h("a", { href: shareableLink() }, shareableLink())),
  );
}
