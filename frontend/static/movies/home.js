// The page at /movies: rate films, then get a list.

import { api, debounce, latest } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { replaceStep } from "../shared/history.js";
import { arrowKeys, notice } from "../shared/widgets.js";
import { showFilms } from "./cards.js";
import { showOwnData } from "./own-data.js";
import { afterWrites, loadViewer, oneAtATime, reporting, showTrouble, viewer } from "./viewer.js";

const ENOUGH_RATINGS = 5;
const PAGE = 24;
const panels = { rate: showToRate, list: showList, data: showOwnData };
const [newestToRate, newestList] = [latest(), latest()];
const fields = [$("#title"), ...$("#filters").elements];
/** The pages of each list so far, as one page. */
const shown = {};
let current;

/** Keeps what Back needs to bring the visitor to the same place. */
function remember() {
  replaceStep({ place: { panel: current, values: fields.map(({ value }) => value), page: shown[current], scrollY } }, location.href);
}

function draw(panel, page, append) {
  shown[panel] = append ? { ...page, items: [...shown[panel].items, ...page.items] } : page;
  const list = panel === "rate" ? "to-rate" : "recommended";
  const empty = page.ruled_out ? `You have seen or ruled out the ${plural(page.ruled_out, "matching film")}.` : "No film matches.";
  showFilms($(`#${list}`), page.items, { append, empty });
  $(`#more-${list}`).hidden = !page.next_cursor;
  const invitation = ["This list is not personal yet. ", h("a", { href: "#rate" }, "Rate some films"), " to make it yours."];
  if (panel === "list") fill($("#list-note"), yearFault() ? notice("warning", yearFault()) : page.fallback && notice("info", invitation));
  remember();
}

async function showToRate(append = false) {
  const query = { title: $("#title").value, cursor: append ? shown.rate.next_cursor : null, limit: PAGE };
  draw("rate", await newestToRate((signal) => api("/catalogue/movies", { query, signal })), append);
}

function yearFault() {
  const { year_from, year_to } = $("#filters").elements;
  const faulty = [year_from, year_to].find((input) => !input.validity.valid);
  if (faulty) return `“${faulty.labels[0].innerText.trim()}” is not applied. Write the year in full, such as 1990.`;
  return year_from.valueAsNumber > year_to.valueAsNumber && "“From year” is later than “To year”.";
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
    cursor: append ? shown.list.next_cursor : null,
  };
  draw("list", await newestList((signal) => afterWrites(() => api("/recommend/movies", { body, signal }))), append);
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

/** With a `place`, the panel is drawn as it was left. */
async function showPanel(place) {
  const asked = location.hash.slice(1);
  const usual = viewer.ratings.size >= ENOUGH_RATINGS ? "list" : "rate";
  current = Object.hasOwn(panels, asked) ? asked : (place?.panel ?? usual);
  for (const name of Object.keys(panels)) {
    $(`#panel-${name}`).hidden = name !== current;
    $(`#tab-${name}`).ariaSelected = name === current;
    $(`#tab-${name}`).tabIndex = name === current ? 0 : -1;
  }
  if (document.activeElement.closest("[hidden]")) $(`#tab-${current}`).focus();
  showProgress();
  if (place?.page && place.panel === current) draw(current, place.page, false);
  else await panels[current]();
  if (place) scrollTo(0, place.scrollY);
}

async function start() {
  await loadViewer();
  $("#filters").elements.genre.append(...viewer.catalogue.genres.map((genre) => h("option", genre)));
  for (const name of Object.keys(panels)) $(`#tab-${name}`).onclick = () => (location.hash = name);
  arrowKeys($("#tabs"));
  $("#title").oninput = debounce(reporting(() => showToRate()));
  $("#more-to-rate").onclick = oneAtATime(() => showToRate(true));
  $("#filters").oninput = debounce(reporting(() => showList()));
  $("#filters").onsubmit = (event) => event.preventDefault();
  $("#more-recommended").onclick = oneAtATime(() => showList(true));
  document.addEventListener("rated", showProgress);
  addEventListener("hashchange", reporting(() => showPanel()));
  addEventListener("scroll", debounce(remember, 400));
  document.addEventListener("click", ({ target }) => target.closest("a") && remember());
  // Ratings may have been given on a film's page while this one was in the browser's history.
  addEventListener("pageshow", (event) => event.persisted && loadViewer().then(() => showPanel(history.state?.place), showTrouble));
  const place = history.state?.place;
  for (const [at, value] of (place?.values ?? []).entries()) fields[at].value ||= value;
  await showPanel(performance.getEntriesByType("navigation")[0]?.type === "back_forward" ? place : null);
}

start().catch(showTrouble);
