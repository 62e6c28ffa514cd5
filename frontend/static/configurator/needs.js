// The box that a shopper meets first: a need in words, a purpose and a budget. needs/answer.js takes it from there.

import { $, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { toast } from "../shared/widgets.js";
import { afterPresses } from "./presses.js";
import { region } from "./region.js";
import { release, select, state, subscribe } from "./store.js";

const MOST_CHARACTERS = 500;

const text = h("input", {
  maxlength: MOST_CHARACTERS,
  autocomplete: "off",
  enterkeyhint: "go",
  placeholder: "Say it in your own words",
});
const sum = h("input", { inputmode: "decimal", maxlength: 40, autocomplete: "off", placeholder: "No limit" });
const sumField = h("label.sum", h("span.small", "Spend up to"), sum);
const purposes = h(".row", { role: "group" });
$("#needs").append(
  h(
    "form.stack",
    { onsubmit: submit },
    h("label.field", h("span", "What do you need?"), text),
    purposes,
    h(".row.go", sumField, h("button.button.primary", icon("sparkle"), "Show builds")),
  ),
);
let shownBudget;

async function submit(event) {
  event.preventDefault();
  const module = await import("./needs/answer.js").catch(() => toast("The server could not be reached."));
  module?.answer(text.value, sum);
}

const drawPurposes = region(purposes, ({ id, values, selected }) =>
  values.map((value) =>
    h(
      "button.chip",
      {
        type: "button",
        "aria-pressed": value.id === selected,
        "data-key": `purpose:${value.id}`,
        onclick: () => (value.id === selected ? release([id]) : select({ [id]: value.id })),
      },
      value.label,
    ),
  ),
);

function draw() {
  const { product, check, selections, budget } = state;
  if (!check) return;
  $("#needs").hidden = false;
  const purpose = product.attributes.find((attribute) => attribute.about_shopper && attribute.kind === "choice" && attribute.inline);
  purposes.hidden = !purpose;
  if (purpose) {
    purposes.ariaLabel = `Purpose: ${purpose.label}`;
    drawPurposes({ id: purpose.id, values: purpose.values, selected: selections[purpose.id] });
  }
  sumField.hidden = budget == null && check.consistent && check.price == null;
  if (budget !== shownBudget) sum.value = sum.defaultValue = budget == null ? "" : budget / 10 ** product.decimals;
  shownBudget = budget;
}

subscribe(afterPresses(draw));
draw();
