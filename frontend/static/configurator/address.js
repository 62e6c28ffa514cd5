// A build as an address: /?product=pc&budget=1500&s.cpu=ID&s.drives=2*ID&only.video_card=nvidia&own=cpu&version=3&total=1249.9
// `version` and `total` say what the shopper saw, so that an old link can tell what has changed.

import { merged, NONE } from "./selections.js";

export { merged };

const FRAME_PARAMETERS = ["embed", "checkout"];
// Proxies refuse longer queries. A browser keeps what follows "#" to itself.
const MOST_QUERY_CHARACTERS = 4000;
export const MOST_MINOR_UNITS = 1e12;

export const here = () => location.search + location.hash;

function readSelection(attribute, texts) {
  const text = texts.at(-1);
  if (attribute?.kind === "number") return text.trim() && Number.isFinite(Number(text)) ? Number(text) : text;
  if (attribute?.kind !== "quantity" || text === NONE) return text;
  const units = texts.map((unit) => /^(\d+)\*(.+)$/s.exec(unit) ?? [unit, 1, unit]);
  return merged(Object.fromEntries(units.map(([, count, id]) => [id, Number(count)])));
}

export function readAddress(address, { decimals, byId }) {
  const query = new URLSearchParams(address.replace("#", "&"));
  const amount = (name) => {
    const units = Math.round(Number(query.get(name) || NaN) * 10 ** decimals);
    return units >= 0 && units <= MOST_MINOR_UNITS ? units : null;
  };
  const [selections, among] = [merged(), merged()];
  for (const [name, pairs] of Map.groupBy(query, ([name]) => name)) {
    const [, kind, id] = /^(s|only|where|among)\.(.*)$/s.exec(name) ?? [];
    const texts = pairs.map(([, text]) => text);
    if (kind === "s") selections[id] = readSelection(byId.get(id), texts);
    else if (kind) {
      among[id] ??= { q: query.get(`only.${id}`) ?? "", filter: query.getAll(`where.${id}`) };
      if (kind === "among") among[id].ids = texts;
    }
  }
  return {
    selections,
    among,
    owned: query.getAll("own"),
    budget: amount("budget"),
    total: amount("total"),
    version: Number(query.get("version")),
  };
}

function joined(query) {
  if (`${query}`.length <= MOST_QUERY_CHARACTERS) return `?${query}`;
  const isForServer = ([name]) => name === "product" || FRAME_PARAMETERS.includes(name);
  const { true: first, false: rest } = Object.groupBy(query, isForServer);
  return `?${new URLSearchParams(first)}#${new URLSearchParams(rest)}`;
}

export function writeAddress({ name, product, selections, among, owned, budget, check, pending }) {
  const query = [["product", name]];
  const addAmount = (key, units) => units != null && query.push([key, units / 10 ** product.decimals]);
  addAmount("budget", budget);
  for (const [id, selection] of Object.entries(selections)) {
    if (typeof selection !== "object") query.push([`s.${id}`, selection]);
    else for (const [value, count] of Object.entries(selection)) query.push([`s.${id}`, `${count}*${value}`]);
  }
  for (const [id, { q, filter, ids = [] }] of Object.entries(among)) {
    if (q) query.push([`only.${id}`, q]);
    for (const condition of filter) query.push([`where.${id}`, condition]);
    for (const value of ids) query.push([`among.${id}`, value]);
  }
  for (const id of owned) query.push(["own", id]);
  if (query.length > 1) {
    query.push(["version", product.version]);
    if (!pending) addAmount("total", check?.price);
  }
  return joined(new URLSearchParams(query));
}

/** The address for this window, which keeps an embedded page embedded. */
export function inThisFrame(address) {
  const now = new URLSearchParams(location.search);
  const query = new URLSearchParams(address.replace("#", "&"));
  for (const name of FRAME_PARAMETERS) if (now.has(name)) query.set(name, now.get(name));
  return joined(query);
}
