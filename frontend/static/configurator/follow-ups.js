// What follows the colours, for the rows in view: the price of each value, and the recommendations.

import { ApiError, api } from "../shared/api.js";
import { lookUp } from "./catalogue.js";
import { below } from "./nesting.js";
import { merged, units, without } from "./selections.js";
import { askCheck, chosen, question, state, update } from "./store.js";

const PRICES_AT_ONCE = 40;
const ADVICE_AT_ONCE = 30;
const SHARES_PER_ATTRIBUTE = 50;

/** By attribute id: the `details` of its values, the same if `freed` of what is nested in it, and the build's `base` price. */
export const prices = new Map();
/** By attribute id: the recommended `values`, best first, or the `failure`. */
export const advice = new Map();
/** Both keep their entries, lest the page flicker, until newer ones come. */
export const isFresh = (entry) => entry?.round === round && round.check === state.check && !state.pending;

let round = {};
let wanted = [];

export const selectedBelow = (attribute) => below(attribute).filter((id) => id in state.selections);

/** Its other values would conflict with the selections nested in it, though choosing one only drops those. */
export const isHeldDown = (attribute) => attribute.kind !== "quantity" && selectedBelow(attribute).length > 0;

/** A unit joins the shop's default, which the shopper has before their eyes, though the server would give that up. */
export const keepsDefault = ({ id, default: stated, max_each: each }) => stated != null && each > 1 && !(id in state.selections);

/** The selections that a click on one of these attributes' values adds to. */
export const addedTo = (attributes) =>
  merged(state.selections, ...attributes.filter(keepsDefault).map((attribute) => ({ [attribute.id]: chosen(attribute) })));

async function fetchPrices(missing, signal) {
  let room = PRICES_AT_ONCE;
  const batch = missing.filter(({ inline, known }) => {
    const fits = room > 0;
    if (inline) room -= known.size;
    return fits;
  });
  // Of a long list, the steppers need to know how many of their parts fit.
  const counted = ({ id, max_each: each }) => (each > 1 ? units(state.selections[id]).map(([value]) => value) : []);
  const priced = (attribute) => [attribute.id, attribute.inline ? [...attribute.known.keys()] : counted(attribute)];
  const ask = (attributes, selections) =>
    askCheck({ selections, attributes: [], lists: false, details: Object.fromEntries(attributes.map(priced)) }, signal).then((reply) => reply.attributes, unless(signal));
  const base = state.check.price;
  const all = await ask(batch, addedTo(batch));
  const entries = batch.map(async (attribute) => {
    const freed = isHeldDown(attribute) && (await ask([attribute], without(state.selections, below(attribute))));
    return [attribute.id, { details: all?.[attribute.id].details, freed: freed?.[attribute.id], base }];
  });
  return Promise.all(entries);
}

/** The colours stand without prices, and the next check reports a server that has gone. */
const unless = (signal) => (error) => {
  if (!signal.aborted && !(error instanceof ApiError)) throw error;
};

async function fetchAdvice(missing, signal) {
  const attributes = missing.slice(0, ADVICE_AT_ONCE).map(({ id }) => id);
  const failed = (failure) => attributes.map((id) => [id, { values: [], failure }]);
  if (!state.check.consistent) return failed("Recommendations return once your choices fit together.");
  try {
    const body = question({ attributes, algorithm: state.algorithm, limit: SHARES_PER_ATTRIBUTE });
    const found = merged((await api("/recommend/values", { body, signal })).attributes);
    const best = attributes.map((id) => [id, found[id]?.[0]?.selection ?? found[id]?.[0]?.value]);
    await lookUp(state.product, best, signal);
    return attributes.map((id) => [id, { values: found[id] ?? [] }]);
  } catch (error) {
    unless(signal)(error);
    return failed(error.message);
  }
}

async function keepUp(entries, concerns, fetchSome) {
  const own = round;
  const missing = wanted.filter((attribute) => concerns(attribute) && !isFresh(entries.get(attribute.id)));
  if (own.busy.has(entries) || !missing.length) return;
  own.busy.add(entries);
  const found = await fetchSome(missing, own.aborter.signal);
  if (own !== round) return;
  for (const [id, entry] of found) entries.set(id, { ...entry, round });
  own.busy.delete(entries);
  update({});
}

/** Fetches what is missing for these attributes, a batch at a time. Each draws the page, which calls this again. */
export function followUp(attributes) {
  const { product, check, algorithm, pending } = state;
  wanted = attributes;
  if (pending || round.check !== check || round.algorithm !== algorithm) {
    round.aborter?.abort();
    if (round.product !== product) for (const entries of [prices, advice]) entries.clear();
    round = { product, check: pending ? null : check, algorithm, aborter: new AbortController(), busy: new Set() };
  }
  if (pending) return;
  const hasPrices = (attribute) => attribute.inline || attribute.max_each > 1 || (attribute.kind === "number" && isHeldDown(attribute));
  keepUp(prices, hasPrices, fetchPrices);
  keepUp(advice, ({ kind }) => kind !== "text", fetchAdvice);
}
