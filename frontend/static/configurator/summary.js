// The build at a glance. On a phone it is a bar along the bottom that opens into a sheet.

import { $, fill, h } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { closeOnBack } from "../shared/history.js";
import { icon } from "../shared/icons.js";
import { toast } from "../shared/widgets.js";
import { budgetField } from "./budget.js";
import { decided } from "./choosing.js";
import { figure, figures, lineWords, LOOKS, partsFirst, price, selectionWords } from "./describe.js";
import { openHelp, openOrder, openRepair } from "./dialogs.js";
import { drawFinishing, finishing } from "./finish.js";
import { goTo } from "./groups.js";
import { note } from "./notes.js";
import { buildRating, productRating } from "./ratings.js";
import { region } from "./region.js";
import { restrictionChip } from "./restrictions.js";
import { counts, NONE } from "./selections.js";
import { state } from "./store.js";

const MOST_LINES = 80;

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
const [caveat, charges, restrictions] = [h(".caveat.small"), h("ul.plain.charges"), h(".row.restrictions")];
const budgetLink = h("button.link.budget-link", { onclick: editBudget });
const details = h(
  ".details",
  { id: "details" },
  budget.element,
  restrictions,
  finishing,
  gauges,
  ratings,
  h(".part-list", h("h3", "Your build"), parts),
  charges,
  caveat,
  priceNote,
);
fill(summary, h("h2.visually-hidden", "Summary"), h(".amount", total, budgetLink), toggle, details, checkout);
summary.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || toggle.ariaExpanded !== "true") return;
  expand(false);
  toggle.focus();
});
// An open sheet would hide whatever takes the focus behind it.
$(".workspace").addEventListener("focusin", () => expand(false));

let forgetSheet;

function editBudget() {
  expand(true);
  $("#budget").focus();
}

function expand(open) {
  forgetSheet?.();
  forgetSheet = open ? closeOnBack(() => expand(false)) : null;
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

/** The lines of the server's bill that are worth one here. While no build fits, the selections stand in for them. */
function partLines() {
  const { check, selections } = state;
  // A free choice may still decide a charge.
  const hasCharges = Object.keys(state.product.charges).length > 0;
  const billed = Map.groupBy(check.lines?.filter(({ kind }) => kind !== "charge") ?? [], ({ attribute }) => attribute);
  return partsFirst().flatMap((attribute) => {
    const { id, kind, category } = attribute;
    if (!billed.size) return id in selections ? [{ id, words: selectionWords(attribute, selections[id]), look: "selected" }] : [];
    return billed.get(id).flatMap((line) => {
      const locked = kind === "quantity" ? line.value in counts(selections[id]) : id in selections;
      const isEmpty = kind === "text" ? !line.text : line.value === NONE;
      // An answer that the shopper has not given, and the shop does not assume, is only the solver's.
      const hasDefault = attribute.default != null;
      const isTold = attribute.about_shopper ? kind !== "choice" && hasDefault : kind !== "choice" || hasDefault || hasCharges;
      if (isEmpty ? category || !locked || kind !== "choice" : !(category || locked || line.price || isTold)) return [];
      const look = line.owned ? "owned" : locked ? "selected" : "default";
      return [{ id, value: line.value, words: lineWords(line), amount: line.price, look }];
    });
  });
}

const drawParts = region(parts, ({ lines }) => {
  if (!lines.length) return h("li.small.muted", "Nothing chosen yet.");
  const items = lines.slice(0, MOST_LINES).map(({ id, value, words, amount, look }) => {
    const [attribute, [tone, symbol, standing]] = [state.product.byId.get(id), LOOKS[look]];
    return h(
      "li",
      h(
        `button.${tone}`,
        { "data-key": attribute.kind === "quantity" ? `part:${id}:${value}` : `part:${id}`, title: words, onclick: () => goTo(attribute) },
        icon(symbol),
        h("span.visually-hidden", `${standing} `),
        h("span.grow", h("span.muted", attribute.label), " ", words),
        look === "owned" ? h("span.number", "Yours") : amount > 0 && h("span.number", price(amount)),
      ),
    );
  });
  return [items, lines.length > MOST_LINES && h("li.small.muted", `and ${number(lines.length - MOST_LINES)} more, which the review lists`)];
});

const drawCharges = region(charges, (lines) =>
  lines.map(({ label, price: amount }) => h("li", { class: amount < 0 && "discount" }, label, h("span.number", price(amount)))),
);

const drawRestrictions = region(restrictions, (among) =>
  Object.keys(among).map((id) => restrictionChip(state.product.byId.get(id), "summary")),
);

const drawRatings = region(ratings, (selections) => [selections && buildRating(selections), productRating()]);

const drawCaveat = region(caveat, (notes) => notes.map((item) => note(item)));

/** What is typed but not taken would be ordered as it was before. */
async function review() {
  await decided();
  if ($("dialog[open]")) return;
  const faulty = $('.attribute [aria-invalid="true"]')?.closest(".attribute").dataset.attribute;
  const isMissing = ({ id, kind, optional }) => kind === "text" && !optional && !state.hidden.has(id) && !state.selections[id];
  const unfinished = state.product.byId.get(faulty) ?? state.product.attributes.find(isMissing);
  if (!unfinished) return openOrder();
  goTo(unfinished);
  toast(`Please ${faulty ? "correct" : "fill in"} “${unfinished.label}” first.`);
}

const drawCheckout = region(checkout, ({ conflicting }) =>
  h(
    "button.button.primary",
    { "data-key": "checkout", onclick: () => (conflicting ? openRepair() : review()) },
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
  budgetLink.hidden = budget.element.hidden;
  budgetLink.textContent = state.budget == null ? "Set a budget" : `Budget ${price(state.budget)}`;
  drawRestrictions(state.among);
  drawParts({ lines: partLines(), version: product.version });
  drawCharges(check.lines?.filter(({ kind }) => kind === "charge") ?? []);
  drawRatings(consistent && selections);
  drawCaveat(check.notes.filter(({ attributes }) => !attributes.length));
  drawFinishing();
  drawCheckout({ conflicting: consistent === false });
}
