// The options of one attribute: one Tab stop, arrow keys within it, Enter or Space to choose.

import { h } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { difference, isPart, LOOKS, price, specs, status } from "./describe.js";
import { openRepair } from "./repair.js";
import { select, state } from "./store.js";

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

/** `detail` is what the configurator said about this value: its state, and whether the fit is confirmed. */
export function lookOf(attribute, id, detail, buildPrice) {
  const selected = state.selections[attribute.id];
  if (id === selected) return "selected";
  if (selected === undefined && id === state.check?.attributes[attribute.id].default) return "default";
  if (!detail || detail.state === "undecided") return "undecided";
  if (detail.state === "incompatible")
    return buildPrice > (state.budget ?? Infinity) ? "dear" : "incompatible";
  return detail.confirmed ? "valid" : "unconfirmed";
}

export const shareOf = (attribute, id) =>
  state.advice[attribute.id]?.find(({ value }) => value === id)?.score;

export function share(score) {
  const title = "Share of builds like yours that have this";
  return (
    score >= 0.005 &&
    h("span.share", { title }, icon("sparkle"), percent(score), h("span.visually-hidden", " recommended"))
  );
}

/** `offer` holds the option's `look`, its recommendation `score`, and the `change` to the build's price. */
export function option(attribute, value, { look, score, change }, onChosen) {
  const blocked = look === "incompatible" || look === "dear";
  function choose() {
    if (blocked) return openRepair(attribute, value, onChosen);
    select({ [attribute.id]: value.id });
    onChosen?.();
  }
  const priced = isPart(attribute, value.id)
    ? value.price != null || state.check?.price != null
    : value.price > 0;
  return h(
    `button.option.${LOOKS[look][0]}`,
    {
      role: "option",
      tabindex: -1,
      "aria-selected": look === "selected",
      "data-key": `option:${attribute.id}:${value.id}`,
      "data-look": look,
      onclick: choose,
    },
    h("span.name", value.label),
    specs(attribute, value),
    h("span.verdict", status(look), !blocked && h("span.share-slot", share(score))),
    h(
      "span.cost",
      priced && h("b", price(value.price)),
      change ? h("span", difference(change), h("span.total", " total")) : null,
    ),
  );
}
