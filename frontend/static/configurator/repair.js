// Why a value does not fit, and the priced ways to keep it. Nothing changes until the shopper accepts one.

import { api } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { openDialog, waiting } from "../shared/widgets.js";
import { merged } from "./address.js";
import { lookUp, valueOf } from "./catalogue.js";
import { difference, price } from "./describe.js";
import { note, reasons, refusal } from "./notes.js";
import { question, state } from "./store.js";
import { sweepingChange } from "./sweeping-change.js";

/** With no attribute, repairs selections that already contradict each other. */
export async function openRepair(attribute, value, onAccepted) {
  const { product, selections, budget } = state;
  const keep = attribute ? { [attribute.id]: value.id } : {};
  const wanted = merged(selections, keep);
  const body = h(".stack", { "aria-live": "polite" }, waiting("Looking for ways to make it fit…"));
  const dialog = openDialog({
    title: attribute ? `${attribute.label}: ${value.label} does not fit yet` : "Make your choices fit",
    className: "repair",
    body,
    footer: h("button.button", { onclick: () => dialog.close() }, "Cancel"),
  });

  function offer(heading, lines, cost, choices) {
    function accept() {
      dialog.close();
      sweepingChange(choices, "The fix is applied.");
      onAccepted?.();
    }
    return h(
      "li.card.fix",
      h(".grow", h("h4", heading), lines),
      h(".fix-action", cost, h("button.button.primary", { onclick: accept }, "Accept")),
    );
  }

  function swap([id, replacement]) {
    const changed = product.byId.get(id);
    return h(
      "p.swap",
      h("span.small.muted", changed.label),
      h(
        "span",
        h("del", valueOf(changed, selections[id]).label),
        " ",
        icon("next"),
        h("span.visually-hidden", "becomes"),
        " ",
        h("b", valueOf(changed, replacement).label),
      ),
    );
  }

  /** A repair that costs more than the budget, or an unknown sum, moves the budget too. */
  function repair({ changes, price: total, price_difference: extra }) {
    const swaps = Object.entries(changes);
    const cost =
      total != null &&
      h(
        "p.number",
        swaps.length + Object.keys(keep).length > 0 && extra != null && h("b", difference(extra)),
        h("span.small.muted", `Total ${price(total)}`),
      );
    const steps = swaps.length ? `Change ${plural(swaps.length, "choice")}` : "Keep your other choices";
    const choices = { selections: merged(wanted, changes) };
    if (!overBudget(total)) return offer(steps, swaps.map(swap), cost, choices);
    const heading = `${steps} and ${total == null ? "drop the budget" : `raise the budget to ${price(total)}`}`;
    return offer(heading, swaps.map(swap), cost, { ...choices, budget: total });
  }

  const overBudget = (total) => budget != null && (total == null || total > budget);
  const ask = (limit) => api("/configurator/repair", { body: question({ keep, budget: limit }) });

  try {
    const [{ conflicts, repairs, undecided }, unlimited] = await Promise.all([
      ask(budget),
      budget != null && ask(null),
    ]);
    const best = unlimited?.repairs?.[0];
    if (best && overBudget(best.price)) repairs.push(best);
    await lookUp(
      product,
      repairs.flatMap(({ changes }) => Object.entries(changes)),
    );
    fill(
      body,
      conflicts.map(explain),
      repairs.length > 0 && [
        h("h3", attribute ? "Ways to keep it" : "Ways to fix it"),
        h("ul.plain.stack", repairs.map(repair)),
      ],
      undecided
        ? h("p.muted", "The search ran out of time, so there may be other ways.")
        : !repairs.length && h("p", "No change to your other choices makes this possible."),
    );
  } catch (error) {
    fill(body, refusal(error));
  }

  function explain(conflict) {
    const earlier = conflict.attributes
      .filter((id) => id in selections && id !== attribute?.id)
      .map((id) => product.byId.get(id));
    const names = earlier.map((other) =>
      h("span.badge.gold", icon("lock"), `${other.label}: ${valueOf(other, selections[other.id]).label}`),
    );
    return h(
      ".stack.conflict",
      reasons(conflict).map((reason) => note(reason, "repair")),
      names.length > 0 && h("p.row.small.muted", "Because you chose", names),
    );
  }
}
