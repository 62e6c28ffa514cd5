// Genesis: the prior's belief net, its artificial profiles beside real orders, and reseeding.

import { h } from "../shared/dom.js";
import { number, percent, plural } from "../shared/format.js";
import { openDialog } from "../shared/widgets.js";
import { call, download, path, upload } from "./client.js";
import { networkPicture } from "./network.js";
import { button, card, changing, field, form, heading, link, select, working } from "./parts.js";
import { showPreview } from "./preview.js";

const SHOWN_ATTRIBUTES = 12;
const FILM_SCHEMES = [
  ["informed", "Informed prior"],
  ["random", "Random ratings"],
  ["constant", "Constant ratings"],
  ["random_ranks", "Random, lifted by ranks"],
  ["constant_ranks", "Constant, lifted by ranks"],
  ["random_clusters", "Random, by plot and cast"],
  ["constant_clusters", "Constant, by plot and cast"],
];

export async function genesisView(asked) {
  const { products } = await call("/admin/products");
  const names = products.map(({ id }) => id);
  const target = asked ?? (names.includes("pc") ? "pc" : (names[0] ?? "movies"));
  const onchange = (event) => (location.hash = link("genesis", event.target.value));
  const title = heading(
    "Genesis",
    "Artificial profiles, drawn from what you believe about your shoppers, give recommendations before anyone has ordered. They fade as real orders arrive.",
    select([...names, "movies"].map((name) => [name, name]), target, { "aria-label": "Product", onchange }),
  );
  if (target === "movies") {
    const { scheme, artificial_profiles } = await call("/catalogue/movies", { query: { limit: 1 } });
    const lead = "Draws new artificial film fans. Real ratings are not touched. The scheme draws the neighbours of the user kNN algorithms; the default ranker always uses the informed prior.";
    return [title, reseedCard(target, lead, artificial_profiles, select(FILM_SCHEMES, scheme))];
  }
  const genesis = await call(path("genesis", "products", target));
  // A template's prior also has nodes for parts that this shop does not sell.
  const matters = (node) => !node.hidden || genesis.nodes.some((child) => child.parents.includes(node.id) && matters(child));
  const { artificial, real } = genesis.profiles;
  return [
    title,
    reseedCard(target, `${plural(artificial, "artificial profile")} and ${plural(real, "real order")} now. Reseeding replaces the artificial ones only.`, artificial),
    genesis.nodes.length
      ? card(
          "Belief net",
          "An arrow leads from a belief to what it influences. Dashed nodes are traits of the shopper, not attributes. Choose a node to edit its probabilities.",
          networkPicture(genesis.nodes.filter(matters), (node) => editNode(target, genesis, node)),
        )
      : card("Belief net", "This product has no prior.toml. Cheap parts are preferred, and otherwise all values are equally likely."),
    beliefsCard(target, genesis.nodes.length > 0, real),
    distributionsCard(genesis.distributions, real > 0),
  ];
}

function reseedCard(target, lead, current, scheme) {
  const status = h("div");
  const submit = h("button.button.primary", "Reseed");
  const profiles = h("input", { type: "number", min: 0, value: current || null, placeholder: "Default" });
  const seed = h("input", { type: "number", min: 0, placeholder: "Default" });
  const given = (input) => (input.value === "" ? undefined : input.valueAsNumber);
  const start = () => call("/admin/genesis/jobs", { body: { target, profiles: given(profiles), seed: given(seed), scheme: scheme?.value } });
  const reseed = () => changing(status, [submit], "Drawing profiles", start);
  return card("Reseed", lead, form(scheme ? ".fields" : ".fields.short", reseed, field("Profiles", profiles), field("Random seed", seed), scheme && field("Scheme", scheme), submit), status);
}

function beliefsCard(product, hasNet, orders) {
  const status = h("div");
  const file = h("input", { type: "file", required: true, accept: ".xml,.xmlbif,.bifxml" });
  const address = (action) => path("genesis", "products", product, action);
  async function preview(title, label, start) {
    const result = await working(status, controls, label, start);
    if (result) showPreview(`Preview of ${title}`, result);
  }
  const fromOrders = () => preview(`beliefs from ${plural(orders, "order")}`, "Learning from the orders", () => call(address("learn"), { method: "POST" }));
  const fromFile = ([chosen]) => preview(chosen.name, `Reading ${chosen.name}`, () => upload(chosen, { kind: "beliefs", product }));
  const learn = hasNet && orders > 0 && button("Update from orders", fromOrders);
  const save = hasNet && button("Download XMLBIF", () => working(status, controls, "Writing the net", () => download(address("xmlbif"), `${product}.xml`)));
  const submit = h("button.button", "Preview");
  const controls = [learn, save, submit].filter(Boolean);
  return card(
    "Update the beliefs",
    `${orders ? "Let your real orders" : "Once you have real orders, they can"} correct the probabilities. You can also edit the net in another program, and upload it. Nothing changes until you apply the preview.`,
    hasNet && h("p.row", learn, save),
    form(".fields", () => fromFile(file.files), field("Belief net", file, "An XMLBIF file, as pgmpy, Weka or pyAgrum save it"), submit),
    status,
  );
}

