// A selection is a value's id, a count for each of some ids, a number or a text.

export const NONE = "none";

/** Merged maps, with no prototype: an attribute or a value may be called "constructor". */
export const merged = (...parts) => Object.assign(Object.create(null), ...parts);

export function without(map, keys) {
  const rest = merged(map);
  for (const key of keys) delete rest[key];
  return rest;
}

export const hasValues = ({ kind }) => kind === "choice" || kind === "quantity";

/** By id, what the selection of a choice or a quantity names. A count may be 0. */
export function counts(selection) {
  if (typeof selection === "object") return merged(selection);
  return merged(selection !== undefined && selection !== NONE && { [selection]: 1 });
}

/** The [id, count] pairs that have units. */
export const units = (selection) => Object.entries(counts(selection)).filter(([, count]) => count > 0);

export const isEmpty = ({ kind }, selection) => (kind === "text" ? !selection : !units(selection).length);

export const sameUnits = (one, other) => JSON.stringify(units(one).sort()) === JSON.stringify(units(other).sort());

/** The selection that gives exactly these units again, whatever the attribute's default has. */
export function closed(attribute, selection) {
  if (attribute.kind !== "quantity") return selection;
  if (!units(selection).length) return NONE;
  const unwanted = units(attribute.default).filter(([id]) => attribute.known.has(id));
  return merged(...unwanted.map(([id]) => ({ [id]: 0 })), counts(selection));
}

export const isWithin = (ranges, number) => ranges.some(([lowest, highest]) => lowest <= number && number <= highest);

/** As the server counts: a letter with its accent is one. */
export const lengthOf = (text) => [...text.normalize()].length;

export const isWritable = (text) => text.isWellFormed() && !/\p{Cc}/u.test(text.replaceAll("\n", ""));
