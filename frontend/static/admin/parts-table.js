// Every part of a product, with price, stock, lead time and shop id to edit in place.

import { debounce, latest } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { number, plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { notice } from "../shared/widgets.js";
import { call, path } from "./client.js";
import { filled, pager } from "./paging.js";
import { agree, button, changing, form, link, select } from "./parts.js";

const PAGE_SIZE = 50;
const SUBSETS = { "": "All parts", sold_out: "Sold out", few_left: "One or two left", unpriced: "No price", no_shop_id: "No shop id" };
const ORDERS = { "": "As listed", label: "By name", price: "Cheapest first", "-price": "Dearest first", stock: "Least stock first" };

// By product. They outlive the view, so that neither a search nor another tab loses an edit.
const places = new Map();
addEventListener("beforeunload", (event) => [...places.values()].some(({ edits }) => edits.size) && event.preventDefault());

/** `read` gives undefined for a text that is not understood. */
function columnsOf({ currency, decimals }) {
  const whole = (text) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined);
  const amount = new RegExp(`^\\d{1,10}${decimals ? `([.,]\\d{1,${decimals}})?` : ""}$`);
  const example = (1299).toFixed(decimals);
  return {
    price: {
      heading: `Price, ${currency}`,
      empty: "On request",
      mode: "decimal",
      advice: `Write the price like ${example}, with no thousands separator.`,
      write: (price) => (price / 10 ** decimals).toFixed(decimals),
      read: (text) => (amount.test(text) ? Math.round(Number(text.replace(",", ".")) * 10 ** decimals) : undefined),
    },
    stock: { heading: "Stock", empty: "Not counted", mode: "numeric", advice: "Write a whole number.", write: String, read: whole },
    lead_days: { heading: "Lead days", empty: "", mode: "numeric", advice: "Write a whole number of days.", write: String, read: whole },
    shop_id: { heading: "Shop id", empty: "", mode: "text", write: String, read: String },
  };
}

export async function partsTable(product, search) {
  if (!places.has(product.id)) places.set(product.id, { wanted: { q: "", category: "", only: "", sort: "", offset: 0 }, edits: new Map() });
  const { wanted, edits } = places.get(product.id);
  if (search) {
    Object.assign(wanted, { q: search, category: "", only: "", offset: 0 });
    history.replaceState(null, "", link("products", product.id, "parts"));
  }
  const columns = columnsOf(product);
  const newest = latest();
  const [list, status, count] = [h(".stack"), h("div"), h("b.grow", { role: "status" })];
  const buttons = [button("Undo", undo), h("button.button.primary", "Save")];
  const bar = h(".save-bar.card.stack.tight", status, h(".row", count, buttons));

  function drawBar() {
    bar.hidden = !edits.size;
    count.textContent = `${plural(edits.size, "change")} not saved`;
  }

  function cell(part, [name, column]) {
    const key = JSON.stringify([part.category, part.sku, name]);
    const input = h("input", {
      value: edits.get(key)?.text ?? (part[name] == null ? "" : column.write(part[name])),
      placeholder: column.empty,
      inputmode: column.mode,
      maxlength: 200,
      autocomplete: "off",
      "aria-label": `${column.heading} of ${part.label}`,
      "data-key": key,
      oninput: () => {
        note();
        drawBar();
      },
    });
    function note() {
      const text = input.value.trim();
      const value = text ? column.read(text) : null;
      if (value === part[name]) edits.delete(key);
      else edits.set(key, { part, name, text, value });
      input.classList.toggle("edited", edits.has(key));
      input.ariaInvalid = value === undefined;
    }
    if (edits.has(key)) note();
    return h("td", { "data-label": column.heading }, input);
  }

  function row(part, labels) {
    const name = h("th", { scope: "row" }, part.label, " ", part.stock === 0 && h("span.badge.warning", "Sold out"));
    name.append(h(".muted.small", `${labels.get(part.category)} · ${part.sku}`));
    return h("tr", name, Object.entries(columns).map((column) => cell(part, column)));
  }

  async function load(changes) {
    Object.assign(wanted, changes);
    const query = { ...filled(wanted), limit: PAGE_SIZE };
    const page = await newest((signal) => call(path("products", product.id, "parts"), { query, signal }));
    const isLost = wanted.category && !page.categories.some(({ id }) => id === wanted.category);
    if (isLost || (wanted.offset && !page.parts.length)) return load({ offset: 0, ...(isLost && { category: "" }) });
    const labels = new Map(page.categories.map(({ id, label }) => [id, label]));
    const headings = ["Part", ...Object.values(columns).map(({ heading }) => heading)];
    const head = h("thead", h("tr", headings.map((heading) => h("th", { scope: "col" }, heading))));
    const table = h("table.parts-table", { "aria-label": "Parts" }, head, h("tbody", page.parts.map((part) => row(part, labels))));
    fill(
      list,
      page.total ? table : h("p.empty", "No part matches."),
      pager(wanted.offset, page.total, filter, PAGE_SIZE, ["Previous", "Next"]) || h("p.muted.small", `${number(page.total)} shown`),
    );
    drawBar();
    return page;
  }
  const filter = (changes) => load({ offset: 0, ...changes }).catch((error) => fill(list, notice("danger", error.message)));

  function undo() {
    edits.clear();
    fill(status);
    filter({ offset: wanted.offset });
  }

  async function save() {
    const all = [...edits.values()];
    const faulty = all.find(({ value }) => value === undefined);
    if (faulty) {
      fill(status, notice("danger", `${faulty.part.label}: “${faulty.text}” is not understood. ${columns[faulty.name].advice}`));
      return $('[aria-invalid="true"]', list)?.focus();
    }
    const odd = all.filter(({ part, name, value }) => name === "price" && value != null && (value === 0 || (part.price && Math.max(value / part.price, part.price / value) > 2)));
    const doubts = odd.map(({ part, text }) => `${part.label} would cost ${text} ${product.currency}.`).join(" ");
    if (!all.length || (doubts && !(await agree("Is this price right?", doubts, "Save anyway")))) return;
    const body = all.map(({ part, name, value }) => ({ category: part.category, sku: part.sku, [name]: value }));
    async function start() {
      if (all.some(({ name }) => name === "price" || name === "lead_days"))
        return call(path("products", product.id, "parts"), { method: "PATCH", body });
      await call(path("products", product.id, "inventory"), { method: "PATCH", body });
      const names = [...new Set(all.map(({ part }) => part.label))];
      return { state: "done", result: { message: `Saved ${names.length > 3 ? plural(names.length, "part") : names.join(", ")}.` } };
    }
    await changing(status, buttons, "Saving", start, () => {
      for (const [key, edit] of edits) if (all.includes(edit)) edits.delete(key);
    });
  }

  const { categories } = await load();
  const choice = (label, name, options) =>
    select(options, wanted[name], { "aria-label": label, onchange: ({ target }) => filter({ [name]: target.value }) });
  const finder = h("input", {
    type: "search",
    value: wanted.q,
    maxlength: 200,
    placeholder: "Name, SKU or shop id",
    "aria-label": "Search the parts",
    oninput: debounce(() => filter({ q: finder.value })),
  });
  return [
    h(
      ".row.part-filters",
      h(".finder", icon("search"), finder),
      choice("Category", "category", [["", "All categories"], ...categories.map(({ id, label }) => [id, label])]),
      choice("Show", "only", Object.entries(SUBSETS)),
      choice("Order", "sort", Object.entries(ORDERS)),
    ),
    form(".stack", save, h(".card", list), bar),
  ];
}
