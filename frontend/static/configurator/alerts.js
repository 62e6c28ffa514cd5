// What stands above the choices: a lost connection, a changed catalogue, choices that contradict each other.

import { $, h } from "../shared/dom.js";
import { iconButton, notice } from "../shared/widgets.js";
import { valueOf } from "./catalogue.js";
import { price } from "./describe.js";
import { reasons } from "./notes.js";
import { region } from "./region.js";
import { openRepair } from "./repair.js";
import { dismissOutdated, refresh, select, state } from "./store.js";

const action = (label, onclick) => h("button.button.small", { "data-key": `alert:${label}`, onclick }, label);

const banner = (tone, words, ...actions) => notice(tone, h(".row.spread", h(".words", words), actions));

function removedPart([id, label]) {
  const attribute = state.product.byId.get(id);
  if (!attribute) return h("li", `“${label}” is no longer on offer.`);
  const best = state.advice[id]?.[0] && valueOf(attribute, state.advice[id][0].value);
  const replace =
    best &&
    action(`Use ${best.label}${best.price > 0 ? `, ${price(best.price)}` : ""}`, () =>
      select({ [id]: best.id }),
    );
  return h("li", `${attribute.label}: “${label}” is no longer sold. `, replace);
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
  const { failure, outdated, trouble, check, advice, pending } = state;
  draw({
    failure: failure?.error.message,
    outdated,
    conflicts: trouble?.conflicts.flatMap(reasons).map(({ message }) => message),
    overBudget: trouble?.overBudget,
    undecided: check?.undecided,
    outdatedDetails: outdated && [
      pending,
      check?.price,
      outdated.removed.map(([id]) => advice[id]?.[0]?.value),
    ],
  });
}
