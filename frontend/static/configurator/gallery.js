// The larger view of an attribute's pictures.

import { fill, h } from "../shared/dom.js";
import { iconButton, notice, openDialog } from "../shared/widgets.js";
import { choose } from "./choosing.js";
import { price, specs, status } from "./describe.js";
import { chosenLook } from "./listbox.js";
import { pictured } from "./pictures.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

/** Starts at the value `id`, or else at the one in the build. */
export function openGallery(attribute, id) {
  const values = pictured(attribute);
  let at = Math.max(0, values.findIndex((value) => (id ? value.id === id : chosenLook(attribute, value.id))));
  const [frame, caption, place] = [h(".frame"), h("figcaption.grow", { "aria-live": "polite" }), h("span.muted.small")];
  const take = h("button.button.primary", { onclick: chooseShown }, "Choose this");
  const turn = (symbol, label, step) => iconButton(symbol, label, { onclick: () => show(step) });
  const dialog = openDialog({
    title: attribute.label,
    className: "gallery",
    body: h("figure.stack", frame, caption),
    footer: [
      values.length > 1 && h(".row.grow", turn("back", "Previous picture", -1), place, turn("next", "Next picture", 1)),
      attribute.kind === "choice" && take,
    ],
  });
  dialog.addEventListener("keydown", (event) => event.key in STEPS && !event.altKey && show(STEPS[event.key]));

  function chooseShown() {
    // A conflict opens a dialog of its own, so this one goes first.
    dialog.addEventListener("close", () => choose(attribute, values[at].id));
    dialog.close();
  }

  function show(step) {
    at = (at + step + values.length) % values.length;
    const value = values[at];
    const image = h("img", { referrerpolicy: "no-referrer", alt: value.label, src: value.image });
    image.addEventListener("error", () => image.replaceWith(notice("warning", "This picture could not be loaded.")));
    const look = chosenLook(attribute, value.id);
    fill(frame, image);
    fill(caption, h(".row", h("b.grow", value.label), look && status(look), value.price > 0 && h("b", price(value.price))), specs(attribute, value));
    fill(place, `${at + 1} of ${values.length}`);
  }

  show(0);
}
