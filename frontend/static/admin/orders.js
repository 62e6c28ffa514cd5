// Orders: find, confirm, cancel, export.

import { debounce, latest } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { money, number } from "../shared/format.js";
import { notice, openDialog } from "../shared/widgets.js";
import { call, path } from "./client.js";
import { act, agree, button, heading, moment, select, table } from "./parts.js";

const PAGE_SIZE = 25;
const TONES = { pending: ".gold", confirmed: ".success", cancelled: "" };

// Outlives the view, so that confirming an order keeps the admin's place.
const wanted = { product: "", status: "", q: "", offset: 0 };

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const badge = (order) => h(`span.badge${TONES[order.status]}`, capital(order.status));
/** What a pending order's build costs now, if that is not what it was ordered for. */
const priceToday = ({ today, price, currency }) =>
  today && !today.refusal && (today.price !== price || today.currency !== currency) && money(today.price, today.currency);
const bothPrices = (order) => `It was ordered for ${money(order.price, order.currency)}, and today's price is ${priceToday(order)}.`;
const filled = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value));

export async function ordersView() {
  const newest = latest();
  const [chips, list, download] = [h(".row"), h(".card.stack"), h("a.button", "Export CSV")];
  async function load(changes) {
    Object.assign(wanted, changes);
    const page = await newest(() => call("/admin/orders", { query: { ...filled(wanted), limit: PAGE_SIZE } }));
    if (!page.orders.length && wanted.offset) return load({ offset: 0 });
    download.href = `/admin/orders/export?${new URLSearchParams(filled({ ...wanted, offset: 0 }))}`;
    fill(chips, statusChips(page.counts, filter));
    fill(list, page.orders.length ? [orderTable(page.orders), pager(page.total, filter)] : h("p.empty", "No orders here."));
  }
  const filter = (changes) => load({ offset: 0, ...changes }).catch((error) => fill(list, notice("danger", error.message)));
  const [{ products }] = await Promise.all([call("/admin/products"), load()]);
  const choices = [["", "All products"], ...products.map(({ id }) => [id, id])];
  const search = h("input", { type: "search", value: wanted.q, placeholder: "Order or customer", "aria-label": "Search by order or customer" });
  search.addEventListener("input", debounce(() => filter({ q: search.value })));
  return [
    heading("Orders", "An order takes stock and teaches the recommender once it is confirmed.", download),
    h(
      ".row.spread",
      chips,
      h(".row.filters", select(choices, wanted.product, { "aria-label": "Product", onchange: ({ target }) => filter({ product: target.value }) }), search),
    ),
    list,
  ];
}

function statusChips(counts, filter) {
  const all = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return [["", all], ...Object.entries(counts)].map(([status, count]) =>
    h(
      "button.chip",
      { type: "button", "aria-pressed": status === wanted.status, "data-key": `status-${status}`, onclick: () => filter({ status }) },
      `${capital(status || "all")} ${number(count)}`,
    ),
  );
}

function pager(total, filter) {
  const { offset } = wanted;
  const turn = (label, to) => button(label, () => filter({ offset: to }), ".small", { disabled: to < 0 || to >= total, "data-key": label });
  const range = `${number(offset + 1)}–${number(Math.min(offset + PAGE_SIZE, total))} of ${number(total)}`;
  return total > PAGE_SIZE && h(".row.spread", turn("Newer", offset - PAGE_SIZE), h("span.muted.small", range), turn("Older", offset + PAGE_SIZE));
}

const orderTable = (orders) =>
  table("Orders", orders, {
    Order: (order) => h("button.link.reference", { type: "button", "data-key": order.id, onclick: () => showOrder(order) }, order.reference),
    Placed: (order) => moment(order.placed_at),
    Product: (order) => order.product,
    Customer: ({ customer }) => customer?.name || customer?.email || h("span.muted", "Not given"),
    "Price#": (order) => h("div", money(order.price, order.currency), priceToday(order) && h(".muted.small", `Today ${priceToday(order)}`)),
    Status: (order) => h("div", badge(order), order.today?.refusal && h(".muted.small", "Cannot be confirmed")),
    "Actions#": (order) => order.status !== "cancelled" && h(".row.actions", actions(order, ".small")),
  });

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

function showOrder(order) {
  const price = (amount) => money(amount, order.currency);
  const details = Object.entries(filled(order.customer ?? {}));
  const [parts, answers] = [true, false].map((isPart) => order.lines.filter((line) => Boolean(line.category || line.price !== 0) === isPart));
  async function erase() {
    if (!(await agree("Erase the customer's details?", "The parts and prices stay. This cannot be undone.", "Erase"))) return;
    dialog.close();
    act(() => call(path("orders", order.id, "customer"), { method: "DELETE" }), "The details are erased.");
  }
  const row = (label, text, amount, style = "") => h(`tr${style}`, h("th", { scope: "row" }, label), h("td", text), h("td.number", amount));
  const dialog = openDialog({
    title: `Order ${order.reference}`,
    className: "wide",
    body: [
      h("p.row", badge(order), moment(order.placed_at), h("span.muted", `${order.product}, version ${order.version}`)),
      order.today?.refusal && notice("danger", order.today.refusal),
      priceToday(order) && notice("warning", bothPrices(order)),
      details.length > 0 && h("dl.examples.customer", details.map(([name, text]) => [h("dt", capital(name)), h("dd", text)])),
      details.length > 0 && h("p", button("Erase details", erase, ".small")),
      h(
        "table",
        { "aria-label": "Parts" },
        h(
          "tbody",
          parts.map((line) => row(line.attribute_label, [line.label, h(".muted.small", line.value)], price(line.price))),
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
          h("dl.examples.answers.small", answers.map((line) => [h("dt", line.attribute_label), h("dd", line.label)])),
        ),
    ],
    footer: actions(order, "", () => dialog.close()),
  });
}
