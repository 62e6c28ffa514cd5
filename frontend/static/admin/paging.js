// Long lists: chips that filter them, and pages.

import { latest } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { notice } from "../shared/widgets.js";
import { call } from "./client.js";
import { button } from "./parts.js";

const PAGE_SIZE = 25;

export const capital = (word) => word[0].toUpperCase() + word.slice(1);
export const filled = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value));

/**
 * `wanted` is the query, which the caller keeps so that a change does not lose the admin's place.
 * The chips set its `field`. `draw` makes the rows of a page, and `all` counts the unfiltered list.
 */
export async function pagedList({ address, wanted, field, draw, empty, all }) {
  const newest = latest();
  const [chips, list] = [h(".row"), h(".card.stack")];
  async function load(changes) {
    Object.assign(wanted, changes);
    const page = await newest(() => call(address, { query: { ...filled(wanted), limit: PAGE_SIZE } }));
    const counts = { "": all?.(page) ?? Object.values(page.counts).reduce((sum, count) => sum + count, 0), ...page.counts };
    const total = counts[wanted[field]];
    if (wanted.offset && wanted.offset >= total) return load({ offset: 0 });
    const chip = ([value, count]) =>
      h(
        "button.chip",
        { type: "button", "aria-pressed": value === wanted[field], "data-key": `${field}-${value}`, onclick: () => filter({ [field]: value }) },
        `${capital(value || "all")} ${number(count)}`,
      );
    fill(chips, Object.entries(counts).map(chip));
    fill(list, total ? [draw(page), pager(wanted.offset, total, filter)] : h("p.empty", empty));
    return page;
  }
  const filter = (changes) => load({ offset: 0, ...changes }).catch((error) => fill(list, notice("danger", error.message)));
  return { chips, list, filter, first: await load() };
}

export function pager(offset, total, filter, size = PAGE_SIZE, [back, on] = ["Newer", "Older"]) {
  const turn = (label, to) => button(label, () => filter({ offset: to }), ".small", { disabled: to < 0 || to >= total, "data-key": label });
  const range = `${number(offset + 1)}–${number(Math.min(offset + size, total))} of ${number(total)}`;
  return total > size && h(".row.spread", turn(back, offset - size), h("span.muted.small", range), turn(on, offset + size));
}
