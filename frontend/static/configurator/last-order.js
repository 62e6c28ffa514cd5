// Remembers this tab's last order through a reload, so that it is neither placed twice nor its number lost.

import { api } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { iconButton, notice } from "../shared/widgets.js";
import { recommended } from "./recommended.js";
import { keep, recall } from "./tab-memory.js";

const NO_ORDERS_PRICE = -1;

const banner = h("div", { id: "last-order" });
$("#alerts").before(banner);

/** `key` and `request` until the shopper has seen the reply, and the order's `id` and `reference` once they are known. */
let last = recall("order");
/** By `buildKey`, the `id` and `reference` of each order that this tab has placed. */
const ordered = recall("ordered");

const buildKey = ({ selections, owned }) => JSON.stringify([selections, owned]);

function remember(order) {
  last = order;
  keep("order", last);
  draw();
}

function notePlaced(request, { id, reference }) {
  ordered[buildKey(request)] = { id, reference };
  keep("ordered", ordered);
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
  notePlaced(request, order);
  remember({ id: order.id, reference: order.reference });
  return order;
}

export const unanswered = () => last.request ?? {};

/** With a price that no build has, a retry finds the order if it was placed, and places none. */
async function findUnanswered() {
  const asked = last;
  const order = await send(NO_ORDERS_PRICE).catch(() => null);
  if (order) notePlaced(asked.request, order);
  if (order && last === asked) remember({ ...last, id: order.id, reference: order.reference });
}

draw();
const finding = last.key && !last.id && findUnanswered();

/** Says so if this tab has ordered the build of this request before. */
export async function repeatNotice(request) {
  await finding;
  const earlier = ordered[buildKey(request)];
  if (!earlier) return null;
  const effect = last.key && last.id === earlier.id ? "With the same details, no second order is made." : "Placing it again makes a second order.";
  return notice("warning", h("b", "You have just ordered this very build"), `, as order ${earlier.reference}. ${effect} `, orderLink(earlier.id));
}
