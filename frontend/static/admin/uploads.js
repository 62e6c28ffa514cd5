// Upload, preview, apply.

import { h } from "../shared/dom.js";
import { openDialog } from "../shared/widgets.js";
import { call, path } from "./client.js";
import { filled } from "./paging.js";
import { field, form, link, select, slug, tick } from "./parts.js";
import { previewUpload } from "./preview.js";

const TABLES = ".csv,.tsv,.txt,.xlsx";
const KINDS = {
  prices: ["Prices and stock", TABLES, "A table with a SKU column, and price, stock, lead days or shop id."],
  orders: ["Past orders", TABLES, "A column for each attribute, or order lines with order number and SKU."],
  product: ["All parts", `${TABLES},.uvl,.xml`, "A sheet for each kind of part, or one list with a column Category. It replaces today's parts."],
};
const DATE_ORDERS = { "": "As the file shows", dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" };

/** The demo's rules are at hand even once it is deleted. */
const templates = (products) => [...new Map([["pc", "PC (pc)"], ...products.map(({ id, label }) => [id, `${label} (${id})`])])];

export function newProductForm(products) {
  const name = h("input", { required: true, maxlength: 64, pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]*", placeholder: "gaming-pc", autocapitalize: "none" });
  // The name follows the title until it is typed in.
  const title = h("input", { maxlength: 60, placeholder: "Gaming PC", oninput: () => (name.defaultValue = slug(title.value, "-")) });
  const template = select(templates(products), "pc");
  const own = products.find((product) => !product.is_demo);
  const currency = h("input", { required: true, value: own?.currency, pattern: "[A-Za-z]{3}", maxlength: 3, autocapitalize: "characters" });
  const vat = h("input", { type: "number", required: true, value: own?.vat_percent, min: 0, max: 100, step: "any" });
  const hidden = h("input", { type: "checkbox", checked: Boolean(own) });
  async function applied() {
    if (hidden.checked) await call(path("products", name.value, "visibility"), { method: "PUT", body: { hidden: true } });
    location.hash = link("products", name.value);
  }
  return uploadForm(
    [
      h(".fields", field("Title", title, "Shoppers read “Configure your …”"), field("Name", name, "For its address: letters, digits and dashes"), field("Template", template, "Gives the rules, questions and help")),
      h(".fields", field("Currency", currency, "Such as EUR, GBP or USD"), field("VAT, %", vat, "Added only to prices headed “excl. VAT”. 0 for none")),
      tick(hidden, "Keep it hidden while I try it"),
    ],
    field("Workbook", h("input", { type: "file", required: true, accept: KINDS.product[1] }), "xlsx, CSV, a UVL feature model, or an XCSP 2.1 file"),
    () => ({ kind: "product", product: name.value, label: title.value, new: true, template: template.value, currency: currency.value.toUpperCase(), vat_percent: vat.value }),
    { applied },
  );
}

export const importForms = (product, products) =>
  Object.entries(KINDS).map(([kind, [label, accept, hint]]) => {
    const template = select([["", "This product"], ...templates(products).filter(([id]) => id !== product)], "");
    const more = kind === "product" && field("Rules from", template, "Another product's replace this one's, and bring its other categories.");
    return uploadForm([], field(label, h("input", { type: "file", required: true, accept }), hint), () => ({ kind, product, template: template.value }), { more });
  });

function uploadForm(above, fileField, query, { applied, more }) {
  const status = h("div");
  const submit = h("button.button", "Preview");
  const encoding = h("input", { autocapitalize: "none", spellcheck: "false" });
  const dates = select(Object.entries(DATE_ORDERS), "");
  const reading = h(
    "details.small",
    h("summary", "More options"),
    h(".fields.folded", field("Code page", encoding, "If letters are misread. Such as windows-1250"), field("Dates", dates), more),
  );
  function preview(element) {
    const stated = filled({ ...query(), encoding: encoding.value.trim(), dates: dates.value });
    return previewUpload(status, [submit], element.querySelector("[type=file]").files[0], { query: stated, applied });
  }
  return form(".stack.tight.upload", preview, above, h(".fields", fileField, submit), reading, status);
}

export function openCategoryForm(product) {
  const name = h("input", { required: true, maxlength: 30, placeholder: "Case fans" });
  const file = h("input", { type: "file", accept: TABLES });
  const rows = h("textarea", { rows: 5, wrap: "off", spellcheck: "false" }, "SKU; Name; Price; Stock\n");
  const [status, submit] = [h("div"), h("button.button.primary", { form: "category" }, "Preview")];
  const preview = () =>
    previewUpload(status, [submit], file.files[0] ?? new File([rows.value], "Your rows"), {
      query: { kind: "category", product, label: name.value },
      title: `Preview of ${name.value}`,
      applied: () => dialog.close(),
    });
  const body = form(
    ".stack",
    preview,
    field("Name", name, "Shoppers may leave a new category out. The name of one that you have replaces its parts."),
    field("Its parts, as a file", file, "A table with SKU, name and price."),
    field("Or type or paste them", rows),
    status,
  );
  body.id = "category";
  const dialog = openDialog({ title: "Add a category", body, footer: submit });
}
