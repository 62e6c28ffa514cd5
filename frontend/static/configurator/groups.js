// A tab for each group of attributes, and the rows of the open one.

import { $, byKey, fill, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { arrowKeys } from "../shared/widgets.js";
import { status } from "./describe.js";
import { createRow, notesOn } from "./row.js";
import { state, view } from "./store.js";

const MANY_ROWS = 25;
const DISTANT_ROWS_WAIT_MS = 200;
const DISTANT_ROWS_AT_ONCE = 10;
const LEGEND = [
  [status("selected")],
  [status("default"), "(until you choose)"],
  [status("valid")],
  [status("incompatible"), "(choose it to see fixes)"],
  [h("span.share", icon("sparkle"), "% of builds like yours")],
];

const tablist = h(".tabs", { role: "tablist", "aria-label": "Steps" });
const list = h("ul.plain.attributes");
const finder = h("input", {
  type: "search",
  placeholder: "Find a choice",
  "aria-label": "Find a choice",
  oninput: drawGroups,
});
const nothingFound = h("p.empty", "No choice has that name.");
const onward = h(".onward");
const legend = h(
  "ul.plain.legend",
  { "aria-label": "Colours" },
  LEGEND.map(([sample, words]) => h("li", sample, words && h("span.gloss", ` ${words}`))),
);
const panel = h(".stack", { id: "panel" }, h(".row.spread", legend, finder), list, nothingFound, onward);
const heading = h("h2.visually-hidden");
arrowKeys(tablist);

let drawn = {};
let rows = [];

const distant = new Set();
const watcher = new IntersectionObserver(
  (sightings) => {
    for (const { target, isIntersecting } of sightings) {
      if (!isIntersecting) distant.add(target);
      else if (distant.delete(target)) rows.find(({ element }) => element === target).draw();
    }
  },
  { rootMargin: "50%" },
);
let catchingUp;

/** Rows far out of view follow a few at a time, so that hundreds of them do not hold up a click. */
function drawRows(shown) {
  const isDistant = ({ element }) => distant.has(element);
  for (const row of shown) if (!isDistant(row)) row.draw();
  const behind = shown.filter(isDistant);
  function catchUp() {
    for (const row of behind.splice(0, DISTANT_ROWS_AT_ONCE)) row.draw();
    if (behind.length) catchingUp = setTimeout(catchUp);
  }
  clearTimeout(catchingUp);
  if (behind.length) catchingUp = setTimeout(catchUp, DISTANT_ROWS_WAIT_MS);
}

const members = (group) => state.product.attributes.filter((attribute) => attribute.group === group);

function tab(group, at) {
  const attributes = members(group);
  const done = attributes.filter(({ id }) => id in state.selections).length;
  const noted = attributes.some(({ id }) => notesOn(id).some(({ severity }) => severity !== "not_checked"));
  const open = at === state.tab;
  return h(
    "button",
    {
      role: "tab",
      id: `tab-${at}`,
      "aria-selected": open,
      "aria-controls": "panel",
      tabindex: open ? 0 : -1,
      "data-key": `tab:${at}`,
      onclick: () => view({ tab: at }),
    },
    group,
    h(
      "span.badge",
      noted && [icon("alert"), h("span.visually-hidden", "has notes, ")],
      `${done}/${attributes.length}`,
      h("span.visually-hidden", " selected"),
    ),
  );
}

function openTab(at) {
  view({ tab: at });
  byKey(`tab:${at}`).focus({ preventScroll: true });
  $("#groups").scrollIntoView();
}

function buildPanel() {
  const { groups } = state.product;
  const tabbed = groups.length > 1;
  rows = members(groups[state.tab]).map(createRow);
  fill(
    list,
    rows.map(({ element }) => element),
  );
  fill(heading, groups[state.tab]);
  finder.value = "";
  finder.hidden = rows.length < MANY_ROWS;
  watcher.disconnect();
  distant.clear();
  if (rows.length >= MANY_ROWS) for (const { element } of rows) watcher.observe(element);
  tablist.hidden = !tabbed;
  panel.role = tabbed ? "tabpanel" : null;
  panel.ariaLabel = tabbed ? groups[state.tab] : null;
  const next = groups[state.tab + 1];
  fill(
    onward,
    next && h("button.button", { onclick: () => openTab(state.tab + 1) }, `Next: ${next}`, icon("next")),
  );
}

export function drawGroups() {
  const { product, check } = state;
  if (!check) return;
  if (state.tab >= product.groups.length) state.tab = 0;
  if (!drawn.product) fill($("#groups"), tablist, heading, panel);
  if (drawn.product !== product || drawn.tab !== state.tab) buildPanel();
  drawn = { product, tab: state.tab };
  fill(tablist, product.groups.map(tab));
  const words = finder.value.trim().toLowerCase();
  for (const { element, attribute } of rows) element.hidden = !attribute.label.toLowerCase().includes(words);
  const shown = rows.filter(({ element }) => !element.hidden);
  drawRows(shown);
  nothingFound.hidden = shown.length > 0;
}

/** Brings an attribute's row into view and focuses its choice. */
export function goTo(attribute) {
  finder.value = "";
  view({ tab: state.product.groups.indexOf(attribute.group) });
  const { element } = rows.find((row) => row.attribute === attribute);
  element.scrollIntoView({ block: "center" });
  $('.option:not([tabindex="-1"])', element).focus({ preventScroll: true });
}
