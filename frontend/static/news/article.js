// An open article, and the time spent on it.

import { api } from "../shared/api.js";
import { h, safeUrl } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { notice, openDialog } from "../shared/widgets.js";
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

/** `item` is the headline, kept up to date. `on` has redraw(item) and saved(). */
export async function openArticle(item, on) {
  const article = await api(`/news/articles/${item.id}`);
  Object.assign(item, { read: article.read, liked: article.liked });
  const text = h(".prose");
  text.innerHTML = article.html; // Sanitised by the server when it was stored.
  const watch = stopwatch();
  const like = h("button.button.like", { type: "button", onclick: () => toggleLike(item, redraw).then(on.saved) }, icon("heart"), "Like");
  const redraw = () => {
    like.setAttribute("aria-pressed", item.liked);
    on.redraw(item);
  };
  const original = !article.url.startsWith("/") && safeUrl(article.url);
  const link = { href: original, target: "_blank", rel: "noopener noreferrer", onclick: watch.goOn };
  const dialog = openDialog({
    title: article.title,
    className: "article",
    body: [byline(article), article.sample && notice("info", "This is a sample article, not news."), text],
    footer: [original && h("a.button", link, icon("external"), "Open the original"), like],
  });
  dialog.querySelector(".dialog-body").tabIndex = 0;
  redraw();

  const report = () => mark(item, { read: true }, "read", { method: "PUT", body: { seconds: watch.read() } }, redraw);
  // A tab is hidden before it is closed, which is the last chance to report.
  const whenHidden = () => (document.hidden ? report() : watch.read());
  document.addEventListener("visibilitychange", whenHidden);
  dialog.addEventListener("close", () => {
    document.removeEventListener("visibilitychange", whenHidden);
    report().then(on.saved);
  });
}
