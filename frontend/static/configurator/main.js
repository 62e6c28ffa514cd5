// Starts the configurator page.

import { $ } from "../shared/dom.js";
import { drawAlerts } from "./alerts.js";
import { drawGroups } from "./groups.js";
import { drawQuote } from "./quote.js";
import { openAddress, state, subscribe, undo } from "./store.js";
import { drawSummary } from "./summary.js";
import { drawToolbar } from "./toolbar.js";

subscribe(() => {
  $("#page").dataset.pending = state.pending && !state.failure;
  drawToolbar();
  drawAlerts();
  drawGroups();
  drawSummary();
});

addEventListener("popstate", (event) => {
  // An open dialog is about the build that is being left.
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  state.tab = event.state?.tab ?? state.tab;
  openAddress();
});
addEventListener("keydown", (event) => {
  const undoKeys = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z";
  if (undoKeys && !event.target.closest("input, textarea, dialog")) undo();
});
// Followed as links, these would add a step to the history.
for (const link of document.querySelectorAll(".skip-link")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    $(link.hash).focus();
  });
}
addEventListener("beforeprint", drawQuote);

openAddress();
