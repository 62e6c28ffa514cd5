// The list of products.

import { h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { call } from "./client.js";
import { card, heading, link } from "./parts.js";
import { newProductForm } from "./uploads.js";

export async function productsView() {
  const { products } = await call("/admin/products");
  return [
    heading("Products"),
    h("ul.grid.plain.products", products.toSorted((a, b) => b.is_home - a.is_home || a.hidden - b.hidden || a.is_demo - b.is_demo).map(productCard)),
    card(
      "Add a product",
      "Upload a workbook with a sheet for each kind of part. You see a preview first.",
      newProductForm(products),
    ),
  ];
}

const productCard = (product) =>
  h(
    "li.card.stack.tight.product",
    h(".row.spread", h("h2", h("a", { href: link("products", product.id) }, product.label)), h(".row", badges(product))),
    h("p", h("code", product.id), h("span.muted", ` · version ${product.version}`)),
    h("p.muted", facts(product)),
  );

export const badges = (product) => [
  product.is_home && h("span.badge.success", "Front page"),
  product.is_demo && h("span.badge.info", "Demo"),
  product.hidden && h("span.badge", "Hidden"),
];

export const facts = (product) =>
  [plural(product.attributes, "attribute"), plural(product.parts, "part"), plural(product.real_profiles, "real order")].join(" · ");
