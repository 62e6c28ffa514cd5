// "Only these": a search of one list that holds for the whole build.

import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { toast } from "../shared/widgets.js";
import { lookUpMatches, matchesOf } from "./catalogue.js";
import { counts, merged, without } from "./selections.js";
import { change, state } from "./store.js";
import { sweepingChange } from "./sweeping-change.js";

const SIGNS = { ">=": "from", "<=": "up to", "=": "" };

export function searchWords({ specs }, { q, filter, ids }) {
  const conditions = (ids ? [] : filter).map((condition) => {
    const [, property, sign, wanted] = /^(.*?)([<>!]?=|[<>])(.*)$/s.exec(condition);
    const { label = property, unit } = specs.find((spec) => spec.property === property) ?? {};
    return [label, SIGNS[sign] ?? sign, wanted, unit].filter(Boolean).join(" ");
  });
  if (ids && !q) return `${ids.length} of them`;
  return [q && `“${q}”`, ...conditions].filter(Boolean).join(", ");
}

/** A selection that the search leaves out is released. */
export async function allowOnly(attribute, search) {
  try {
    await lookUpMatches(state.product, attribute, search);
  } catch (error) {
    return toast(error.message);
  }
  const { id, kind, label } = attribute;
  const [selected, allowed] = [state.selections[id], matchesOf(attribute, search)];
  const named = kind === "choice" ? [selected ?? []].flat() : Object.keys(counts(selected));
  const lost = named.filter((value) => !allowed.has(value));
  const selections = lost.length ? without(state.selections, [id]) : state.selections;
  if (lost.length && lost.length < named.length) selections[id] = without(counts(selected), lost);
  const released = lost.length ? " Your earlier choice is not among them, and is released." : "";
  sweepingChange({ selections, among: merged(state.among, { [id]: search }) }, `${label}: only ${searchWords(attribute, search)} from now on.${released}`);
}

/** Says what an attribute is held to, and lifts it. */
export function restrictionChip(attribute, place) {
  const words = `${place === "row" ? "Only" : `${attribute.label}: only`} ${searchWords(attribute, state.among[attribute.id])}`;
  return h(
    "button.chip.restriction",
    { "data-key": `among:${place}:${attribute.id}`, onclick: () => change({ among: without(state.among, [attribute.id]) }) },
    icon("filter"),
    h("span.visually-hidden", "Remove the filter "),
    words,
    icon("close"),
  );
}
