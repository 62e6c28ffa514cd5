// The build at a glance. On a phone it is a bar along the bottom that opens into a sheet.

import { $, fill, h } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { budgetField } from "./budget.js";
import { valueOf } from "./catalogue.js";
import { figure, figures, isPart, partsFirst, price } from "./describe.js";
import { drawFinishing, finishing } from "./finish.js";
import { goTo } from "./groups.js";
import { openHelp } from "./help.js";
import { note } from "./notes.js";
import { openOrder } from "./order.js";
import { buildRating, productRating } from "./ratings.js";
import { region } from "./region.js";
import { openRepair } from "./repair.js";
import { chosen, state } from "./store.js";

const summary = $("#summary");
const [total, gauges, parts, checkout] = [
  h(".total", { role: "status" }),
  h("dl.figures"),
  h("ul.plain.parts"),
  h(".checkout"),
];
const budget = budgetField();
const toggle = h(
  "button.button.toggle",
  {
    "aria-expanded": false,
    "aria-controls": "details",
    onclick: () => expand(toggle.ariaExpanded !== "true"),
  },
  "Summary",
  icon("up"),
);
const [priceNote, ratings] = [h("p.price-note"), h(".ratings")];
const caveat = h(".caveat.small");
const details = h(
  ".details",
  { id: "details" },
  budget.element,
  finishing,
  gauges,
  ratings,
  h(".part-list", h("h3", "Your build"), parts),
  caveat,
  priceNote,
);
fill(summary, h("h2.visually-hidden", "Summary"), total, toggle, details, checkout);
summary.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || toggle.ariaExpanded !== "true") return;
  expand(false);
  toggle.focus();
});
// An open sheet would hide whatever takes the focus behind it.
$(".workspace").addEventListener("focusin", () => expand(false));

function expand(open) {
  toggle.ariaExpanded = open;
  summary.classList.toggle("expanded", open);
}

const drawTotal = region(total, ({ amount, net, consistent, overBudget, stale }) => {
  if (stale) return [h("b.plain-words", "Not up to date"), h("span", "Waiting for the server")];
  if (overBudget)
    return [h("b", price(overBudget.least)), h("span.over", `${price(overBudget.excess)} over budget`)];
  if (consistent === false) return [h("b.plain-words", "No build fits"), h("span", "Some choices conflict")];
  if (!consistent) return [h("b.plain-words", "Undecided"), h("span", "The check ran out of time")];
  if (amount == null)
    return [h("b.plain-words", "Price on request"), h("span", "Not every part has a price")];
  const vat = state.product.vat_percent;
  return [
    h("b", { id: "price" }, price(amount)),
    vat > 0 && h("span", `${price(net)} without ${number(vat)}% VAT`),
  ];
});

const drawGauges = region(gauges, (items) =>
  items.map(({ id, label, unit, value, most, help }) => {
    const term = h(
      "dt",
      help
        ? h("button.link", { "data-key": `figure:${id}`, onclick: () => openHelp({ article: help }) }, label)
        : label,
    );
    if (value == null || !most) return h("div", term, h("dd", figure(value, unit)));
    const words = `${number(value)} of ${figure(most, unit)}`;
    return h(
      ".gauge",
      term,
      h("dd", words),
      h("dd.bar", h("progress", { value, max: most, "aria-label": label })),
    );
  }),
);

const drawParts = region(parts, (lines) => {
  if (!lines.length) return h("li.small.muted", "Nothing chosen yet.");
  return lines.map(([id, current, locked]) => {
    const attribute = state.product.byId.get(id);
    const value = valueOf(attribute, current);
    return h(
      "li",
      h(
        `button.${locked ? "gold" : "info"}`,
        {
          "data-key": `part:${id}`,
          title: value.label,
          onclick: () => goTo(attribute),
        },
        icon(locked ? "lock" : "dot"),
        h("span.visually-hidden", locked ? "Selected " : "Default "),
        h("span.grow", h("span.muted", attribute.label), " ", value.label),
        value.price > 0 && h("span.number", price(value.price)),
      ),
    );
  });
});

const drawRatings = region(ratings, (selections) => [selections && buildRating(selections), productRating()]);

const drawCaveat = region(caveat, (notes) => notes.map((item) => note(item)));

const drawCheckout = region(checkout, ({ conflicting }) =>
  h(
    "button.button.primary",
    { "data-key": "checkout", onclick: () => (conflicting ? openRepair() : openOrder()) },
    conflicting ? "Show fixes" : "Review order",
  ),
);

export function drawSummary() {
  const { product, check, selections } = state;
  if (!check) return;
  summary.hidden = false;
  const { consistent } = check;
  drawTotal({
    amount: check.price,
    net: check.price_excl_vat,
    consistent,
    overBudget: state.trouble?.overBudget,
    stale: Boolean(state.failure),
  });
  priceNote.textContent = product.price_note;
  budget.draw();
  drawGauges(consistent ? figures(check).sort((a, b) => Boolean(b.most) - Boolean(a.most)) : []);
  const lines = partsFirst().map((attribute) => [
    attribute.id,
    chosen(attribute),
    attribute.id in selections,
  ]);
  const listed = ([id, value, locked]) => {
    const attribute = product.byId.get(id);
    return value && (attribute.category ? isPart(attribute, value) : locked);
  };
  drawParts(lines.filter(listed).map((line) => [...line, product.version]));
  drawRatings(consistent && selections);
  drawCaveat(check.notes.filter(({ attributes }) => !attributes.length));
  drawFinishing();
  drawCheckout({ conflicting: consistent === false });
}
