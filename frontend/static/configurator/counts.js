// Several units of mixed values: tick boxes where each can be had once, and else steppers.

import { h } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { valueOf as valueFor } from "./catalogue.js";
import { chooseAmong, decided, probe, withSelection } from "./choosing.js";
import { LOOKS, price, rangeWords } from "./describe.js";
import { isFresh, keepsDefault, prices, selectedBelow } from "./follow-ups.js";
import { chosenLook, cost, face, offers, verdict } from "./listbox.js";
import { keepInOrder, region } from "./region.js";
import { counts, isWithin, merged, units, without } from "./selections.js";
import { chosen, state } from "./store.js";

const MOST_LINES = 24;

const countOf = (attribute, id) => counts(chosen(attribute))[id] ?? 0;

/** The ways to have `count` of a value, from the one that disturbs least. `known` is added to the plain way. */
function* waysTo(attribute, id, count, known = {}) {
  const [named, kept] = [counts(state.selections[attribute.id]), { [id]: count }];
  if (keepsDefault(attribute) && known.fits !== false)
    yield { selection: merged(counts(chosen(attribute)), kept), holds: () => true, fallsShort: known.fallsShort };
  if (!count && id in named) {
    // Left open, it is still there for a later choice that needs it.
    const rest = without(named, [id]);
    yield { selection: Object.keys(rest).length ? rest : undefined, holds: (answer) => !counts(answer.default)[id] };
  }
  yield { selection: merged(named, kept), kept, ...known };
}

/** The ranges of a value's counts that fit, if the server can tell. They are the same whichever `count` is asked with. */
async function fittingCounts(attribute, id, count) {
  const selections = withSelection(attribute, merged(counts(state.selections[attribute.id]), { [id]: count }));
  const reply = await probe({ selections, attributes: [], details: { [attribute.id]: [id] } }).catch(() => null);
  return reply && !reply.undecided ? reply.attributes[attribute.id].details[id].quantities : null;
}

/** For each of `steps`, one unit more or fewer, or else on to the next count that fits, as where they come in pairs. */
async function* waysToStep(attribute, id, steps) {
  const from = countOf(attribute, id);
  const isPossible = (count) => count >= 0 && count <= attribute.max_each;
  const next = Math.max(0, Math.min(attribute.max_each, from + steps[0]));
  const isPlain = attribute.max_each === 1 || (steps.length === 1 && (!next || next === from));
  const ranges = isPlain ? null : await fittingCounts(attribute, id, next || 1);
  let [count, wanted, isBlocked] = [from, from, false];
  for (const step of steps.splice(0)) {
    if (!isPossible(count + step)) continue;
    wanted = count + step;
    const ends = ranges?.flat() ?? [];
    const onward = step > 0 ? ends.find((end) => end > wanted) : (ends.findLast((end) => end < wanted) ?? 0);
    const reached = !ranges || isWithin(ranges, wanted) ? wanted : onward;
    isBlocked = reached === undefined;
    count = reached ?? count;
  }
  if (wanted === from) return;
  // Dropping what is nested in it may make room that the ranges do not show.
  const fits = (some) => (ranges && some && !selectedBelow(attribute).length ? isWithin(ranges, some) : undefined);
  yield* waysTo(attribute, id, wanted, { fits: fits(wanted) });
  if (count !== wanted && count !== from) yield* waysTo(attribute, id, count, { fits: fits(count), fallsShort: isBlocked });
}

let taps = { steps: [] };

/** Taps that come before the server has answered the first share its answer, and at most one conflict. */
function tap(attribute, id, step) {
  const isWaiting = taps.steps.length > 0 && taps.turn === decided() && state.check.consistent;
  if (isWaiting && taps.attribute === attribute && taps.id === id) {
    // The line is slow, so the code for a conflict is fetched meanwhile. Opening it reports a failure.
    import("./repair.js").catch(() => {});
    return taps.steps.push(step);
  }
  const steps = [step];
  taps = { attribute, id, steps, turn: chooseAmong(attribute, waysToStep(attribute, id, steps)) };
}

