// Orders: find, confirm, cancel, export.

import { debounce } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { money, number } from "../shared/format.js";
import { notice, openDialog } from "../shared/widgets.js";
import { messageEntry, messagesView, ratingsView, sellerView } from "./after-order.js";
import { call, path } from "./client.js";
import { capital, filled, pagedList } from "./paging.js";
import { act, agree, button, heading, moment, select, table } from "./parts.js";

const TONES = { pending: ".gold", confirmed: ".success", cancelled: "" };
const PAGES = new Map([["", listView], ["messages", messagesView], ["ratings", ratingsView], ["seller", sellerView]]);

// Outlives the view, so that confirming an order keeps the admin's place.
const wanted = { product: "", status: "", q: "", offset: 0 };

const badge = (order) => h(`span.badge${TONES[order.status]}`, capital(order.status));
/** What a pending order's build costs now, if that is not what it was ordered for. */
const priceToday = ({ today, price, currency }) =>
  today && !today.refusal && (today.price !== price || today.currency !== currency) && money(today.price, today.currency);
const bothPrices = (order) => `It was ordered for ${money(order.price, order.currency)}, and today's price is ${priceToday(order)}.`;

/** #orders/find/REFERENCE searches the list. */
export async function ordersView(step = "", search = "") {
  if (step === "find") {
    Object.assign(wanted, { product: "", status: "", q: search, offset: 0 });
    history.replaceState(null, "", "#orders");
  }
  const shown = PAGES.has(step) ? step : "";
  const [messages, ratings, seller] = await Promise.all(["messages", "ratings", "seller"].map((name) => call(path(name), { query: { limit: 1 } })));
  const marks = {
    messages: messages.counts.failed > 0 && h("span.badge.danger", `${number(messages.counts.failed)} failed`),
    ratings: ratings.counts.waiting > 0 && h("span.badge.gold", `${number(ratings.counts.waiting)} to read`),
    seller: !seller.name && shown !== "seller" && h("span.badge.gold", "Not stated"),
  };
  const tab = (name) => h("a", { href: name ? `#orders/${name}` : "#orders", "aria-current": name === shown ? "page" : null }, capital(name || "list"), " ", marks[name]);
  return PAGES.get(shown)(h("nav.tabs.subpages", { "aria-label": "Orders" }, [...PAGES.keys()].map(tab)));
}

async function listView(tabs) {
  const exported = () => `/admin/orders/export?${new URLSearchParams(filled({ ...wanted, offset: 0 }))}`;
  const download = h("a.button", { href: exported() }, "Export CSV");
  function draw({ orders }) {
    download.href = exported();
    return orderTable(orders);
  }
  const [{ products }, { chips, list, filter }] = await Promise.all([
    call("/admin/products"),
    pagedList({ address: "/admin/orders", wanted, field: "status", draw, empty: "No orders here." }),
  ]);
  const choices = [["", "All products"], ...products.map(({ id }) => [id, id])];
  const search = h("input", { type: "search", value: wanted.q, placeholder: "Order or customer", "aria-label": "Search by order or customer" });
  search.addEventListener("input", debounce(() => filter({ q: search.value })));
  return [
    heading("Orders", "An order takes stock and teaches the recommender once it is confirmed.", download),
    tabs,
    h(
      ".row.spread",
      chips,
      h(".row.filters", select(choices, wanted.product, { "aria-label": "Product", onchange: ({ target }) => filter({ product: target.value }) }), search),
    ),
    list,
  ];
}

const orderTable = (orders) =>
  h(
    ".orders",
    table("Orders", orders, {
      Order: (order) => h("button.link.reference", { type: "button", "data-key": order.id, onclick: () => showOrder(order) }, order.reference),
      Placed: (order) => moment(order.placed_at),
      Product: ({ product, quantity }) => (quantity > 1 ? `${number(quantity)} × ${product}` : product),
      Customer: ({ customer }) => [customer?.name, customer?.company].filter(Boolean).join(", ") || customer?.email || h("span.muted", "Not given"),
      "Price#": (order) => h("div", money(order.price, order.currency), priceToday(order) && h(".muted.small", `Today ${priceToday(order)}`)),
      Status: (order) => h("div", badge(order), order.today?.refusal && h(".muted.small", "Cannot be confirmed")),
      "Actions#": (order) => order.status !== "cancelled" && h(".row.actions", actions(order, ".small")),
    }),
  );

