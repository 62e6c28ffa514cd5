// One product: imports, the check and versions; its parts; its rules; its settings.

import { fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { notice, openDialog } from "../shared/widgets.js";
import { call, download, path } from "./client.js";
import { partsTable } from "./parts-table.js";
import { act, agree, button, card, changing, field, form, heading, link, moment, table, working } from "./parts.js";
import { picturesCard } from "./pictures.js";
import { finding } from "./preview.js";
import { badges, facts } from "./products.js";
import { rulesEditor } from "./rules.js";
import { changeShop } from "./shop.js";
import { importForms, openCategoryForm } from "./uploads.js";

const SHOWN_VERSIONS = 10;
const PAGES = new Map([
  ["", ["Import", (product, { products }) => h(".columns", card("Import", "Nothing changes until you apply the preview.", importForms(product.id, products)), h(".stack", checkCard(product.id), versionsCard(product)))]],
  ["parts", ["Parts", (product, { search }) => partsTable(product, search)]],
  ["pictures", ["Pictures", (product) => picturesCard(product.id)]],
  ["rules", ["Rules and questions", async (product) => [await rulesEditor(product), versionsCard(product)]]],
  ["settings", ["Settings", (product) => h(".columns", settingsCard(product), saleCard(product))]],
]);

/** #products/NAME/parts/SKU searches the parts. */
export async function productView(name, step = "", search = "") {
  const [product, { products }] = await Promise.all([call(path("products", name)), call("/admin/products")]);
  const shown = PAGES.has(step) ? step : "";
  const status = h("div");
  const save = button("Download workbook", () =>
    working(status, [save], "Writing the workbook", () => download(path("products", name, "workbook"), `${name}.xlsx`)),
  );
  const page = `${product.hidden ? path("products", name, "page") : "/"}?${new URLSearchParams({ product: name })}`;
  const tab = ([key, [label]]) => h("a", { href: key ? link("products", name, key) : link("products", name), "aria-current": key === shown ? "page" : null }, label);
  return [
    heading(
      [product.label, " ", badges(product)],
      `${name} · version ${product.version} · ${facts(product)}`,
      button([icon("plus"), "Add a category"], () => openCategoryForm(name)),
      save,
      h("a.button", { href: page }, "Open configurator", icon("external")),
    ),
    status,
    !product.is_demo && products.some((other) => other.is_home && other.is_demo) && opening(product),
    h("nav.tabs.subpages", { "aria-label": "Product" }, [...PAGES].map(tab)),
    await PAGES.get(shown)[1](product, { products, search }),
  ];
}

function opening(product) {
  async function ask() {
    const name = h("input", { required: true, maxlength: 200, value: (await call("/admin/shop")).name });
    const status = h("div");
    const open = () =>
      changeShop({ name: name.value, home: product.id, demos: false, films: false, news: false }, `Your shop is open at ${location.origin}.`).then(
        () => dialog.close(),
        (error) => fill(status, notice("danger", error.message)),
      );
    const words = `The front page will be ${product.label}, and the demos, films and news will be off. Under Shop you can change all of this, and add your logo and colour.`;
    const body = form(".stack", open, field("Shop name", name), h("p.muted", words), status);
    body.id = "opening";
    const dialog = openDialog({ title: "Open your shop", body, footer: h("button.button.primary", { form: body.id }, "Open the shop") });
  }
  return h(".card.row.spread.start", h("p.grow", "Visitors still land on a demo. When this product looks right, make it your front page."), button("Open your shop", ask, ".primary"));
}

function saleCard({ id, label, hidden }) {
  const toggle = () =>
    act(() => call(path("products", id, "visibility"), { method: "PUT", body: { hidden: !hidden } }), `${label} is ${hidden ? "on sale" : "hidden"}.`);
  async function remove() {
    const consequence = "Its parts, stock, rules and versions are deleted for good. Its orders stay. To keep a copy, download its workbook first.";
    if (!(await agree(`Delete ${label} (${id})?`, consequence, "Delete"))) return;
    act(() => call(path("products", id), { method: "DELETE" }).then(() => (location.hash = link("products"))), `${label} is deleted.`);
  }
  return card(
    hidden ? "Hidden" : "On sale",
    "A hidden product is in no list, has no page for visitors, and takes no orders from them. You can still open it from here.",
    h(".row", button(hidden ? "Put on sale" : "Hide", toggle), button([icon("trash"), "Delete product"], remove, ".danger")),
  );
}

function checkCard(name) {
  const status = h("div");
  const run = button("Run the check", async () => {
    const report = await working(status, [run], "Checking", () => call(path("products", name, "check"), { method: "POST" }));
    if (report) fill(status, h(".stack.tight", findings(report.findings)));
  });
  return card("Product check", "Finds parts that fit no build, missing specs and prices, and rules that do nothing.", h("p", run), status);
}

const findings = (all) => [
  all.every(({ severity }) => severity !== "error") && notice("success", "No errors."),
  all.map((found) => finding(found.severity === "error" ? "danger" : "gold", found)),
];

function settingsCard(product) {
  const status = h("div");
  const save = h("button.button", "Save");
  const title = h("input", { value: product.label, required: true, maxlength: 200 });
  const vat = h("input", { type: "number", value: product.vat_percent, required: true, min: 0, max: 100, step: "any" });
  const address = h("input", { value: product.cart_link ?? "", inputmode: "url", autocapitalize: "none", spellcheck: "false" });
  const body = () => ({ label: title.value, vat_percent: vat.valueAsNumber, cart_link: address.value.trim() || null });
  const start = () => call(path("products", product.id), { method: "PATCH", body: body() });
  return card(
    "Settings",
    null,
    form(
      ".stack",
      () => changing(status, [save], "Saving", start),
      h(".fields", field("Title", title), field("VAT, %", vat, `Included in the prices, which are in ${product.currency}. Those that you imported without VAT follow this rate.`)),
      h(".fields", field("Cart link", address, "Your web shop's cart, with {items} where the parts go. Leave it empty to take orders here."), save),
    ),
    status,
    h(
      "dl.examples.small",
      h("dt", "Shopify"),
      h("dd", h("code", "https://shop.example/cart/{items}")),
      h("dt", "WooCommerce"),
      h("dd", h("code", "https://shop.example/checkout-link/?products={items}")),
    ),
    product.cart_link && product.parts_without_shop_id > 0 &&
      notice("warning", `No shop id yet for ${plural(product.parts_without_shop_id, "part or paid option", "parts or paid options")}: a build with one cannot go to the cart. The product check names them. For parts, fill them in under Parts, or import a table with the columns SKU and shop id.`),
  );
}

function versionsCard(product) {
  const status = h("div");
  const list = h("div");
  async function rollBack(version) {
    const consequence = "Its parts, prices and rules go live again as a new version. Stock, shop ids, settings and your Genesis edits stay as they are. Orders keep the prices that they were placed with.";
    if (!(await agree(`Roll back to version ${version}?`, consequence, "Roll back"))) return;
    const start = () => call(path("products", product.id, "rollback"), { body: { version } });
    changing(status, list.querySelectorAll("button"), "Rolling back", start);
  }
  const show = (count) =>
    fill(
      list,
      table("Versions", product.versions.slice(0, count), {
        Version: ({ number }) => number,
        Change: ({ note, created_at }) => h("div", note, h(".muted.small", moment(created_at))),
        "State#": ({ number }) =>
          number === product.version
            ? h("span.badge.success", "Live")
            : button("Roll back", () => rollBack(number), ".small", { "aria-label": `Roll back to version ${number}` }),
      }),
      product.versions.length > count && button(`Show all ${product.versions.length}`, () => show(Infinity), ".quiet.small"),
    );
  return card("Versions", null, status, show(SHOWN_VERSIONS));
}
