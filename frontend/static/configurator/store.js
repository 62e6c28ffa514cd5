// What the shopper has chosen, what the server last said about it, and the browser's history of both.

import { api, ApiError, latest } from "../shared/api.js";
import { pushStep, replaceStep } from "../shared/history.js";
import { here, inThisFrame, writeAddress } from "./address.js";
import { loadProduct, lookUp, matchesOf } from "./catalogue.js";
import { openLink } from "./links.js";
import { closed, hasValues, isEmpty, merged, sameUnits, units, without } from "./selections.js";

const UNDO_STEPS = 50;
const RETRY_MS = 4000;
const BURST_MS = 2000;

export const state = {
  name: document.getElementById("page").dataset.product,
  product: null,
  selections: merged(),
  budget: null,
  /** Attribute id -> the search, as `q` and `filter`, whose values alone may be used. Call `lookUpMatches` first. */
  among: merged(),
  /** The attributes whose selected parts the shopper has already. */
  owned: [],
  tab: history.state?.tab ?? 0,
  algorithm: history.state?.algorithm ?? "auto",
  check: null,
  /** The check is about earlier choices. */
  pending: true,
  /** How many choices wait for the server to say whether they fit. */
  deciding: 0,
  /** While no build fits: the `conflicts`, and `overBudget` if only the budget is in the way. */
  trouble: null,
  /** The ids of the attributes that do not apply. */
  hidden: new Set(),
  /** How the catalogue has changed since the address was made. */
  outdated: null,
  failure: null,
};

const listeners = [];
export const subscribe = (listener) => listeners.push(listener);

export function update(changes) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

/** A part that replaces an owned one is bought. */
const stillOwned = (selections) => state.owned.filter((id) => sameUnits(selections[id], state.selections[id]));

/** The part of a request body that every configurator and recommender call shares. `among` is given as in `state`. */
export function question({ among = state.among, selections = state.selections, ...more } = {}) {
  const allowed = Object.entries(among).map(([id, search]) => [id, [...matchesOf(state.product.byId.get(id), search)]]);
  const { name: product, budget } = state;
  return { product, selections, budget, among: Object.fromEntries(allowed), owned: stillOwned(selections), ...more };
}

/** Checks the shopper's choices, or those in `more`. What is open is filled so as to bring no avoidable note. */
export const askCheck = (more, signal) => api("/configurator/check", { body: question({ avoid_notes: true, ...more }), signal });

/** The shopper's selection, or else the configurator's default. For a quantity, both together. */
export function chosen({ id, kind }) {
  const [selected, fallback] = [state.selections[id], state.check?.attributes[id]?.default ?? undefined];
  if (kind !== "quantity" || typeof selected !== "object") return selected ?? fallback;
  return merged(fallback, selected);
}

/** The [attribute id, value id] pairs that are selected: no measure, and nothing that the shopper wrote. */
export const selectedPairs = () =>
  Object.entries(state.selections)
    .filter(([id]) => hasValues(state.product.byId.get(id)))
    .flatMap(([id, selection]) => units(selection).map(([value]) => [id, value]));

/** The server's selections as ones to go on from. What is empty for not being asked stays open. */
export function adopted(selections) {
  const kept = merged();
  for (const [id, selection] of Object.entries(selections)) {
    const attribute = state.product.byId.get(id);
    // One that needs an answer is empty only while hidden. Locked so, it would bar the choice that shows it.
    const needsAnswer = attribute.kind === "quantity" ? attribute.min > 0 : !attribute.optional;
    const staysEmpty = attribute.kind === "text" || (attribute.show_if && (needsAnswer || attribute.default == null));
    if (!(staysEmpty && isEmpty(attribute, selection))) kept[id] = closed(attribute, selection);
  }
  return kept;
}

/** A complete build as selections. Units that join owned ones stay open, or they would count as owned too. */
export const wholeBuild = (selections) =>
  merged(adopted(selections), ...state.owned.map((id) => ({ [id]: state.selections[id] })));

export const undoSteps = () => history.state?.past ?? [];

function record(write, address, past = undoSteps()) {
  write({ past, tab: state.tab, algorithm: state.algorithm }, inThisFrame(address));
}

let lastStep = {};

/**
 * Sets `selections`, `budget`, `among` or `owned`, as one step that Undo and Back take back. False if nothing differs.
 * Changes that follow quickly with the same `burst`, as typing does, share a step.
 */
