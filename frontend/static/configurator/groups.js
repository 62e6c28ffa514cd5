// A tab for each group of attributes, and the rows of the open one or of a search.

import { debounce } from "../shared/api.js";
import { $, byKey, fill, h } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { arrowKeys } from "../shared/widgets.js";
import { status } from "./describe.js";
import { followUp } from "./follow-ups.js";
import { keepInOrder, region } from "./region.js";
import { createRow, notesOn } from "./row.js";
import { state, view } from "./store.js";

const MANY_ROWS = 25;
const MOST_ROWS_KEPT_UP = 300;
const MOST_FOUND = 50;
const DEEPEST_INDENT = 5;
const DISTANT_ROWS_WAIT_MS = 200;
const DISTANT_ROWS_AT_ONCE = 10;
const LEGEND = [
  [status("selected")],
  [status("default"), "(until you choose)"],
  [status("valid")],
  [status("incompatible"), "(choose it to see fixes)"],
  [h("span.share", icon("sparkle"), "% recommended"), "(an estimate, not sales)"],
];

const tablist = h(".tabs", { role: "tablist", "aria-label": "Steps" });
const list = h("ul.plain.attributes");
const finder = h("input", {
  type: "search",
  placeholder: "Find a choice",
  "aria-label": "Find a choice",
  oninput: debounce(drawGroups, 80),
});
const remark = h("p.empty", { role: "status" });
const onward = h(".onward");
const legend = h(
  "ul.plain.legend",
  { "aria-label": "Colours" },
  LEGEND.map(([sample, words]) => h("li", sample, words && h("span.gloss", ` ${words}`))),
);
const panel = h(".stack", { id: "panel" }, h(".row.spread", legend, finder), list, remark, onward);
const heading = h("h2.visually-hidden");
arrowKeys(tablist);

let drawn = {};
/** By attribute: its `element`, which stays empty until it is first drawn, and whether that `isNear` the view. */
let places = new Map();
let shown = [];
let catchingUp;

const watcher = new IntersectionObserver(
  (sightings) => {
    for (const { target, isIntersecting } of sightings) {
      const place = places.get(state.product.byId.get(target.dataset.attribute));
      if (place?.element === target) place.isNear = isIntersecting;
    }
    if (state.check && drawn.product === state.product) drawRows();
  },
  { rootMargin: "50%" },
);

function placeOf(attribute, at) {
  if (!places.has(attribute)) {
    const element = h("li.attribute", { "data-attribute": attribute.id, "data-kind": attribute.kind, class: attribute.depth > 0 && "nested" });
    element.style.setProperty("--depth", Math.min(attribute.depth, DEEPEST_INDENT));
    places.set(attribute, { attribute, element, isNear: at < MANY_ROWS / 2 });
    watcher.observe(element);
  }
  return places.get(attribute);
}

function drawPlace(place) {
  place.row ??= createRow(place.attribute, place.element);
  place.row.draw(place.found);
}

/** Rows far out of view follow a few at a time, or when they come near, so that thousands do not hold up a click. */
function drawRows() {
  const { true: near = [], false: distant = [] } = Object.groupBy(shown, ({ isNear }) => isNear || shown.length < MANY_ROWS);
  const lost = state.outdated?.removed.flatMap(([id]) => state.product.byId.get(id) ?? []) ?? [];
  followUp([...new Set([...near.map(({ attribute }) => attribute), ...lost])]);
  near.forEach(drawPlace);
  function catchUp() {
    if (!state.check) return;
    distant.splice(0, DISTANT_ROWS_AT_ONCE).forEach(drawPlace);
    if (distant.length) catchingUp = setTimeout(catchUp);
  }
  clearTimeout(catchingUp);
  if (distant.length && shown.length <= MOST_ROWS_KEPT_UP) catchingUp = setTimeout(catchUp, DISTANT_ROWS_WAIT_MS);
}

export const applies = ({ id }) => !state.hidden.has(id) || (id in state.selections && !state.check.consistent);

