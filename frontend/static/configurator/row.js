// One attribute: its options or current part, its lock, its recommendation and its notes.

import { byKey, h } from "../shared/dom.js";
import { number, percent } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { iconButton } from "../shared/widgets.js";
import { valueOf } from "./catalogue.js";
import { evidence, isPart, LOOKS, price, specs, status } from "./describe.js";
import { openHelp } from "./help.js";
import { listbox, lookOf, option, setTabStop, shareOf } from "./listbox.js";
import { note, reasons } from "./notes.js";
import { createPicker } from "./picker.js";
import { noteRecommended } from "./recommended.js";
import { region } from "./region.js";
import { advise, chosen, release, select, state } from "./store.js";

const RANKS = { default: 0, undecided: 2, incompatible: 3, dear: 3 };

let closeOpenPicker;

export function createRow(attribute) {
  const { id, label } = attribute;
  const choice = attribute.tiled ? listbox(attribute, "tiles") : h(".current");
  const [actions, recommendation, notes] = [
    h(".actions"),
    h(".recommendation", { role: "status" }),
    h(".notes"),
  ];
  const article = attribute.help ?? `attribute:${id}`;
  const element = h(
    "li.attribute",
    { "data-attribute": id, "data-kind": attribute.tiled ? "tiles" : "list" },
    h(
      ".label",
      h(
        ".row",
        h("h3", label),
        iconButton("help", `Help with ${label}`, {
          "data-key": `help:${id}`,
          onclick: () => openHelp({ article }),
        }),
      ),
      attribute.description && h("p.small.muted", attribute.description),
    ),
    actions,
    choice,
    recommendation,
    notes,
  );
  let picker = null;
  let advising = false;

  function closePicker() {
    picker?.element.remove();
    picker = null;
    draw();
  }

  function finishPicking() {
    closePicker();
    byKey(`open:${id}`)?.focus();
  }

  function togglePicker() {
    if (picker) return closePicker();
    closeOpenPicker?.();
    closeOpenPicker = closePicker;
    picker = createPicker(attribute, finishPicking);
    choice.after(picker.element);
    draw();
    // On a phone the list needs the whole screen.
    element.scrollIntoView({ block: element.offsetHeight * 2 > innerHeight ? "start" : "nearest" });
  }

  function toggleAdvice() {
    advising = !advising;
    if (advising && state.adviceFailure) advise();
    draw();
  }

  const drawTiles = region(choice, (offers) =>
    offers.map((offer) => option(attribute, valueOf(attribute, offer.value), offer)),
  );

  const drawCurrent = region(choice, ({ current, look, counts, open }) => {
    const value = current && valueOf(attribute, current);
    return h(
      `button.option.${LOOKS[look][0]}`,
      { "aria-expanded": open, "data-key": `open:${id}`, "data-look": look, onclick: togglePicker },
      h("span.visually-hidden", `${label}: `),
      h("span.name", value ? value.label : "Choose…"),
      value && specs(attribute, value),
      h(
        "span.verdict",
        value && status(look),
        counts && h("span.muted", `${number(counts.valid)} of ${number(attribute.value_count)} fit`),
      ),
      h("span.cost", value?.price != null && isPart(attribute, current) && h("b", price(value.price))),
      icon(open ? "up" : "down"),
    );
  });

  const drawActions = region(actions, ({ locked, current, advising }) => [
    current &&
      isPart(attribute, current) &&
      iconButton("info", `Spec sheet of ${label}`, {
        "data-key": `sheet:${id}`,
        onclick: () => openHelp({ article: `part:${id}:${current}` }),
      }),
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
      disabled: !current,
      "data-key": `lock:${id}`,
      onclick: () => (locked ? release([id]) : select({ [id]: current })),
    }),
  ]);

  const drawAdvice = region(recommendation, ({ advising, best, fresh, selected, failure }) => {
    if (!advising) return null;
    if (!best) return h(".notice.accent", icon("sparkle"), failure ?? "Looking for a recommendation…");
    const value = valueOf(attribute, best.value);
    if (fresh) noteRecommended(id, [value.id]);
    function follow() {
      toggleAdvice();
      select({ [id]: value.id });
      byKey(`advise:${id}`).focus();
    }
    return h(
      ".notice.accent",
      icon("sparkle"),
      h(
        ".grow",
        h(
          "p",
          h("b", value.label),
          value.price > 0 && ` · ${price(value.price)}`,
          ` · ${percent(best.score)} recommended`,
        ),
        best.why && h("p.why", best.why),
        evidence(best.evidence),
      ),
      selected === value.id
        ? status("selected")
        : fresh &&
            h("button.button.primary.small", { "data-key": `follow:${id}`, onclick: follow }, "Choose this"),
    );
  });

  const drawNotes = region(notes, (list) => list.map((item) => note(item, id)));

  function tileOffers(answer) {
    const offers = attribute.values.map(({ id: value }) => {
      const detail = answer?.details[value];
      const score = Math.round(shareOf(attribute, value) * 100) / 100;
      return {
        value,
        look: lookOf(attribute, value, detail, detail?.price),
        score,
        change: detail?.price_difference,
      };
    });
    return offers.sort((a, b) => (RANKS[a.look] ?? 1) - (RANKS[b.look] ?? 1));
  }

  function draw() {
    const answer = state.check?.attributes[id];
    const [selected, current] = [state.selections[id], chosen(attribute)];
    if (attribute.tiled) {
      drawTiles(tileOffers(answer));
      setTabStop(choice);
    } else {
      const look = selected ? "selected" : current ? "default" : "undecided";
      drawCurrent({ current, look, counts: answer?.counts, open: Boolean(picker) });
    }
    drawActions({ locked: Boolean(selected), current, advising });
    drawAdvice(
      advising
        ? {
            advising,
            selected,
            best: state.advice[id]?.[0],
            fresh: state.advised,
            failure: state.adviceFailure,
          }
        : {},
    );
    drawNotes(notesOn(id));
    picker?.draw();
  }

  return { attribute, element, draw };
}

/** The conflicts, warnings and "not checked" notes that concern an attribute. */
export function notesOn(id) {
  const concerns = ({ attributes }) => attributes.includes(id);
  const conflicts =
    state.trouble?.conflicts.filter((conflict) => concerns(conflict) && !conflict.over_budget) ?? [];
  return [...conflicts.flatMap(reasons).filter(concerns), ...(state.check?.notes.filter(concerns) ?? [])];
}
