// The shop as a whole: its name and looks, what visitors see, and the sites that may embed it.

import { fill, h } from "../shared/dom.js";
import { notice, toast } from "../shared/widgets.js";
import { call, upload } from "./client.js";
import { card, copyField, field, form, heading, refresh, select, tick } from "./parts.js";

const OWN_COLOUR = "#5b3fd6";

/** Takes over the header, colour and tabs of this page as the server would now send it. */
async function redress() {
  const page = new DOMParser().parseFromString(await (await fetch("/admin")).text(), "text/html");
  for (const part of [".site-header", "#sections"]) document.querySelector(part).replaceWith(page.querySelector(part));
  for (const old of document.querySelectorAll('link[href^="/theme/"]')) old.remove();
  document.head.append(...page.querySelectorAll('link[href^="/theme/"]'));
}

export async function changeShop(body, done) {
  await call("/admin/shop", { method: "PATCH", body });
  await redress();
  toast(done);
  refresh();
}

function settings(title, lead, body, ...fields) {
  const status = h("div");
  async function save() {
    try {
      await changeShop(await body(), "The changes are saved.");
    } catch (error) {
      fill(status, notice("danger", error.message));
    }
  }
  return card(title, lead, form(".stack", save, fields, status, h("p", h("button.button", { "aria-label": `Save: ${title}` }, "Save"))));
}

function looks(shop) {
  const name = h("input", { value: shop.name, maxlength: 200, placeholder: "Pickwell" });
  const colour = h("input", { type: "color", value: shop.colour ?? OWN_COLOUR });
  const logo = h("input", { type: "file", accept: "image/png,image/jpeg,image/webp,image/gif,image/avif" });
  const without = h("input", { type: "checkbox" });
  async function body() {
    const picture = logo.files.length && (await upload(logo.files[0], {}, "/admin/pictures"));
    const changes = { name: name.value, colour: colour.value === OWN_COLOUR ? null : colour.value };
    return picture || without.checked ? { ...changes, logo: picture ? picture.id : null } : changes;
  }
  return settings(
    "Name and looks",
    null,
    body,
    field("Shop name", name, "In the header and title of every page."),
    field("Logo", logo, "PNG, JPEG or WebP. It stands before the name, and is the icon of the browser's tab."),
    shop.logo && h(".row", h("img.logo", { src: shop.logo, alt: "Your logo" }), tick(without, "Remove it")),
    field("Colour", colour, "For buttons and links. It is shaded where text in it would be hard to read."),
  );
}

function sections(shop, products) {
  const home = select(products.map(({ id, label }) => [id, `${label} (${id})`]), shop.home);
  const boxes = Object.fromEntries(["demos", "films", "news"].map((name) => [name, h("input", { type: "checkbox", checked: shop[name] })]));
  const changed = () => Object.entries(boxes).filter(([name, box]) => box.checked !== shop[name]);
  return settings(
    "What visitors see",
    null,
    () => ({ ...(home.value && { home: home.value }), ...Object.fromEntries(changed().map(([name, box]) => [name, box.checked])) }),
    field("Front page", home, `What ${location.origin} opens.`),
    h(
      ".stack.tight",
      products.some((product) => product.is_demo) && tick(boxes.demos, "Demo products"),
      tick(boxes.films, "Film recommendations"),
      tick(boxes.news, "News reader"),
    ),
  );
}

function embedding(shop) {
  const sites = h("textarea", { rows: 2, placeholder: "https://shop.example", autocapitalize: "none", spellcheck: "false" }, shop.origins.join("\n"));
  const origins = () => sites.value.split(/[\s,]+/).filter(Boolean).map((site) => URL.parse(site.includes("://") ? site : `https://${site}`)?.origin ?? site);
  const others = shop.server_origins.length ? ` The server's settings also allow ${shop.server_origins.join(", ")}.` : "";
  return settings(
    "In your own site",
    "Allow your site, and paste the line into one of its pages.",
    () => ({ origins: origins() }),
    field("Sites that may embed it", sites, `One to a line. With and without www are two sites.${others}`),
    copyField("Line to paste", `<script src="${location.origin}/static/embed.js" data-product="${shop.home}" async></script>`),
  );
}

export async function shopView() {
  const [shop, { products }] = await Promise.all([call("/admin/shop"), call("/admin/products")]);
  return [heading("Shop"), h(".columns", h(".stack", looks(shop), embedding(shop)), sections(shop, products))];
}