const drawTabs = region(tablist, (tabs) =>
  tabs.map(({ group, done, all, noted, open }, at) =>
    h(
      "button",
      {
        role: "tab",
        id: `tab-${at}`,
        "aria-selected": open,
        "aria-controls": "panel",
        tabindex: open ? 0 : -1,
        "data-key": `tab:${at}`,
        onclick: () => showTab(at),
      },
      group,
      h(
        "span.badge",
        noted && [icon("alert"), h("span.visually-hidden", "has notes, ")],
        `${done}/${all}`,
        h("span.visually-hidden", " selected"),
      ),
    ),
  ),
);

function tabFacts(group, at) {
  const attributes = state.product.members[at].filter(applies);
  return {
    group,
    done: attributes.filter(({ id }) => id in state.selections).length,
    all: attributes.length,
    noted: attributes.some(({ id }) => notesOn(id).some(({ severity }) => severity !== "not_checked")),
    open: at === state.tab,
  };
}

function showTab(at) {
  finder.value = "";
  view({ tab: at });
}

function openTab(at) {
  showTab(at);
  byKey(`tab:${at}`).focus({ preventScroll: true });
  $("#groups").scrollIntoView();
}

function buildPanel() {
  const { attributes, groups, members } = state.product;
  const tabbed = groups.length > 1;
  watcher.disconnect();
  places = new Map();
  fill(heading, groups[state.tab]);
  const size = ({ kind, inline, known }) => (kind === "quantity" && inline ? known.size : 1);
  const nested = attributes.filter(({ parent }) => parent).length;
  finder.hidden = Math.max(nested, members[state.tab].reduce((sum, attribute) => sum + size(attribute), 0)) < MANY_ROWS;
  tablist.hidden = !tabbed;
  panel.role = tabbed ? "tabpanel" : null;
  panel.ariaLabel = tabbed ? groups[state.tab] : null;
  const next = groups[state.tab + 1];
  fill(
    onward,
    next && h("button.button", { onclick: () => openTab(state.tab + 1) }, `Next: ${next}`, icon("next")),
  );
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** On every tab, and also what is not asked yet: choosing there chooses what it is nested in. */
function search(words) {
  const wanted = folded(words).split(/\s+/);
  const has = (item) => {
    item.folded ??= folded(item.label);
    return wanted.every((word) => item.folded.includes(word));
  };
  return state.product.members.flat().flatMap((attribute) => {
    if (has(attribute)) return [[attribute, { words }]];
    const values = [...attribute.known.values()].filter(has).map(({ id }) => id);
    return values.length ? [[attribute, { words, values }]] : [];
  });
}

export function drawGroups() {
  const { product, check } = state;
  if (!check) return;
  if (state.tab >= product.groups.length) state.tab = 0;
  if (!drawn.product) fill($("#groups"), tablist, heading, panel);
  if (drawn.product !== product || drawn.tab !== state.tab) buildPanel();
  drawn = { product, tab: state.tab };
  drawTabs(product.groups.map(tabFacts));
  const words = finder.value.trim();
  const all = words ? search(words) : product.members[state.tab].filter(applies).map((attribute) => [attribute]);
  shown = (words ? all.slice(0, MOST_FOUND) : all).map(([attribute, found], at) => Object.assign(placeOf(attribute, at), { found }));
  keepInOrder(list, shown.map(({ element }) => element));
  list.classList.toggle("found", Boolean(words));
  list.hidden = !shown.length;
  drawRows();
  const nothing = words ? "No choice has that name." : "Nothing here applies to your choices so far.";
  const rest = all.length - shown.length;
  remark.textContent = shown.length ? (rest ? `${number(rest)} more. Add a word to find fewer.` : "") : nothing;
}

/** Brings an attribute's row into view and focuses its choice. */
export function goTo(attribute) {
  showTab(state.product.groups.indexOf(attribute.group));
  const place = shown.find((other) => other.attribute === attribute);
  if (!place) return;
  drawPlace(place);
  place.element.scrollIntoView({ block: "center" });
  $('button.option:not([tabindex="-1"]), input, textarea, [data-key^="open:"]', place.element)?.focus({ preventScroll: true });
}
