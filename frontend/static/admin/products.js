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
    h("ul.grid.plain.products", products.map(productCard)),
    card(
      "Add a product",
      "Upload a workbook with a sheet for each kind of part. The rules, help and prior come from the template. You see a preview first.",
      newProductForm(products),
    ),
  ];
}

const productCard = (product) =>
  h(
    "li.card.stack.tight.product",
    h(".row.spread", h("h2", h("a", { href: link("products", product.id) }, product.label)), h("span.badge", `Version ${product.version}`)),
    h("p", h("code", product.id)),
    h("p.muted", facts(product)),
  );

export const facts = (product) =>
  [plural(product.attributes, "attribute"), plural(product.parts, "part"), plural(product.real_profiles, "real order")].join(" · ");