/** Which parts each state stands for, where its name does not say. */
function meaningsList({ states, meanings }) {
  function text({ count, labels, same_as: sameAs }) {
    if (sameAs) return `Nothing on offer, so the same as ${sameAs}`;
    return count > labels.length ? `${labels.join("; ")}; and ${number(count - labels.length)} more` : labels.join("; ") || "Nothing on offer";
  }
  return meanings.length > 0 && h("dl.examples.small", states.map((state, at) => [h("dt", state), h("dd", text(meanings[at]))]));
}

function editNode(product, { nodes, version }, node) {
  const parents = node.parents.map((id) => nodes.find((other) => other.id === id));
  const conditions = parents.reduce((rows, { states }) => rows.flatMap((row) => states.map((state) => [...row, state])), [[]]);
  const inputs = node.rows.map((row, at) =>
    row.map((probability, state) =>
      h("input", {
        type: "number", min: 0, step: "any", required: true, value: +(100 * probability).toPrecision(4),
        "aria-label": [node.states[state], ...conditions[at]].join(", "),
      }),
    ),
  );
  const weights = (row) => row.map((input) => input.valueAsNumber);
  function tableRow(row, at) {
    const sum = h("td.number.muted");
    const add = () => (sum.textContent = number(Math.round(weights(row).reduce((total, weight) => total + (weight || 0), 0))));
    add();
    return h("tr", { oninput: add }, conditions[at].map((state) => h("th", { scope: "row" }, state)), row.map((input) => h("td", input)), sum);
  }
  const status = h("div");
  // Rows that were not edited keep the digits that the form does not show.
  const edited = (row) => row.some((input) => input.value !== input.defaultValue);
  const rows = () => inputs.map((row, at) => (edited(row) ? weights(row) : node.rows[at]));
  const start = () => call(path("genesis", "products", product, "nodes", node.id), { method: "PUT", body: { rows: rows(), version } });
  const header = [...parents.map(({ label }) => `If ${label} is`), ...node.states, "Sum"].map((name) => h("th", { scope: "col" }, name));
  const editor = form(
    ".table-scroll",
    async () => ((await changing(status, [save], "Saving and reseeding", start)) ? dialog.close() : status.scrollIntoView()),
    h("table.probabilities", h("thead", h("tr", header)), h("tbody", inputs.map(tableRow))),
  );
  const save = button("Save and reseed", () => editor.requestSubmit(), ".primary");
  const dialog = openDialog({
    title: node.label,
    className: "wide",
    body: [status, h("p.muted", "The chance of each state, in percent. Each row is scaled to sum to 100, and 0 means never. Saving makes a new product version."), meaningsList(node), editor],
    footer: [button("Discard", () => dialog.close()), save],
  });
}

function distributionsCard(distributions, hasReal) {
  const bar = (tone, kind, share) =>
    h(".bar", h(`progress.${tone}`, { value: share, "aria-hidden": true }), h("span.number.small", h("span.visually-hidden", `${kind} `), percent(share)));
  const chart = ({ label, orders, values }) =>
    h(
      "section.stack.tight",
      h(".row.spread", h("h3", label), hasReal && h("span.muted.small", plural(orders, "order"))),
      h("dl.bars", values.map((value) => [
        h("dt.small", { title: value.label }, value.label),
        h("dd", bar("accent", "artificial", value.artificial), orders > 0 && bar("success", "real", value.real)),
      ])),
    );
  const charts = h(".grid.charts", distributions.slice(0, SHOWN_ATTRIBUTES).map(chart));
  const more = button(`Show all ${distributions.length} attributes`, () => {
    charts.append(...distributions.slice(SHOWN_ATTRIBUTES).map(chart));
    more.remove();
  });
  return card(
    "Artificial against real",
    hasReal ? "How often each value is chosen. The attributes on which the prior is furthest from your orders come first." : "How often each value is chosen. Real orders show here once you confirm or import some.",
    h("p.row", h("span.badge.accent", "Artificial"), hasReal && h("span.badge.success", "Real")),
    charts,
    distributions.length > SHOWN_ATTRIBUTES && h("p", more),
  );
}
