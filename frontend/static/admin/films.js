// The editor's picks, and everybody's comments on films.

import { debounce, latest } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { toast } from "../shared/widgets.js";
import { call, path } from "./client.js";
import { act, agree, button, card, field, form, heading, link, moment, table } from "./parts.js";

const COMMENTS = 25;
const MATCHES = 8;

const titled = (film) => (film.year ? `${film.name} (${film.year})` : film.name);

const filmLink = (film) =>
  film.listed ? h("a", { href: `/movies/${encodeURIComponent(film.id)}/page` }, titled(film)) : titled(film);

/** `before` is the id of the last comment on the page before. */
export async function filmsView(before) {
  const [{ picks }, { comments }] = await Promise.all([
    call("/admin/movies/picks"),
    call("/admin/movies/comments", { query: { before, limit: COMMENTS + 1 } }),
  ]);
  return [
    heading("Films", ["To replace the catalogue, run ", h("code", "pickwell import movies"), "."]),
    card("Editor's picks", "They lead a new visitor's list, and get a small lift in personal ones.", pickForm(), pickTable(picks)),
    card("Comments", "Everybody can read these on the films' pages.", h(".stack", { id: "film-comments" }, commentTable(comments, before))),
  ];
}

function pickForm() {
  const [note, film] = [h("input", { maxlength: 500 }), h("select")];
  const newest = latest();
  const matches = async (title, signal) => (title.trim() ? (await call("/catalogue/movies", { query: { title, limit: MATCHES }, signal })).items : []);
  let listedFor;
  function list(items, typed) {
    if (typed === listedFor) return;
    listedFor = typed;
    const none = h("option", { value: "" }, typed.trim() ? "No film matches" : "Type a title first");
    fill(film, items.length ? items.map((item) => h("option", { value: item.id }, titled(item))) : none);
  }
  async function find() {
    const typed = title.value;
    list(await newest((signal) => matches(typed, signal)), typed);
  }
  const title = h("input", { type: "search", maxlength: 500, oninput: debounce(() => find().catch((error) => toast(error.message))) });
  list([], "");
  /** A film that the admin has not yet seen in the list is only taken if it alone has the very title. */
  async function chosen() {
    const typed = title.value;
    if (typed === listedFor) return film.value;
    const items = await matches(typed);
    list(items, typed);
    const exact = items.filter(({ name }) => name.toLowerCase() === typed.trim().toLowerCase());
    return exact.length === 1 && exact[0].id;
  }
  async function pick() {
    try {
      const id = await chosen();
      if (id) await act(() => call(path("movies", id, "pick"), { method: "PUT", body: { note: note.value } }), "The film is a pick.");
      else toast("Choose the film from the list, then press Pick.");
    } catch (error) {
      toast(error.message);
    }
  }
  return form(".fields", pick, field("Find by title", title), field("Film", film), field("Note (optional)", note), h("button.button.primary", "Pick"));
}

function pickTable(picks) {
  if (!picks.length) return h("p.empty", "No picks yet.");
  const end = (movie) => act(() => call(path("movies", movie.id, "pick"), { method: "DELETE" }), "The film is no longer a pick.");
  return table("Editor's picks", picks, {
    Film: ({ movie }) => filmLink(movie),
    Note: ({ note }) => h("span.written", note),
    "Actions#": ({ movie }) => button("End", () => end(movie), ".small", { "aria-label": `End the pick of ${movie.name}` }),
  });
}

function commentTable(comments, before) {
  const shown = comments.slice(0, COMMENTS);
  return [
    shown.length
      ? table("Comments", shown, {
          Film: ({ movie }) => filmLink(movie),
          Comment: ({ text }) => h("span.written", text),
          By: ({ author }) => h("span.written", author || "Anonymous"),
          When: ({ at }) => moment(at),
          "Actions#": (comment) => button("Remove", () => remove(comment), ".small.danger", { "aria-label": `Remove this comment on ${comment.movie.name}` }),
        })
      : h("p.empty", "No comments."),
    h(
      ".row",
      before && h("a.button", { href: link("films") }, "Newest"),
      comments.length > COMMENTS && h("a.button", { href: link("films", shown.at(-1).id) }, "Older"),
    ),
  ];
}

async function remove(comment) {
  if (await agree(`Remove this comment on ${comment.movie.name}?`, "It is gone for good, and its writer is not told.", "Remove")) {
    act(() => call(path("movies", "comments", comment.id), { method: "DELETE" }), "The comment is removed.");
  }
}