export function pick(attribute, id, _look, done) {
  const step = attribute.max_each === 1 && chosenLook(attribute, id) === "selected" ? -1 : 1;
  const isDefault = chosenLook(attribute, id) === "default";
  return chooseAmong(attribute, isDefault ? waysTo(attribute, id, countOf(attribute, id)) : waysToStep(attribute, id, [step]), { done });
}

/** In place of all that the attribute has, in the lowest count that fits. */
export function replaceWith(attribute, { id, quantities }, done) {
  const count = countOf(attribute, id) || (quantities[0]?.[0] ?? 1);
  return chooseAmong(attribute, [{ selection: { [id]: count }, replaces: true }], { done });
}

function tickBox(attribute, id) {
  const onchange = () => chooseAmong(attribute, waysTo(attribute, id, Number(box.checked)));
  const box = h("input", { type: "checkbox", "data-key": `tick:${attribute.id}:${id}`, onchange });
  const show = (count) => {
    box.checked = count > 0;
  };
  return { element: box, show };
}

function stepper(attribute, id) {
  const { label } = valueFor(attribute, id);
  const button = (symbol, words, step) =>
    h(
      "button.button.icon-only",
      {
        "aria-label": `${words} ${label}`,
        "data-key": `${symbol}:${attribute.id}:${id}`,
        onclick: () => tap(attribute, id, step),
      },
      icon(symbol),
    );
  const [fewer, more] = [button("minus", "One fewer:", -1), button("plus", "One more:", 1)];
  const input = h("input", { type: "number", min: 0, max: attribute.max_each, "aria-label": `Number of ${label}` });
  let isTyping = false;
  input.addEventListener("input", () => {
    isTyping = true;
  });
  input.addEventListener("change", () => {
    isTyping = false;
    const count = Math.max(0, Math.min(attribute.max_each, Math.round(Number(input.value))));
    chooseAmong(attribute, waysTo(attribute, id, count));
  });
  input.addEventListener("blur", () => {
    isTyping = false;
  });
  function show(count) {
    if (!isTyping) input.value = count;
    fewer.ariaDisabled = count === 0;
    more.ariaDisabled = count === attribute.max_each;
  }
  return { element: h(".stepper", fewer, input, more), show };
}

function line(attribute, id) {
  const value = valueFor(attribute, id);
  const isTick = attribute.max_each === 1;
  const control = (isTick ? tickBox : stepper)(attribute, id);
  const words = h("span.words");
  const element = h(isTick ? "label" : "div", { "data-value": id }, isTick ? [control.element, words] : [words, control.element]);
  const drawWords = region(words, ({ count, total, fitting, ...offer }) => [
    face(attribute, value),
    verdict(offer),
    offer.look === "owned"
      ? null
      : count > 1 && total
        ? h("span.cost", h("b", price(total)), h("span", `${price(value.price)} each`))
        : cost(attribute, value, !count && offer.change !== value.price && offer.change),
    fitting && h("span.room", `${rangeWords(fitting)} ${fitting.at(-1)?.[1] === 1 ? "fits" : "fit"}`),
  ]);
  function draw(facts) {
    element.className = `option ${isTick ? "tick" : "counted"} ${LOOKS[facts.look][0]}`;
    element.dataset.look = facts.look;
    if (!state.deciding) control.show(facts.count);
    drawWords(facts);
  }
  return { element, draw };
}

function tally({ min, max, max_each: each, value_count: values }, total) {
  const limits = min === max ? [`exactly ${number(max)}`] : [min > 0 && `at least ${number(min)}`, max < each * values && `at most ${number(max)}`];
  const all = limits.filter(Boolean).join(", ");
  return [h("b", `${number(total)} chosen`), all && ` · ${all} in all`, each > 1 && each < max && ` · up to ${number(each)} of each`];
}

