// From the shopper's wish to a change: it is made if it fits, with what no longer applies dropped, or repairs are offered.

import { ApiError } from "../shared/api.js";
import { toast } from "../shared/widgets.js";
import { openRepair } from "./dialogs.js";
import { selectedBelow } from "./follow-ups.js";
import { below } from "./nesting.js";
import { counts, merged, units, without } from "./selections.js";
import { askCheck, change, state, update } from "./store.js";

let queue = Promise.resolve();
let wishes = 0;

/** Resolves once every wish so far is decided. */
export const decided = () => queue;

export const probe = (more) => askCheck({ lists: false, ...more });

/** `undefined` leaves the attribute open. */
export const withSelection = ({ id }, selection, dropped = []) =>
  selection === undefined ? without(state.selections, [id, ...dropped]) : merged(without(state.selections, dropped), { [id]: selection });

/** The selected attributes that this selection would hide, and those that are hidden now and so only empty. */
async function hiddenBy(attribute, selection) {
  const all = selectedBelow(attribute);
  if (!all.length) return [];
  const attributes = attribute.dependants.map(({ id }) => id);
  const check = await probe({ selections: withSelection(attribute, selection, all), attributes, budget: null });
  const isGone = ({ id }) => !check.consistent || check.attributes[id].hidden || state.hidden.has(id);
  const isSpared = ({ id }) => !check.consistent && attribute.kind === "quantity" && !state.hidden.has(id);
  return attribute.dependants.filter((other) => isGone(other) && !isSpared(other)).flatMap((other) => [other.id, ...below(other)]);
}

/** Whether it fits, with what else must hold. If the server fails, the store tells the shopper, and keeps the choice. */
async function canTake(attribute, way) {
  const { selection, holds, replaces, fits } = way;
  try {
    way.dropped = [...(await hiddenBy(attribute, selection)), ...(replaces ? [attribute.id] : [])];
    if (fits !== undefined) return fits;
    const check = await probe({ selections: withSelection(attribute, selection, way.dropped), attributes: [attribute.id] });
    return check.consistent !== false && (!holds || holds(check.attributes[attribute.id]));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return true;
  }
}

/** Returns a test of whether the shopper has since gone on to another wish or step. */
function newWish() {
  const [own, { tab }] = [++wishes, state];
  return () => own !== wishes || tab !== state.tab;
}

async function decide(attribute, ways, { burst, done, isPast }) {
  const make = ({ selection, dropped }) => {
    const owned = state.owned.includes(attribute.id) ? units(state.selections[attribute.id]) : [];
    change({ selections: withSelection(attribute, selection, dropped) }, burst);
    if (!state.owned.includes(attribute.id) && owned.some(([id]) => counts(selection)[id]))
      toast(`${attribute.label}: all are now priced as new, as a row cannot mix parts that you own with parts that you buy.`);
    done?.();
  };
  let first;
  for await (const way of ways) {
    if (!way.holds) first ??= way;
    if (!(await canTake(attribute, way))) continue;
    make(way);
    if (!way.fallsShort) return;
    break;
  }
  if (!first) return;
  // A count or a measure may be one of several steps out of a conflict.
  if (first.selection === undefined || (!state.check.consistent && attribute.kind !== "choice")) return make(first);
  await openRepair(attribute, first.kept ?? first.selection, { dropped: first.dropped, done, isPast });
}

/**
 * Takes the first of some ways that fits. Each is a `selection`, with what a repair has `kept` of it, whether it
 * `replaces` a quantity's units, whether it `fits` if that is known, and what else `holds` of the answer. After one that
 * `fallsShort`, repairs are still offered. `ways` is read when its turn comes, so a generator sees the wishes before it.
 */
export function chooseAmong(attribute, ways, options = {}) {
  update({ deciding: state.deciding + 1 });
  const isPast = newWish();
  const turn = queue.then(() => decide(attribute, ways, { ...options, isPast })).finally(() => update({ deciding: state.deciding - 1 }));
  queue = turn.catch(reportError);
  return queue;
}

/** `fits` is what the colours say, if anything. `done` is called once the change is made, by a repair too. */
export async function choose(attribute, selection, { fits, burst, done } = {}) {
  if (fits === undefined || state.deciding || selectedBelow(attribute).length)
    return chooseAmong(attribute, [{ selection }], { burst, done });
  const isPast = newWish();
  if (!fits) return openRepair(attribute, selection, { done, isPast });
  change({ selections: withSelection(attribute, selection) }, burst);
  done?.();
}
