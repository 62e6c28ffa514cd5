// The budget field of the summary.

import { fill, h } from "../shared/dom.js";
import { MOST_MINOR_UNITS } from "./address.js";
import { price } from "./describe.js";
import { change, state } from "./store.js";

export function budgetField() {
  const input = h("input", {
    id: "budget",
    type: "number",
    min: 0,
    step: "any",
    inputmode: "decimal",
    placeholder: "No limit",
    "aria-describedby": "budget-left",
  });
  const left = h("span.small.muted", { id: "budget-left" });
  const element = h("form.budget", h("div", h("label", { for: "budget" }, "Budget"), left), input);
  let shown;

  function apply(event) {
    event.preventDefault();
    if (!input.reportValidity()) return;
    change({
      budget: input.value === "" ? null : Math.round(input.valueAsNumber * 10 ** state.product.decimals),
    });
  }
  input.addEventListener("change", apply);
  element.addEventListener("submit", apply);

  function draw() {
    const { budget, check, product } = state;
    const unit = 10 ** product.decimals;
    // A budget admits priced builds only, so it is of no use where the price is unknown.
    element.hidden = budget == null && check.consistent && check.price == null;
    input.max = MOST_MINOR_UNITS / unit;
    if (budget !== shown) input.value = budget == null ? "" : budget / unit;
    shown = budget;
    const spare = budget != null && check.price != null && budget - check.price;
    fill(left, spare !== false && spare >= 0 ? `${price(spare)} left` : `${product.currency}, with VAT`);
  }

  return { element, draw };
}
