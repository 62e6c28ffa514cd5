// Warnings, "not checked" notes and conflicts, each with its way into the help.

import { h } from "../shared/dom.js";
import { notice } from "../shared/widgets.js";
import { openHelp } from "./help.js";

const KINDS = {
  warning: ["gold", "Warning: "],
  not_checked: ["info", "Not checked: "],
  conflict: ["warning", "Conflict: "],
};

export function note({ severity = "conflict", message, help }, place = "") {
  const [tone, heading] = KINDS[severity];
  const link = help && h("button.link", { "data-key": `why:${place}:${help}`, onclick: () => openHelp({ article: help }) }, "Learn more");
  return notice(tone, h("b", heading), message, " ", link);
}

/** One note for each rule in the conflict, or the conflict's own words where it names no rule. */
export const reasons = (conflict) => (conflict.reasons.length ? conflict.reasons : [conflict]);
