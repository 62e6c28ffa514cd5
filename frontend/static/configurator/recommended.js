// What the shopper was last recommended for each row. An order takes it along, for the owner's overview.

import { state } from "./store.js";

const shown = new Map();

export const recommended = () => Object.fromEntries(shown);

export const noteRecommended = (id, values) => shown.set(id, values);

/** The shopper's own choices are in every build, and are no recommendation. */
export function noteBuilds(builds) {
  const ids = (selection) => (selection instanceof Object ? Object.keys(selection) : [String(selection)]);
  for (const { id, category } of state.product.attributes) {
    if (category && !(id in state.selections))
      noteRecommended(
        id,
        builds.flatMap(({ selections }) => ids(selections[id])),
      );
  }
}
