// The rows of a table that sets builds or parts side by side.

import { h } from "../shared/dom.js";
import { figure, figures, lineWords, partsFirst, price } from "./describe.js";
import { state } from "./store.js";

/** A row whose cells are marked where their key differs from the first. `show` gets each key and its column. */
export function comparedRow(label, keys, show, differencesOnly) {
  if (differencesOnly && keys.length > 1 && new Set(keys).size === 1) return null;
  const cell = (key, at) =>
    key === keys[0] ? h("td", show(key, at)) : h("td.differs", h("span.visually-hidden", "Differs from the first: "), show(key, at));
  return h("tr", h("th", { scope: "row" }, label), keys.map(cell));
}

export function remarkRow(label, remarks) {
  const cell = (words) => h("td", h("p.small", words));
  return remarks.some(Boolean) && h("tr", h("th", { scope: "row" }, label), remarks.map(cell));
}

export const warningsRow = (checks) =>
  remarkRow("Warnings", checks.map(({ notes }) => notes.flatMap(({ severity, message }) => (severity === "warning" ? [message] : [])).join(" ")));

export const figureRows = (checks, differencesOnly) =>
  figures(checks[0]).map(({ id, label, unit }) =>
    comparedRow(label, checks.map(({ computed }) => figure(computed[id], unit)), (words) => h("b", words), differencesOnly),
  );

/** A row for each attribute that `isShown` and each charge, from the checks' lines. `more(id, column)` adds to a cell. */
export function choiceRows(checks, { differencesOnly, isShown = () => true, more }) {
  const lines = checks.map((check) => Map.groupBy(check.lines ?? [], (line) => `${line.kind === "charge"} ${line.attribute}`));
  function row(id, label, isCharge) {
    const own = lines.map((byAttribute) => byAttribute.get(`${isCharge} ${id}`) ?? []);
    const keys = own.map((some) => JSON.stringify(some.map((line) => [line.value, line.quantity, line.text, line.price, line.owned])));
    const cell = (line) => [
      !isCharge && h("span.written", lineWords(line)),
      line.owned ? h("span.small.muted", "You own this") : Boolean(line.price) && h(isCharge ? "b" : "span.small.muted", price(line.price)),
    ];
    const isUnused = own.flat().every((line) => line.kind !== "charge" && !line.text && ["", "none"].includes(line.value));
    if (isUnused && (isCharge || state.product.byId.get(id).show_if)) return null;
    return comparedRow(label, keys, (_, at) => [own[at].length ? own[at].map(cell) : "–", !isCharge && more?.(id, at)], differencesOnly);
  }
  return [
    partsFirst().filter(isShown).map(({ id, label }) => row(id, label, false)),
    Object.entries(state.product.charges).map(([id, label]) => row(id, label, true)),
  ];
}
