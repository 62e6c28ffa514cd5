// Recommended complete builds, side by side.

import { api, latest } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { openDialog, waiting } from "../shared/widgets.js";
import { lookUp } from "./catalogue.js";
import { choiceRows, figureRows, remarkRow, warningsRow } from "./comparison.js";
import { evidence, OUT_OF_TIME, price } from "./describe.js";
import { refusal } from "./notes.js";
import { buildRating } from "./ratings.js";
import { noteBuilds } from "./recommended.js";
import { askCheck, question, state, view, wholeBuild } from "./store.js";
import { sweepingChange } from "./sweeping-change.js";

const BUILDS = 3;
const ALGORITHMS = {
  auto: "Automatic",
  weighted_majority_voter: "Weighted Majority Voter",
  naive_bayes_voter: "Naive Bayes Voter",
  most_popular_choice: "Most Popular Choice",
  bayesian_network: "Bayesian network",
};

export function openPopular() {
  const { product } = state;
  const newest = latest();
  const options = Object.entries(ALGORITHMS).map(([value, label]) =>
    h("option", { value, selected: value === state.algorithm }, label),
  );
  const algorithm = h("select", { onchange: () => (view({ algorithm: algorithm.value }), load()) }, options);
  const differencesOnly = h("input", { type: "checkbox", checked: true, onchange: draw });
  const withReasons = h("input", { type: "checkbox", checked: true, onchange: draw });
  const results = h(".stack", waiting("Looking for builds…"));
  const dialog = openDialog({
    title: "Popular builds",
    className: "popular",
    body: results,
    footer: [
      h("label.row.small", differencesOnly, "Differences only"),
      h("label.row.small", withReasons, "Reasons"),
      h("label.row.small", h("span", "Algorithm"), algorithm),
    ],
  });
  let builds = [];

  async function load() {
    results.ariaBusy = true;
    try {
      builds = await newest(async (signal) => {
        const body = question({ n: BUILDS, algorithm: state.algorithm });
        const { configurations, undecided } = await api("/recommend/configurations", { body, signal });
        const describe = async (build) => {
          const selections = wholeBuild({ ...build.selections, ...build.assumed });
          return { ...build, undecided, check: await askCheck({ selections, attributes: [], lines: true }, signal) };
        };
        const pairs = configurations.flatMap(({ selections }) => Object.entries(selections));
        await lookUp(product, pairs, signal);
        return Promise.all(configurations.map(describe));
      });
      noteBuilds(builds);
      draw();
    } catch (error) {
      builds = [];
      fill(results, refusal(error));
    }
    results.ariaBusy = false;
  }

  function heading(build, at) {
    function apply() {
      dialog.close();
      sweepingChange({ selections: wholeBuild(build.selections) }, `Build ${at + 1} is selected.`);
    }
    return h(
      "th",
      { scope: "col" },
      h("span", `Build ${at + 1}`),
      build.price != null && h("b", price(build.price)),
      buildRating(build.selections),
      h("button.button.primary.small", { "aria-label": `Use build ${at + 1}`, onclick: apply }, "Use build"),
    );
  }

  function draw() {
    if (!builds.length) return;
    const shared = builds.every((build) => build.evidence.sentence === builds[0].evidence.sentence);
    const sources = builds.map((build) => h("td", evidence(build.evidence)));
    const unspent = builds.map((build) => build.budget_note);
    const checks = builds.map(({ check }) => check);
    const choices = choiceRows(checks, {
      differencesOnly: differencesOnly.checked,
      isShown: ({ id }) => id in builds[0].selections,
      more: (id, at) => withReasons.checked && builds[at].why[id] && h("p.why.small.muted", builds[at].why[id]),
    });
    const words =
      builds.length > 1
        ? "Each keeps your choices so far. ≠ marks a difference from build 1."
        : "Your choices leave one build worth buying. Unlock some to see more.";
    fill(
      results,
      h(".grounds", shared && evidence(builds[0].evidence), h("p.small.muted", words, builds[0].undecided && ` ${OUT_OF_TIME}`)),
      h(
        "table.comparison",
        h("thead", h("tr", h("td"), builds.map(heading))),
        h(
          "tbody.outcome",
          figureRows(checks, differencesOnly.checked),
          remarkRow("Budget", unspent),
          warningsRow(checks),
        ),
        h(
          "tbody.choices",
          choices,
          !shared && h("tr", h("th", { scope: "row" }, "Based on"), sources),
        ),
      ),
    );
  }

  load();
}
