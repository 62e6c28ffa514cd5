// The help panel: the query says where one is, and topics lead to wider, narrower and related places.

import { api, debounce, latest } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { number, plural } from "../shared/format.js";
import { closeOnBack } from "../shared/history.js";
import { icon } from "../shared/icons.js";
import { openDialog, waiting } from "../shared/widgets.js";
import { refusal } from "./notes.js";
import { selectedPairs, state } from "./store.js";

const PAGE = 12;
const MOST_QUERY_CHARACTERS = 500;
// Keeps the address of the request within what servers accept.
const MOST_SELECTIONS = 60;
const TOPICS = [
  ["spread_topics", "Broader topics", "up"],
  ["narrow_topics", "Narrower topics", "plus"],
  ["related_topics", "Related topics", "next"],
];

/** Opens at a place: {article: id}, or {q: words}. */
export function openHelp(start = { q: "" }) {
  const newest = latest();
  const trail = [];
  const stepBack = () => dialog.open && show(trail.splice(-2)[0]);
  let forgetArticle;
  const input = h("input.grow", {
    type: "search",
    maxlength: MOST_QUERY_CHARACTERS,
    "aria-label": "Search the help",
    placeholder: "Ask in your own words",
  });
  const back = h(
    "button.button.icon-only",
    { type: "button", "aria-label": "Back", disabled: true, onclick: stepBack },
    icon("back"),
  );
  const form = h("form.row", { role: "search" }, back, input);
  const topics = h("nav.stack.topics", { "aria-label": "Help topics" });
  const content = h(".stack.help-content", waiting("Opening the help…"));
  const dialog = openDialog({
    title: "Help",
    className: "drawer help",
    body: [form, h(".help-columns", topics, content)],
  });
  const welcome = Object.keys(state.selections).length ? "For your choices" : "Start here";
  let typed = false;
  dialog.addEventListener("beforetoggle", () => forgetArticle?.());

  const search = () => show({ q: input.value }, true);
  input.addEventListener("input", debounce(search));
  form.addEventListener("submit", (event) => (event.preventDefault(), search()));
  content.addEventListener("click", (event) => {
    const { query, article } = event.target.closest("a")?.dataset ?? {};
    if (query === undefined && !article) return;
    event.preventDefault();
    show(article ? { article } : { q: query });
  });

  const about = () => ({
    product: state.name,
    selected: selectedPairs()
      .slice(-MOST_SELECTIONS)
      .map((pair) => pair.join(":")),
  });
  const find = (q, offset, signal) => api("/help", { query: { ...about(), q, offset, limit: PAGE }, signal });
  const read = (id, signal) => api(`/help/${encodeURIComponent(id)}`, { query: about(), signal });

  async function show(place, typing = false) {
    // A query is one step back, however many keys it took.
    if (typing && typed) trail.pop();
    typed = typing;
    trail.push(place);
    // The browser's Back leaves an article for the place that led to it, and only then closes the help.
    forgetArticle?.();
    forgetArticle = place.article && trail.length > 1 ? closeOnBack(stepBack) : null;
    if (!typing && !place.article) input.value = place.q;
    try {
      if (place.article) drawArticle(await newest((signal) => read(place.article, signal)));
      else drawResults(await newest((signal) => find(place.q, 0, signal)), place.q);
    } catch (error) {
      fill(content, refusal(error, " ", h("button.link", { onclick: () => show(trail.pop()) }, "Try again")));
    }
    $(".dialog-body", dialog).scrollTo(0, 0);
    if (!typing)
      (place === start && !place.article ? input : ($("h3", content) ?? input)).focus({
        preventScroll: true,
      });
    back.disabled = trail.length < 2;
  }

  function topicList(heading, symbol, list) {
    const chip = ({ term, query, count, selected }) =>
      h(
        "li",
        h(
          selected ? "button.chip.yours" : "button.chip",
          { onclick: () => show({ q: query }), title: selected && "Concerns your choices" },
          icon(selected ? "lock" : symbol),
          term,
          count && h("span.muted", number(count)),
        ),
      );
    return (
      list.length > 0 &&
      h(
        "div",
        h("h3.small", heading.replace(" topics", "")),
        h("ul.plain.row", { "aria-label": heading }, list.map(chip)),
      )
    );
  }

  function result({ id, title, summary, kind }) {
    return h(
      "li",
      h(
        "button.result",
        { onclick: () => show({ article: id }) },
        h("b", title),
        " ",
        kind === "part" && h("span.badge", "Spec sheet"),
        h("span.small.muted", summary),
      ),
    );
  }

  function drawResults(reply, q) {
    const list = h("ul.plain.results", reply.documents.map(result));
    const more = h(
      "button.button",
      { hidden: list.children.length >= reply.total, onclick: showMore },
      "Show more",
    );
    async function showMore() {
      try {
        const added = (await newest((signal) => find(q, list.children.length, signal))).documents.map(result);
        list.append(...added);
        added[0]?.firstChild.focus();
        more.hidden = list.children.length >= reply.total;
      } catch (error) {
        more.replaceWith(refusal(error));
      }
    }
    const lists = q.trim()
      ? TOPICS.map(([key, heading, symbol]) => topicList(heading, symbol, reply[key]))
      : [topicList("Your choices", "lock", reply.related_topics), topicList("Topics", "plus", reply.narrow_topics)];
    fill(topics, reply.terms.length > 1 && topicList("Leave out", "close", reply.terms), lists);
    fill(
      content,
      h(
        "div",
        { role: "status" },
        h("h3", { tabindex: -1 }, q.trim() ? plural(reply.total, "result") : welcome),
        reply.terms.length > 1 &&
          reply.documents.every(({ in_cluster: exact }) => !exact) &&
          reply.total > 0 &&
          h("p.small.muted", "These come closest, though none covers all your topics."),
        reply.corrected && h("p.small.muted", `Showing results for “${reply.corrected}”.`),
      ),
      reply.total ? [list, more] : h("p.muted", "Nothing found. Try other words."),
    );
  }

  function drawArticle({ title, html, subject, ...around }) {
    // The server's renderer lets no raw HTML through, and the security policy would stop any script.
    const text = new DOMParser().parseFromString(html, "text/html").body;
    for (const link of text.querySelectorAll("a:not([data-query], [data-article])")) link.target = "_blank";
    for (const old of text.querySelectorAll("h2, h3")) old.replaceWith(h("h4", [...old.childNodes]));
    for (const table of text.querySelectorAll("table"))
      table.replaceWith(h(".table-scroll", { tabindex: 0 }, table.cloneNode(true)));
    const [broader, ...others] = TOPICS.map(([key, heading, symbol]) => topicList(heading, symbol, around[key]));
    fill(
      topics,
      broader,
      subject && topicList("This topic", "dot", [subject]),
      others,
      h("button.link.small", { onclick: () => show({ q: "" }) }, "All topics"),
    );
    fill(content, h("article.prose", h("h3", { tabindex: -1 }, title), [...text.childNodes]));
  }

  show(start);
}
