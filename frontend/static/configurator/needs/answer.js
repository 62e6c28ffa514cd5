// What the box for needs answers: chips for what it understood, and three builds.

import { api, latest } from "../../shared/api.js";
import { $, fill, h } from "../../shared/dom.js";
import { icon } from "../../shared/icons.js";
import { notice, waiting } from "../../shared/widgets.js";
import { MOST_MINOR_UNITS } from "../address.js";
import { lookUp, lookUpMatches } from "../catalogue.js";
import { OUT_OF_TIME, price } from "../describe.js";
import { refusal } from "../notes.js";
import { openPopular } from "../dialogs.js";
import { afterPresses } from "../presses.js";
import { noteBuilds } from "../recommended.js";
import { region } from "../region.js";
import { NONE, merged, units, without } from "../selections.js";
import { change, question, state, subscribe, wholeBuild } from "../store.js";
import { sweepingChange } from "../sweeping-change.js";
import { readings } from "../typed-numbers.js";

const BUILDS = 3;
const PARTS_SHOWN = 4;
// The address lists them all.
const MOST_AMONG = 100;

const understood = h(".stack.understood", { "aria-live": "polite" });
const builds = h(".stack.suggested");
$("#needs").append(understood, builds);

const newestReading = latest();
const newestBuilds = latest();
/** What the server made of the last text. */
let reading = { text: "", selections: {}, among: {}, understood: [], unused: [], notes: [] };
/** The choices that came with a build from this box, which the next builds replace. */
let taken = {};
/** The question that the builds answer, or `undefined` while none are on show. */
let asked;

/** The attributes on which `present` still has what was `given`. */
const kept = (given, present) =>
  Object.keys(given).filter((id) => JSON.stringify(present[id]) === JSON.stringify(given[id]));

/** `sum` is the budget's field, whose default value is the present budget. */
export async function answer(text, sum) {
  const typed = sum.value.trim();
  const amount = typed && typed !== sum.defaultValue ? readings(typed, state.product.decimals > 2)[0] : null;
  const budget = amount === null ? null : Math.round(amount * 10 ** state.product.decimals);
  sum.ariaInvalid = !(budget >= 0 && budget <= MOST_MINOR_UNITS);
  if (sum.ariaInvalid === "true") return fill(builds, notice("danger", "Type the budget as an amount, such as 1200."));
  try {
    const need =
      text !== reading.text &&
      (await newestReading(async (signal) =>
        settle(await api("/recommend/selections", { body: { product: state.name, text }, signal }), signal),
      ));
    const choices = { selections: without(state.selections, kept(taken, state.selections)) };
    const earlier = typed && !(need && reading.budget === state.budget) ? state.budget : null;
    if (need) {
      const stale = [...kept(reading.selections, state.selections), ...Object.keys(need.among)];
      const staleAmong = [...kept(reading.among, state.among), ...Object.keys(need.selections)];
      choices.selections = merged(without(choices.selections, stale), need.selections);
      choices.among = merged(without(state.among, staleAmong), need.among);
      if (need.owned.length) choices.owned = need.owned;
      reading = { ...need, text };
    }
    taken = {};
    // Words that meant nothing do not lead to builds, which would pass for an answer to them.
    asked = need && need.unused.length > 0 && !need.understood.length ? undefined : "";
    builds.replaceChildren();
    change({ ...choices, budget: budget ?? need.budget ?? earlier });
    draw();
  } catch (error) {
    fill(builds, refusal(error));
  }
}

/** Fetches what the page must know of the reply's values, and gives `among` the form that it has in `state`. */
async function settle(reply, signal) {
  const { product } = state;
  for (const { attribute: id, label, words } of reply.understood) {
    if (!Object.hasOwn(reply.among, id)) continue;
    let ids = reply.among[id];
    if (ids.length > MOST_AMONG) {
      const { selections, budget } = reply;
      const body = { product: state.name, selections, budget, among: { [id]: ids }, attributes: [id], limit: MOST_AMONG };
      const best = (await api("/recommend/values", { body, signal })).attributes[id].map(({ value }) => value);
      ids = best.length ? best : ids.slice(0, MOST_AMONG);
      reply.notes.push(`For “${words}”, the ${ids.length} most recommended are kept.`);
    }
    const attribute = product.byId.get(id);
    reply.among[id] = { q: label.slice(attribute.label.length + 2, label.lastIndexOf(" (")), filter: [], ids };
    await lookUpMatches(product, attribute, reply.among[id], signal);
  }
  const values = ([id, selection]) => (product.byId.get(id).category ? units(selection).map(([value]) => [id, value]) : []);
  await lookUp(product, Object.entries(reply.selections).flatMap(values), signal);
  return reply;
}

