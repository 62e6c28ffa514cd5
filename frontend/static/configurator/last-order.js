// Remembers this tab's last order through a reload, so that it is neither placed twice nor its number lost.

import { api } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { iconButton, notice } from "../shared/widgets.js";
import { recommended } from "./recommended.js";
import { state } from "./store.js";

const STORAGE_KEY = `pickwell:order:${state.name}`;
const NO_ORDERS_PRICE = -1;

const banner = h("div", { id: "last-order" });
$("#alerts").before(banner);

/** `key` and `request` until the shopper has seen the reply, and the order's `id` and `reference` once they are known. */
let last = {};
try {
  last = JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? {};
} catch {
  // A browser may deny an embedded page its storage.
}

function remember(order) {
  last = order;
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(last));
  } catch {
    // It then lasts as long as the page.
  }
  draw();
}

/** In a new tab, as the page may stand in a shop's frame. */
export const orderLink = (id) => h("a", { href: `/orders/${id}/page`, target: "_blank" }, "See your order and its quote");

function draw() {
  const dismiss = iconButton("close", "Dismiss", { onclick: () => remember({}) });
  const words = h(".words", h("b", "Your order was placed. "), "Its number is ", h("code", last.reference), " ", orderLink(last.id));
  fill(banner, last.id && notice("success", h(".row.spread", words, dismiss)));
}

const send = (price) =>
  api("/orders", { body: { ...last.request, recommended: recommended(), expected_price: price }, headers: { "Idempotency-Key": last.key } });

/** The same request gets the same key until it is answered, so that trying again cannot place it twice. */
export async function placeOnce(request, price) {
  if (JSON.stringify(request) !== JSON.stringify(last.request))
    remember({ request, key: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  const order = await send(price);
  remember({ id: order.id, reference: order.reference });
  return order;
}

export const unanswered = () => last.request ?? {};

/** With a price that no build has, a retry finds the order if it was placed, and places none. */
async function findUnanswered() {
  const asked = last;
  const order = await send(NO_ORDERS_PRICE).catch(() => null);
  if (order && last === asked) remember({ ...last, id: order.id, reference: order.reference });
}

draw();
if (last.key && !last.id) findUnanswered();