export function createControl(attribute, picking) {
  const { id, label, inline } = attribute;
  const list = h(attribute.max_each === 1 ? ".ticks" : ".counts", { role: "group", "aria-label": label });
  const [summary, opener] = [h("p.small.muted.tally", { role: "status" }), h(".row")];
  const element = h(".quantity-control", list, h(".row.spread", opener, summary));
  const lines = new Map();
  const drawSummary = region(summary, (total) => tally(attribute, total));
  const openButton = (key, isOpen, replacing, fitting) =>
    h(
      "button.button.small",
      { "aria-expanded": isOpen, "data-key": `${key}:${id}`, onclick: () => picking.toggle(replacing) },
      icon(isOpen ? "up" : replacing ? "down" : "plus"),
      replacing ? "Change" : "Add",
      h("span.visually-hidden", replacing ? ` ${label}` : ` to ${label}:`),
      fitting != null && h("span.muted", `${number(fitting)} of ${number(attribute.value_count)} fit`),
    );
  const drawOpener = region(opener, ({ open, replacing, changes, adds, fitting, more }) => [
    changes && openButton("open", open && replacing, true),
    adds && openButton(changes ? "add" : "open", open && !replacing, false, changes ? null : fitting),
    more > 0 && h("button.link.small", { onclick: showAll }, `Show the ${number(more)} others in this build`),
  ]);
  let showsAll = false;

  function showAll() {
    showsAll = true;
    draw();
    opener.firstChild.focus();
  }

  /** `found` narrows the list to the values that a search has found. */
  function draw(found) {
    const [answer, have, offerOf] = [state.check.attributes[id], counts(chosen(attribute)), offers(attribute)];
    const details = merged(isFresh(prices.get(id)) && prices.get(id).details);
    // A box cannot be left out while something nested in it is selected, but unticking it drops that.
    const required = selectedBelow(attribute).length ? [] : (answer.required ?? []);
    // A line keeps its place while its count changes.
    const all = inline ? (found ?? [...attribute.known.keys()]) : [...new Set([...lines.keys(), ...Object.keys(have)])].filter((value) => value in have);
    const isCut = !inline && !showsAll && all.length > MOST_LINES;
    const named = counts(state.selections[id]);
    const shown = isCut ? all.filter((value) => value in named).slice(-MOST_LINES) : all;
    const hadFocus = list.contains(document.activeElement);
    for (const value of shown) {
      if (!lines.has(value)) lines.set(value, line(attribute, value));
      const [count, offer, ranges] = [have[value] ?? 0, offerOf(value), details[value]?.quantities];
      if (offer.look === "default" && required.includes(value)) offer.look = "required";
      if (!count && !inline) offer.look = "left_out";
      const isNarrowed = offer.look === "selected" && ranges?.length > 0 && (ranges.length > 1 || ranges[0][1] < attribute.max_each);
      const total = count > 1 && state.check.lines?.find((item) => item.attribute === id && item.value === value && item.quantity === count)?.price;
      lines.get(value).draw({ ...offer, count, total, fitting: isNarrowed && ranges });
    }
    keepInOrder(list, shown.map((value) => lines.get(value).element));
    drawSummary(units(have).reduce((sum, [, count]) => sum + count, 0));
    // What a build must have, such as memory, is changed for another. What it may have, such as fans, is added to.
    const changes = attribute.min > 0 && attribute.max_each > 1 && units(have).length <= 1;
    const adds = !changes || id in state.selections || keepsDefault(attribute);
    const [open, replacing] = [picking.isOpen(), picking.isReplacing()];
    if (!inline) drawOpener({ open, replacing, changes, adds, fitting: answer.counts.valid, more: all.length - shown.length });
    if (hadFocus && document.activeElement === document.body) opener.firstChild?.focus();
  }
  return { element, draw };
}
