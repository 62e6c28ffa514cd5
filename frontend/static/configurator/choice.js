// One of several values: tiles for a few, and else the current one, which opens the picker.

import { h } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { valueOf as valueFor } from "./catalogue.js";
import { choose } from "./choosing.js";
import { isPart, LOOKS, price, status } from "./describe.js";
import { isHeldDown } from "./follow-ups.js";
import { chosenLook, face, isBlocked, listbox, offers, option, setTabStop } from "./listbox.js";
import { region } from "./region.js";
import { NONE } from "./selections.js";
import { chosen, state } from "./store.js";

const RANKS = { default: 0, undecided: 2, incompatible: 3, dear: 3, excluded: 3 };

/** A question that is not always asked has "none" for those times, which is no answer to it. */
export const isOffered = (attribute, id) => id !== NONE || attribute.optional !== false;

export const pick = (attribute, id, look, done) => choose(attribute, id, { fits: !isBlocked(look), done });

function tiles(attribute) {
  const element = listbox(attribute, "tiles");
  const drawTiles = region(element, (all) =>
    all.map(({ id, ...offer }) => option(attribute, valueFor(attribute, id), offer, () => pick(attribute, id, offer.look))),
  );
  function draw() {
    const offerOf = offers(attribute);
    const all = attribute.values.filter(({ id }) => isOffered(attribute, id)).map(({ id }) => ({ id, ...offerOf(id) }));
    drawTiles(all.sort((a, b) => (RANKS[a.look] ?? 1) - (RANKS[b.look] ?? 1)));
    setTabStop(element);
  }
  return { element, draw };
}

function current(attribute, picking) {
  const { id, label } = attribute;
  const element = h(".current");
  const drawCurrent = region(element, ({ shown, look, fitting, open }) => {
    const value = shown && valueFor(attribute, shown);
    const offered = attribute.value_count - !isOffered(attribute, NONE);
    return h(
      `button.option.${LOOKS[look][0]}`,
      { "aria-expanded": open, "data-key": `open:${id}`, "data-look": look, onclick: () => picking.toggle() },
      h("span.visually-hidden", `${label}: `),
      value ? face(attribute, value) : h("span.name", "Choose…"),
      h("span.verdict", value && status(look), fitting != null && h("span.muted", `${number(Math.min(fitting, offered))} of ${number(offered)} fit`)),
      h("span.cost", value?.price != null && look !== "owned" && (isPart(attribute, shown) || value.price > 0) && h("b", price(value.price))),
      icon(open ? "up" : "down"),
    );
  });
  function draw() {
    const shown = isOffered(attribute, chosen(attribute)) && chosen(attribute);
    const fitting = isHeldDown(attribute) ? null : state.check.attributes[id].counts.valid;
    drawCurrent({ shown, look: (shown && chosenLook(attribute, shown)) || "undecided", fitting, open: picking.isOpen() });
  }
  return { element, draw };
}

export const createControl = (attribute, picking) => (attribute.inline ? tiles : current)(attribute, picking);
