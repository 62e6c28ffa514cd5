// What the shopper was last recommended for each row. An order takes it along, for the owner's overview.

import { hasValues } from "./selections.js";
import { state } from "./store.js";
import { keep, recall } from "./tab-memory.js";

const shown = new Map(Object.entries(recall("recommended")));

export const recommended = () => Object.fromEntries(shown);

export function noteRecommended(id, values) {
  shown.set(id, values);
  keep("recommended", recommended());
}

/** The shopper's own choices are in every build, and are no recommendation. */
export function noteBuilds(builds) {
  const ids = (selection) => (selection instanceof Object ? Object.keys(selection) : [String(selection)]);
  for (const { id, kind, about_shopper: isFact } of state.product.attributes) {
    if (!isFact && hasValues({ kind }) && !(id in state.selections))
      noteRecommended(
        id,
        builds.flatMap(({ selections }) => ids(selections[id] ?? {})),
      );
  }
}