function chip({ attribute, label: stated, words }) {
  const label = stated.replace("?: ", "? ");
  function remove() {
    if (attribute === null) change({ budget: null });
    else change({ selections: without(state.selections, [attribute]), among: without(state.among, [attribute]) });
    $("button.primary", $("#needs")).focus();
  }
  const attributes = { "aria-label": `Remove ${label}`, title: `From “${words}”`, onclick: remove };
  return h("li", h("button.chip", attributes, label, icon("close")));
}

const drawUnderstood = region(understood, ({ wishes, unused, notes }) => [
  wishes.length > 0 && h("ul.plain.row", { "aria-label": "Understood" }, wishes.map(chip)),
  unused.length > 0 && notice("gold", h("b", "Not understood: "), unused.join(" ")),
  notes.length > 0 && h("p.small.muted", notes.join(" ")),
]);

function card(build, at, parts) {
  function use() {
    asked = undefined;
    builds.replaceChildren();
    const selections = wholeBuild(build.selections);
    taken = without(selections, Object.keys(state.selections));
    sweepingChange({ selections }, `Build ${at + 1} is selected.`);
    $("#summary").focus({ preventScroll: true });
  }
  const warnings = build.notes.filter(({ severity }) => severity === "warning");
  return h(
    "li.stack",
    h(".row.spread", h("span.small.muted", `Build ${at + 1}`), build.price != null && h("b", price(build.price))),
    h(
      "ul.plain.small",
      parts.map(({ id, label }) => h("li", h("span.muted", label), build.labels[id])),
    ),
    warnings.length > 0 && h("p.small.caution", icon("alert"), " ", warnings[0].message),
    h("button.button.small", { onclick: use, "aria-label": `Take build ${at + 1}` }, "Take this build"),
  );
}

/** The first parts, which a product lists as its main ones, then its other choices, and any that tell look-alike builds apart. */
function keyParts(found) {
  const isFilled = (selection = NONE) => typeof selection === "number" || units(selection).length > 0;
  const all = state.product.attributes
    .filter(({ id, kind, about_shopper: isFact }) => !isFact && kind !== "text" && found.some(({ selections }) => isFilled(selections[id])))
    .sort((a, b) => !a.category - !b.category);
  const shown = all.slice(0, PARTS_SHOWN);
  const kinds = (list) => new Set(found.map(({ labels }) => list.map(({ id }) => labels[id]).join())).size;
  // A build without Windows would otherwise seem to give more for the same money.
  const isExtra = ({ category, min, values }) => category && (min === 0 || values?.[0]?.id === NONE);
  for (const part of all.slice(PARTS_SHOWN))
    if (isExtra(part) ? kinds([part]) > 1 : kinds([...shown, part]) > kinds(shown)) shown.push(part);
  return shown;
}

async function loadBuilds() {
  const isFirst = !builds.firstChild;
  if (isFirst) fill(builds, waiting("Looking for builds…"));
  builds.ariaBusy = true;
  try {
    const { configurations: found, undecided } = await newestBuilds((signal) =>
      api("/recommend/configurations", { body: question({ n: BUILDS }), signal }),
    );
    if (asked === undefined) return;
    noteBuilds(found);
    const parts = keyParts(found);
    fill(
      builds,
      h(
        "ul.plain.grid",
        { "aria-label": "Builds for you" },
        found.map((build, at) => card(build, at, parts)),
      ),
      h(
        "p.small.muted",
        undecided ? OUT_OF_TIME : found[0].budget_note,
        " ",
        h("button.link", { onclick: openPopular, "data-key": "needs:compare" }, "Compare them, with reasons"),
      ),
    );
  } catch (error) {
    fill(builds, refusal(error, " Remove a wish, or raise the budget."));
  } finally {
    builds.ariaBusy = false;
  }
  if (isFirst) ($("li", builds) ?? builds).scrollIntoView({ block: "nearest" });
}

function draw() {
  const { budget, pending } = state;
  const standing = [...kept(reading.selections, state.selections), ...kept(reading.among, state.among)];
  const wishes = reading.understood.filter(({ attribute: id }) =>
    id === null ? budget === reading.budget : standing.includes(id),
  );
  const isIntact = wishes.length === reading.understood.length;
  drawUnderstood({ wishes, unused: reading.unused, notes: isIntact ? reading.notes : [] });
  const now = JSON.stringify(question());
  if (asked !== undefined && asked !== now && !pending) {
    asked = now;
    loadBuilds();
  }
}

subscribe(afterPresses(draw));
