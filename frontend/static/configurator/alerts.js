// What stands above the choices: a lost connection, a changed catalogue, choices that contradict each other.

import { $, h } from "../shared/dom.js";
import { iconButton, notice } from "../shared/widgets.js";
import { price, selectionWords } from "./describe.js";
import { openRepair } from "./dialogs.js";
import { advice } from "./follow-ups.js";
import { reasons } from "./notes.js";
import { region } from "./region.js";
import { dismissOutdated, refresh, select, state } from "./store.js";

const action = (label, onclick) => h("button.button.small", { "data-key": `alert:${label}`, onclick }, label);

const banner = (tone, words, ...actions) => notice(tone, h(".row.spread", h(".words", words), actions));

function replacementFor(id) {
  const best = advice.get(id)?.values[0];
  return id in state.selections ? undefined : (best?.selection ?? best?.value);
}

function removedPart([id, label]) {
  const attribute = state.product.byId.get(id);
  if (!attribute) return h("li", `“${label}” is no longer on offer.`);
  const best = replacementFor(id);
  const cost = attribute.known.get(best)?.price;
  const replace =
    best !== undefined &&
    action(`Use ${selectionWords(attribute, best)}${cost > 0 ? `, ${price(cost)}` : ""}`, () => select({ [id]: best }));
  return h("li", `${attribute.label}: “${label}” is no longer ${attribute.category ? "sold" : "possible"}. `, replace);
}

function outdatedBanner({ removed, total }) {
  const now = state.pending ? null : state.check.price;
  const repriced = total != null && now != null && total !== now;
  const lines = [
    ...removed.map(removedPart),
    repriced && h("li", `The total was ${price(total)} and is now ${price(now)}.`),
  ].filter(Boolean);
  const unharmed = !lines.length && !state.pending && state.check.consistent;
  const words = [
    h("b", "The catalogue has changed since this build was made."),
    unharmed ? " Your choices still fit." : h("ul.changes", lines),
  ];
  return banner("info", words, iconButton("close", "Dismiss", { onclick: dismissOutdated }));
}

function troubleWords(conflicts, overBudget) {
  if (overBudget)
    return [
      h("b", "No build fits your budget. "),
      `With your choices the cheapest costs ${price(overBudget.least)}, which is ${price(overBudget.excess)} too much.`,
    ];
  const causes = conflicts.map((message) => h("li", message));
  return [h("b", "No build fits these choices. "), causes.length > 1 ? h("ul.changes", causes) : conflicts];
}

const draw = region($("#alerts"), ({ failure, outdated, conflicts, overBudget, undecided }) => [
  failure &&
    banner(
      "danger",
      [h("b", failure), " Your selections are kept."],
      action("Try again", () => state.failure.again()),
    ),
  outdated && outdatedBanner(outdated),
  conflicts &&
    h(
      "div",
      { role: "alert" },
      banner(
        "warning",
        troubleWords(conflicts, overBudget),
        action("Show fixes", () => openRepair()),
      ),
    ),
  undecided &&
    banner(
      "info",
      "The check ran out of time, so some options are undecided.",
      action("Check again", refresh),
    ),
]);

export function drawAlerts() {
  const { failure, outdated, trouble, check, pending } = state;
  draw({
    failure: failure?.error.message,
    outdated,
    conflicts: trouble?.conflicts.flatMap(reasons).map(({ message }) => message),
    overBudget: trouble?.overBudget,
    undecided: check?.undecided,
    outdatedDetails: outdated && [
      pending,
      check?.price,
      outdated.removed.map(([id]) => replacementFor(id)),
    ],
  });
}
