// The catalogue's facts and the visitor's own data, which both pages share.

import { api } from "../shared/api.js";
import { $, fill } from "../shared/dom.js";
import { notice, toast } from "../shared/widgets.js";

export const viewer = { catalogue: null, own: null, ratings: new Map() };

export const filmPath = (id, part = "") => `/movies/${encodeURIComponent(id)}${part && `/${part}`}`;

/** Also gives a new visitor their cookie, before two quick ratings could each get one. */
export async function loadViewer() {
  const catalogue = viewer.catalogue ?? api("/catalogue/movies", { query: { limit: 1 } });
  [viewer.catalogue, viewer.own] = await Promise.all([catalogue, afterWrites(() => api("/me/movies"))]);
  viewer.ratings = new Map(viewer.own.ratings.map(({ movie, rating }) => [movie.id, rating]));
}

let writes = Promise.resolve();

/** Requests go out in the order of the clicks, and a list is only fetched once the ratings are stored. */
export function afterWrites(request) {
  const result = writes.then(request);
  writes = result.catch(() => {});
  return result;
}

export async function saveRating(id, rating) {
  const request = rating === null ? { method: "DELETE" } : { method: "PUT", body: { rating } };
  await afterWrites(() => api(filmPath(id, "rating"), request));
  if (rating === null) viewer.ratings.delete(id);
  else viewer.ratings.set(id, rating);
  document.dispatchEvent(new Event("rated"));
}

export const saveHidden = (id, hidden) =>
  afterWrites(() => api(filmPath(id, "hidden"), { method: hidden ? "PUT" : "DELETE" }));

/** An event handler that tells the visitor when it fails. */
export const reporting = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    toast(error.message);
  }
};

export function showTrouble(error) {
  fill($("#trouble"), notice("danger", `${error.message} Reload the page to try again.`));
}
