// A build as an address: /?product=pc&budget=1500&s.cpu=ID&version=3&total=1249.9
// `version` and `total` say what the shopper saw, so that an old link can tell what has changed.

const SELECTION = "s.";
const FRAME_PARAMETERS = ["embed", "checkout"];
export const MOST_MINOR_UNITS = 1e12;

/** Merged selections, with no prototype: an attribute may be called "constructor". */
export const merged = (...parts) => Object.assign(Object.create(null), ...parts);

export function readAddress(search, { decimals }) {
  const query = new URLSearchParams(search);
  const amount = (name) => {
    const units = Math.round(Number(query.get(name) || NaN) * 10 ** decimals);
    return units >= 0 && units <= MOST_MINOR_UNITS ? units : null;
  };
  const selections = merged();
  for (const [name, value] of query) {
    if (name.startsWith(SELECTION)) selections[name.slice(SELECTION.length)] = value;
  }
  return {
    selections,
    budget: amount("budget"),
    total: amount("total"),
    version: Number(query.get("version")),
  };
}

export function writeAddress({ name, product, selections, budget, check, pending }) {
  const query = new URLSearchParams({ product: name });
  const setAmount = (key, units) => units != null && query.set(key, units / 10 ** product.decimals);
  setAmount("budget", budget);
  for (const [attribute, value] of Object.entries(selections)) query.set(SELECTION + attribute, value);
  if (query.size > 1) {
    query.set("version", product.version);
    if (!pending) setAmount("total", check?.price);
  }
  return `?${query}`;
}

/** The address for this window, which keeps an embedded page embedded. */
export function inThisFrame(search) {
  const here = new URLSearchParams(location.search);
  const query = new URLSearchParams(search);
  for (const name of FRAME_PARAMETERS) if (here.has(name)) query.set(name, here.get(name));
  return `?${query}`;
}
