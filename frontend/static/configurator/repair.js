// Why a value does not fit, and the priced ways to keep it. Nothing changes until the shopper accepts one.

import { api } from "../shared/api.js";
import { $, fill, h } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { icon } from "../shared/icons.js";
import { notice, openDialog, toast, waiting } from "../shared/widgets.js";
import { lookUp, valueOf } from "./catalogue.js";
import { difference, isPart, price, selectionWords } from "./describe.js";
import { differenceRow, differences } from "./differences.js";
import { note, reasons, refusal } from "./notes.js";
import { searchWords } from "./restrictions.js";
import { counts, isEmpty, merged, NONE, without } from "./selections.js";
import { adopted, askCheck, question, state } from "./store.js";
import { sweepingChange } from "./sweeping-change.js";

function wishWords(attribute, kept) {
  if (attribute.kind === "text") return "this text";
  const isLeftOut = typeof kept === "object" && isEmpty(attribute, kept) && Object.keys(kept).length === 1;
  return isLeftOut ? `leaving out ${valueOf(attribute, Object.keys(kept)[0]).label}` : selectionWords(attribute, kept);
}

/**
 * Makes room for what is `kept` of an attribute; for a quantity, that is the counts of some values. The selections
 * that it hides are `dropped`. With no attribute, repairs selections that already contradict each other.
 * On a slow line the wish may be past by now, and then it does not interrupt.
 */
