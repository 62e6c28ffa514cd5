// The product, and those of its values that the page has met. Long lists never come whole.

import { api } from "../shared/api.js";

const MOST_TILES = 8;

export const productPath = (name) => `/products/${encodeURIComponent(name)}`;

export async function loadProduct(name, signal) {
  const [product, ratings] = await Promise.all(["", "/ratings"].map((more) => api(productPath(name) + more, { signal })));
  product.ratings = ratings;
  product.attributes = product.attributes.filter((attribute) => attribute.settable);
  product.byId = new Map(product.attributes.map((attribute) => [attribute.id, attribute]));
  // These still have a value in every build, so a link or a completion may name them.
  const leftOut = new Set(product.left_out);
  product.attributes = product.attributes.filter(({ id }) => !leftOut.has(id));
  product.computed = product.computed.filter(({ id }) => !leftOut.has(id));
  product.groups = [...new Set([...product.groups, ...product.attributes.map(({ group }) => group)])].filter(
    (group) => product.attributes.some((attribute) => attribute.group === group),
  );
  for (const attribute of product.byId.values()) {
    attribute.known = new Map();
    attribute.tiled = !attribute.category && attribute.values?.length <= MOST_TILES;
    remember(attribute, attribute.values ?? []);
  }
  return product;
}

export function remember(attribute, values) {
  for (const value of values) attribute.known.set(value.id, value);
}

/** Fetches those of the [attribute id, value id] pairs that are not known yet. Ids that do not exist stay unknown. */
export async function lookUp(product, pairs, signal) {
  const missing = new Map();
  for (const [id, value] of pairs) {
    const attribute = product.byId.get(id);
    if (attribute && !attribute.values && value && !attribute.known.has(value)) {
      missing.set(id, [...new Set([...(missing.get(id) ?? []), value])]);
    }
  }
  if (!missing.size) return;
  const reply = await api(`${productPath(product.id)}/values`, { body: Object.fromEntries(missing), signal });
  for (const [id, values] of Object.entries(reply)) remember(product.byId.get(id), values);
}

/** Puts in each [attribute id, value id] pair the label that the value had, if the server remembers it. */
export async function nameRetired(product, pairs, signal) {
  if (!pairs.length) return [];
  const body = Object.fromEntries(pairs.map(([id, value]) => [id, [value]]));
  const labels = await api(`${productPath(product.id)}/retired`, { body, signal });
  return pairs.map(([id, value]) => [id, Object.hasOwn(labels, id) ? labels[id][value] : value]);
}

export const valueOf = (attribute, id) =>
  attribute.known.get(id) ?? { id, label: id, price: null, properties: {}, in_stock: true };
