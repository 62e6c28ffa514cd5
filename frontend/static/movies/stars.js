// Five stars that stand for the catalogue's scale, set by pointer or keyboard.

import { h } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { iconButton, toast } from "../shared/widgets.js";
import { saveRating, viewer } from "./viewer.js";

const fiveStars = (className) => h(`span${className}`, Array.from({ length: 5 }, () => icon("star")));

export function ratingControl(film) {
  const { scale, step } = viewer.catalogue;
  const empty = scale.low - step;
  // Four out of five lights four stars, whether the scale starts at a half or at one.
  const origin = scale.low > 0 ? 0 : empty;
  const stored = () => viewer.ratings.get(film.id) ?? null;
  let rating = stored();

  const slider = h(
    "span.stars",
    {
      role: "slider",
      tabindex: 0,
      "aria-label": `Your rating of ${film.name}`,
      "aria-valuemin": empty,
      "aria-valuemax": scale.high,
      onpointermove: (event) => event.pointerType === "mouse" && light(pointedAt(event)),
      onpointerleave: () => light(rating),
      onclick: (event) => set(pointedAt(event)),
      onkeydown,
    },
    fiveStars(""),
    fiveStars(".lit"),
  );
  const clear = iconButton("close", `Remove your rating of ${film.name}`, {
    onclick: () => {
      slider.focus();
      set(null);
    },
  });

  function pointedAt(event) {
    const { left, width } = slider.getBoundingClientRect();
    const value = origin + ((event.clientX - left) / width) * (scale.high - origin);
    const steps = Math.max(Math.ceil((value - scale.low) / step), 0);
    return Math.min(scale.low + steps * step, scale.high);
  }

  function onkeydown(event) {
    const now = rating ?? empty;
    const [up, down] = [now + step, now - step];
    const keys = { ArrowRight: up, ArrowUp: up, ArrowLeft: down, ArrowDown: down, Home: empty, End: scale.high };
    const next = keys[event.key] ?? (/^[1-9]$/.test(event.key) ? Number(event.key) : null);
    if (next === null || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    set(next < scale.low ? null : Math.min(next, scale.high));
  }

  function light(value) {
    slider.style.setProperty("--share", `${value === null ? 0 : (100 * (value - origin)) / (scale.high - origin)}%`);
  }

  function show() {
    light(rating);
    slider.ariaValueNow = rating ?? empty;
    slider.ariaValueText = rating === null ? "Not rated" : `${number(rating)} out of ${number(scale.high)}`;
    clear.hidden = rating === null;
  }

  async function set(value) {
    if (value === rating) return;
    rating = value;
    show();
    try {
      await saveRating(film.id, value);
    } catch (error) {
      toast(`Your rating was not saved. ${error.message}`);
      rating = stored();
      show();
    }
  }

  show();
  return h("span.row", slider, clear);
}
