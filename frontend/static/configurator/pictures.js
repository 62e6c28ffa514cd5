// The pictures of values. An outside address is only ever the source of an <img>, where nothing can run.

import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { iconButton } from "../shared/widgets.js";
import { openGallery } from "./dialogs.js";

// Only a product with pictures loads this module, and so its styles.
await new Promise((done) => document.head.append(h("link", { rel: "stylesheet", href: "/static/configurator/pictures.css", onload: done, onerror: done })));

/** By address: whether it has loaded or failed. Options are drawn anew often, and a lazy picture would blink. */
const loaded = new Map();

/** A part is shown whole, and a swatch fills its frame. An option can hold no button, so keyboards use `galleryButton`. */
export function thumbnail(attribute, { id, thumbnail: src }) {
  if (!src || loaded.get(src) === false) return null;
  function onclick(event) {
    event.preventDefault();
    event.stopPropagation();
    openGallery(attribute, id);
  }
  function onerror() {
    loaded.set(src, false);
    frame.remove();
  }
  const frame = h(
    `span.picture${attribute.category ? "" : ".swatch"}`,
    { "aria-hidden": true },
    h("img", { loading: !loaded.has(src) && "lazy", referrerpolicy: "no-referrer", alt: "", onload: () => loaded.set(src, true), onerror, src }),
    h("span.zoom", { title: "Larger picture", onclick }, icon("search")),
  );
  return frame;
}

export const pictured = ({ known }) => [...(known?.values() ?? [])].filter(({ image }) => image);

export const galleryButton = (attribute) =>
  iconButton("picture", `Pictures of ${attribute.label}`, { "data-key": `gallery:${attribute.id}`, onclick: () => openGallery(attribute) });
