// The catalogue's facts and the visitor's own data, which both pages share.

import { api } from "../shared/api.js";
import { $, fill } from "../shared/dom.js";
import { notice, toast } from "../shared/widgets.js";

export const viewer = { catalogue: null, own: null, ratings: new Map(), hidden: new Set() };

export const filmPath = (id, part = "") => `/movies/${encodeURIComponent(id)}${part && `/${part}`}`;

/** Also gives a new visitor their cookie, before two quick ratings could each get one. */
export async function loadViewer() {
  const catalogue = viewer.catalogue ?? api("/catalogue/movies", { query: { limit: 1 } });
  [viewer.catalogue, viewer.own] = await Promise.all([catalogue, afterWrites(() => api("/me/movies"))]);
  viewer.ratings = new Map(viewer.own.ratings.map(({ movie, rating }) => [movie.id, rating]));
  viewer.hidden = new Set(viewer.own.hidden.map(({ id }) => id));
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

export async function saveHidden(id, hidden) {
  await afterWrites(() => api(filmPath(id, "hidden"), { method: hidden ? "PUT" : "DELETE" }));
  viewer.hidden[hidden ? "add" : "delete"](id);
}

/** `type` is viewed or bought. */
export const saveEvent = (id, type, done) =>
  afterWrites(() =>
    done ? api("/me/movies/events", { body: { events: [{ movie: id, type }] } }) : api(filmPath(id, "events"), { method: "DELETE", query: { type } }),
  );

/** An event handler that tells the visitor when it fails. */
export const reporting = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    toast(error.message);
  }
};

/** As `reporting`, but deaf until it is done, and to the second half of a double click. */
export function oneAtATime(action) {
  let busy = false;
  return async (event) => {
    event.preventDefault();
    if (busy || event.detail > 1) return;
    busy = true;
    await reporting(action)(event);
    busy = false;
  };
}

export function showTrouble(error) {
  fill($("#trouble"), notice("danger", `${error.message} Reload the page to try again.`));
}
