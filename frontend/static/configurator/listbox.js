// The options of one attribute: one Tab stop, arrow keys within it, Enter or Space to choose.

import { h } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { matchesOf } from "./catalogue.js";
import { difference, isPart, LOOKS, price, specs, status } from "./describe.js";
import { advice, isHeldDown, prices } from "./follow-ups.js";
import { counts, merged } from "./selections.js";
import { state } from "./store.js";

const STEPS = {
  ArrowDown: 1,
  ArrowRight: 1,
  ArrowUp: -1,
  ArrowLeft: -1,
  PageDown: 8,
  PageUp: -8,
  Home: -Infinity,
  End: Infinity,
};

export function listbox(attribute, className) {
  const box = h(`.${className}`, { role: "listbox", "aria-label": attribute.label });
  box.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const options = [...box.children];
    const next = options.indexOf(event.target) + STEPS[event.key];
    options[Math.max(0, Math.min(options.length - 1, next))].focus();
  });
  box.addEventListener("focusin", ({ target }) => target !== box && setTabStop(box, target));
  return box;
}

export function setTabStop(box, option) {
  const focused = box.contains(document.activeElement) && document.activeElement;
  const stop = option ?? (focused || box.querySelector("[aria-selected=true]") || box.firstElementChild);
  box.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  stop?.setAttribute("tabindex", 0);
}

/** The look of a value that the build has, if it has it. */
export function chosenLook(attribute, id) {
  const [selected, fallback] = [state.selections[attribute.id], state.check.attributes[attribute.id].default];
  const isQuantity = attribute.kind === "quantity";
  if (isQuantity ? counts(selected)[id] > 0 : selected === id) return state.owned.includes(attribute.id) ? "owned" : "selected";
  if (isQuantity ? !(id in counts(selected)) && counts(fallback)[id] > 0 : selected === undefined && fallback === id) return "default";
}

/** `detail` is what the configurator said about this value: its `state` and, once known, whether that is `confirmed`. */
export function lookOf(attribute, id, detail, buildPrice) {
  const search = state.among[attribute.id];
  const look = chosenLook(attribute, id);
  if (look) return look;
  if (search && !matchesOf(attribute, search).has(id)) return "excluded";
  if (detail.state === "undecided") return "undecided";
  if (detail.state === "incompatible") return buildPrice > (state.budget ?? Infinity) ? "dear" : "incompatible";
  return detail.confirmed === false ? "unconfirmed" : "valid";
}

export const isBlocked = (look) => look === "incompatible" || look === "dear" || look === "excluded";

export const shareOf = (attribute, id) =>
  Math.round(advice.get(attribute.id)?.values.find(({ value }) => value === id)?.score * 100) / 100;

/** How a value of an inline list stands: its `look`, its recommendation `score`, and the `change` to the build's price. */
export function offers(attribute) {
  const answer = state.check.attributes[attribute.id];
  const { details, freed, base } = prices.get(attribute.id) ?? {};
  const [own, without, isHeld] = [merged(details), merged(freed?.details), isHeldDown(attribute)];
  return (id) => {
    let verdict = ["valid", "incompatible"].find((list) => answer[list]?.includes(id)) ?? "undecided";
    const detail = own[id]?.price == null && own[id]?.state !== "valid" ? (without[id] ?? own[id]) : own[id];
    if (isHeld && verdict === "incompatible") verdict = without[id]?.state ?? "undecided";
    const confirmed = detail?.state === "valid" ? detail.confirmed : undefined;
    const look = lookOf(attribute, id, { state: verdict, confirmed }, detail?.price);
    return { look, score: shareOf(attribute, id), change: chosenLook(attribute, id) ? null : priceChange(detail?.price, base) };
  };
}

export const priceChange = (after, before) => (after == null || before == null ? null : after - before);

export function share(score) {
  const title = "How strongly this is recommended: an estimate, not a share of sales";
  return (
    score >= 0.005 &&
    h("span.share", { title }, icon("sparkle"), percent(score), h("span.visually-hidden", " recommended"))
  );
}

/** What every view of a value begins with. */
export const face = (attribute, value) => [state.product.pictures?.thumbnail(attribute, value), h("span.name", value.label), specs(attribute, value)];

export const verdict = ({ look, score }) =>
  h("span.verdict", status(look), !isBlocked(look) && h("span.share-slot", share(score)));

export function cost(attribute, value, change) {
  const priced = isPart(attribute, value.id) ? value.price != null || state.check.price != null : value.price > 0;
  return h(
    "span.cost",
    priced && h("b", price(value.price)),
    change ? h("span.change", difference(change), h("span.total", " total")) : null,
  );
}

export function option(attribute, value, offer, onclick) {
  const { look, change } = offer;
  return h(
    `button.option.${LOOKS[look][0]}`,
    {
      role: "option",
      tabindex: -1,
      "aria-selected": look === "selected" || look === "owned",
      "data-key": `option:${attribute.id}:${value.id}`,
      "data-look": look,
      onclick,
    },
    face(attribute, value),
    verdict(offer),
    cost(attribute, value, change),
  );
}
