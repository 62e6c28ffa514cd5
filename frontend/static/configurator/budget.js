// The budget field.

import { fill, h } from "../shared/dom.js";
import { MOST_MINOR_UNITS } from "./address.js";
import { price } from "./describe.js";
import { change, state } from "./store.js";
import { readings } from "./typed-numbers.js";

export function budgetField() {
  const input = h("input", {
    id: "budget",
    inputmode: "decimal",
    autocomplete: "off",
    maxlength: 40,
    placeholder: "No limit",
    "aria-describedby": "budget-left",
  });
  const left = h("span.small.muted", { id: "budget-left", "aria-live": "polite" });
  const element = h("form.budget", h("div", h("label", { for: "budget" }, "Budget"), left), input);
  let shown;

  function apply(event) {
    event.preventDefault();
    const { decimals } = state.product;
    const units = Math.round(readings(input.value, decimals > 2)[0] * 10 ** decimals);
    const budget = input.value.trim() ? units : null;
    input.ariaInvalid = budget != null && !(budget >= 0 && budget <= MOST_MINOR_UNITS);
    if (input.ariaInvalid === "false") {
      shown = undefined;
      change({ budget });
    }
    draw();
  }
  input.addEventListener("change", apply);
  element.addEventListener("submit", apply);

  function draw() {
    const { budget, check, product } = state;
    const written = (amount) => amount.toLocaleString(undefined, { maximumFractionDigits: product.decimals });
    // A budget admits priced builds only, so it is of no use where the price is unknown.
    element.hidden = budget == null && check.consistent && check.price == null;
    if (budget !== shown) {
      input.value = budget == null ? "" : written(budget / 10 ** product.decimals);
      input.ariaInvalid = false;
    }
    shown = budget;
    const spare = budget != null && check.price != null && budget - check.price;
    const words = spare !== false && spare >= 0 ? `${price(spare)} left` : `${product.currency}, with VAT`;
    fill(left, input.ariaInvalid === "true" ? h("span.fault", `Type an amount, such as ${written(1200)}`) : words);
  }

  return { element, draw };
}
