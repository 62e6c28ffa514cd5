// "Finish it for me": fills in every open choice, towards a goal.

import { api, latest } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { toast } from "../shared/widgets.js";
import { lookUp } from "./catalogue.js";
import { OUT_OF_TIME } from "./describe.js";
import { noteBuilds } from "./recommended.js";
import { region } from "./region.js";
import { sameUnits } from "./selections.js";
import { question, state, wholeBuild } from "./store.js";
import { sweepingChange } from "./sweeping-change.js";

const GOALS = { cheapest: "Cheapest", popular: "Popular", fastest: "Fastest" };

const [goals, hint, unspent] = [h(".goals"), h("span.muted"), h("p.small.muted", { role: "status" })];
export const finishing = h(
  ".finish",
  { role: "group", "aria-label": "Finish it for me" },
  h(".row.spread", h("h3", "Finish it for me"), hint),
  goals,
  unspent,
);

const newest = latest();
let finished = null;
// Texts and facts about the shopper are never filled in.
const openChoices = () =>
  state.product.attributes.filter(
    ({ id, kind, about_shopper: fact }) => !fact && kind !== "text" && !(id in state.selections) && !state.hidden.has(id),
  ).length;

async function complete(goal) {
  const { product, selections, budget } = state;
  hint.classList.add("waiting");
  try {
    const build = await newest(async (signal) => {
      const reply = await api("/configurator/complete", { body: question({ goal }), signal });
      await lookUp(product, Object.entries(reply.selections), signal);
      return reply;
    });
    if (goal === "popular") noteBuilds([build]);
    const doubt = build.undecided ? ` ${OUT_OF_TIME}` : "";
    finished = { build, budget };
    // If the shopper has chosen something else meanwhile, that stands.
    if (state.selections === selections && state.budget === budget) {
      const whole = wholeBuild(build.selections);
      const count = Object.keys(whole).filter((id) => !(id in selections) || !sameUnits(selections[id], whole[id])).length;
      if (count) sweepingChange({ selections: whole }, `Filled in ${plural(count, "choice")}.${doubt}`);
      else toast("There is nothing to add.");
    }
  } catch (error) {
    toast(error.message);
  }
  hint.classList.remove("waiting");
}

const drawGoals = region(goals, ({ blocked, offered, priced, hasSpeed }) =>
  Object.entries(GOALS)
    .filter(([goal]) => offered.includes(goal))
    .map(([goal, label]) =>
      h(
        "button.button.small",
        { "aria-disabled": blocked, "data-key": `goal:${goal}`, onclick: () => blocked || complete(goal) },
        (goal === "cheapest" && !priced && "Defaults") || (goal === "fastest" && !hasSpeed && "Best") || label,
      ),
    ),
);

export function drawFinishing() {
  const { product, check, budget } = state;
  const priced = !check.consistent || check.price != null;
  // Naming some units leaves the others open.
  const mayGrow = Object.values(state.selections).some((selection) => typeof selection === "object");
  const spending = budget == null ? "at any price" : "within your budget";
  hint.textContent = openChoices() || mayGrow ? (priced ? spending : "") : "Everything is chosen";
  const stands =
    finished?.budget === budget &&
    Object.entries(finished.build.selections).every(([id, value]) =>
      typeof value === "object" ? id in state.selections && sameUnits(state.selections[id], value) : state.selections[id] === value,
    );
  unspent.textContent = (stands && finished.build.budget_note) || "";
  unspent.hidden = !unspent.textContent;
  drawGoals({ blocked: !check.consistent || !(openChoices() || mayGrow), offered: product.goals, priced, hasSpeed: Boolean(product.performance) });
}
