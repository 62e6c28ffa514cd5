// A product's pictures: many files at once, matched by their names, or one for a given part.

import { debounce, latest } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { iconButton, notice } from "../shared/widgets.js";
import { call, path, upload } from "./client.js";
import { filled } from "./paging.js";
import { button, card, field, select, working } from "./parts.js";

const ACCEPT = "image/jpeg,image/png,image/webp,image/gif,image/avif";
const SHOWN = 50;

export async function picturesCard(product) {
  const [address, newest] = [path("products", product, "pictures"), latest()];
  const [status, list, category] = [h("div", { role: "status" }), h("div"), select([["", "All"]], "", { onchange: load })];
  const search = h("input", { type: "search", oninput: debounce(load, 150) });
  const many = h("input", { type: "file", multiple: true, accept: ACCEPT, onchange: () => send(many, filled({ category: category.value })) });
  const element = card(
    "Pictures",
    "JPEG, PNG, WebP, GIF or AVIF, of up to 20 MB. Each change is a new version.",
    field("Upload several", many, "Name each file after its part's SKU or name, or as its image column says."),
    status,
    h(".fields", field("Search", search), field("Category", category)),
    list,
  );

  async function load() {
    try {
      const page = await newest(() => call(address, { query: filled({ q: search.value, category: category.value, limit: SHOWN }) }));
      if (category.length === 1) category.append(...page.categories.map(({ id, label }) => h("option", { value: id }, label)));
      const labels = new Map(page.categories.map(({ id, label }) => [id, label]));
      fill(
        list,
        h("ul.plain.grid.pictures", page.values.map((value) => row(value, labels.get(value.category)))),
        page.total > SHOWN && h("p.muted.small", `The first ${SHOWN} of ${number(page.total)}. Search for the others.`),
        page.total === 0 && h("p.empty", "Nothing matches."),
      );
    } catch (error) {
      fill(list, notice("danger", error.message));
    }
  }

  function row({ category: group, sku, label, source, thumbnail }, groupLabel) {
    const [part, key] = [{ category: group, sku }, `${group}:${sku}`];
    const file = h("input", { type: "file", accept: ACCEPT, hidden: true, onchange: () => send(file, part) });
    const verb = thumbnail ? "Replace" : "Add";
    return h(
      "li.row",
      thumbnail ? h("img", { loading: "lazy", referrerpolicy: "no-referrer", alt: "", src: thumbnail }) : h("span.vacant"),
      h(".grow", label, h(".muted.small", `${groupLabel} · ${sku}`, source && !thumbnail && h("b", ` · ${source} is missing`))),
      file,
      button(verb, () => file.click(), ".small", { "aria-label": `${verb} the picture of ${label}`, "data-key": `picture:${key}` }),
      source && iconButton("trash", `Remove the picture of ${label}`, { onclick: () => place(async () => [{ ...part, picture: null }]) }),
    );
  }

  /** A file that is refused does not hold up the others. */
  function send(input, part) {
    const [files, refusals] = [[...input.files], []];
    input.value = "";
    async function store() {
      const placings = [];
      for (const file of files) {
        await upload(file, {}, path("pictures")).then(
          ({ id }) => placings.push({ ...part, picture: id, filename: file.name }),
          (error) => refusals.push(error.message.startsWith(file.name) ? error.message : `${file.name}: ${error.message}`),
        );
      }
      if (!placings.length) throw new Error(refusals.join(" "));
      return placings;
    }
    if (files.length) place(store, refusals);
  }

  async function place(placings, refusals = []) {
    const focused = document.activeElement;
    const start = async () => call(address, { method: "PATCH", body: await placings() });
    const result = await working(status, element.querySelectorAll("button, [type=file]"), "Saving", start);
    if (result) fill(status, h(".stack.tight", notice("info", result.message), refusals.map((refusal) => notice("danger", refusal))));
    focused.focus();
    if (!result || refusals.length) status.scrollIntoView({ block: "nearest" });
    await load();
  }

  await load();
  return element;
}
