// The page at /movies: rate films, then get a list.

import { api, debounce, latest } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { arrowKeys, notice } from "../shared/widgets.js";
import { showFilms } from "./cards.js";
import { showOwnData } from "./own-data.js";
import { afterWrites, loadViewer, reporting, showTrouble, viewer } from "./viewer.js";

const ENOUGH_RATINGS = 5;
const PAGE = 24;
const panels = { rate: showToRate, list: showList, data: showOwnData };
const [newestToRate, newestList] = [latest(), latest()];
let cursor = null;

async function showToRate(append = false) {
  const query = { title: $("#title").value, offset: append ? $("#to-rate").children.length : 0, limit: PAGE };
  const { items } = await newestToRate((signal) => api("/catalogue/movies", { query, signal }));
  showFilms($("#to-rate"), items, { append, empty: "No film has this title." });
  $("#more-to-rate").hidden = items.length < PAGE;
}

async function showList(append = false) {
  const { keywords, genre, year_from, year_to } = $("#filters").elements;
  const year = (input) => (input.value && input.validity.valid ? input.valueAsNumber : null);
  const body = {
    n: PAGE / 2,
    keywords: keywords.value,
    genres: genre.value ? [genre.value] : [],
    year_from: year(year_from),
    year_to: year(year_to),
    cursor: append ? cursor : null,
  };
  const page = await newestList((signal) => afterWrites(() => api("/recommend/movies", { body, signal })));
  cursor = page.next_cursor;
  const invitation = ["This list is not personal yet. ", h("a", { href: "#rate" }, "Rate some films"), " to make it yours."];
  fill($("#list-note"), page.fallback && notice("info", invitation));
  showFilms($("#recommended"), page.items, { append, empty: "Nothing matches, apart from films that you have seen or ruled out." });
  $("#more-recommended").hidden = !cursor;
}

function showProgress() {
  const count = viewer.ratings.size;
  const done = count >= ENOUGH_RATINGS;
  $("#progress").value = count;
  $("#see-list").hidden = !done;
  $("#quest").textContent = done
    ? `${plural(count, "film")} rated. Each one more makes your list better.`
    : `${count} of ${ENOUGH_RATINGS} rated. Films that you disliked count too.`;
}

async function showPanel() {
  const asked = location.hash.slice(1);
  const usual = viewer.ratings.size >= ENOUGH_RATINGS ? "list" : "rate";
  const current = Object.hasOwn(panels, asked) ? asked : usual;
  for (const name of Object.keys(panels)) {
    $(`#panel-${name}`).hidden = name !== current;
    $(`#tab-${name}`).ariaSelected = name === current;
    $(`#tab-${name}`).tabIndex = name === current ? 0 : -1;
  }
  if (document.activeElement.closest("[hidden]")) $(`#tab-${current}`).focus();
  showProgress();
  await panels[current]();
}

async function start() {
  await loadViewer();
  $("#filters").elements.genre.append(...viewer.catalogue.genres.map((genre) => h("option", genre)));
  for (const name of Object.keys(panels)) $(`#tab-${name}`).onclick = () => (location.hash = name);
  arrowKeys($("#tabs"));
  $("#title").oninput = debounce(reporting(() => showToRate()));
  $("#more-to-rate").onclick = reporting(() => showToRate(true));
  $("#filters").oninput = debounce(reporting(() => showList()));
  $("#filters").onsubmit = (event) => event.preventDefault();
  $("#more-recommended").onclick = reporting(() => showList(true));
  document.addEventListener("rated", showProgress);
  addEventListener("hashchange", reporting(showPanel));
  // Ratings may have been given on a film's page while this one was in the browser's history.
  addEventListener("pageshow", (event) => event.persisted && loadViewer().then(showPanel, showTrouble));
  await showPanel();
}

start().catch(showTrouble);
