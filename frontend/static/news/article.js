// An open article, and the time spent on it.

import { api } from "../shared/api.js";
import { h, safeUrl } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { iconButton, notice, openDialog } from "../shared/widgets.js";
import { byline, mark, toggleLike } from "./headline.js";

/** Counts seconds in view. After `goOn()` it counts those in another tab too, where the original is read. */
function stopwatch() {
  let seconds = 0;
  let last = performance.now();
  let isElsewhere = false;
  let isCounting = !document.hidden;
  const read = () => {
    if (isCounting) seconds += (performance.now() - last) / 1000;
    last = performance.now();
    isCounting = isElsewhere || !document.hidden;
    return Math.min(Math.round(seconds), 3600);
  };
  return { read, goOn: () => (isElsewhere = true) };
}

/** `item` is the headline, kept up to date. `on` has open(item), beside(item, step), redraw(item) and saved(). */
export async function openArticle(item, on) {
  const article = await api(`/news/articles/${item.id}`);
  Object.assign(item, { read: article.read, liked: article.liked });
  const text = h(".prose");
  text.innerHTML = article.html; // Sanitised by the server when it was stored.
  const watch = stopwatch();
  const like = h("button.button.like", { type: "button", "aria-keyshortcuts": "l", onclick: () => toggleLike(item, redraw).then(on.saved) }, icon("heart"), "Like");
  const redraw = () => {
    like.setAttribute("aria-pressed", item.liked);
    on.redraw(item);
  };
  const original = !article.url.startsWith("/") && safeUrl(article.url);
  const link = { href: original, target: "_blank", rel: "noopener noreferrer", onclick: watch.goOn };
  const turn = (symbol, label, key, other) =>
    iconButton(symbol, label, { disabled: !other, "aria-keyshortcuts": key, onclick: () => (dialog.close(), on.open(other)) });
  const turns = { k: turn("back", "Previous article", "k", on.beside(item, -1)), j: turn("next", "Next article", "j", on.beside(item, 1)) };
  const dialog = openDialog({
    title: article.title,
    className: "article",
    body: [byline(article), article.sample && notice("info", "This is a sample article, not news."), text],
    footer: [h(".turns", turns.k, turns.j), original && h("a.button", link, icon("external"), "Original"), like],
  });
  dialog.querySelector(".dialog-body").tabIndex = 0;
  dialog.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => ctrlKey || metaKey || altKey || { ...turns, l: like }[key]?.click());
  redraw();

  const report = () => mark(item, { read: true }, "read", { method: "PUT", body: { seconds: watch.read() }, keepalive: true }, redraw);
  // A tab is hidden before it is closed, which is the last chance to report.
  const whenHidden = () => (document.hidden ? report() : watch.read());
  document.addEventListener("visibilitychange", whenHidden);
  dialog.addEventListener("close", () => {
    document.removeEventListener("visibilitychange", whenHidden);
    report().then(on.saved);
  });
}
