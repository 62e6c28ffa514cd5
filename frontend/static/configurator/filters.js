// Search, sorting and filters above a long list. The filters come from the attribute's key specs.

import { fill, h } from "../shared/dom.js";
import { number } from "../shared/format.js";

const MOST_QUERY_CHARACTERS = 500;

const choice = (value, label) => h("option", { value }, label);

function range({ property, label, unit, minimum, maximum }) {
  const bound = (word, sign, placeholder) =>
    h("input", {
      type: "number",
      step: "any",
      placeholder: number(placeholder),
      "aria-label": `${label} ${word}`,
      "data-filter": property + sign,
    });
  return h(
    ".field",
    h("span", unit ? `${label} (${unit})` : label),
    h(".row", bound("from", ">=", minimum), "–", bound("to", "<=", maximum)),
  );
}

function menu({ property, label, choices }) {
  const options = choices.map(({ value, count }) => choice(value, `${value} (${number(count)})`));
  return h(
    "label.field",
    h("span", label),
    h("select", { "data-filter": `${property}=` }, choice("", "Any"), options),
  );
}

/** `start` is the search to begin with. */
export function filterControls(attribute, changed, start) {
  const search = h("input", {
    type: "search",
    maxlength: MOST_QUERY_CHARACTERS,
    placeholder: "Search",
    value: start?.q,
    "aria-label": `Search ${attribute.label}`,
  });
  const priced = [...attribute.known.values()].some(({ price }) => price > 0);
  const byPrice = priced && [choice("price", "Lowest price"), choice("-price", "Highest price")];
  const sort = h(
    "select",
    { "aria-label": "Sort by" },
    choice("", "Sort by…"),
    byPrice,
    choice("label", "Name"),
  );
  const fitting = h("input", { type: "checkbox" });
  const facets = h(".grid.facets", { hidden: true });
  const toggle = h(
    "button.button.small",
    { "aria-expanded": false, hidden: true, onclick: toggleFacets },
    "Filters",
  );
  const element = h(
    ".row.filters",
    { oninput: edited },
    search,
    sort,
    toggle,
    h("label.row", fitting, "Only what fits"),
    facets,
  );
  let offered = false;

  const filters = () =>
    [...facets.querySelectorAll("[data-filter]")]
      .filter(({ value }) => value)
      .map(({ dataset, value }) => dataset.filter + value);

  function toggleFacets() {
    toggle.ariaExpanded = facets.hidden;
    facets.hidden = !facets.hidden;
  }

  function drawToggle() {
    const active = filters().length;
    fill(toggle, "Filters", active > 0 && h("span.badge.accent", active));
  }

  function edited() {
    drawToggle();
    changed();
  }

  function offer(all) {
    if (offered) return;
    offered = true;
    const ranges = all.filter(({ minimum, maximum }) => minimum < maximum);
    fill(
      facets,
      all.map((facet) => (ranges.includes(facet) ? range(facet) : facet.choices.length > 1 && menu(facet))),
    );
    for (const field of facets.querySelectorAll("[data-filter]")) {
      const { filter } = field.dataset;
      field.value = start?.filter?.find((condition) => condition.startsWith(filter))?.slice(filter.length) ?? "";
    }
    drawToggle();
    toggle.hidden = !facets.children.length;
    sort.append(
      ...ranges.flatMap(({ property, label }) => [
        choice(`-${property}`, `${label}: high to low`),
        choice(property, `${label}: low to high`),
      ]),
    );
  }

  const query = () => ({
    q: search.value,
    sort: sort.value || null,
    fitting_only: fitting.checked,
    filter: offered ? filters() : (start?.filter ?? []),
  });
  return { element, offer, query };
}
