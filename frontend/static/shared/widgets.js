// Behaviour for the components of base.css.

import { $, byKey, h } from "./dom.js";
import { closeOnBack } from "./history.js";
import { icon } from "./icons.js";

const TOAST_MS = 6000;

/** A short message that screen readers announce too. On a page with `data-lasting`, it stays until it is dismissed. */
export function toast(...content) {
  const element = h("p.toast", ...content);
  if ($("[data-lasting]")) {
    // One that was there when the admin went on gives way to the next.
    for (const read of document.querySelectorAll(".toast.read")) read.remove();
    element.append(iconButton("close", "Dismiss", { onclick: () => element.remove() }));
    $("#toasts").append(element);
    for (const action of ["pointerdown", "keydown"]) addEventListener(action, () => element.classList.add("read"), { once: true });
    return;
  }
  $("#toasts").replaceChildren(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/** `tone` is info, success, warning or danger. */
export function notice(tone, ...content) {
  const symbol = { info: "info", success: "check" }[tone] ?? "alert";
  return h(`.notice.${tone}`, { role: tone === "danger" && "alert" }, icon(symbol), h(".grow", ...content));
}

export const waiting = (words) => h("p.empty.waiting", words);

export const iconButton = (name, label, attributes) =>
  h(
    "button.button.quiet.small.icon-only",
    { type: "button", "aria-label": label, title: label, ...attributes },
    icon(name),
  );

/** Opens a modal dialog, which Back closes too, and which then gives focus back. Returns the <dialog>. */
export function openDialog({ title, body, footer, className }) {
  const openerKey = document.activeElement?.dataset.key;
  const dialog = h(
    "dialog",
    { class: className, "aria-label": title },
    h("header", h("h2", title), iconButton("close", "Close", { onclick: () => dialog.close() })),
    h(".dialog-body.stack", body),
    footer && h("footer", footer),
  );
  dialog.addEventListener("mousedown", (event) => event.target === dialog && event.detail < 2 && dialog.close());
  const forget = closeOnBack(() => dialog.close());
  // Unlike "close", this comes at once, before the page takes its next step.
  dialog.addEventListener("beforetoggle", ({ newState }) => newState === "closed" && forget());
  dialog.addEventListener("close", () => {
    forget();
    dialog.remove();
    // The browser cannot give focus back to an opener that was drawn anew meanwhile.
    if (openerKey && document.activeElement === document.body) byKey(openerKey)?.focus();
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Arrow keys, Home and End click the neighbouring [role=tab] of a [role=tablist]. */
export function arrowKeys(tablist) {
  tablist.addEventListener("keydown", (event) => {
    const tabs = [...tablist.querySelectorAll("[role=tab]")];
    const at = tabs.indexOf(event.target);
    const next = { ArrowRight: (at + 1) % tabs.length, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    tabs.at(next).focus();
    tabs.at(next).click();
  });
}
