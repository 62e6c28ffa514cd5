// Why a value does not fit, and the priced ways to keep it. Nothing changes until the shopper accepts one.

import { api } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { notice, openDialog, toast } from "../shared/widgets.js";
import { merged } from "./address.js";
import { lookUp, valueOf } from "./catalogue.js";
import { difference, price } from "./describe.js";
import { note, reasons } from "./notes.js";
import { change, question, state } from "./store.js";

/** With no attribute, repairs selections that already contradict each other. */
export async function openRepair(attribute, value, onAccepted) {
  const { product, selections, budget } = state;
  const keep = attribute ? { [attribute.id]: value.id } : {};
  const wanted = merged(selections, keep);
  const body = h(".stack", { "aria-live": "polite" }, h("p.muted", "Looking for ways to make it fit…"));
  const dialog = openDialog({
    title: attribute ? `${attribute.label}: ${value.label} does not fit yet` : "Make your choices fit",
    className: "repair",
    body,
    footer: h("button.button", { onclick: () => dialog.close() }, "Cancel"),
  });

  function offer(heading, lines, cost, choices) {
    function accept() {
      dialog.close();
      change(choices);
      onAccepted?.();
      toast(`Done: ${heading.toLowerCase()}. Undo takes it back.`);
    }
    return h("li.card.fix", h(".grow", h("h4", heading), lines), h(".fix-action", cost, h("button.button.primary", { onclick: accept }, "Accept")));
  }

  function swap([id, replacement]) {
    const changed = product.byId.get(id);
    return h(
      "p.swap",
      h("span.small.muted", changed.label),
      h("span", h("del", valueOf(changed, selections[id]).label), " ", icon("next"), h("span.visually-hidden", "becomes"), " ", h("b", valueOf(changed, replacement).label)),
    );
  }

  function repair({ changes, price: total, price_difference: extra }) {
    const swaps = Object.entries(changes);
    const cost = total != null && h("p.number", extra != null && h("b", difference(extra)), h("span.small.muted", `${price(total)} in all`));
    const heading = swaps.length ? `Change ${plural(swaps.length, "choice")}` : "Keep all your other choices";
    return offer(heading, swaps.map(swap), cost, { selections: merged(wanted, changes) });
  }

  async function higherBudget() {
    const unlimited = question({ selections: wanted, budget: null, lists: false, attributes: [] });
    const { price: total } = await api("/configurator/check", { body: unlimited });
    const words = h("p.small.muted", `Keep every choice, with ${price(total)} instead of ${price(budget)}.`);
    return total > budget && offer("Raise the budget", words, null, { selections: wanted, budget: total });
  }

  try {
    const [{ conflicts, repairs }, raise] = await Promise.all([
      api("/configurator/repair", { body: question({ keep }) }),
      budget != null && higherBudget(),
    ]);
    await lookUp(product, repairs.flatMap(({ changes }) => Object.entries(changes)));
    const offers = [...repairs.map(repair), raise].filter(Boolean);
    fill(
      body,
      conflicts.map(explain),
      offers.length
        ? [h("h3", attribute ? "Ways to keep it" : "Ways to fix it"), h("ul.plain.stack", offers)]
        : h("p", "No change to your other choices makes this possible."),
    );
  } catch (error) {
    fill(body, notice("danger", error.message));
  }

  function explain(conflict) {
    const earlier = conflict.attributes.filter((id) => id in selections && id !== attribute?.id).map((id) => product.byId.get(id));
    const names = earlier.map((other) => h("span.badge.gold", icon("lock"), `${other.label}: ${valueOf(other, selections[other.id]).label}`));
    return h(".stack.conflict", reasons(conflict).map((reason) => note(reason, "repair")), names.length > 0 && h("p.row.small.muted", "Because you chose", names));
  }
}
