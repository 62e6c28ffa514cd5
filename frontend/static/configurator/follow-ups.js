// What follows the colours, for the rows in view: the price of each value, and the recommendations.

import { ApiError, api } from "../shared/api.js";
import { lookUp } from "./catalogue.js";
import { below } from "./nesting.js";
import { counts, merged, units, without } from "./selections.js";
import { question, state, update } from "./store.js";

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

/** The product's own defaults that the build has. A price is for the build as shown, so they stay in it. */
export function heldDefaults() {
  const isHeld = ({ id, default: stated }) => stated != null && !state.hidden.has(id) && state.check.consistent;
  const held = state.product.attributes.filter(isHeld).flatMap(({ id, kind, default: stated }) => {
    const shown = state.check.attributes[id].default;
    if (kind !== "quantity") return shown === stated ? [[id, shown]] : [];
    const kept = units(stated).filter(([value, count]) => counts(shown)[value] === count);
    return kept.length ? [[id, merged(Object.fromEntries(kept), counts(state.selections[id]))]] : [];
  });
  return merged(Object.fromEntries(held));
}

/** What to price an attribute's values with, if its own nested questions are to follow each. */
export const freedOf = (attribute) => without(merged(state.selections, heldDefaults()), below(attribute));

export function askPrices(details, selections, signal) {
  const body = question({ selections, attributes: Object.keys(details), lists: false, details });
  return api("/configurator/check", { body, signal }).then((reply) => reply.attributes, unless(signal));
}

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
  const ask = (attributes, selections) => askPrices(Object.fromEntries(attributes.map(priced)), selections, signal);
  const shown = merged(state.selections, heldDefaults());
  const base = state.check.price;
  const all = await ask(batch, shown);
  const entries = batch.map(async (attribute) => {
    const isHeld = attribute.kind !== "quantity" && below(attribute).some((id) => id in shown);
    const others = attribute.kind === "number" ? without(state.selections, below(attribute)) : isHeld && freedOf(attribute);
    const freed = isHeld && (await ask([attribute], others));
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
