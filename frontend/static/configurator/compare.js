// Up to four parts, or builds of the shopper's own, side by side.

import { latest } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { iconButton, notice, openDialog, waiting } from "../shared/widgets.js";
import { writeAddress } from "./address.js";
import { choiceRows, comparedRow, figureRows, warningsRow } from "./comparison.js";
import { difference, figure, price, status } from "./describe.js";
import { openLink } from "./links.js";
import { face } from "./listbox.js";
import { refusal } from "./notes.js";
import { askCheck, state, visit } from "./store.js";
import { keep as keepInTab, recall } from "./tab-memory.js";

const MOST_BUILDS = 4;
const NAMES = "ABCD";

function openComparison(title, results, draw) {
  const differencesOnly = h("input", { type: "checkbox", onchange: () => draw() });
  const dialog = openDialog({ title, className: "popular", body: results, footer: h("label.row.small", differencesOnly, "Differences only") });
  return { dialog, differencesOnly };
}

const labelFor = (property) => property[0].toUpperCase() + property.slice(1).replaceAll("_", " ");

/** Each of `parts` has its `value`, `look` and `change`. `pick(value, look)` chooses one. */
export function compareParts(attribute, parts, pick) {
  const results = h(".stack");
  const { dialog, differencesOnly } = openComparison(`Compare: ${attribute.label}`, results, draw);
  const others = [...new Set(parts.flatMap(({ value }) => Object.keys(value.properties)))]
    .filter((property) => !attribute.specs.some((spec) => spec.property === property))
    .map((property) => ({ property, label: labelFor(property) }));

  function heading({ value, look }) {
    const onclick = () => {
      dialog.close();
      pick(value, look);
    };
    return h(
      "th",
      { scope: "col" },
      face({ ...attribute, specs: [] }, value),
      value.price != null && h("b", price(value.price)),
      h("button.button.primary.small", { "aria-label": `Choose ${value.label}`, onclick }, "Choose"),
    );
  }

  function draw() {
    const row = (label, key, show = (words) => words) => comparedRow(label, parts.map(key), show, differencesOnly.checked);
    const spec = ({ property, label, unit }) =>
      parts.some(({ value }) => value.properties[property] != null) && row(label, ({ value }) => figure(value.properties[property], unit));
    fill(
      results,
      h(
        "table.comparison",
        h("thead", h("tr", h("td"), parts.map(heading))),
        h(
          "tbody.outcome",
          row("With your choices", ({ look }) => look, status),
          parts.some(({ change }) => change) && row("Change to the total", ({ change }) => (change == null ? "–" : difference(change))),
        ),
        h("tbody", attribute.specs.map(spec), others.map(spec)),
      ),
    );
  }
  draw();
}

/** The addresses of the builds that are kept, which outlive a reload where the browser allows it. */
let kept = recall("compared", []);

function keep(addresses) {
  kept = addresses;
  keepInTab("compared", kept);
}

export function compareBuilds() {
  const newest = latest();
  const results = h(".stack", waiting("Pricing the builds…"));
  const { dialog, differencesOnly } = openComparison("Compare builds", results, draw);
  const current = writeAddress({ ...state, pending: true });
  let builds = [];
  differencesOnly.checked = true;

  async function open(address, signal) {
    const { selections, among, owned, budget, removed } = await openLink(address, state.product, signal);
    return { address, removed, check: await askCheck({ selections, among, owned, budget, attributes: [], lines: true }, signal) };
  }

  async function load() {
    const addresses = [...new Set([...kept, current])].slice(0, MOST_BUILDS);
    try {
      builds = await newest((signal) => Promise.all(addresses.map((address) => open(address, signal))));
      draw();
    } catch (error) {
      fill(results, refusal(error));
    }
  }

  function heading({ address, check, removed }, at) {
    const [name, isKept, key] = [`Build ${NAMES[at]}`, kept.includes(address), { "data-key": `compared:${at}` }];
    const edit = (addresses) => () => {
      keep(addresses);
      load();
    };
    const use = () => {
      dialog.close();
      visit(address);
    };
    return h(
      "th",
      { scope: "col" },
      h("span", name, address === current && " (yours now)"),
      h("b", check.consistent ? (check.price == null ? "On request" : price(check.price)) : "Does not fit"),
      removed.length > 0 && h("span.small", `No longer offered: ${removed.map(([, label]) => label).join(", ")}`),
      h(
        ".row",
        !isKept && h("button.button.primary.small", { ...key, onclick: edit([...kept, address]) }, "Keep to compare"),
        address !== current && h("button.button.primary.small", { "aria-label": `Use build ${NAMES[at]}`, onclick: use }, "Use build"),
        isKept && iconButton("trash", `Remove ${name}`, { ...key, onclick: edit(kept.filter((other) => other !== address)) }),
      ),
    );
  }

  function draw() {
    if (!builds.length) return;
    const checks = builds.map(({ check }) => check);
    const isLeftOut = !builds.some(({ address }) => address === current);
    const next = kept.length ? "This build is kept. Close this, change your choices, and compare again." : "Keep this build, change your choices, and come back to see up to four side by side.";
    fill(
      results,
      isLeftOut && notice("info", "Four builds are kept. Remove one to add the one that you have now."),
      builds.length === 1 ? notice("info", next) : h("p.small.muted", "At today's prices. ≠ marks a difference from build A."),
      h(
        "table.comparison",
        h("thead", h("tr", h("td"), builds.map(heading))),
        h("tbody.outcome", figureRows(checks, differencesOnly.checked), warningsRow(checks)),
        h("tbody.choices", choiceRows(checks, { differencesOnly: differencesOnly.checked })),
      ),
    );
  }
  load();
}
