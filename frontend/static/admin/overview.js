// How the shop is doing.

import { h } from "../shared/dom.js";
import { money, number, percent, plural } from "../shared/format.js";
import { call } from "./client.js";
import { card, heading, link, refresh, select } from "./parts.js";

const SPANS = { 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", 365: "Last 12 months" };
const DATES = { day: { day: "numeric", month: "short" }, week: { day: "numeric", month: "short" }, month: { month: "short", year: "numeric" } };

// Outlives the view.
const wanted = { product: "", days: "30" };

const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);
const tile = (label, figure, ...more) => h(".card.tile", h("dt", label), h("dd", h("b", figure), h("span.muted.small", more)));
const partLink = ({ product, sku, label }) => h("a", { href: link("products", product, "parts", sku) }, label);

function chart({ periods, step }, title, amountOf, show) {
  const dates = new Intl.DateTimeFormat(undefined, { ...DATES[step], timeZone: "UTC" });
  const date = ({ start }) => dates.format(new Date(start));
  const most = Math.max(...periods.map(amountOf));
  function column(period) {
    const words = `${step === "week" ? "Week of " : ""}${date(period)}: ${show(amountOf(period))}`;
    const bar = h("span");
    bar.style.height = `${(100 * amountOf(period)) / (most || 1)}%`;
    return h("li", { title: words }, bar, h("span.visually-hidden", words));
  }
  return card(
    `${title} by ${step}`,
    null,
    h(
      ".chart",
      h("p.muted.small", { "aria-hidden": true }, show(most)),
      h("ol.plain", periods.map(column)),
      h(".row.spread.muted.small", { "aria-hidden": true }, h("span", date(periods[0])), h("span", date(periods.at(-1)))),
    ),
  );
}

function ranking(entries, entry, empty) {
  return entries.length ? h("ul.plain.ranking", entries.map((item) => h("li", entry(item)))) : h("p.empty", empty);
}

function shortage(part) {
  const lasts = part.stock && part.days_left != null && (part.days_left ? `about ${plural(part.days_left, "day")}` : "under a day");
  const left = h(`span.badge.${part.stock ? "gold" : "warning"}`, part.stock ? `${number(part.stock)} left` : "Sold out");
  return [h(".grow", partLink(part)), lasts ? h("span.muted.small", lasts) : null, left];
}

export async function overviewView() {
  const { products } = await call("/admin/products");
  if (!products.some(({ id }) => id === wanted.product)) wanted.product = "";
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const figures = await call("/admin/overview", { query: { product: wanted.product || null, days: wanted.days, zone } });
  const { periods, decimals, advice, shortages, unpriced, pending } = figures;
  const currencies = Object.keys(decimals);
  const price = (currency) => (amount) => money(amount, currency, { decimals: decimals[currency] });
  const revenue = (currency) => (period) => period.revenue[currency] ?? 0;
  const totals = currencies.map((currency) => [currency, sum(periods.map(revenue(currency)))]).filter(([, total], at) => total || !at);
  const orders = sum(periods.map((period) => period.orders));
  const choice = (label, name, options) =>
    select(options, wanted[name], {
      "aria-label": label,
      "data-key": name,
      onchange: ({ target }) => {
        wanted[name] = target.value;
        refresh();
      },
    });
  const more = figures.shortage_count - shortages.length;
  return [
    heading(
      "Overview",
      null,
      choice("Product", "product", [["", "All products"], ...products.map(({ id, label }) => [id, `${label} (${id})`])]),
      choice("Period", "days", Object.entries(SPANS)),
    ),
    products.every((product) => product.is_demo) &&
      h(
        "section.card.row.spread.start",
        h(".grow", h("h2", "Open your own shop"), h("p", "All it takes is your list of parts, as a workbook. You see how it was read before anything goes live.")),
        h("a.button.primary", { href: link("products") }, "Add your parts"),
      ),
    h(
      "dl.grid.tiles",
      tile("Revenue", totals.map(([currency, total]) => price(currency)(total)).join(" + ") || "0", "with VAT", unpriced > 0 && `, not counting ${plural(unpriced, "order")} with no price`),
      tile("Confirmed orders", number(orders), SPANS[wanted.days].toLowerCase()),
      tile("Waiting for you", number(pending), pending ? h("a", { href: link("orders") }, "Open the orders") : "no order is pending"),
      tile(
        "Recommendations taken",
        advice.orders ? percent(advice.taken_parts / advice.recommended_parts) : "–",
        advice.orders ? `${number(advice.taken_parts)} of ${plural(advice.recommended_parts, "part")}, in ${plural(advice.orders, "order")}` : "no buyer has asked for one",
      ),
    ),
    orders > 0 &&
      h(
        ".columns",
        totals.map(([currency]) => chart(figures, totals.length > 1 ? `Revenue in ${currency}` : "Revenue", revenue(currency), price(currency))),
        chart(figures, "Orders", (period) => period.orders, (count) => plural(count, "order")),
      ),
    h(
      ".columns",
      card(
        "Best sellers",
        "By units in confirmed orders.",
        ranking(figures.best_sellers, (part) => [h(".grow", part.label, h("span.muted.small", ` ${part.kind}`)), h("b.number", number(part.units))], "Nothing was sold in this period."),
      ),
      card(
        "About to sell out",
        "Two or fewer left, or gone in 14 days at the pace of the last 30.",
        ranking(shortages, shortage, "Nothing is running low."),
        more > 0 && h("p.muted.small", `And ${plural(more, "more part")}.`),
      ),
    ),
    h(
      "p.muted.small.method",
      "Only confirmed orders that were placed here count, on the day they were placed; imported sales and your web shop's cart do not. ",
      "A part counts as recommended when the buyer saw it after pressing Recommend, Popular builds or the Popular finish, and as taken when ",
      "the order has the part last recommended for that row, or that of any of the popular builds. Shoppers who did not order are not counted.",
    ),
  ];
}
