// The visitor's ratings, uploads, stated taste and deletion.

import { api } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { ownDataButtons } from "../shared/own-data.js";
import { drawDigest, section } from "../shared/preferences.js";
import { notice, toast } from "../shared/widgets.js";
import { eventButton, filmLink, hideButton } from "./cards.js";
import { ratingControl } from "./stars.js";
import { afterWrites, loadViewer, reporting, viewer } from "./viewer.js";

const PAGE = 20;
const GENRE_GROUPS = ["genres", "avoided_genres"];

const line = (film, control) =>
  h(
    "li.row.spread",
    h("span.grow", film.listed ? filmLink(film) : film.name, h("span.muted.small", ` ${film.year ?? ""}`)),
    film.listed ? control(film) : h("span.badge", "No longer in the catalogue"),
  );

function moreRatings() {
  const list = $("#own-ratings");
  const shown = list.children.length;
  list.append(...viewer.own.ratings.slice(shown, shown + PAGE).map(({ movie }) => line(movie, ratingControl)));
  $("#all-ratings").hidden = list.children.length >= viewer.own.ratings.length;
}

function showWatched(events) {
  const seen = events.filter(({ type }) => type !== "time_spent").toSorted((a, b) => b.at.localeCompare(a.at));
  const once = [...Map.groupBy(seen, ({ movie, type }) => `${type} ${movie.id}`).values()].map(([event]) => event);
  const list = h("ul.plain.lines");
  const more = h("button.button.more", { type: "button", onclick: extend }, "Show more watched films");
  function extend() {
    const next = once.slice(list.children.length, list.children.length + PAGE);
    list.append(...next.map(({ movie, type }) => line(movie, () => eventButton(movie, type, true))));
    more.hidden = list.children.length >= once.length;
  }
  extend();
  fill($("#own-watched"), once.length > 0 && [h("h2", "Watched or bought"), list, more]);
}

function genreChip(genre, group) {
  const pressed = viewer.own.taste[group].includes(genre);
  const chip = h("button.chip", { type: "button", value: genre, "aria-pressed": pressed }, genre);
  chip.onclick = () => {
    const press = chip.ariaPressed !== "true";
    for (const other of $("#taste").querySelectorAll(".chip")) if (other.value === genre) other.ariaPressed = false;
    chip.ariaPressed = press;
  };
  return chip;
}

/** It is not offered where the server sends no email, or has news turned off. */
async function showDigest() {
  const digest = await api("/news/digest").catch(() => null);
  if (!digest?.available || !$("#digest").hidden) return;
  const explanation = "New films of your “More of” genres, with your news if you follow any. Deleting your film data does not stop it.";
  fill($("#digest"), section("Email digest", explanation, digest, drawDigest)).hidden = false;
}

export async function showOwnData() {
  await loadViewer();
  showDigest();
  const { ratings, events, hidden, taste } = viewer.own;
  fill($("#own-ratings"));
  moreRatings();
  if (!ratings.length) fill($("#own-ratings"), h("li.empty", "You have not rated a film yet."));
  showWatched(events);
  const hiddenLines = hidden.map((film) => line(film, () => hideButton(film, true)));
  fill($("#own-hidden"), hidden.length > 0 && [h("h2", "Hidden films"), h("ul.plain.lines", hiddenLines)]);
  for (const group of GENRE_GROUPS) fill($(`#${group}`), viewer.catalogue.genres.map((genre) => genreChip(genre, group)));
  $("#taste").elements.keywords.defaultValue = taste.keywords;
}

function uploadReport({ source, rated, kept, watched, unchanged, unmatched }) {
  const seen = watched ? ` and ${plural(watched, "film")} watched without one` : "";
  const newer = kept ? ` Your newer rating stands for ${plural(kept, "film")}.` : "";
  const before = unchanged ? ` You already had ${plural(unchanged, "film")} just so.` : "";
  const added = rated + watched ? `Added ${plural(rated, "rating")}${seen} from ${source}.` : `Nothing new from ${source}.`;
  const rows = unmatched.map(({ title, year, reason }) => h("tr", h("td", title), h("td", year), h("td", reason)));
  return [
    notice(rated + watched + kept + unchanged ? "success" : "warning", added + before + newer),
    rated > 0 && h("p", h("a.button.primary", { href: "#list" }, "See your list")),
    rows.length > 0 && [
      h("h3", `${plural(rows.length, "row")} left out`),
      h(
        ".unmatched",
        { tabindex: 0, role: "group", "aria-label": "Rows left out" },
        h("table", h("thead", h("tr", h("th", "Title"), h("th", "Year"), h("th", "Why"))), h("tbody", rows)),
      ),
    ],
  ];
}

$("#all-ratings").onclick = moreRatings;

$("#upload").onchange = async ({ target }) => {
  if (!target.files.length) return;
  const body = new FormData();
  body.append("file", target.files[0]);
  fill($("#upload-report"), h("p.muted", "Reading…"));
  try {
    fill($("#upload-report"), uploadReport(await afterWrites(() => api("/me/movies/uploads", { body }))));
    await showOwnData();
  } catch (error) {
    fill($("#upload-report"), notice("danger", error.message));
  }
  target.value = "";
};

$("#taste").onsubmit = reporting(async (event) => {
  event.preventDefault();
  const body = { keywords: event.target.elements.keywords.value };
  for (const group of GENRE_GROUPS) {
    body[group] = [...$(`#${group}`).querySelectorAll("[aria-pressed=true]")].map((chip) => chip.value);
  }
  await afterWrites(() => api("/me/movies/taste", { method: "PUT", body }));
  toast("Your taste is saved, and counts in your list.");
});

async function afterDelete() {
  $("#taste").reset();
  fill($("#upload-report"));
  await showOwnData();
}

const lost = "ratings, comments, hidden films and taste";
$("#own-data").append(ownDataButtons({ domain: "movies", lost, afterDelete, inTurn: afterWrites }));
