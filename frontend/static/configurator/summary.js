// The build at a glance. On a phone it is a bar along the bottom that opens into a sheet.

import { api, latest } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { number, plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { toast } from "../shared/widgets.js";
import { merged } from "./address.js";
import { budgetField } from "./budget.js";
import { lookUp, valueOf } from "./catalogue.js";
import { figure, figures, isPart, price } from "./describe.js";
import { goTo } from "./groups.js";
import { openHelp } from "./help.js";
import { openOrder } from "./order.js";
import { region } from "./region.js";
import { openRepair } from "./repair.js";
import { chosen, question, state } from "./store.js";
import { sweepingChange } from "./sweeping-change.js";

const GOALS = { cheapest: "Cheapest", popular: "Popular", fastest: "Fastest" };

const summary = $("#summary");
const [total, gauges, parts, goals, checkout] = [
  h(".total", { role: "status" }),
  h("dl.figures"),
  h("ul.plain.parts"),
  h(".goals"),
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
const finish = h(
  ".finish",
  { role: "group", "aria-label": "Finish it for me" },
  h("h3", "Finish it for me"),
  goals,
);
const priceNote = h("p.price-note");
const details = h(
  ".details",
  { id: "details" },
  budget.element,
  gauges,
  h(".part-list", h("h3", "Your build"), parts),
  finish,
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

const newestCompletion = latest();

async function complete(goal) {
  const { product, selections, budget: limit } = state;
  const open = product.attributes.length - Object.keys(selections).length;
  try {
    const build = await newestCompletion(async (signal) => {
      const reply = await api("/configurator/complete", { body: question({ goal }), signal });
      await lookUp(product, Object.entries(reply.selections), signal);
      return reply;
    });
    // The shopper has chosen something else meanwhile, and that stands.
    if (state.selections !== selections || state.budget !== limit) return;
    sweepingChange({ selections: merged(build.selections) }, `Filled in ${plural(open, "choice")}.`);
  } catch (error) {
    toast(error.message);
  }
}

const drawTotal = region(total, ({ amount, net, consistent, stale }) => {
  if (stale) return [h("b.plain-words", "Not up to date"), h("span", "Waiting for the server")];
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
    const part = isPart(attribute, current);
    return h(
      "li",
      h(
        `button.${locked ? "gold" : "info"}`,
        {
          "data-key": `part:${id}`,
          title: `${attribute.label}: ${value.label}`,
          onclick: () => goTo(attribute),
        },
        icon(locked ? "lock" : "dot"),
        h("span.visually-hidden", locked ? "Selected " : "Default "),
        h("span.grow", h(part ? "span.visually-hidden" : "span.muted", `${attribute.label}: `), value.label),
        value.price > 0 && h("span.number", price(value.price)),
      ),
    );
  });
});

const drawGoals = region(goals, ({ blocked, capped, fastest, priced }) =>
  Object.entries(GOALS)
    .filter(([goal]) => goal !== "fastest" || fastest)
    .map(([goal, label]) => {
      const title =
        goal === "fastest" &&
        (capped
          ? "The fastest build within your budget"
          : "The fastest build at any price: set a budget to cap it");
      return h(
        "button.button.small",
        {
          title,
          "aria-disabled": blocked,
          "data-key": `goal:${goal}`,
          onclick: () => blocked || complete(goal),
        },
        goal === "cheapest" && !priced ? "Defaults" : label,
      );
    }),
);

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
  drawTotal({ amount: check.price, net: check.price_excl_vat, consistent, stale: Boolean(state.failure) });
  priceNote.textContent = product.price_note;
  budget.draw();
  drawGauges(consistent ? figures(check).sort((a, b) => Boolean(b.most) - Boolean(a.most)) : []);
  const lines = product.attributes.map((attribute) => [
    attribute.id,
    chosen(attribute),
    attribute.id in selections,
  ]);
  const listed = ([id, value, locked]) => {
    const attribute = product.byId.get(id);
    return value && (attribute.category ? isPart(attribute, value) : locked);
  };
  drawParts(lines.filter(listed).map((line) => [...line, product.version]));
  const finished = Object.keys(selections).length === product.attributes.length;
  drawGoals({
    blocked: !consistent || finished,
    capped: state.budget != null,
    fastest: Boolean(product.performance),
    priced: !consistent || check.price != null,
  });
  drawCheckout({ conflicting: consistent === false });
}
