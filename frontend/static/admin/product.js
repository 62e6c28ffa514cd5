// One product: imports, the check, settings and versions.

import { fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { notice } from "../shared/widgets.js";
import { call, download, path } from "./client.js";
import { agree, button, card, changing, field, form, heading, moment, table, working } from "./parts.js";
import { facts } from "./products.js";
import { importForms } from "./uploads.js";

const SHOWN_VERSIONS = 10;

export async function productView(name) {
  const product = await call(path("products", name));
  const status = h("div");
  const save = button("Download workbook", () =>
    working(status, [save], "Writing the workbook", () => download(path("products", name, "workbook"), `${name}.xlsx`)),
  );
  return [
    heading(
      product.label,
      `${name} · version ${product.version} · ${facts(product)}`,
      save,
      h("a.button", { href: `/?${new URLSearchParams({ product: name })}` }, "Open configurator", icon("external")),
    ),
    status,
    h(
      ".columns",
      h(".stack", card("Import", "Nothing changes until you apply the preview.", importForms(name)), settingsCard(product)),
      h(".stack", checkCard(name), versionsCard(product)),
    ),
  ];
}

function checkCard(name) {
  const status = h("div");
  const run = button("Run the check", async () => {
    const report = await working(status, [run], "Checking", () => call(path("products", name, "check"), { method: "POST" }));
    if (report) fill(status, h(".stack.tight", findings(report.findings)));
  });
  return card("Product check", "Finds parts that fit no build, missing specs and prices, and rules that do nothing.", h("p", run), status);
}

function findings(all) {
  const [errors, warnings] = [true, false].map((isError) => all.filter(({ severity }) => (severity === "error") === isError));
  return [
    errors.length ? errors.map(finding) : notice("success", "Nothing to fix."),
    warnings.length > 0 && h("details", h("summary", plural(warnings.length, "warning")), h(".stack.tight.folded", warnings.map(finding))),
  ];
}

const finding = ({ severity, message, examples }) =>
  notice(severity === "error" ? "danger" : "warning", message, examples.length > 0 && h("p.small.muted", examples.join(", ")));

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
      h(".fields", field("Title", title), field("VAT, %", vat, `Included in the prices, which are in ${product.currency} and stay as they are. If you list them without VAT, import the list again.`)),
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
      notice("warning", `No shop id yet for ${plural(product.parts_without_shop_id, "part or paid option", "parts or paid options")}: a build with one cannot go to the cart. The product check names them. For parts, import a table with the columns SKU and shop id.`),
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
