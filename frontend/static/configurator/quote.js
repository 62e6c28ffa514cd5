// A complete build as a priced table: on paper, and before ordering.

import { $, fill, h } from "../shared/dom.js";
import { number, plural } from "../shared/format.js";
import { writeAddress } from "./address.js";
import { figure, figures, lineWords, price } from "./describe.js";
import { note } from "./notes.js";
import { counts, NONE } from "./selections.js";
import { state } from "./store.js";

const isEmpty = (line) => (line.kind === "text" ? !line.text : line.value === NONE);

/** The facts about the shopper that the build has an answer for, though neither they nor the shop gave it. */
export const unansweredFacts = (check) =>
  [...state.product.byId.values()].filter((attribute) => {
    const { id, kind, about_shopper: isFact } = attribute;
    if (!isFact || id in state.selections || check.attributes[id].hidden || attribute.value_count === 1) return false;
    const isLeftEmpty = kind !== "choice" && check.lines.some((line) => line.attribute === id && isEmpty(line));
    return !isLeftEmpty && JSON.stringify(check.attributes[id].default) !== JSON.stringify(attribute.default);
  });

/** The attributes that apply, each with its lines. */
function shownLines(check) {
  const unanswered = unansweredFacts(check);
  const lines = Map.groupBy(check.lines.filter(({ kind }) => kind !== "charge"), ({ attribute }) => attribute);
  const applies = (attribute) => !check.attributes[attribute.id].hidden && !unanswered.includes(attribute);
  const isSold = ({ id }) => lines.get(id).some((line) => line.price);
  return [...state.product.byId.values()]
    .filter((attribute) => applies(attribute) && (state.product.attributes.includes(attribute) || isSold(attribute)))
    .map((attribute) => [attribute, lines.get(attribute.id)]);
}

const isLeftOut = ([attribute, [first]]) => isEmpty(first) && (attribute.category || attribute.kind !== "choice");

/** A question with several answers, which the shopper left open. */
const isAssumed = ({ id, kind, category, value_count: count }) =>
  !(id in state.selections) && (kind === "number" || (kind === "choice" && !category && count > 1));

/** The value that keeps the buyer waiting longest, in a sentence. */
export function delivery({ lines }) {
  const values = lines.map(({ attribute, value, owned }) => !owned && state.product.byId.get(attribute)?.known?.get(value));
  const [slowest] = values.filter((value) => value?.lead_days).sort((a, b) => b.lead_days - a.lead_days);
  return slowest && `${slowest.label} ships in ${plural(slowest.lead_days, "day")}.`;
}

export const assumedCount = (check) => shownLines(check).filter((entry) => !isLeftOut(entry) && isAssumed(entry[0])).length;

/**
 * Every value that an order would store, from a check that has `lines`.
 * With `answer`, each question that the shopper left open gets a button that calls it.
 */
export function buildTable(check, answer, quantity = 1) {
  const { price: each, price_excl_vat: netEach } = check;
  const vat = state.product.vat_percent;
  const total = each == null ? null : each * quantity;
  const net = quantity === 1 ? netEach : Math.round((total * 100) / (100 + vat));
  const row = (attribute, line) => {
    const selection = state.selections[attribute.id];
    const selected = attribute.kind === "quantity" ? line.value in counts(selection) : selection !== undefined;
    const change =
      answer &&
      isAssumed(attribute) &&
      h("button.link", { "aria-label": `Change ${attribute.label}`, onclick: () => answer(attribute) }, "Change");
    const amount = (Boolean(line.price) || (line.category && total != null)) && price(line.price);
    return h(
      "tr",
      h("th", { scope: "row" }, attribute.label),
      h("td", h("span.written", lineWords(line)), " ", !selected && h("span.badge.info", "Default"), " ", change),
      h("td.number", line.owned ? "Yours" : amount),
    );
  };
  const { true: without, false: filled = [] } = Object.groupBy(shownLines(check), (entry) => Boolean(isLeftOut(entry)));
  const sum = (label, words) => h("tr", h("th", { scope: "row", colspan: 2 }, label), h("td.number", words));
  return h(
    "table.build",
    h(
      "tbody",
      filled.map(([attribute, lines]) => lines.map((line) => row(attribute, line))),
      check.lines.filter(({ kind }) => kind === "charge").map((line) => sum(line.label, price(line.price))),
      without &&
        h(
          "tr",
          h("th", { scope: "row" }, "Left out"),
          h("td.muted", { colspan: 2 }, without.map(([{ label }]) => label).join(", ")),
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
  if (!check?.lines || pending)
    return fill($("#quote"), h("p", "There is no quote: these choices are not confirmed to fit together."));
  fill(
    $("#quote"),
    h("h1", `Quote for your ${product.label}`),
    h("p.muted", new Date().toLocaleDateString(undefined, { dateStyle: "long" })),
    buildTable(check),
    h("p", delivery(check)),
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
