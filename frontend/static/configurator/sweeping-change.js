import { h } from "../shared/dom.js";
import { toast } from "../shared/widgets.js";
import { change, undo } from "./store.js";

/** Changes several choices at once, says so, and offers the way back until the next change. */
export function sweepingChange(choices, message) {
  if (!change(choices)) return;
  toast(message, h("button.link", { onclick: undo }, "Undo"));
}
