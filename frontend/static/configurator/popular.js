// Recommended complete builds, side by side.

import { api, latest } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { openDialog, waiting } from "../shared/widgets.js";
import { merged } from "./address.js";
import { lookUp, valueOf } from "./catalogue.js";
import { evidence, figure, figures, isPart, partsFirst, price } from "./describe.js";
import { refusal } from "./notes.js";
import { buildRating } from "./ratings.js";
import { noteBuilds } from "./recommended.js";
import { question, state, view } from "./store.js";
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
      h("label.row.small", "Algorithm", algorithm),
    ],
  });
  let builds = [];

  async function load() {
    results.ariaBusy = true;
    try {
      builds = await newest(async (signal) => {
        const body = question({ n: BUILDS, algorithm: state.algorithm });
        const { configurations } = await api("/recommend/configurations", { body, signal });
        const describe = async (build) => {
          const body = question({ selections: merged(build.selections, build.assumed), attributes: [] });
          return { ...build, check: await api("/configurator/check", { body, signal }) };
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
      sweepingChange({ selections: merged(build.selections) }, `Build ${at + 1} is selected.`);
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

  function line(label, values, show, always = false) {
    if (!always && differencesOnly.checked && builds.length > 1 && new Set(values).size === 1) return null;
    const cell = (value, at) =>
      value === values[0]
        ? h("td", show(value, at))
        : h("td.differs", h("span.visually-hidden", "Differs from build 1: "), show(value, at));
    return h("tr", h("th", { scope: "row" }, label), values.map(cell));
  }

  function figureLine({ id, label, unit }) {
    const values = builds.map((build) => figure(build.check.computed[id], unit));
    return line(label, values, (words) => h("b", words));
  }

  function choiceLine(attribute) {
    const values = builds.map(({ selections }) => selections[attribute.id]);
    if (!values[0]) return null;
    const explained = withReasons.checked && builds[0].why[attribute.id] && isPart(attribute, values[0]);
    const show = (id, at) => {
      const { label, price: cost } = valueOf(attribute, id);
      const why = withReasons.checked && builds[at].why[attribute.id];
      return [label, cost > 0 && h("span.small.muted", price(cost)), why && h("p.why.small.muted", why)];
    };
    return line(attribute.label, values, show, explained);
  }

  function remarkLine(label, remarks) {
    const cell = (words) => h("td", h("p.small", words));
    return remarks.some(Boolean) && h("tr", h("th", { scope: "row" }, label), remarks.map(cell));
  }

  function draw() {
    if (!builds.length) return;
    const shared = builds.every((build) => build.evidence.sentence === builds[0].evidence.sentence);
    const sources = builds.map((build) => h("td", evidence(build.evidence)));
    const unspent = builds.map((build) => build.budget_note);
    const warnings = builds.map(({ notes }) =>
      notes.flatMap(({ severity, message }) => (severity === "warning" ? [message] : [])).join(" "),
    );
    const words =
      builds.length > 1
        ? "Each keeps your choices so far. ≠ marks a difference from build 1."
        : "Your choices leave one build worth buying. Unlock some to see more.";
    fill(
      results,
      h(".grounds", shared && evidence(builds[0].evidence), h("p.small.muted", words)),
      h(
        "table.comparison",
        h("thead", h("tr", h("td"), builds.map(heading))),
        h(
          "tbody.outcome",
          figures(builds[0].check).map(figureLine),
          remarkLine("Budget", unspent),
          remarkLine("Warnings", warnings),
        ),
        h(
          "tbody.choices",
          partsFirst().map(choiceLine),
          !shared && h("tr", h("th", { scope: "row" }, "Based on"), sources),
        ),
      ),
    );
  }

  load();
}