export function openRepair(attribute, kept, { dropped = [], done, isPast } = {}) {
  const title = attribute ? `${attribute.label}: ${wishWords(attribute, kept)} does not fit yet` : "Make your choices fit";
  if (isPast && (isPast() || $("dialog[open]"))) {
    const show = h("button.link.fixes", { onclick: () => openRepair(attribute, kept, { dropped }) }, "Show fixes");
    return toast(`${title}.`, show);
  }
  const { product, budget, among } = state;
  const isCounted = attribute?.kind === "quantity" && typeof kept === "object";
  const reopened = isCounted && state.selections[attribute.id] === NONE ? [attribute.id] : [];
  const selections = without(state.selections, [...dropped, ...reopened]);
  const keep = attribute ? { [attribute.id]: kept } : {};
  const wanted = merged(selections, isCounted ? { [attribute.id]: merged(counts(selections[attribute.id]), kept) } : keep);
  const body = h(".stack", { "aria-live": "polite" }, waiting("Looking for ways to make it fit…"));
  const dialog = openDialog({
    title,
    className: "repair",
    body,
    footer: h("button.button", { onclick: () => dialog.close() }, "Cancel"),
  });

  function offer(heading, lines, cost, choices) {
    function accept() {
      dialog.close();
      sweepingChange(choices, "The fix is applied.");
      done?.();
    }
    return h(
      "li.card.fix",
      h(".grow", h("h4", heading), lines),
      h(".fix-action", cost, h("button.button.primary", { onclick: accept }, "Accept")),
    );
  }

  /** Where the selections contradict each other, there is no build to compare with. */
  function swap([id, replacement]) {
    const changed = product.byId.get(id);
    return { id, label: changed.label, before: selectionWords(changed, selections[id]), after: selectionWords(changed, replacement) };
  }

  function liftedFilter(id) {
    const held = product.byId.get(id);
    return h("p.swap", h("span.small.muted", held.label), h("del", `Only ${searchWords(held, among[id])}`));
  }

  const linesOf = (more) => askCheck({ attributes: [], lines: true, ...more });

  /** Shows what the page will show once it is accepted. A repair above the budget, or of unknown price, moves the budget too. */
  async function repair({ changes, price: least, note: warning, lifted = [], owning }, before) {
    const choices = { selections: merged(without(wanted, Object.keys(changes)), adopted(changes)), among: without(among, lifted) };
    if (owning) choices.owned = owning;
    if (overBudget(least)) choices.budget = least;
    const { price: total, lines } = await linesOf(choices);
    const rows = before.lines && lines ? differences(before.lines, lines) : Object.entries(changes).map(swap);
    const isChosen = ({ id }) => id in changes || id in keep;
    const following = rows.filter((row) => !isChosen(row));
    const extra = total == null || before.price == null ? null : total - before.price;
    const cost =
      total != null && h("p.number", rows.length > 0 && extra != null && h("b", difference(extra)), h("span.small.muted", `Total ${price(total)}`));

    const count = Object.keys(changes).length;
    const changing = count ? `Change ${plural(count, "choice")}` : "Keep your other choices";
    const steps = owning ? "I own this one already" : lifted.length ? `${changing}, and drop ${plural(lifted.length, "filter")}` : changing;
    const heading = overBudget(least) ? `${steps} and ${least == null ? "drop the budget" : `raise the budget to ${price(least)}`}` : steps;
    const content = [
      warning && notice("warning", warning),
      rows.filter(isChosen).map(differenceRow),
      lifted.map(liftedFilter),
      following.length > 0 && [h("h5", "This changes too"), following.map(differenceRow)],
    ];
    return offer(heading, content, cost, choices);
  }

  const overBudget = (total) => budget != null && (total == null || total > budget);
  // More units of a part that is owned are all bought.
  const owned = question({ selections }).owned.filter((id) => !(isCounted && id === attribute.id));
  const ask = (more) => api("/configurator/repair", { body: question({ selections, keep, owned, ...more }) });

  /** The best repair without one of the filters, or failing that without all, where it takes fewer changes than with them. */
  async function withoutFilters(best) {
    const size = (found) => (found ? Object.keys(found.changes).length : Infinity);
    const held = Object.keys(among);
    for (const lifted of [...held.map((id) => [id]), ...(held.length > 1 ? [held] : [])]) {
      const [found] = (await ask({ among: without(among, lifted) })).repairs;
      if (size(found) < size(best)) return { ...found, lifted };
    }
  }

  /** A part that only its stock rules out is of use to a shopper who has it. */
  async function asOwned() {
    if (attribute?.kind !== "choice" || !isPart(attribute, kept) || valueOf(attribute, kept).in_stock) return;
    const owning = [...new Set([...owned, attribute.id])];
    const [found] = (await ask({ selections: wanted, owned: owning })).repairs;
    return found && { ...found, owning };
  }

  async function load() {
    const [{ conflicts, repairs, undecided }, unlimited, shown] = await Promise.all([
      ask(),
      budget != null && ask({ budget: null }),
      state.check?.consistent && !state.pending ? state.check : linesOf({ budget: null }),
    ]);
    const best = unlimited?.repairs?.[0];
    const others = await Promise.all([withoutFilters(repairs[0]), asOwned()]);
    if (best && overBudget(best.price)) repairs.push(best);
    repairs.push(...others.filter(Boolean));
    await lookUp(
      product,
      repairs.flatMap(({ changes }) => Object.entries(changes)),
    );
    const offers = await Promise.all(repairs.map((found) => repair(found, shown)));
    // The budget is one obstacle, however many sets of choices exceed it.
    const obstacles = conflicts.filter((conflict) => !conflict.over_budget || conflict === conflicts.find((each) => each.over_budget));
    const said = new Set();
    fill(
      body,
      obstacles.map((conflict) => explain(conflict, said)),
      offers.length > 0 && [h("h3", attribute ? "Ways to keep it" : "Ways to fix it"), h("ul.plain.stack", offers)],
      undecided
        ? h("p.muted", "The search ran out of time, so there may be other ways.")
        : !repairs.length && h("p", "No change to your other choices makes this possible."),
    );
  }

  load().catch((error) => fill(body, refusal(error)));

  function explain(conflict, said) {
    const earlier = conflict.attributes
      .filter((id) => id in selections && id !== attribute?.id)
      .map((id) => product.byId.get(id));
    const names = earlier.map((other) =>
      h("span.badge.gold", icon("lock"), `${other.label}: ${selectionWords(other, selections[other.id])}`),
    );
    return h(
      ".stack.conflict",
      reasons(conflict).map((reason) => !said.has(reason.message) && said.add(reason.message) && note(reason, "repair")),
      names.length > 0 && h("p.row.small.muted", "Because you chose", names),
    );
  }
}
