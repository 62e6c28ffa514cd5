// One article in a list, and the parts that the open article shares with it.

import { api } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { iconButton, toast } from "../shared/widgets.js";

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function when(moment) {
  const date = new Date(moment);
  const minutes = Math.floor((Date.now() - date) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative.format(-minutes, "minute");
  return minutes < 24 * 60 ? relative.format(-Math.floor(minutes / 60), "hour") : absolute.format(date);
}

export const byline = (item) =>
  h(
    "p.row.small.muted",
    item.sample && h("span.badge.gold", "Sample"),
    item.peer && h("span.badge.info", { title: item.peer.url }, "From a peer"),
    h("span", item.source, !item.sample && [" · ", h("time", { datetime: item.published }, when(item.published))]),
    item.read && h("span.visually-hidden", "Read"),
  );

/** Shows the change at once, and takes it back if the server refuses. Changes to one item go in order. */
export function mark(item, changes, what, options, redraw) {
  const before = { read: item.read, liked: item.liked };
  Object.assign(item, changes);
  redraw();
  item.saving = (item.saving ?? Promise.resolve())
    .then(() => api(`/news/articles/${item.id}/${what}`, options))
    .catch((error) => {
      Object.assign(item, before);
      redraw();
      toast(error.message);
    });
  return item.saving;
}

export const toggleLike = (item, redraw) =>
  mark(item, { read: true, liked: !item.liked }, "like", { method: item.liked ? "DELETE" : "PUT" }, redraw);

const toggleRead = (item, redraw) =>
  mark(item, { read: !item.read }, "read", { method: item.read ? "DELETE" : "PUT" }, redraw);

/** A post without a title has borrowed its first words, which need not show twice. */
function excerpt({ title, summary }) {
  const borrowed = title.replace(/…$/, "");
  if (summary === title) return "";
  return borrowed !== title && summary.startsWith(borrowed) ? `…${summary.slice(borrowed.length).replace(/^[.,;: ]+/, "")}` : summary;
}

/** `on` has open(item), redraw(item) and saved(). */
export function headline(item, on) {
  const toggle = (action) => () => action(item, () => on.redraw(item)).then(on.saved);
  const open = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    on.open(item);
  };
  const like = iconButton("heart", "Like", {
    "aria-pressed": item.liked,
    "data-key": `like-${item.id}`,
    onclick: toggle(toggleLike),
  });
  like.classList.add("like");
  const [symbol, label] = item.read ? ["undo", "Mark as unread"] : item.reason ? ["close", "Not for me"] : ["check", "Mark as read"];
  return [
    h(
      ".stack.grow",
      byline(item),
      h("h2", h("a", { href: `/news?article=${item.id}`, "data-key": `open-${item.id}`, onclick: open }, item.title)),
      excerpt(item) && h("p.excerpt.muted", excerpt(item)),
      item.reason && h("p.reason.small", icon("sparkle"), h("span.grow", item.reason)),
    ),
    h(".actions", like, iconButton(symbol, label, { disabled: item.liked, "data-key": `read-${item.id}`, onclick: toggle(toggleRead) })),
  ];
}
