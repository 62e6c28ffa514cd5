// The actions that concern the whole build.

import { $, h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { openDialog, toast } from "../shared/widgets.js";
import { compareBuilds, openHelp, openPopular } from "./dialogs.js";
import { shareableLink } from "./quote.js";
import { region } from "./region.js";
import { merged } from "./selections.js";
import { state, undo, undoSteps } from "./store.js";
import { sweepingChange } from "./sweeping-change.js";

async function share() {
  try {
    if (navigator.share && matchMedia("(pointer: coarse)").matches && parent === window)
      return await navigator.share({ title: document.title, url: shareableLink() });
    await navigator.clipboard.writeText(shareableLink());
    toast("The link to this build is copied.");
  } catch (error) {
    if (error.name === "AbortError") return;
    // Browsers keep the clipboard from pages that are not served over HTTPS.
    const link = h("input", { readonly: true, value: shareableLink() });
    openDialog({ title: "Share this build", body: h("label.field", h("span", "Copy this link"), link) });
    link.focus();
    link.select();
  }
}

const tool = (symbol, label, onclick, enabled = true) =>
  h(
    "button.button.quiet.small.tool",
    {
      title: label,
      "aria-label": label,
      "aria-disabled": !enabled,
      "data-key": `tool:${label}`,
      onclick: () => enabled && onclick(),
    },
    icon(symbol),
    label.split(" ")[0],
  );

const draw = region($("#toolbar"), ({ undoable, started, consistent }) => [
  h(
    "button.button.small.featured",
    { "aria-label": "Popular builds", "data-key": "tool:popular", onclick: openPopular },
    icon("sparkle"),
    h("div", "Popular", h("span", " builds")),
  ),
  tool("compare", "Compare builds", compareBuilds),
  tool("help", "Help", openHelp),
  tool("undo", "Undo", undo, undoable),
  tool(
    "reset",
    "Reset",
    () => sweepingChange({ selections: merged(), budget: null, among: merged() }, "All choices are cleared."),
    started,
  ),
  tool("link", "Share", share),
  tool("print", "Print quote", () => print(), consistent),
]);

export function drawToolbar() {
  const { check, selections, budget, among } = state;
  if (check)
    draw({
      undoable: undoSteps().length > 0,
      started: budget != null || Object.keys({ ...selections, ...among }).length > 0,
      consistent: Boolean(check.consistent),
    });
}
