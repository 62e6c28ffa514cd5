// Measures and texts, with what still fits.

import { debounce } from "../shared/api.js";
import { addStyles, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { choose } from "./choosing.js";
import { LOOKS, measure, rangeWords, status } from "./describe.js";
import { isHeldDown, prices } from "./follow-ups.js";
import { region } from "./region.js";
import { isWithin, lengthOf } from "./selections.js";
import { state } from "./store.js";
import { measureReadings } from "./typed-numbers.js";

await addStyles(import.meta.resolve("./fields.css"));

const TYPING_MS = 400;
const LONGEST_LINE = 80;
const DECIMALS = 6;

const fitting = (attribute) =>
  (isHeldDown(attribute) && prices.get(attribute.id)?.freed?.ranges) || state.check.attributes[attribute.id].ranges || [];

/** Keeps a field and the store in step. What is typed stands until it is taken, or a repair is declined. */
function bind(attribute, input, written) {
  const hint = h("p.small.hint", { id: `hint-${attribute.id}`, "aria-live": "polite" });
  input.setAttribute("aria-describedby", hint.id);
  input.ariaLabel = attribute.label;
  input.dataset.key = `field:${attribute.id}`;
  let shown = null;
  let fault = null;
  const field = {
    hint,
    fault: () => fault,
    refuse(words) {
      fault = words;
      input.ariaInvalid = Boolean(words);
    },
    async send(selection, fits, isTyping) {
      if (isTyping) shown = selection;
      if (selection !== state.selections[attribute.id]) await choose(attribute, selection, { fits: fits || undefined, burst: attribute.id });
      if (!isTyping) shown = null;
    },
    follow() {
      const selected = state.selections[attribute.id];
      if (selected === shown || state.deciding) return;
      shown = selected;
      input.value = selected === undefined ? "" : written(selected);
      field.refuse(null);
    },
  };
  return field;
}

function numberField(attribute) {
  const { id, label, min, max, step, unit } = attribute;
  const input = h("input", { inputmode: min < 0 ? "text" : "decimal", autocomplete: "off", maxlength: 40, onchange: typed });
  const slider = h("input", { type: "range", min, max, step, "aria-label": `Slide ${label}`, oninput: sliding, onchange: slid });
  const field = bind(attribute, input, (selected) => (typeof selected === "number" ? measure(selected) : ""));
  const box = h("label.measure", input, unit && h("span.muted", unit));
  const element = h(".number-control", box, slider, field.hint);
  const onStep = (amount) => Math.min(max, Number((min + Math.round((amount - min) / step) * step).toFixed(DECIMALS)));
  let rounded = null;

  async function send(amount) {
    field.refuse(null);
    await field.send(amount, amount === undefined || isWithin(fitting(attribute), amount));
    draw();
  }

  function typed() {
    const text = input.value.trim();
    if (!text) return send(undefined);
    const amounts = measureReadings(text, attribute).map((found) => Number(found.toFixed(DECIMALS)));
    const amount = amounts.find((found) => min <= found && found <= max);
    if (amount === undefined) {
      field.refuse(`Type a number from ${measure(min)} to ${measure(max, unit)}.`);
      return draw();
    }
    rounded = onStep(amount) === amount ? null : { from: amount, to: onStep(amount) };
    send(onStep(amount));
  }

  /** The slider stays within what fits. Typing can go beyond, and leads to repairs. */
  function sliding() {
    const [wanted, ranges] = [slider.valueAsNumber, fitting(attribute)];
    const from = state.selections[id] ?? state.check.attributes[id].default;
    const ends = ranges.flat().sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted));
    const isOneStep = Math.abs(wanted - from) < 1.5 * step;
    const onward = isOneStep && ends.find((end) => (end - from) * (wanted - from) > 0);
    if (ends.length && !isWithin(ranges, wanted)) slider.value = typeof onward === "number" ? onward : ends[0];
    input.value = measure(slider.valueAsNumber);
    slider.dataset.sliding = true;
  }

  function slid() {
    delete slider.dataset.sliding;
    send(onStep(slider.valueAsNumber));
  }

  const drawHint = region(field.hint, ({ fault, look, ranges, note }) =>
    fault
      ? h("span.fault", fault)
      : [
          look && status(look),
          h("span.range", ranges.length ? `Fits: ${rangeWords(ranges, unit)}` : "Nothing fits your other choices"),
          note ? h("b", `${measure(note.from)} is rounded to ${measure(note.to, unit)}`) : step !== 1 && h("span.muted", `In steps of ${measure(step, unit)}`),
        ],
  );

  function draw() {
    const [selected, ranges] = [state.selections[id], fitting(attribute)];
    // Nobody's height is the least that the shop allows, just because they have not given it.
    const fallback = attribute.about_shopper && attribute.default == null ? null : state.check.attributes[id].default;
    const current = typeof (selected ?? fallback) === "number" ? (selected ?? fallback) : null;
    const look = selected !== undefined ? "selected" : current !== null && "default";
    field.follow();
    input.placeholder = current === null ? (attribute.optional ? "Optional" : "") : measure(current);
    box.className = `measure ${LOOKS[look || "undecided"][0]}`;
    if (!slider.dataset.sliding && !state.deciding) slider.value = current ?? min;
    slider.ariaValueText = measure(slider.valueAsNumber, unit);
    const at = (amount, side) => `${(100 * (amount - min + side * step)) / (max - min + step)}%`;
    const stops = ranges.map(([lowest, highest]) => `var(--gap) 0 ${at(lowest, 0)}, var(--fit) 0 ${at(highest, 1)}, `);
    slider.style.setProperty("--track", `linear-gradient(to right, ${stops.join("")}var(--gap) 0 100%)`);
    drawHint({ fault: field.fault(), look, ranges, note: rounded?.to === selected && rounded });
  }
  return { element, draw };
}

function textField(attribute) {
  const { max_length: most, optional } = attribute;
  const input = h(most > LONGEST_LINE ? "textarea" : "input", {
    autocomplete: "off",
    dir: "auto",
    placeholder: optional ? "Optional" : "Type your text",
    "aria-required": !optional,
    onchange: () => send(false),
  });
  const field = bind(attribute, input, String);
  const element = h(".text-control", input, field.hint);
  const text = () => input.value.toWellFormed().replace(/(?!\n)\p{Cc}/gu, " ").trim();

  async function send(isTyping) {
    const length = lengthOf(text());
    const fits = isWithin(fitting(attribute), length);
    if (length > most || (isTyping && !fits)) return;
    await field.send(text() || undefined, fits, isTyping);
    draw();
  }
  const sendSoon = debounce(() => document.activeElement === input && send(true), TYPING_MS);
  input.addEventListener("input", () => {
    const excess = lengthOf(text()) - most;
    field.refuse(excess > 0 && `This is ${plural(excess, "character")} too long.`);
    draw();
    sendSoon();
  });

  const drawHint = region(field.hint, ({ fault, length, room }) => [
    h("span.muted", { "aria-hidden": true }, `${length} of ${plural(most, "character")}`),
    fault ? h("span.fault", fault) : room < most && h(length > room ? "span.fault" : "span.range", `${plural(room, "character fits", "characters fit")} your other choices`),
  ]);

  function draw() {
    field.follow();
    drawHint({ fault: field.fault(), length: lengthOf(text()), room: fitting(attribute).at(-1)?.[1] ?? most });
  }
  return { element, draw };
}

export const createControl = (attribute) => (attribute.kind === "number" ? numberField : textField)(attribute);
