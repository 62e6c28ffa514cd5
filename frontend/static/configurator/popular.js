// Recommended complete builds, side by side.

import { api, latest } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { openDialog } from "../shared/widgets.js";
import { merged } from "./address.js";
import { lookUp, valueOf } from "./catalogue.js";
import { evidence, price } from "./describe.js";
import { refusal } from "./notes.js";
import { question, state, view } from "./store.js";
import { sweepingChange } from "./sweeping-change.js";

const BUILDS = 3;
const ALGORITHMS = {
  auto: "Automatic (best)",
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
  const results = h(".stack", h("p.empty", "Looking for builds…"));
  const dialog = openDialog({
    title: "Popular builds",
    className: "popular",
    body: [
      h(
        ".row.spread",
        h("label.row.small", "Algorithm", algorithm),
        h("label.row.small", differencesOnly, "Differences only"),
      ),
      results,
    ],
  });
  let builds = [];

  async function load() {
    results.ariaBusy = true;
    try {
      builds = await newest(async (signal) => {
        const body = question({ n: BUILDS, algorithm: state.algorithm });
        const { configurations } = await api("/recommend/configurations", { body, signal });
        await lookUp(
          product,
          configurations.flatMap(({ selections }) => Object.entries(selections)),
          signal,
        );
        return configurations;
      });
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
      h("button.button.primary.small", { "aria-label": `Use build ${at + 1}`, onclick: apply }, "Use build"),
    );
  }

  function line(attribute) {
    const values = builds.map(({ selections }) => selections[attribute.id]);
    if (differencesOnly.checked && builds.length > 1 && new Set(values).size === 1) return null;
    const cell = (id) => {
      const { label, price: cost } = valueOf(attribute, id);
      const content = [label, cost > 0 && h("span.small.muted", price(cost))];
      return id === values[0]
        ? h("td", content)
        : h("td.differs", h("span.visually-hidden", "Differs from build 1: "), content);
    };
    return h("tr", h("th", { scope: "row" }, attribute.label), values.map(cell));
  }

  function draw() {
    if (!builds.length) return;
    const sources = h(
      "tr",
      h("th", { scope: "row" }, "Based on"),
      builds.map((build) => h("td", evidence(build.evidence))),
    );
    const words =
      builds.length > 1
        ? "Each keeps your choices so far. ≠ marks a difference from build 1."
        : "Your choices leave one build. Unlock some to see more.";
    fill(
      results,
      h("p.small.muted", words),
      h(
        "table.comparison",
        h("thead", h("tr", h("td"), builds.map(heading))),
        h("tbody", sources, product.attributes.map(line)),
      ),
    );
  }

  load();
}
