// What real buyers have said of the product, its parts and its builds.

import { api } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { openDialog } from "../shared/widgets.js";
import { productPath } from "./catalogue.js";
import { state } from "./store.js";

const tenths = new Intl.NumberFormat(undefined, { minimumFractionDigits: 1 });
const days = new Intl.DateTimeFormat(undefined, { dateStyle: "long", timeZone: "UTC" });

const stars = (figure) =>
  h("b", h("span", { "aria-hidden": true }, "★ "), figure, h("span.visually-hidden", " out of 5"));
const average = (rating) => [stars(tenths.format(rating.average)), ` from ${plural(rating.count, "buyer")}`];

/** Of the builds that have this part. */
export function partRating(attribute, id) {
  const rating = state.product.ratings.values[attribute.id]?.[id];
  return rating?.count && h("span.rating", average(rating));
}

/** An element that stays hidden unless the server has an average for this very build. */
export function buildRating(selections) {
  const element = h("span.rating.small", { hidden: true });
  if (state.product.ratings.rated_builds) {
    api(`${productPath(state.name)}/ratings`, { body: { selections } }).then(
      ({ rating }) => {
        element.hidden = !rating;
        fill(element, rating && [average(rating), " of this build"]);
      },
      () => {},
    );
  }
  return element;
}

/** The product's average, as a button if there are comments to read. */
export function productRating() {
  const { overall, comments } = state.product.ratings;
  const all = overall && h("span.rating.small", average(overall), " of all builds");
  const entry = ({ rating, comment, date }) =>
    h("li", h("p.small.muted", stars(rating), ` · ${days.format(new Date(date))}`), h("p.written", comment));
  const open = () => openDialog({ title: "What buyers say", body: [all?.cloneNode(true), h("ul.plain.stack", comments.map(entry))] });
  return [all, comments.length > 0 && h("button.link.small", { type: "button", onclick: open }, "What buyers say")];
}
