// Opens an address against today's catalogue.

import { readAddress } from "./address.js";
import { lookUp, lookUpMatches, matchesOf, nameRetired } from "./catalogue.js";
import { isWritable, lengthOf, merged, NONE, units, without } from "./selections.js";

const OFF_STEP = 1e-6;

function isPossible(attribute, selection) {
  const { kind, min, max, step } = attribute;
  if (kind === "choice") return attribute.known.has(selection);
  if (kind === "text") return isWritable(selection) && lengthOf(selection) <= attribute.max_length;
  if (selection === NONE) return kind === "quantity" || Boolean(attribute.optional || attribute.show_if);
  const steps = (selection - min) / step;
  return min <= selection && selection <= max && Math.abs(steps - Math.round(steps)) < OFF_STEP;
}

/** The build of an address. What the catalogue no longer has is `removed`, as [attribute id, words] pairs. */
export async function openLink(address, product, signal) {
  const link = readAddress(address, product);
  await lookUp(product, Object.entries(link.selections), signal);
  const [selections, gone, impossible] = [merged(), [], []];
  for (const [id, selection] of Object.entries(link.selections)) {
    const attribute = product.byId.get(id);
    if (typeof selection === "object") {
      const isLost = ([value, count]) => !attribute.known.has(value) || count > attribute.max_each;
      const lost = Object.entries(selection).filter(isLost);
      for (const [value, count] of lost) {
        if (attribute.known.has(value)) impossible.push([id, `${count} × ${attribute.known.get(value).label}`]);
        else if (count) gone.push([id, value]);
      }
      if (lost.length < Object.keys(selection).length) selections[id] = without(selection, lost.map(([value]) => value));
    } else if (attribute && isPossible(attribute, selection)) selections[id] = selection;
    else (attribute && attribute.kind !== "choice" ? impossible : gone).push([id, `${selection}`]);
  }
  const among = merged();
  for (const [id, search] of Object.entries(link.among)) {
    const attribute = product.byId.get(id);
    if (!attribute) continue;
    await lookUpMatches(product, attribute, search, signal).catch((error) => {
      if (error.status !== 422) throw error;
    });
    if (matchesOf(attribute, search)) among[id] = search;
    else impossible.push([id, [search.q, ...search.filter].join(" ").trim()]);
  }
  const owned = [...new Set(link.owned)].filter((id) => id in selections && product.byId.get(id).category && units(selections[id]).length);
  return { ...link, selections, among, owned, removed: [...(await nameRetired(product, gone, signal)), ...impossible] };
}
