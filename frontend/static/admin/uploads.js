// Upload, preview, apply.

import { h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { notice, openDialog, toast } from "../shared/widgets.js";
import { call, path, upload } from "./client.js";
import { button, changing, field, form, link, select, working } from "./parts.js";

const TABLES = ".csv,.tsv,.txt,.xlsx";
const KINDS = {
  prices: ["Prices and stock", TABLES, "A table with a SKU column, and price, stock, lead days or shop id."],
  orders: ["Past orders", TABLES, "A column for each attribute, or order lines with order number and SKU."],
  product: ["All parts", ".xlsx,.xml", "A workbook with a sheet for each kind of part. It replaces today's parts."],
};
const DATE_ORDERS = { "": "As the file shows", dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" };

export function newProductForm(products) {
  const name = h("input", { required: true, maxlength: 64, pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]*", placeholder: "my-pc", autocapitalize: "none" });
  const template = select(products.map(({ id, label }) => [id, `${label} (${id})`]), "pc");
  const currency = h("input", { required: true, pattern: "[A-Za-z]{3}", maxlength: 3, autocapitalize: "characters" });
  const vat = h("input", { type: "number", required: true, min: 0, max: 100, step: "any" });
  return uploadForm(
    field("Workbook", h("input", { type: "file", required: true, accept: KINDS.product[1] }), "xlsx, or an XCSP 2.1 file"),
    [
      field("Name", name, "Letters, digits and dashes"),
      field("Template", template),
      field("Currency", currency, "Such as EUR, GBP or USD"),
      field("VAT, %", vat, "Added only to prices headed “excl. VAT”. 0 for none"),
    ],
    () => ({ kind: "product", product: name.value, new: true, template: template.value, currency: currency.value.toUpperCase(), vat_percent: vat.value }),
  );
}

export const importForms = (product) =>
  Object.entries(KINDS).map(([kind, [label, accept, hint]]) =>
    uploadForm(field(label, h("input", { type: "file", required: true, accept }), hint), [], () => ({ kind, product })),
  );

function uploadForm(fileField, otherFields, query) {
  const status = h("div");
  const submit = h("button.button", "Preview");
  const encoding = h("input", { autocapitalize: "none", spellcheck: "false" });
  const dates = select(Object.entries(DATE_ORDERS), "");
  const reading = h(
    "details.small",
    h("summary", "If the file is misread"),
    h(".fields", field("Code page", encoding, "Such as windows-1250"), field("Dates", dates)),
  );
  const stated = () => Object.fromEntries([["encoding", encoding.value.trim()], ["dates", dates.value]].filter(([, said]) => said));
  async function preview(element) {
    const [file] = element.querySelector("[type=file]").files;
    const result = await working(status, [submit], `Reading ${file.name}`, () => upload(file, { ...query(), ...stated() }));
    if (result) showPreview(file.name, query().product, result);
  }
  return form(".stack.tight.upload", preview, h(".fields", otherFields, fileField, submit), reading, status);
}

function changeRow({ kind, section, id, label, field: changed, before, after }) {
  const what = h("th", { scope: "row" }, label || id, h(".muted.small", label ? id : section));
  if (kind !== "changed") return h("tr", what, h("td", h(`span.badge${kind === "added" ? ".success" : ".gold"}`, kind)));
  return h("tr", what, h("td", before ? [before, " → ", h("strong", after)] : "changed", h(".muted.small", changed)));
}

export function showPreview(filename, product, preview) {
  const status = h("div");
  let applied = false;
  const start = () => call(path("uploads", preview.upload, "apply"), { method: "POST" });
  const discard = button(preview.can_apply ? "Discard" : "Close", () => dialog.close());
  const apply = button("Apply", async () => {
    applied = await changing(status, dialog.querySelectorAll("button"), "Applying", start);
    if (!applied) return status.scrollIntoView();
    dialog.close();
    if (product) location.hash = link("products", product);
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
    footer: [discard, preview.can_apply && apply],
  });
  // Closing means discarding, for which it is too late once Apply is pressed.
  const holdOpen = (event) => apply.disabled && (event.preventDefault(), event.stopImmediatePropagation());
  dialog.addEventListener("mousedown", holdOpen, true);
  dialog.addEventListener("cancel", holdOpen);
  dialog.addEventListener("close", () => {
    // Browsers let a second Escape through.
    if (apply.disabled) return toast("It is too late to discard: the file is being applied.");
    // The file may hold customers' details. Should this call fail, the upload expires by itself.
    if (preview.can_apply && !applied) call(path("uploads", preview.upload), { method: "DELETE" }).catch(() => {});
  });
}
