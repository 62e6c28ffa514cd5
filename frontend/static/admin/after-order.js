// What follows an order: its emails and webhooks, the buyer's rating, and the seller's details on its quote.

import { h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { notice, toast } from "../shared/widgets.js";
import { call, path } from "./client.js";
import { capital, pagedList } from "./paging.js";
import { act, button, card, field, form, heading, moment, refresh } from "./parts.js";

const CHANNELS = {
  shop_email: ["Email to the shop", "PICKWELL_ORDER_EMAIL"],
  buyer_email: ["Email to the buyer", "PICKWELL_SMTP_HOST and PICKWELL_SMTP_FROM"],
  webhook: ["Webhook", "PICKWELL_WEBHOOK_URL and PICKWELL_WEBHOOK_SECRET"],
};
const TONES = { waiting: ".gold", sent: ".success", approved: ".success", failed: ".danger" };
const REFERENCE_CHARACTERS = 8;

const wantedMessages = { state: "", offset: 0 };
const wantedRatings = { state: "", offset: 0 };

const badge = (state) => h(`span.badge${TONES[state] ?? ""}`, capital(state));
const reference = (id) => id.slice(0, REFERENCE_CHARACTERS);
const orderLink = (id) => h("a.reference", { href: `#orders/find/${reference(id)}` }, reference(id));
const retry = (id) => act(() => call("/admin/messages/retry", { body: { id } }), "Trying again.");

/** `extra` follows what the message is, and `action` ends it. */
export function messageEntry(message, extra, action) {
  const { channel, event, state, cause, attempts, next_try_at: next } = message;
  const tries = state !== "withheld" && ` Tried ${plural(attempts, "time")}.`;
  return h(
    "li",
    h(".row.spread", h("span.grow", h("b", CHANNELS[channel][0]), ` · order ${event.split(".")[1]} `, extra), badge(state)),
    h("p.muted.small", moment(message.created_at)),
    cause && h("p.small", cause.replace(/\.?$/, "."), tries, next && [" Next try: ", moment(next), "."]),
    action,
  );
}

export async function messagesView(tabs) {
  const entry = (message) =>
    messageEntry(
      message,
      orderLink(message.order_id),
      message.cause && h("p", button(message.state === "withheld" ? "Send anyway" : "Try now", () => retry(message.id), ".small")),
    );
  const { chips, list, first } = await pagedList({
    address: "/admin/messages",
    wanted: wantedMessages,
    field: "state",
    draw: ({ messages }) => h("ul.plain.entries", { "aria-label": "Messages" }, messages.map(entry)),
    empty: "No messages here.",
  });
  const unset = Object.entries(CHANNELS)
    .filter(([channel]) => !first.channels[channel])
    .map(([, [name, settings]]) => h("p", `${name} is off. To turn it on, set ${settings}.`));
  if (first.channels.buyer_email && !first.has_public_url) unset.push(h("p", "Emails have no links until you set PICKWELL_PUBLIC_URL."));
  const again = first.counts.failed + first.counts.waiting > 0 && button("Try all again", () => retry());
  return [
    heading("Messages", "Emails and webhooks about orders. One that cannot be delivered is tried for a week.", again, button("Refresh", refresh)),
    tabs,
    unset.length > 0 && notice("info", unset),
    chips,
    list,
  ];
}

function ratingEntry({ order_id: id, product, rating, comment, comment_state: state, rated_at: at }) {
  const verdict = (label, next, done, style) =>
    state !== next &&
    button(label, () => act(() => call(path("orders", id, "comment"), { method: "PUT", body: { comment, state: next } }), done), style, {
      "aria-label": `${label} the comment on order ${reference(id)}`,
    });
  const stars = h("b", { role: "img", "aria-label": `${rating} out of 5` }, "★".repeat(rating).padEnd(5, "☆"));
  return h(
    "li",
    h(".row.spread", h("span", stars, ` ${product} · order `, orderLink(id)), state && badge(state)),
    h("p.muted.small", moment(at)),
    comment && [
      h("p.written", comment),
      h("p.row", verdict("Approve", "approved", "Shoppers now see the comment.", ".small.primary"), verdict("Reject", "rejected", "The comment is hidden.", ".small")),
    ],
  );
}

export async function ratingsView(tabs) {
  const { chips, list } = await pagedList({
    address: "/admin/ratings",
    wanted: wantedRatings,
    field: "state",
    all: ({ total }) => total,
    draw: ({ ratings }) => h("ul.plain.entries", { "aria-label": "Ratings" }, ratings.map(ratingEntry)),
    empty: "No ratings here.",
  });
  return [heading("Ratings", "A buyer's stars count at once. A comment is shown only when you have approved it."), tabs, chips, list];
}

export async function sellerView(tabs) {
  const seller = await call("/admin/seller");
  const input = (name, attributes) => h("input", { name, value: seller[name], maxlength: 200, ...attributes });
  const area = (name) => h("textarea", { name, rows: 3, maxlength: 5000 }, seller[name]);
  const emails = h("input", { type: "checkbox", checked: seller.emails_buyers });
  async function save(element) {
    const body = { ...Object.fromEntries(new FormData(element)), emails_buyers: emails.checked };
    try {
      await call("/admin/seller", { method: "PUT", body });
      toast("The seller's details are saved.");
    } catch (error) {
      toast(error.message);
    }
  }
  const fields = form(
    ".stack",
    save,
    h(".fields", field("Name", input("name", { required: true })), field("VAT number", input("vat_number"))),
    field("Address", area("address")),
    h(".fields", field("Email", input("email", { type: "email" }), "Buyers' replies go here."), field("Phone", input("phone", { type: "tel" }))),
    field("Terms", area("terms"), "Such as how to pay, and when you deliver."),
    h(".fields.short", field("Days that a quote is valid", input("quote_days", { type: "number", min: 1, max: 366, required: true }))),
    h("label.row", emails, "Email buyers about their orders"),
    h("p", h("button.button.primary", "Save")),
  );
  return [heading("Seller"), tabs, card("Your business", "Buyers see these details on their quote, in their emails and on their order's page.", fields)];
}
