// One attribute: its control, its lock, its recommendation and its notes.

import { byKey, fill, h } from "../shared/dom.js";
import { percent } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { iconButton } from "../shared/widgets.js";
import { choose } from "./choosing.js";
import { evidence, price, selectionWords, status } from "./describe.js";
import { createPicker, openHelp } from "./dialogs.js";
import { advice, isFresh, prices } from "./follow-ups.js";
import { note, reasons } from "./notes.js";
import { noteRecommended } from "./recommended.js";
import { region } from "./region.js";
import { restrictionChip } from "./restrictions.js";
import { closed, units } from "./selections.js";
import { change, chosen, release, select, state, update } from "./store.js";

let closeOpenPicker;

/** Fills `element`, which has stood empty in the list. */
export function createRow(attribute, element) {
  const { id, label, kind } = attribute;
  let picker = null;
  let advising = false;
  let found = null;
  const picking = { toggle: togglePicker, isOpen: () => Boolean(picker), isReplacing: () => Boolean(picker?.replacing) };
  const control = state.product.controls[kind].createControl(attribute, picking);
  const [path, actions, restriction, recommendation, notes] = [
    h("p.small.muted.path"),
    h(".actions"),
    h("div"),
    h(".recommendation", { role: "status" }),
    h(".notes"),
  ];
  const article = attribute.help ?? `attribute:${id}`;
  fill(
    element,
    h(
      ".label",
      path,
      h(
        ".row",
        h("h3", label),
        iconButton("help", `Help with ${label}`, {
          "data-key": `help:${id}`,
          onclick: () => openHelp({ article }),
        }),
      ),
      attribute.description && h("p.small.muted.description", attribute.description),
    ),
    actions,
    restriction,
    control.element,
    recommendation,
    notes,
  );

  function closePicker() {
    picker?.element.remove();
    picker = null;
    if (state.product.byId.get(id) === attribute && state.check) draw(found);
  }

  function finishPicking() {
    closePicker();
    byKey(`open:${id}`)?.focus();
  }

  async function togglePicker(replacing = false) {
    if (picker?.replacing === replacing) return closePicker();
    closeOpenPicker?.();
    closeOpenPicker = closePicker;
    picker = (await createPicker(attribute, finishPicking, found?.values && found.words, replacing)) ?? picker;
    if (!picker) return;
    control.element.after(picker.element);
    draw(found);
    // On a phone the list needs the whole screen.
    element.scrollIntoView({ block: element.offsetHeight * 2 > innerHeight ? "start" : "nearest" });
  }

  function toggleAdvice() {
    advising = !advising;
    if (advice.get(id)?.failure) advice.delete(id);
    update({});
  }

  const toggleOwned = () => change({ owned: state.owned.includes(id) ? state.owned.filter((other) => other !== id) : [...state.owned, id] });

  const drawActions = region(actions, ({ locked, lockable, part, ownable, owned, advising, hasPictures }) => [
    hasPictures && state.product.pictures.galleryButton(attribute),
    part &&
      iconButton("info", `Spec sheet of ${label}`, {
        "data-key": `sheet:${id}`,
        onclick: () => openHelp({ article: `part:${id}:${part}` }),
      }),
    ownable &&
      h(
        "button.button.quiet.small.own",
        { "aria-pressed": owned, "aria-label": `I own this: ${label}`, "data-key": `own:${id}`, onclick: toggleOwned },
        icon("home"),
        h("span", "I own this"),
      ),
    kind !== "text" && [
      h(
        "button.button.quiet.small",
        {
          "aria-expanded": advising,
          "aria-label": `Recommend ${label}`,
          "data-key": `advise:${id}`,
          onclick: toggleAdvice,
        },
        icon("sparkle"),
        h("span", "Recommend"),
      ),
      iconButton(locked ? "lock" : "unlock", `${locked ? "Unlock" : "Lock"} ${label}`, {
        class: locked && "locked",
        disabled: !lockable,
        "data-key": `lock:${id}`,
        onclick: () => (locked ? release([id]) : select({ [id]: closed(attribute, chosen(attribute)) })),
      }),
    ],
  ]);

  const drawAdvice = region(recommendation, ({ advising, best, fresh, selected, failure }) => {
    if (!advising) return null;
    const waiting = fresh ? "There is nothing to recommend here." : "Looking for a recommendation…";
    if (!best) return h(".notice.accent", icon("sparkle"), failure ?? waiting);
    const advised = best.selection ?? best.value;
    const selection = attribute.max_each === 1 ? advised : closed(attribute, advised);
    if (fresh) noteRecommended(id, [best.value]);
    const cost = kind === "choice" && attribute.known.get(advised)?.price;
    function follow() {
      toggleAdvice();
      choose(attribute, selection, { fits: kind !== "quantity" || undefined });
      byKey(`advise:${id}`).focus();
    }
    return h(
      ".notice.accent",
      icon("sparkle"),
      h(
        ".grow",
        h("p", h("b", selectionWords(attribute, attribute.max_each === 1 ? best.value : advised)), cost > 0 && ` · ${price(cost)}`, ` · ${percent(best.score)} recommended`),
        best.why && h("p.why", best.why),
        evidence(best.evidence),
      ),
      JSON.stringify(selected) === JSON.stringify(selection)
        ? status("selected")
        : fresh &&
            h("button.button.primary.small", { "data-key": `follow:${id}`, onclick: follow }, "Choose this"),
    );
  });

  const drawNotes = region(notes, (list) => list.map((item) => note(item, id)));
  const drawRestriction = region(restriction, (search) => search && restrictionChip(attribute, "row"));
  const ancestors = ({ parent }) => (parent ? [...ancestors(parent), parent.label] : []);
  const drawPath = region(path, (isFound) => isFound && ancestors(attribute).join(" › "));

  /** In a search, `finding` has its `words` and, unless the row's own name has them, the `values` that do. */
  function draw(finding = null) {
    found = finding;
    const [selected, current, advised] = [state.selections[id], chosen(attribute), advice.get(id)];
    const parts = attribute.category ? units(current) : [];
    element.classList.toggle("repricing", !isFresh(prices.get(id)));
    control.draw(found?.values);
    drawPath(Boolean(found));
    drawRestriction(state.among[id] ?? null);
    drawActions({
      locked: selected !== undefined,
      hasPictures: state.product.pictures?.pictured(attribute).length > 0,
      lockable: current !== undefined,
      part: parts.length === 1 && parts[0][0],
      ownable: Boolean(attribute.category) && units(selected).length > 0,
      owned: state.owned.includes(id),
      advising,
    });
    drawAdvice(advising ? { advising, selected, best: advised?.values[0], fresh: isFresh(advised), failure: advised?.failure } : {});
    drawNotes(notesOn(id));
    picker?.draw();
  }

  return { draw };
}

/** The conflicts, warnings and "not checked" notes that concern an attribute. */
export function notesOn(id) {
  const concerns = ({ attributes }) => attributes.includes(id);
  const conflicts =
    state.trouble?.conflicts.filter((conflict) => concerns(conflict) && !conflict.over_budget) ?? [];
  return [...conflicts.flatMap(reasons).filter(concerns), ...(state.check?.notes.filter(concerns) ?? [])];
}
