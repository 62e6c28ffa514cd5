// The product, and those of its values that the page has met. Long lists never come whole.

import { api } from "../shared/api.js";
import { nest } from "./nesting.js";
import { hasValues } from "./selections.js";

const MOST_TILES = 8;
const MOST_LINES = 60;
const IDS_AT_ONCE = 500;
const CONTROLS = { choice: "./choice.js", quantity: "./counts.js", number: "./fields.js", text: "./fields.js" };

export const productPath = (name) => `/products/${encodeURIComponent(name)}`;

export const attributePath = (product, id) => `${productPath(product.id)}/attributes/${encodeURIComponent(id)}`;

/** Whether its row shows every value. If not, a picker lists them. */
function isInline({ kind, category, values, max_each: each }) {
  if (kind === "choice") return !category && values?.length <= MOST_TILES;
  return kind === "quantity" && values?.length <= (category && each > 1 ? MOST_TILES / 2 : MOST_LINES);
}

export async function loadProduct(name, signal) {
  const [product, ratings] = await Promise.all(["", "/ratings"].map((more) => api(productPath(name) + more, { signal })));
  product.ratings = ratings;
  product.attributes = product.attributes.filter((attribute) => attribute.settable);
  product.byId = new Map(product.attributes.map((attribute) => [attribute.id, attribute]));
  // These still have a value in every build, so a link or a completion may name them.
  const leftOut = new Set(product.left_out);
  product.attributes = product.attributes.filter(({ id }) => !leftOut.has(id));
  product.computed = product.computed.filter(({ id }) => !leftOut.has(id));
  const used = new Set(product.attributes.map(({ group }) => group));
  product.groups = [...new Set([...product.groups, ...used])].filter((group) => used.has(group));
  // A tab with nothing to decide, such as a feature model's base, is no place to start.
  const deciding = new Set(product.attributes.filter(({ kind, value_count: count }) => kind !== "choice" || count > 1).map(({ group }) => group));
  product.groups.sort((one, other) => deciding.has(other) - deciding.has(one));
  for (const attribute of product.byId.values()) {
    Object.assign(attribute, { known: new Map(), matches: new Map(), dependants: [], inline: isInline(attribute) });
    remember(attribute, attribute.values ?? []);
  }
  product.members = nest(product);
  const kinds = [...new Set(product.attributes.map(({ kind }) => kind))];
  product.controls = Object.fromEntries(await Promise.all(kinds.map(async (kind) => [kind, await import(CONTROLS[kind])])));
  product.pictures = product.has_pictures ? await import("./pictures.js") : null;
  return product;
}

export function remember(attribute, values) {
  for (const value of values) attribute.known.set(value.id, value);
}

/** Fetches the values of these [attribute id, selection] pairs that are not known yet. Ids that do not exist stay unknown. */
export async function lookUp(product, pairs, signal) {
  const missing = new Map();
  for (const [id, selection] of pairs) {
    const attribute = product.byId.get(id);
    if (!attribute || attribute.values || !selection) continue;
    for (const value of typeof selection === "object" ? Object.keys(selection) : [selection]) {
      if (!attribute.known.has(value)) missing.set(id, (missing.get(id) ?? new Set()).add(value));
    }
  }
  for (let from = 0; [...missing.values()].some(({ size }) => size > from); from += IDS_AT_ONCE) {
    const body = Object.fromEntries([...missing].map(([id, values]) => [id, [...values].slice(from, from + IDS_AT_ONCE)]));
    const reply = await api(`${productPath(product.id)}/values`, { body, signal });
    for (const [id, values] of Object.entries(reply)) remember(product.byId.get(id), values);
  }
}

export const searchKey = ({ q, filter, ids }) => JSON.stringify([q, filter, ids]);

/** The ids that a search with filters finds, once `lookUpMatches` has fetched them. A search may also just list its `ids`. */
export const matchesOf = (attribute, search) => attribute.matches.get(searchKey(search));

export async function lookUpMatches(product, attribute, search, signal) {
  if (!hasValues(attribute) || matchesOf(attribute, search)) return;
  const found = await api(`${attributePath(product, attribute.id)}/ids`, { query: search.ids ? {} : search, signal });
  const all = new Set(found);
  attribute.matches.set(searchKey(search), search.ids ? all.intersection(new Set(search.ids)) : all);
}

/** Puts in each [attribute id, value id] pair the label that the value had, if the server remembers it. */
export async function nameRetired(product, pairs, signal) {
  if (!pairs.length) return [];
  const body = Object.fromEntries([...Map.groupBy(pairs, ([id]) => id)].map(([id, own]) => [id, own.map(([, value]) => value)]));
  const labels = await api(`${productPath(product.id)}/retired`, { body, signal });
  return pairs.map(([id, value]) => [id, Object.hasOwn(labels, id) && Object.hasOwn(labels[id], value) ? labels[id][value] : value]);
}

export const valueOf = (attribute, id) =>
  attribute.known.get(id) ?? { id, label: id, price: null, properties: {}, in_stock: true };
