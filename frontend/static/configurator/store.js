// What the shopper has chosen, what the server last said about it, and the browser's history of both.

import { api, ApiError, latest } from "../shared/api.js";
import { pushStep, replaceStep } from "../shared/history.js";
import { inThisFrame, merged, readAddress, writeAddress } from "./address.js";
import { loadProduct, lookUp, nameRetired } from "./catalogue.js";

const UNDO_STEPS = 50;
const RETRY_MS = 4000;
const SHARES_PER_ATTRIBUTE = 50;

export const state = {
  name: document.getElementById("page").dataset.product,
  product: null,
  selections: merged(),
  budget: null,
  tab: history.state?.tab ?? 0,
  algorithm: history.state?.algorithm ?? "auto",
  check: null,
  /** The check is about earlier choices. */
  pending: true,
  /** While no build fits: the `conflicts`, and `overBudget` if only the budget is in the way. */
  trouble: null,
  /** Attribute id -> recommended values, best first. */
  advice: merged(),
  /** The advice is about the present choices. */
  advised: false,
  adviceFailure: null,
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

/** The part of a request body that every configurator and recommender call shares. */
export const question = (more) => ({
  product: state.name,
  selections: state.selections,
  budget: state.budget,
  ...more,
});

/** The shopper's selection, or else the configurator's default. */
export const chosen = ({ id }) => state.selections[id] ?? state.check?.attributes[id]?.default;

export const undoSteps = () => history.state?.past ?? [];

function record(write, search, past = undoSteps()) {
  write({ past, tab: state.tab, algorithm: state.algorithm }, inThisFrame(search));
}

/** Sets `selections` or `budget`, as one step that Undo and Back take back. False if nothing differs. */
export function change(choices) {
  const past = [...undoSteps(), location.search].slice(-UNDO_STEPS);
  const before = writeAddress({ ...state, pending: true });
  const after = writeAddress({ ...state, ...choices, pending: true });
  if (after === before) return false;
  const removed = state.outdated?.removed.filter(
    ([id]) => state.product.byId.has(id) && !choices.selections?.[id],
  );
  Object.assign(state, choices, { outdated: removed?.length ? { removed } : null });
  record(pushStep, after, past);
  refresh();
  return true;
}

export const select = (changes) => change({ selections: merged(state.selections, changes) });

export function release(ids) {
  const selections = merged(state.selections);
  for (const id of ids) delete selections[id];
  change({ selections });
}

export function undo() {
  const past = undoSteps();
  if (!past.length) return;
  record(pushStep, past.at(-1), past.slice(0, -1));
  openAddress();
}

/** Sets `tab` or `algorithm`, which survive a reload but are no step in the history. */
export function view(changes) {
  update(changes);
  record(replaceStep, location.search);
  advise();
}

export function dismissOutdated() {
  update({ outdated: null });
  record(replaceStep, writeAddress(state));
}

const newestCheck = latest();
const newestAdvice = latest();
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
      const link = readAddress(location.search, product);
      const pairs = Object.entries(link.selections);
      await lookUp(product, pairs, signal);
      const gone = pairs.filter(([id, value]) => !product.byId.get(id)?.known.has(value));
      return { ...link, removed: await nameRetired(product, gone, signal) };
    },
    () => openAddress(product),
  );
  if (!opened) return;
  const { selections, budget, version, total, removed } = opened;
  for (const [id] of removed) delete selections[id];
  const outdated = removed.length || (version && version !== product.version) ? { removed, total } : null;
  if (product !== state.product) Object.assign(state, { check: null, advice: merged(), trouble: null });
  Object.assign(state, { product, selections, budget, outdated });
  refresh();
}

async function ask(signal) {
  const { product } = state;
  const tiles = product.attributes
    .filter(({ tiled }) => tiled)
    .map(({ id, known }) => [id, [...known.keys()]]);
  const body = question({ lists: false, details: Object.fromEntries(tiles) });
  let check, refusal;
  try {
    check = await api("/configurator/check", { body, signal });
  } catch (error) {
    if (error.status !== 422) throw error;
    refusal = error;
  }
  if (refusal || check.version !== product.version) {
    const newer = await loadProduct(state.name, signal);
    if (newer.version !== product.version) return { newer };
    if (refusal) throw refusal;
  }
  await lookUp(
    product,
    Object.entries(check.attributes).map(([id, answer]) => [id, answer.default]),
    signal,
  );
  return { check, trouble: check.consistent === false ? await explainTrouble(signal) : null };
}

async function explainTrouble(signal) {
  const [{ conflicts }, unlimited] = await Promise.all([
    api("/configurator/repair", { body: question({ keep: {} }), signal }),
    state.budget != null &&
      api("/configurator/check", { body: question({ budget: null, attributes: [] }), signal }),
  ]);
  const least = unlimited?.price;
  return { conflicts, overBudget: least > state.budget ? { least, excess: least - state.budget } : null };
}

export async function refresh() {
  // Drops the recommendations that are still on their way for earlier choices.
  newestAdvice(() => {});
  const asking = attempt(ask, refresh);
  update({ pending: true, advised: false });
  const answer = await asking;
  if (!answer) return;
  if (answer.newer) return openAddress(answer.newer);
  update({ ...answer, pending: false, failure: null });
  // An old address stands until the shopper acts on it, so that a reload tells the same story.
  if (!state.outdated) record(replaceStep, writeAddress(state));
  advise();
}

export async function advise() {
  const { product, check, pending, outdated } = state;
  if (pending) return;
  const wanted = ({ id, group }) =>
    group === product.groups[state.tab] || outdated?.removed.some(([gone]) => gone === id);
  const attributes = product.attributes.filter(wanted).map(({ id }) => id);
  try {
    const advice = await newestAdvice(async (signal) => {
      if (!check.consistent) throw new Error("Recommendations return once your choices fit together.");
      const body = question({ attributes, algorithm: state.algorithm, limit: SHARES_PER_ATTRIBUTE });
      const reply = await api("/recommend/values", { body, signal });
      await lookUp(
        product,
        Object.entries(reply.attributes).map(([id, values]) => [id, values[0]?.value]),
        signal,
      );
      return merged(reply.attributes);
    });
    update({ advice, advised: true, adviceFailure: null });
  } catch (error) {
    update({ advice: merged(), adviceFailure: error.message });
  }
}
