// Warnings, "not checked" notes and conflicts, each with its way into the help.

import { ApiError } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { notice } from "../shared/widgets.js";
import { openHelp } from "./dialogs.js";

const KINDS = {
  warning: ["gold", "Warning: "],
  not_checked: ["info", "Not checked: "],
  error: ["warning", "Conflict: "],
};

export function note({ severity = "error", message, help }, place = "") {
  const [tone, heading] = KINDS[severity];
  const link =
    help &&
    h(
      "button.link",
      { "data-key": `why:${place}:${help}`, onclick: () => openHelp({ article: help }) },
      "Learn more",
    );
  // The heading has said it.
  const words = severity === "not_checked" ? message.replace(/ (is|are) not checked: /, ", as ") : message;
  return notice(tone, h("b", heading), words, " ", link);
}

/** The server's refusal as a notice. Any other error is a fault of the page, and goes on to the console. */
export function refusal(error, ...more) {
  if (!(error instanceof ApiError)) throw error;
  return notice("danger", error.message, more);
}

/** One note for each rule in the conflict, or the conflict's own words where it names no rule. */
export const reasons = (conflict) => (conflict.reasons.length ? conflict.reasons : [conflict]);
