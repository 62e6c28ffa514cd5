// A film as a card, and lists of cards.

import { fill, h } from "../shared/dom.js";
import { ratingControl } from "./stars.js";
import { filmPath, oneAtATime, saveEvent, saveHidden, viewer } from "./viewer.js";

export const oneDecimal = (value) =>
  value.toLocaleString(undefined, { minimumFractionDigits: 1, maximumFractionDigits: 1 });

export const filmLink = (film) => h("a.film-name", { href: filmPath(film.id, "page") }, film.name);

function cover(film) {
  const element = h("span.cover", { "aria-hidden": true }, [...film.name.replace(/^(The|An?) /, "")][0]);
  const hue = [...film.id].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 0);
  element.style.setProperty("--hue", hue);
  return element;
}

/** A button that does something, and then offers to undo it. */
function toggle(labels, on, save) {
  const button = h("button.button.quiet.small", { type: "button" }, labels[Number(on)]);
  button.onclick = oneAtATime(async () => {
    await save(!on);
    on = !on;
    button.textContent = labels[Number(on)];
  });
  return button;
}

export const hideButton = (film, hidden = false, changed = () => {}) =>
  toggle(["Not for me", "Show again"], hidden, (hide) => saveHidden(film.id, hide).then(() => changed(hide)));

const EVENT_LABELS = { viewed: ["Mark as watched", "Undo watched"], bought: ["Mark as bought", "Undo bought"] };

export const eventButton = (film, type, done) => toggle(EVENT_LABELS[type], done, (now) => saveEvent(film.id, type, now));

/** A card stays where it is when it is rated or hidden, so that a slip can be undone. */
function filmCard(film) {
  const isHidden = viewer.hidden.has(film.id);
  const recommended = "reason" in film;
  const prediction = recommended && `${oneDecimal(film.predicted_rating)} of ${viewer.catalogue.scale.high}`;
  const card = h(
    "li.card.film",
    h(
      ".top",
      cover(film),
      h(
        ".grow",
        filmLink(film),
        h("p.muted.small", [film.year, film.director].filter(Boolean).join(" · ")),
        film.actors.length > 0 && h("p.muted.small", film.actors.slice(0, 2).join(", ")),
        h("p.muted.small", film.genres.slice(0, 3).join(", ")),
      ),
    ),
    recommended && h(".small", h("p.reason", film.reason), h("p.muted", `Predicted rating: ${prediction}`)),
    h(
      ".row.spread",
      ratingControl(film),
      recommended && hideButton(film, isHidden, (hidden) => card.classList.toggle("dismissed", hidden)),
    ),
  );
  card.classList.toggle("dismissed", recommended && isHidden);
  return card;
}

export function showFilms(list, films, { append = false, empty = "" } = {}) {
  const cards = films.map(filmCard);
  if (append) {
    list.append(...cards);
    cards[0]?.querySelector("a").focus();
  } else {
    fill(list, cards.length ? cards : h("li.empty", empty));
  }
}