function actions(order, size, before = () => {}) {
  const change = (step, done) => act(() => call(path("orders", order.id, step), { method: "POST" }), `Order ${order.reference} is ${done}.`);
  const named = (verb) => ({ "aria-label": `${verb} order ${order.reference}` });
  async function confirm() {
    // The list may be older than the last price list.
    const { orders: [now] } = await call("/admin/orders", { query: { q: order.id } }).catch(() => ({ orders: [order] }));
    if (now.today?.refusal) return void openDialog({ title: `Order ${order.reference}`, body: notice("danger", now.today.refusal) });
    if (priceToday(now) && !(await agree("The price has changed", bothPrices(now), `Confirm at ${money(now.price, now.currency)}`))) return;
    before();
    change("confirm", "confirmed");
  }
  async function cancel() {
    const effect = order.status === "confirmed" ? "Its parts go back into stock, and the recommender forgets it. " : "";
    if (!(await agree(`Cancel order ${order.reference}?`, `${effect}This cannot be undone.`, "Cancel the order"))) return;
    before();
    change("cancel", "cancelled");
  }
  return [
    order.status === "pending" && button("Confirm", confirm, `${size}.primary`, named("Confirm")),
    order.status !== "cancelled" && button(size ? "Cancel" : "Cancel order", cancel, `${size}.danger`, named("Cancel")),
  ];
}

const isSold = (line) => !line.owned && Boolean(line.category || line.price !== 0);
/** What the workshop needs to see: all that is sold, and each measure, text and ticked box. */
const isOrdered = (line) => isSold(line) || Boolean(line.text || (line.kind && line.kind !== "text" && line.value !== "none" && !line.owned));
const words = ({ label, quantity, text }) => text || (quantity > 1 ? `${quantity} × ${label}` : label);
const lineWords = (line) => line.kind !== "charge" && [h(".written", words(line)), isSold(line) && h(".muted.small", line.value)];

function showOrder(order) {
  const price = (amount) => money(amount, order.currency);
  const details = Object.entries(filled(order.customer ?? {}));
  const [parts, answers] = [true, false].map((isPart) => order.lines.filter((line) => isOrdered(line) === isPart));
  async function erase() {
    if (!(await agree("Erase the customer's details?", "The parts, prices and stars stay; what the buyer wrote, such as an engraving or a comment, goes too. This cannot be undone.", "Erase"))) return;
    dialog.close();
    act(() => call(path("orders", order.id, "customer"), { method: "DELETE" }), "The details are erased.");
  }
  const row = (label, text, amount, style = "") => h(`tr${style}`, h("th", { scope: "row" }, label), h("td", text), h("td.number", amount));
  const messages = h("div");
  call("/admin/messages", { query: { order: order.id } }).then(
    (page) => fill(messages, page.messages.length > 0 && h("details", h("summary", "Emails and webhooks"), h("ul.plain.entries", page.messages.map((message) => messageEntry(message))))),
    (error) => fill(messages, notice("danger", error.message)),
  );
  const dialog = openDialog({
    title: `Order ${order.reference}`,
    className: "wide",
    body: [
      h("p.row", badge(order), moment(order.placed_at), h("span.muted", `${order.product}, version ${order.version}`)),
      order.today?.refusal && notice("danger", order.today.refusal),
      priceToday(order) && notice("warning", bothPrices(order)),
      details.length > 0 && h("dl.examples.customer", details.map(([name, text]) => [h("dt", name === "vat_number" ? "VAT number" : capital(name)), h("dd", text)])),
      h(
        "p.row",
        h("a.button.small", { href: path("orders", order.id, "quote.pdf") }, "Quote (PDF)"),
        h("a.button.small", { href: `/orders/${order.id}/page`, target: "_blank" }, "Buyer's page"),
        details.length > 0 && button("Erase details", erase, ".small"),
      ),
      h(
        "table.order-lines",
        { "aria-label": "Parts" },
        h(
          "tbody",
          parts.map((line) => row(line.attribute_label, lineWords(line), isSold(line) && price(line.price))),
          order.quantity > 1 && [row("Price each", null, price(order.unit_price)), row("Quantity", null, number(order.quantity))],
          row("Without VAT", null, price(order.price_excl_vat)),
          row(`VAT ${number(order.vat_percent)}%`, null, price(order.vat)),
          row("Total", null, price(order.price), ".total"),
        ),
      ),
      answers.length > 0 &&
        h(
          "details",
          { open: !parts.length },
          h("summary", "Requirements and other choices"),
          h("dl.examples.answers.small", answers.map((line) => [h("dt", line.attribute_label), h("dd", words(line), line.owned && " (already owned)")])),
        ),
      messages,
    ],
    footer: actions(order, "", () => dialog.close()),
  });
}
