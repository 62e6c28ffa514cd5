// Upload, preview, apply.

import { h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { notice, openDialog } from "../shared/widgets.js";
import { call, path, upload } from "./client.js";
import { button, changing, field, form, link, select, working } from "./parts.js";

const TABLES = ".csv,.tsv,.txt,.xlsx";
const KINDS = {
  prices: ["Prices and stock", TABLES, "A table with a SKU column, and price, stock, lead days or shop id."],
  orders: ["Past orders", TABLES, "A column for each attribute, or order lines with order number and SKU."],
  product: ["All parts", ".xlsx,.xml", "A workbook with a sheet for each kind of part. It replaces today's parts."],
};

export function newProductForm(products) {
  const name = h("input", { required: true, maxlength: 64, pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]*", placeholder: "my-pc", autocapitalize: "none" });
  const template = select(products.map(({ id, label }) => [id, `${label} (${id})`]), "pc");
  return uploadForm(
    field("Workbook", h("input", { type: "file", required: true, accept: KINDS.product[1] }), "xlsx, or an XCSP 2.1 file"),
    [field("Name", name, "Letters, digits and dashes"), field("Template", template)],
    () => ({ kind: "product", product: name.value, template: template.value }),
  );
}

export const importForms = (product) =>
  Object.entries(KINDS).map(([kind, [label, accept, hint]]) =>
    uploadForm(field(label, h("input", { type: "file", required: true, accept }), hint), [], () => ({ kind, product })),
  );

function uploadForm(fileField, otherFields, query) {
  const status = h("div");
  const submit = h("button.button", "Preview");
  async function preview(element) {
    const [file] = element.querySelector("[type=file]").files;
    const result = await working(status, [submit], `Reading ${file.name}`, () => upload(file, query()));
    if (result) showPreview(file.name, query().product, result);
  }
  return form(".stack.tight.upload", preview, h(".fields", otherFields, fileField, submit), status);
}

function changeRow({ kind, section, id, label, field: changed, before, after }) {
  const what = h("th", { scope: "row" }, label || id, h(".muted.small", label ? id : section));
  if (kind !== "changed") return h("tr", what, h("td", h(`span.badge${kind === "added" ? ".success" : ".gold"}`, kind)));
  return h("tr", what, h("td", before ? [before, " → ", h("strong", after)] : "changed", h(".muted.small", changed)));
}

function showPreview(filename, product, preview) {
  const status = h("div");
  let started = false;
  function start() {
    started = true;
    return call(path("uploads", preview.upload, "apply"), { method: "POST" });
  }
  const apply = button("Apply", async () => {
    if (!(await changing(status, [apply], "Applying", start))) return status.scrollIntoView();
    dialog.close();
    location.hash = link("products", product);
  }, ".primary");
  const hidden = preview.change_count - preview.changes.length;
  const dialog = openDialog({
    title: `Preview of ${filename}`,
    className: "wide",
    body: [
      status,
      notice(preview.can_apply ? "info" : "success", h("ul.plain", preview.summary.map((line) => h("li", line)))),
      preview.notes.length > 0 && notice("warning", h("ul.notes.stack.tight", preview.notes.map((line) => h("li", line)))),
      preview.changes.length > 0 && h("table.changes", { "aria-label": "Changes", tabindex: 0 }, h("tbody", preview.changes.map(changeRow))),
      hidden > 0 && h("p.muted", `And ${plural(hidden, "more change")}.`),
    ],
    footer: [button(preview.can_apply ? "Discard" : "Close", () => dialog.close()), preview.can_apply && apply],
  });
  // The file may hold customers' details. Should this call fail, the upload expires by itself.
  dialog.addEventListener("close", () => started || call(path("uploads", preview.upload), { method: "DELETE" }).catch(() => {}));
}
