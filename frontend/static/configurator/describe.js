// Values, states and figures in words.

import { h } from "../shared/dom.js";
import { money, number, plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { valueOf } from "./catalogue.js";
import { partRating } from "./ratings.js";
import { hasValues, NONE, units } from "./selections.js";
import { state } from "./store.js";

/** Colour, icon and words of each state. Any one of the three is enough to tell them apart. */
export const LOOKS = {
  selected: ["gold", "lock", "Selected"],
  owned: ["gold", "home", "You own this"],
  required: ["info", "lock", "Required"],
  left_out: ["neutral", "close", "Left out"],
  excluded: ["neutral", "filter", "Filtered out"],
  default: ["info", "dot", "Default"],
  valid: ["success", "check", "Fits"],
  incompatible: ["warning", "alert", "Conflicts"],
  dear: ["warning", "alert", "Over budget"],
  unconfirmed: ["success", "help", "Fit not checked"],
  undecided: ["neutral", "help", "Undecided"],
};

export function status(look) {
  const [tone, symbol, words] = LOOKS[look];
  return h(`span.status.${tone}`, icon(symbol), words);
}

export const price = (amount, signed) =>
  money(amount, state.product.currency, { decimals: state.product.decimals, signed });

export const OUT_OF_TIME = "The search ran out of time, so a better build may exist.";

export const difference = (amount) => price(amount, true);

export const isPart = (attribute, id) => Boolean(attribute.category) && id !== NONE;

const exactly = new Intl.NumberFormat(undefined, { maximumFractionDigits: 6 }).format;

export const measure = (amount, unit) => (unit ? `${exactly(amount)} ${unit}` : exactly(amount));

const MOST_RANGES = 5;

export function rangeWords(ranges, unit) {
  const spans = ranges.map(([lowest, highest]) => (lowest === highest ? exactly(lowest) : `${exactly(lowest)}–${exactly(highest)}`));
  if (spans.length > MOST_RANGES) spans.splice(MOST_RANGES - 2, spans.length - MOST_RANGES + 1, "…");
  return `${spans.join(", ")}${unit ? ` ${unit}` : ""}`;
}

const times = (count, label) => (count > 1 ? `${number(count)} × ${label}` : label);

export function selectionWords(attribute, selection) {
  if (attribute.kind === "choice" && selection !== undefined) return valueOf(attribute, selection).label;
  if (hasValues(attribute)) return units(selection).map(([id, count]) => times(count, valueOf(attribute, id).label)).join(", ") || "None";
  if (attribute.kind === "text") return selection ? `“${selection}”` : "None";
  return typeof selection === "number" ? measure(selection, attribute.unit) : "None";
}

/** What a line of the server's bill is for. */
export function lineWords({ attribute, kind, label, quantity, number: amount, text }) {
  return kind === "number" || kind === "text" ? selectionWords(state.product.byId.get(attribute), amount ?? text) : times(quantity, label);
}

/** The attributes, with what is bought ahead of the facts about the shopper. */
export const partsFirst = () => state.product.attributes.toSorted((a, b) => a.about_shopper - b.about_shopper);

export function figure(value, unit) {
  if (value == null) return "Unknown";
  if (unit === "money") return price(value);
  if (typeof value === "boolean") return value ? "Yes" : "No";
  const text = typeof value === "number" ? number(value) : [value].flat().join(", ");
  return unit ? `${text} ${unit}` : text;
}

/** The key specs of a value, then its stock. Specs that the catalogue lacks are left out. */
export function specs(attribute, value) {
  if (value.id === NONE) return null;
  const facts = attribute.specs.map(({ property, label, unit }) => {
    const fact = value.properties[property];
    if (fact == null || fact === false || fact.length === 0) return null;
    return fact === true ? h("span", h("b", label)) : h("span", `${label} `, h("b", figure(fact, unit)));
  });
  if (!value.in_stock) facts.push(h("span", h("b", "Out of stock")));
  else if (value.lead_days) facts.push(h("span", "Ships in ", h("b", plural(value.lead_days, "day"))));
  facts.push(attribute.category && partRating(attribute, value.id));
  return facts.some(Boolean) && h("span.specs", facts);
}

/** Says what a recommendation rests on. Artificial profiles are never passed off as customers. */
export function evidence({ sentence, real_share: real, advice }) {
  const share = Math.round(real * 100);
  const source =
    { 0: advice ? "Our advice" : "Artificial profiles", 100: "Real orders" }[share] ??
    `${share}% real orders, ${100 - share}% ${advice ? "advice" : "artificial"}`;
  return h(".evidence", h("span.badge", source), h("p.small.muted", sentence));
}

/** The computed attributes worth a line of their own, each with its `value` and, for a bar, its `most`. */
export function figures({ computed, price: total, price_excl_vat: net }) {
  const all = state.product.computed;
  const repeats = ({ id, unit }) =>
    all.some(({ limit }) => limit === id) || (unit === "money" && [total, net].includes(computed[id]));
  return all
    .filter((item) => !repeats(item))
    .map((item) => ({ ...item, value: computed[item.id], most: computed[item.limit] }));
}
