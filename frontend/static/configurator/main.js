// Starts the configurator page.

import { $ } from "../shared/dom.js";
import { drawAlerts } from "./alerts.js";
import { drawGroups } from "./groups.js";
import "./last-order.js";
import { afterPresses } from "./presses.js";
import { drawQuote } from "./quote.js";
import { openAddress, state, subscribe, undo } from "./store.js";
import { drawSummary } from "./summary.js";
import { drawToolbar } from "./toolbar.js";

let shown = {};

function draw() {
  // A toast's Undo is about the step that it announced. One about a refused wish must outlast the wishes behind it.
  if (["selections", "budget", "among", "owned"].some((choices) => shown[choices] !== state[choices])) $(".toast:not(:has(.fixes))")?.remove();
  shown = { ...state };
  $("#page").dataset.pending = (state.pending || state.deciding > 0) && !state.failure;
  drawToolbar();
  drawAlerts();
  drawGroups();
  drawSummary();
}

subscribe(afterPresses(draw));

addEventListener("popstate", (event) => {
  state.tab = event.state?.tab ?? state.tab;
  openAddress();
});
addEventListener("keydown", (event) => {
  const undoKeys = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z";
  if (undoKeys && !event.target.closest("input:not([type=checkbox], [type=range]), textarea, dialog")) undo();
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
