// One product: imports, the check, the cart link and versions.

import { fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { notice } from "../shared/widgets.js";
import { call, path } from "./client.js";
import { agree, button, card, changing, field, form, heading, moment, table, working } from "./parts.js";
import { facts } from "./products.js";
import { importForms } from "./uploads.js";

const SHOWN_VERSIONS = 10;

export async function productView(name) {
  const product = await call(path("products", name));
  return [
    heading(
      product.label,
      `${name} · version ${product.version} · ${facts(product)}`,
      h("a.button", { href: path("products", name, "workbook") }, "Download workbook"),
      h("a.button", { href: `/?${new URLSearchParams({ product: name })}` }, "Open configurator", icon("external")),
    ),
    h(
      ".columns",
      h(".stack", card("Import", "Nothing changes until you apply the preview.", importForms(name)), cartCard(product)),
      h(".stack", checkCard(name), versionsCard(product)),
    ),
  ];
}

function checkCard(name) {
  const status = h("div");
  const run = button("Run the check", async () => {
    const report = await working(status, [run], "Checking", () => call(path("products", name, "check"), { method: "POST" }));
    if (report) fill(status, h(".stack.tight", report.findings.length ? report.findings.map(finding) : notice("success", "Nothing to fix.")));
  });
  return card("Product check", "Finds parts that fit no build, missing specs and prices, and rules that do nothing.", h("p", run), status);
}

const finding = ({ severity, message, examples }) =>
  notice(severity === "error" ? "danger" : "warning", message, examples.length > 0 && h("p.small.muted", examples.join(", ")));

function cartCard(product) {
  const status = h("div");
  const save = h("button.button", "Save");
  const address = h("input", { value: product.cart_link ?? "", inputmode: "url", autocapitalize: "none", spellcheck: "false" });
  const start = () => call(path("products", product.id, "cart-link"), { method: "PUT", body: { cart_link: address.value.trim() || null } });
  return card(
    "Cart link",
    "Sends a finished build to your web shop's cart. Leave it empty to take orders here.",
    form(".fields", () => changing(status, [save], "Saving", start), field("Address, with {items} where the parts go", address), save),
    status,
    h(
      "dl.examples.small",
      h("dt", "Shopify"),
      h("dd", h("code", "https://shop.example/cart/{items}")),
      h("dt", "WooCommerce"),
      h("dd", h("code", "https://shop.example/checkout-link/?products={items}")),
    ),
    product.cart_link && product.parts_without_shop_id > 0 &&
      notice("warning", `No shop id yet for ${plural(product.parts_without_shop_id, "part")}: a build with one of them cannot go to the cart. Import a table with the columns SKU and shop id.`),
  );
}

function versionsCard(product) {
  const status = h("div");
  const list = h("div");
  async function rollBack(version) {
    const consequence = "Its parts, prices and rules go live again as a new version. Orders keep the prices that they were placed with.";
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
