// Shows the view that the address names: #orders, #products/pc.

import { latest } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { notice, openDialog } from "../shared/widgets.js";
import { logOut } from "./client.js";
import { filmsView } from "./films.js";
import { genesisView } from "./genesis.js";
import { keysView } from "./keys.js";
import { ordersView } from "./orders.js";
import { overviewView } from "./overview.js";
import { button } from "./parts.js";
import { peersView } from "./peers.js";
import { productView } from "./product.js";
import { productsView } from "./products.js";
import { shopView } from "./shop.js";

const VIEWS = new Map([
  ["overview", overviewView],
  ["products", (name, ...steps) => (name ? productView(name, ...steps) : productsView())],
  ["orders", ordersView],
  ["shop", shopView],
  ["genesis", genesisView],
  ["films", filmsView],
  ["peers", peersView],
  ["keys", keysView],
]);
const newest = latest();

async function draw() {
  const [asked, ...steps] = location.hash.slice(1).split("/");
  const section = VIEWS.has(asked) ? asked : "overview";
  for (const tab of $("#sections").children) tab.ariaCurrent = tab.hash === `#${section}` ? "page" : null;
  let content;
  try {
    content = await newest(() => VIEWS.get(section)(...steps.map(decodeURIComponent)));
  } catch (error) {
    content = [h("h1", "This page did not load"), notice("danger", error.message), h("p", button("Try again", draw))];
  }
  fill($("#view"), h(".stack", content));
  document.title = `${$("h1").firstChild.textContent} · Admin · ${$(".brand").textContent.trim()}`;
}

addEventListener("refresh", draw);
addEventListener("hashchange", async () => {
  if (location.hash === "#main") return;
  await draw();
  scrollTo(0, 0);
  $("h1").focus({ preventScroll: true });
});
$("#logout").addEventListener("click", () =>
  logOut().catch((error) => openDialog({ title: "You are still logged in", body: notice("danger", `${error.message} Try again.`) })),
);
draw();
