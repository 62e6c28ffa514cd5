// One film's page: its average, the visitor's rating, comments and related films.

import { api } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { iconButton, notice } from "../shared/widgets.js";
import { eventButton, hideButton, oneDecimal, showFilms } from "./cards.js";
import { ratingControl } from "./stars.js";
import { filmPath, loadViewer, oneAtATime, reporting, showTrouble, viewer } from "./viewer.js";

const COMMENTS = 10;
const RELATED = 8;
const GLANCE_SECONDS = 10;
const LONGEST_VISIT_SECONDS = 300;
const id = $("#film").dataset.id;
const figures = h(".figures");
const form = $("#comment");
let oldestComment = null;

function showFigures(film) {
  const figure = (value, caption) => h("p", h("strong", value), h("span.muted.small", caption));
  const outOf = (value) => `${oneDecimal(value)} / ${viewer.catalogue.scale.high}`;
  fill(
    figures,
    film.rating_count
      ? figure(outOf(film.average_rating), `Average of ${plural(film.rating_count, "rating")}`)
      : figure("–", "No ratings here yet"),
    film.own_rating === null &&
      figure(outOf(film.predicted_rating), viewer.ratings.size ? "Predicted for you" : "Predicted for most people"),
  );
}

const showWhetherPosted = (posted) => ($("button", form).textContent = posted ? "Update" : "Post");

function commentLine({ author, text, at, own }) {
  const withdraw = oneAtATime(async () => {
    await api(filmPath(id, "comment"), { method: "DELETE" });
    form.elements.text.value = form.elements.author.value = "";
    showWhetherPosted(false);
    form.elements.text.focus();
    await showComments();
  });
  const day = new Date(at).toLocaleDateString(undefined, { dateStyle: "medium" });
  return h(
    "li",
    h(
      ".row.spread",
      h("span.muted.small", `${author || "Anonymous"}${own ? " (you)" : ""} · ${day}`),
      own && iconButton("trash", "Delete your comment", { onclick: withdraw }),
    ),
    h("p.comment", text),
  );
}

async function showComments(before = null) {
  const { comments } = await api(filmPath(id, "comments"), { query: { before, limit: COMMENTS + 1 } });
  const shown = comments.slice(0, COMMENTS);
  if (before) $("#comments").append(...shown.map(commentLine));
  else fill($("#comments"), shown.length ? shown.map(commentLine) : h("li.muted", "No comments yet."));
  oldestComment = shown.at(-1)?.id;
  $("#older").hidden = comments.length <= COMMENTS;
}

async function showRelated(kind) {
  const { items, fallback } = await api(filmPath(id, kind), { query: { n: RELATED } });
  showFilms($(`#${kind} ul`), items);
  $(`#${kind}`).hidden = fallback || !items.length;
}

/** Tells the server how long the page was in view. A tab left open says no more than a long look. */
function reportTimeSpent() {
  let since = document.hidden ? null : performance.now();
  let unsent = 0;
  function pause() {
    if (since !== null) unsent += (performance.now() - since) / 1000;
    since = null;
    if (unsent < GLANCE_SECONDS) return;
    const event = { movie: id, type: "time_spent", seconds: Math.round(Math.min(unsent, LONGEST_VISIT_SECONDS)), id: `page:${id.slice(0, 40)}:${Date.now()}` };
    unsent = 0;
    api("/me/movies/events", { body: { events: [event] }, keepalive: true }).catch(() => {});
  }
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) pause();
    else since = performance.now();
  });
  addEventListener("pagehide", pause);
}

async function start() {
  const [film] = await Promise.all([api(filmPath(id)), loadViewer()]);
  showFigures(film);
  fill(
    $("#standing"),
    film.editors_pick !== null && notice("info", h("strong", "Editor's pick. "), film.editors_pick),
    figures,
    h(".row.spread", h(".row", h("span", "Your rating"), ratingControl(film)), hideButton(film, film.hidden)),
    h(".row", eventButton(film, "viewed", film.viewed), eventButton(film, "bought", film.bought)),
  );
  // A default value does not replace what has been typed meanwhile.
  form.elements.text.defaultValue = film.own_comment?.text ?? "";
  form.elements.author.defaultValue = film.own_comment?.author ?? "";
  showWhetherPosted(film.own_comment !== null);
  form.onsubmit = oneAtATime(async () => {
    await api(filmPath(id, "comment"), { method: "PUT", body: Object.fromEntries(new FormData(form)) });
    showWhetherPosted(true);
    await showComments();
  });
  $("button", form).disabled = false;
  reportTimeSpent();
  $("#older").onclick = oneAtATime(() => showComments(oldestComment));
  document.addEventListener("rated", reporting(async () => showFigures(await api(filmPath(id)))));
  await Promise.all([showComments(), showRelated("also-liked"), showRelated("similar")]);
}

start().catch(showTrouble);
