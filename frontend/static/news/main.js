// The news page: which list is shown, and loading it.

import { api, debounce, latest } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { pushStep } from "../shared/history.js";
import { arrowKeys, notice, toast } from "../shared/widgets.js";
import { openArticle } from "./article.js";
import { feedPanel } from "./feeds.js";
import { headline } from "./headline.js";
import { openSettings } from "./settings.js";

const PAGE = 50;
const BY_FEED = ["unread", "all"];
const EMPTY = {
  recommended: "Nothing to recommend right now. Like a few more articles, or add a keyword or a feed.",
  unread: "You have read everything.",
  all: "No articles yet.",
  liked: "Articles that you like are kept here.",
};

const newest = latest();
const rows = new Map();
const unsaved = () => Promise.all([...rows.keys()].map((item) => item.saving));
const complain = (error) => toast(error.message);
const feeds = feedPanel({
  choose: (feed) => go(place().view === "all" ? "all" : "unread", feed),
  redraw: show,
  unsubscribed(feed, undo) {
    history.replaceState(history.state, "", `/news?view=${place().view}`);
    const button = h("button.link", { type: "button", onclick: undo }, "Undo");
    fill($("#headlines"), h("div", { role: "status" }, notice("success", `Unsubscribed from ${feed.title}. `, button)));
    button.focus();
  },
  // A list that is being read is not drawn anew for each feed that comes in.
  changed: (isLast) => (!rows.size || (isLast && !$("dialog") && rows.size <= PAGE)) && show(),
});

const on = {
  open: (item) => openArticle(item, on).catch(complain),
  beside(item, step) {
    const items = [...rows.keys()];
    return rows.has(item) && items[items.indexOf(item) + step];
  },
  saved: debounce(feeds.reload, 400),
  redraw(item) {
    if (rows.has(item)) fill(rows.get(item), headline(item, on)).classList.toggle("is-read", item.read);
  },
};

function place() {
  const query = new URLSearchParams(location.search);
  const view = Object.hasOwn(EMPTY, query.get("view")) ? query.get("view") : "unread";
  return { view, feed: BY_FEED.includes(view) ? query.get("feed") : null };
}

function go(view, feed) {
  pushStep(null, `/news?${new URLSearchParams({ view, ...(feed && BY_FEED.includes(view) && { feed }) })}`);
  scrollTo(0, 0);
  show();
}

function request(after) {
  const { view, feed } = place();
  const [path, query] = view === "recommended" ? ["/recommend/news", { n: 30 }] : ["/news/articles", { show: view, feed, after, limit: PAGE }];
  return newest((signal) => api(path, { query, signal }));
}

function row(item) {
  rows.set(item, h("li.headline"));
  on.redraw(item);
  return rows.get(item);
}

async function markShownRead() {
  const ids = [...rows.keys()].filter((item) => !item.read).map((item) => item.id);
  while (ids.length) await api("/news/read", { body: { ids: ids.splice(0, PAGE) } });
  await Promise.all([show(), feeds.reload()]);
}

function listOf(first, view) {
  const list = h("ul.headlines.card.plain");
  const footer = h(".row.spread");
  const button = (label, action) => h("button.button", { type: "button", "data-key": label, onclick: () => action().catch(complain) }, label);
  function append({ items, next }) {
    list.append(...items.map(row));
    fill(footer, next && button("Show older", () => request(next).then(append)), view === "unread" && button("Mark these as read", markShownRead));
  }
  append(first);
  return [list, footer];
}

async function show() {
  const { view, feed } = place();
  for (const tab of $("#views").children) {
    tab.setAttribute("aria-selected", tab.dataset.view === view);
    tab.tabIndex = tab.dataset.view === view ? 0 : -1;
  }
  $("#headlines").setAttribute("aria-labelledby", `view-${view}`);
  feeds.select(feed);
  try {
    await Promise.all([unsaved(), feeds.leave()]);
    const reply = await request();
    rows.clear();
    const add = h("button.link", { type: "button", onclick: feeds.offerToAdd }, "add a feed of your own");
    const welcome = feeds.isEmpty && view === "unread" && notice("info", "These are sample articles. Like one or two, then look under “For you”, or ", add, ".");
    const empty = h("p.card.empty", EMPTY[view === "unread" && feeds.isUnfetched ? "all" : view]);
    fill($("#headlines"), feeds.heading(), reply.items.length ? [welcome, listOf(reply, view)] : empty);
  } catch (error) {
    fill($("#headlines"), notice("danger", error.message, " ", h("button.link", { type: "button", onclick: show }, "Try again")));
  }
}

$("#views").addEventListener("click", ({ target }) => target.dataset.view && go(target.dataset.view, place().feed));
arrowKeys($("#views"));
$("#settings").addEventListener("click", ({ detail }) => detail < 2 && openSettings(() => feeds.reload().then(show)).catch(complain));
document.addEventListener("visibilitychange", () => document.hidden || feeds.reload());
addEventListener("popstate", show);

await feeds.reload();
await show();
const linked = new URLSearchParams(location.search).get("article");
if (/^\d+$/.test(linked)) on.open([...rows.keys()].find((item) => item.id === linked) ?? { id: linked });
