// The long list under a row. The server searches, filters, sorts and pages it.

import { api, debounce, latest } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { number, plural } from "../shared/format.js";
import { productPath, remember } from "./catalogue.js";
import { filterControls } from "./filters.js";
import { listbox, lookOf, option, setTabStop, share, shareOf } from "./listbox.js";
import { refusal } from "./notes.js";
import { state } from "./store.js";

const PAGE = 30;
const SEARCHABLE_FROM = 9;
const LOAD_AHEAD_PX = 400;

export function createPicker(attribute, close) {
  const newest = latest();
  const box = listbox(attribute, "options");
  const count = h("p.small.muted", { role: "status" }, "Loading…");
  const controls =
    attribute.value_count >= SEARCHABLE_FROM &&
    filterControls(
      attribute,
      debounce(() => load(0), 120),
    );
  const element = h(".picker", controls?.element, box, count);
  let shown = [];
  let total = 0;
  let loading = false;
  let check, advice;

  async function load(offset) {
    loading = true;
    const { selections, budget } = state;
    const body = { selections, budget, offset, limit: PAGE, ...controls?.query?.() };
    const path = `${productPath(state.name)}/attributes/${encodeURIComponent(attribute.id)}/options`;
    try {
      const reply = await newest((signal) => api(path, { body, signal }));
      remember(attribute, reply.values);
      controls?.offer?.(reply.facets);
      show(reply, offset);
    } catch (error) {
      fill(count, refusal(error, " ", h("button.link", { onclick: () => load(offset) }, "Try again")));
    }
    loading = false;
  }

  function show(reply, offset) {
    const options = reply.values.map((value) => {
      const offer = {
        look: lookOf(attribute, value.id, value, value.build_price),
        score: shareOf(attribute, value.id),
        change: value.price_difference,
      };
      return option(attribute, value, offer, close);
    });
    if (offset) box.append(...options);
    else fill(box, options).scrollTo(0, 0);
    shown = [...shown.slice(0, offset), ...reply.values];
    total = reply.total;
    box.hidden = !total;
    setTabStop(box);
    const partial = shown.length < total ? `${number(shown.length)} of ` : "";
    fill(count, total ? partial + plural(total, "option") : "Nothing matches. Try fewer words or filters.");
  }

  box.addEventListener("scroll", () => {
    const nearEnd = box.scrollHeight - box.scrollTop - box.clientHeight < LOAD_AHEAD_PX;
    if (nearEnd && !loading && shown.length < total) load(shown.length);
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
    if (check !== state.check) load(0);
    else if (advice !== state.advice) {
      shown.forEach(({ id }, at) => {
        const slot = box.children[at].querySelector(".share-slot");
        if (slot) fill(slot, share(shareOf(attribute, id)));
      });
    }
    ({ check, advice } = state);
  }

  return { element, draw };
}
