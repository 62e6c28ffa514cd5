// The long list under a row. The server searches, filters, sorts and pages it.

import { api, debounce, latest } from "../shared/api.js";
import { addStyles, fill, h } from "../shared/dom.js";
import { number, plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { attributePath, remember, searchKey } from "./catalogue.js";
import { isOffered } from "./choice.js";
import { compareParts } from "./dialogs.js";
import { filterControls } from "./filters.js";
import { addedTo, advice, isHeldDown } from "./follow-ups.js";
import { chosenLook, listbox, lookOf, option, priceChange, setTabStop, share, shareOf } from "./listbox.js";
import { below } from "./nesting.js";
import { refusal } from "./notes.js";
import { region } from "./region.js";
import { allowOnly } from "./restrictions.js";
import { without } from "./selections.js";
import { question, state } from "./store.js";

await addStyles(import.meta.resolve("./picker.css"));

const PAGE = 30;
const MOST_AT_ONCE = 300;
const SEARCHABLE_FROM = 9;
const LOAD_AHEAD_PX = 400;
const MOST_COMPARED = 4;

/** `words` are what to search for at first. While `replacing`, a value takes the place of a quantity's units. */
export function createPicker(attribute, close, words, replacing) {
  const newest = latest();
  const box = listbox(attribute, "options");
  const [count, tools] = [h("p.small.muted", { role: "status" }, "Loading…"), h(".row")];
  const held = state.among[attribute.id];
  const start = words ? { q: words, filter: [] } : !held?.ids && held;
  const controls = attribute.value_count >= SEARCHABLE_FROM && filterControls(attribute, debounce(() => load(0), 120), start);
  const element = h(".picker", controls?.element, box, h(".row.spread", count, tools));
  const control = state.product.controls[attribute.kind];
  const pick = (value, look) =>
    replacing ? control.replaceWith(attribute, value, close) : control.pick(attribute, value.id, look, attribute.max_each === 1 ? null : close);
  let shown = [];
  let total = 0;
  let loaded = 0;
  let loading = false;
  /** While comparing: the marked values with their offers, by id. */
  let marked = null;
  let check, shares, search;

  async function load(offset, isAgain) {
    loading = true;
    const freed = [...(isHeldDown(attribute) ? below(attribute) : []), ...(replacing ? [attribute.id] : [])];
    const { product: _, ...asked } = question({ selections: without(addedTo([attribute]), freed), avoid_notes: true });
    const body = { ...asked, offset, limit: isAgain ? Math.min(MOST_AT_ONCE, Math.max(PAGE, loaded)) : PAGE, ...controls?.query?.() };
    // Several are ticked in a row, so they must not move as their colours change.
    if (attribute.max_each === 1) body.sort ??= "label";
    try {
      const reply = await newest((signal) => api(`${attributePath(state.product, attribute.id)}/options`, { body, signal }));
      remember(attribute, reply.values);
      controls?.offer?.(reply.facets);
      search = (body.q || body.filter?.length > 0) && { q: body.q, filter: body.filter };
      show(reply, offset);
      if (!offset && !isAgain) box.scrollTo(0, 0);
    } catch (error) {
      fill(count, refusal(error, " ", h("button.link", { onclick: () => load(offset) }, "Try again")));
    }
    loading = false;
  }

  function show(reply, offset) {
    const values = reply.values.filter(({ id }) => isOffered(attribute, id));
    const options = values.map((value) => {
      const offer = {
        look: lookOf(attribute, value.id, value, value.build_price),
        score: shareOf(attribute, value.id),
        change: chosenLook(attribute, value.id) ? null : priceChange(value.build_price, state.check.price),
      };
      return option(attribute, value, offer, () => (marked ? mark(value, offer) : pick(value, offer.look)));
    });
    if (offset) box.append(...options);
    else fill(box, options);
    shown = offset ? [...shown, ...values] : values;
    loaded = offset + reply.values.length;
    total = reply.total - (loaded - shown.length);
    box.hidden = !total;
    drawMarks();
    const partial = shown.length < total ? `${number(shown.length)} of ` : "";
    fill(count, total ? partial + plural(total, "option") : "Nothing matches. Try fewer words or filters.");
  }

  function mark(value, offer) {
    if (!marked.delete(value.id) && marked.size < MOST_COMPARED) marked.set(value.id, { value, ...offer });
    drawMarks();
  }

  function toggleComparing() {
    marked = marked ? null : new Map();
    drawMarks();
  }

  function drawMarks() {
    box.ariaMultiSelectable = Boolean(marked) || attribute.kind === "quantity";
    box.classList.toggle("marking", Boolean(marked));
    shown.forEach(({ id }, at) => {
      const item = box.children[at];
      item.ariaSelected = marked ? marked.has(id) : ["selected", "owned"].includes(item.dataset.look);
    });
    setTabStop(box);
    const isNew = search && total > 0 && searchKey(search) !== searchKey(state.among[attribute.id] ?? {});
    drawTools({ only: isNew && total, marks: marked?.size ?? null });
  }

  const tool = (key, style, onclick, ...content) => h(`button.button.small${style}`, { "data-key": `${key}:${attribute.id}`, onclick }, content);
  const drawTools = region(tools, ({ only, marks }) => {
    if (marks === null)
      return [
        only && tool("only", ".featured", () => allowOnly(attribute, search).then(close), icon("filter"), "Only these for the whole build"),
        attribute.specs.length > 0 && tool("compare", "", toggleComparing, icon("compare"), "Compare"),
      ];
    const open = () => marks > 1 && compareParts(attribute, [...marked.values()], pick);
    const show = tool("compared", ".primary", open, `Compare ${marks}`);
    show.ariaDisabled = marks < 2;
    return [h("span.small", { role: "status" }, `Mark 2 to ${MOST_COMPARED}`), tool("compare", "", toggleComparing, "Cancel"), show];
  });

  box.addEventListener("scroll", () => {
    const nearEnd = box.scrollHeight - box.scrollTop - box.clientHeight < LOAD_AHEAD_PX;
    if (nearEnd && !loading && shown.length < total) load(loaded);
  });
  element.addEventListener("keydown", (event) => {
    // In a search box, Escape first clears the words.
    if (event.key === "Escape" && !(event.target.type === "search" && event.target.value)) close();
    if (event.key === "ArrowDown" && event.target.type === "search") {
      event.preventDefault();
      box.firstElementChild?.focus();
    }
  });

  function draw() {
    if (check !== state.check) load(0, true);
    else if (shares !== advice.get(attribute.id)) {
      shown.forEach(({ id }, at) => {
        const slot = box.children[at].querySelector(".share-slot");
        if (slot) fill(slot, share(shareOf(attribute, id)));
      });
    }
    [check, shares] = [state.check, advice.get(attribute.id)];
  }

  return { element, draw, replacing };
}