export function change(choices, burst) {
  choices = { owned: stillOwned(choices.selections ?? state.selections), ...choices };
  const before = writeAddress({ ...state, pending: true });
  const after = writeAddress({ ...state, ...choices, pending: true });
  if (after === before) return false;
  const removed = state.outdated?.removed.filter(
    ([id]) => state.product.byId.has(id) && choices.selections?.[id] === state.selections[id],
  );
  Object.assign(state, choices, { outdated: removed?.length ? { removed } : null });
  if (burst && burst === lastStep.burst && before === lastStep.after && Date.now() - lastStep.at < BURST_MS) record(replaceStep, after);
  else record(pushStep, after, [...undoSteps(), here()].slice(-UNDO_STEPS));
  lastStep = { burst, after, at: Date.now() };
  refresh();
  return true;
}

export const select = (changes) => change({ selections: merged(state.selections, changes) });

export const release = (ids) => change({ selections: without(state.selections, ids) });

export function undo() {
  const past = undoSteps();
  if (!past.length) return;
  record(pushStep, past.at(-1), past.slice(0, -1));
  openAddress();
}

/** Shows the build of another address, as one step. */
export function visit(address) {
  record(pushStep, address, [...undoSteps(), here()].slice(-UNDO_STEPS));
  openAddress();
}

/** Sets `tab` or `algorithm`, which survive a reload but are no step in the history. */
export function view(changes) {
  update(changes);
  record(replaceStep, here());
}

export function dismissOutdated() {
  update({ outdated: null });
  record(replaceStep, writeAddress(state));
}

const newestCheck = latest();
let retry;

/** Runs the newest task only. If the server fails, the page says so and tries `again`. */
async function attempt(task, again) {
  clearTimeout(retry);
  try {
    return await newestCheck(task);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (!error.status || error.status >= 500) retry = setTimeout(again, RETRY_MS);
    update({ failure: { error, again } });
  }
}

/** Shows the build in the address. Selections that the catalogue no longer has are set aside and reported. */
export async function openAddress(product = state.product) {
  update({ pending: true });
  const opened = await attempt(
    async (signal) => {
      product ??= await loadProduct(state.name, signal);
      return openLink(here(), product, signal);
    },
    () => openAddress(product),
  );
  if (!opened) return;
  const { version, total, removed, ...choices } = opened;
  const outdated = removed.length || (version && version !== product.version) ? { removed, total } : null;
  if (product !== state.product) {
    const hidden = new Set(product.attributes.flatMap(({ id, show_if: condition }) => (condition ? [id] : [])));
    Object.assign(state, { check: null, trouble: null, hidden });
  }
  Object.assign(state, choices, { product, outdated });
  refresh();
}

async function ask(signal) {
  const { product } = state;
  let check, refusal;
  try {
    check = await askCheck({ lists: "short", lines: true }, signal);
  } catch (error) {
    if (error.status !== 422) throw error;
    refusal = error;
  }
  if (refusal || check.version !== product.version) {
    const newer = await loadProduct(state.name, signal);
    if (newer.version !== product.version) return { newer };
    if (refusal) throw refusal;
  }
  const answers = Object.entries(check.attributes);
  await lookUp(
    product,
    answers.map(([id, answer]) => [id, answer.default]),
    signal,
  );
  // Without a build, nothing says what applies, so the questions stay as they were.
  const hidden = check.consistent ? new Set(answers.flatMap(([id, answer]) => (answer.hidden ? [id] : []))) : state.hidden;
  return { check, hidden, trouble: check.consistent === false ? await explainTrouble(signal) : null };
}

async function explainTrouble(signal) {
  const [{ conflicts }, unlimited] = await Promise.all([
    api("/configurator/repair", { body: question({ goal: "cheapest" }), signal }),
    state.budget != null &&
      api("/configurator/check", { body: question({ budget: null, attributes: [] }), signal }),
  ]);
  const least = unlimited?.price;
  return { conflicts, overBudget: least > state.budget ? { least, excess: least - state.budget } : null };
}

export async function refresh() {
  const asking = attempt(ask, refresh);
  update({ pending: true });
  const answer = await asking;
  if (!answer) return;
  if (answer.newer) return openAddress(answer.newer);
  update({ ...answer, pending: false, failure: null });
  // An old address stands until the shopper acts on it, so that a reload tells the same story.
  if (!state.outdated) record(replaceStep, writeAddress(state));
}
