// Pieces that the admin views share.

import { fill, h } from "../shared/dom.js";
import { notice, openDialog, toast } from "../shared/widgets.js";
import { finish } from "./client.js";

const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const moment = (text) => h("time", { datetime: text }, moments.format(new Date(text)));

export const link = (...steps) => `#${steps.map(encodeURIComponent).join("/")}`;

/** Draws the current view again. */
export const refresh = () => dispatchEvent(new Event("refresh"));

export const heading = (title, lead, ...actions) =>
  h(".row.spread", h("div", h("h1", { tabindex: -1 }, title), lead && h("p.muted", lead)), h(".row", actions));

export const card = (title, lead, ...content) =>
  h("section.card.stack", h("div", h("h2", title), lead && h("p.muted", lead)), content);

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("span.muted.small", hint));

export const button = (label, onclick, style = "", attributes = {}) =>
  h(`button.button${style}`, { type: "button", onclick, ...attributes }, label);

/** A text to take elsewhere. Browsers offer the clipboard on https and localhost only. */
export function copyField(label, text) {
  const input = h("input.reference", { readonly: true, value: text, onfocus: () => input.select() });
  const copy = button("Copy", () => navigator.clipboard.writeText(text).then(() => (copy.textContent = "Copied")));
  return h(".fields", field(label, input), navigator.clipboard && copy);
}

export const select = (options, chosen, attributes = {}) =>
  h("select", attributes, options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));

export const tick = (box, label) => h("label.row.tick", box, label);

export const slug = (text, gap) =>
  text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").match(/[a-z0-9]+/g)?.join(gap) ?? "";

/** It is not sent again while `onsubmit` is still at work. */
export function form(selector, onsubmit, ...content) {
  let busy = false;
  const submit = async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await onsubmit(event.target);
    } finally {
      busy = false;
    }
  };
  return h(`form${selector}`, { onsubmit: submit }, content);
}

/** `columns` maps each heading to a function of the row. A heading that ends in "#" aligns right. */
export function table(label, rows, columns) {
  const entries = Object.entries(columns).map(([name, cell]) => [name.replace("#", ""), name.endsWith("#") ? ".number" : "", cell]);
  return h(
    ".table-scroll",
    { role: "group", "aria-label": label, tabindex: 0 },
    h(
      "table.listing",
      h("thead", h("tr", entries.map(([name, style]) => h(`th${style}`, { scope: "col" }, name)))),
      h("tbody", rows.map((row) => h("tr", entries.map(([name, style, cell]) => h(`td${style}`, { "data-label": name }, cell(row)))))),
    ),
  );
}

/** Disables `controls` and shows a bar in `status` while a job runs. Gives its result, or null after showing its error. */
export async function working(status, controls, label, start) {
  const bar = h("progress", { "aria-label": label });
  const disable = (disabled) => controls.forEach((control) => (control.disabled = disabled));
  fill(status, h(".stack.tight", h("p.muted.small", { role: "status" }, `${label}…`), bar));
  disable(true);
  try {
    const result = await finish(start(), (share) => share != null && (bar.value = share));
    fill(status);
    return result;
  } catch (error) {
    fill(status, notice("danger", error.message));
    return null;
  } finally {
    disable(false);
  }
}

/** As `working`, for a job that changes what the view shows. `then` runs before the view is drawn again. */
export async function changing(status, controls, label, start, then) {
  const result = await working(status, controls, label, start);
  if (result) {
    await then?.();
    toast(result.message);
    refresh();
  }
  return result;
}

/** Runs a quick change, reports it, and draws the view again. */
export async function act(action, done) {
  try {
    await action();
    toast(done);
  } catch (error) {
    toast(error.message);
  }
  refresh();
}

/** Resolves to whether the admin agreed. */
export function agree(title, consequence, label) {
  return new Promise((resolve) => {
    const dialog = openDialog({
      title,
      body: h("p", consequence),
      footer: [button("Go back", () => dialog.close()), button(label, () => dialog.close("yes"), ".primary")],
    });
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}
