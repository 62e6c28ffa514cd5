// The list of feeds, and adding to it.

import { api } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { number, plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { notice, toast } from "../shared/widgets.js";
import { when } from "./headline.js";
import { shareFeed, tick } from "./settings.js";

const PENDING_CHECK_MS = 1000;
const UNDO_MS = 10_000;
const PRIVATE = "Private: you show nobody its articles, or which of them you like. Keep a paid or personal feed that way.";
const SHARED = "Its articles can be recommended to other readers, without your name.";
const wide = matchMedia("(min-width: 52.01rem)");

const bar = (label, attributes) => [h("p.muted.small", { role: "status" }, label), h("progress", { "aria-label": label, ...attributes })];

/** On a phone the list stands above the articles, so it closes to show them. */
const fold = () => ($("#feed-panel").open = wide.matches);

function say(tone, ...content) {
  $("#feed-notice").hidden = !tone;
  fill($("#feed-notice"), tone && notice(tone, ...content));
}

/** `on` has choose(id or null), redraw(), unsubscribed(feed, undo) and changed(isLast), for when imported feeds have brought articles. */
export function feedPanel(on) {
  let loading = Promise.resolve();
  let feeds = [];
  let chosen = null;
  let timer;
  let awaited = 0;
  let leaving = null;
  const pending = () => feeds.filter((feed) => !feed.checked_at).length;

  function choose(id) {
    if (!wide.matches) fold();
    on.choose(id);
  }

  const button = (feed) =>
    h(
      "button.feed",
      { type: "button", "aria-current": feed.id === chosen, "data-key": `feed-${feed.id}`, onclick: () => (say(), choose(feed.id)) },
      h("span.grow", feed.title),
      feed.shared && h("span.badge.info", "Shared"),
      feed.error && h("span.badge.danger", { title: feed.error }, icon("alert"), "Error"),
      feed.checked_at === null ? h("span.badge", "Waiting") : feed.unread > 0 && h("span.badge", number(feed.unread)),
    );

  function draw() {
    const kept = feeds.filter((feed) => feed.id !== leaving?.id);
    const rows = kept.map((feed, at) => [feed.folder && feed.folder !== kept[at - 1]?.folder && h("h2", feed.folder), button(feed)]);
    const none = h("p.muted.small", "None yet. Until you add one, you see sample articles.");
    fill($("#feeds"), feeds.length ? [button({ id: null, title: "All feeds" }), rows] : none);
    $("#export").hidden = !feeds.length;
    const progress = bar(`Fetching ${plural(pending(), "feed")}…`, { max: awaited, value: awaited - pending() });
    fill($("#fetching"), progress).hidden = !pending();
  }

  async function load() {
    const before = pending();
    ({ items: feeds } = await api("/news/feeds"));
    awaited = pending() && Math.max(awaited, pending());
    draw();
    clearTimeout(timer);
    if (pending()) timer = setTimeout(reload, PENDING_CHECK_MS);
    if (pending() < before) on.changed(!pending());
  }

  // In turn, not latest-wins: a caller goes on afterwards, so each must finish.
  const reload = () => (loading = loading.then(load).catch((error) => say("danger", error.message)));

  async function attempt(control, action) {
    control.disabled = true;
    say();
    try {
      await action();
    } catch (error) {
      say("danger", error.message, error.offer);
    }
    control.disabled = false;
  }

  async function subscribe(url, shared, watch) {
    await leave();
    fill($("#feed-notice"), bar("Fetching the feed…")).hidden = false;
    const feed = await api("/news/feeds", { body: { url, shared, watch } }).catch((error) => {
      const onclick = ({ target }) => attempt(target, () => subscribe(url, shared, true).then(() => $("#subscribe").reset()));
      error.offer = error.problem?.can_watch && [" ", h("button.link", { type: "button", onclick }, "Watch the page for changes")];
      throw error;
    });
    say();
    await reload();
    choose(feed.id);
  }

  /** The server hears of it only when the reader moves on, so that undoing loses no article or mark. */
  function unsubscribe(feed) {
    leaving = { id: feed.id, timer: setTimeout(() => leave().then(on.redraw), UNDO_MS) };
    draw();
    on.unsubscribed(feed, () => {
      clearTimeout(leaving?.timer);
      leaving = null;
      on.choose(feed.id);
    });
  }

  async function leave() {
    if (!leaving) return;
    const { id, timer } = leaving;
    leaving = null;
    clearTimeout(timer);
    await api(`/news/feeds/${id}`, { method: "DELETE", keepalive: true }).catch((error) => toast(error.message));
    await reload();
  }

  function folderForm(feed) {
    const onsubmit = (event) => {
      event.preventDefault();
      const body = { folder: event.target.folder.value };
      attempt(event.submitter, () => api(`/news/feeds/${feed.id}`, { method: "PATCH", body }).then(reload));
    };
    const known = [...new Set(feeds.map((each) => each.folder))].filter(Boolean);
    return h(
      "form.row.feed-folder",
      { onsubmit },
      h("label.field", h("span", "Folder"), h("input", { name: "folder", value: feed.folder, list: "folders", placeholder: "None" })),
      h("datalist", { id: "folders" }, known.map((value) => h("option", { value }))),
      h("button.button", "Move"),
    );
  }

  async function importOpml(body) {
    const response = await fetch("/news/opml", { method: "POST", headers: { "Content-Type": "text/x-opml" }, body });
    const reply = await response.json();
    if (!response.ok) throw new Error(reply.detail);
    say(
      reply.refused ? "warning" : "success",
      `Added ${plural(reply.added, "feed")}.`,
      reply.known > 0 && ` You had ${number(reply.known)} already.`,
      reply.refused > 0 && h("details", h("summary", `${number(reply.refused)} left out`), reply.refusals.map((each) => h("p.small", `${each.title}: ${each.reason}`))),
    );
    await reload();
    choose(null);
  }

  $("#subscribe").addEventListener("submit", (event) => {
    event.preventDefault();
    const form = event.target;
    attempt($("button", form), () => subscribe(form.url.value, form.shared.checked || undefined).then(() => form.reset()));
  });
  $("#import").addEventListener("click", () => $("#opml").click());
  $("#opml").addEventListener("change", async ({ target }) => {
    if (target.files.length) await attempt($("#import"), () => importOpml(target.files[0]));
    target.value = "";
  });

  /** The chosen feed's state and actions, to stand above its articles. */
  function heading() {
    const feed = feeds.find((each) => each.id === chosen);
    const action = (label, act) => h("button.button.small", { type: "button", onclick: ({ target }) => attempt(target, act) }, label);
    return (
      feed && [
        h(
          ".row",
          h(".grow", h("h2", feed.title), feed.checked_at && h("p.small.muted", `Checked ${when(feed.checked_at)}`)),
          action("Refresh", () => subscribe(feed.url, undefined, feed.watch)),
          action("Unsubscribe", () => unsubscribe(feed)),
        ),
        feed.error && notice("warning", feed.error),
        h(
          ".stack.feed-sharing",
          tick("Share this feed", feed.shared, "share-feed", (shared) => attempt({}, () => shareFeed(feed, shared).then(reload).then(on.redraw))),
          h("p.small.muted", feed.shared ? SHARED : PRIVATE),
        ),
        folderForm(feed),
        feed.watch && notice("info", "This page is watched. When its text changes, you get a headline."),
      ]
    );
  }

  fold();
  wide.addEventListener("change", fold);
  addEventListener("pagehide", leave);

  return {
    reload,
    leave,
    offerToAdd() {
      $("#feed-panel").open = true;
      $("#subscribe").url.focus();
    },
    /** Whether what is chosen may be empty only because it has not been fetched. */
    get isUnfetched() {
      return feeds.some((feed) => (chosen === null ? !feed.checked_at : feed.id === chosen && (feed.error || !feed.checked_at)));
    },
    heading,
    get isEmpty() {
      return !feeds.length;
    },
    select(id) {
      chosen = id;
      draw();
    },
  };
}
