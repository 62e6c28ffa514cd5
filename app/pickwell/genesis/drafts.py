"""Artificial profiles under way, which take one facet at a time. A bundle is one value, in some count."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.catalog.facets import Bundle, Facets, Positions
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.lowering import LONG_LIST
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.faceted import Faceted
from pickwell.genesis.inference import draw
from pickwell.genesis.prior import Prior

MOST_LISTINGS = 4
"""A bundle's valid value may fit in no count that is tried, so a draft must give up at some point."""
ROWS_PER_PULSE = 64


class FacetDrafts:
    """With `mixing`, for a product in which one value of a bundle will not do, the cheapest mix is taken."""

    def __init__(
        self,
        configurator: Configurator,
        facets: Facets,
        prior: Prior,
        size: int,
        rng: np.random.Generator,
        pulse: Callable[[], None],
        mixing: bool,
    ) -> None:
        self._configurator, self._facets, self._prior = configurator, facets, prior
        self._drafts, self._rng, self._is_mixing = configurator.drafts(size), rng, mixing
        self._pulse, self._listings = pulse, Counter[tuple[int, int]]()
        self._has_chosen = np.zeros((size, facets.leading), np.bool_)
        self.is_bundle = np.isin(np.arange(facets.leading), list(facets.bundles))
        self.turns = np.zeros(facets.leading, np.int64)
        """Lower ones are picked first. What may be hidden waits, or its habits would decide that it shows."""
        for position, attribute in enumerate(facets.written.attributes):
            self.turns[facets.of[attribute.id]] = (position + 1) * (attribute.show_if is not None)
        # While many units are open, each other pick is a knapsack problem.
        self.turns[[main for main, b in facets.bundles.items() if b.is_large and not self.turns[main]]] = -1

    def try_choose(self, rows: Positions, facets: Positions, values: Positions) -> Mask:
        """As `Drafts.try_choose`. A row that tries a bundle tries nothing else in that call."""
        kept, single = np.zeros(len(rows), np.bool_), ~self.is_bundle[facets]
        variables = self._facets.variables[facets[single]]
        kept[single] = self._drafts.try_choose(rows[single], variables, values[single])
        for main, bundle in self._facets.bundles.items():
            if (own := facets == main).any():
                parts = values[own] - bundle.first_part
                kept[own] = self._drafts.has_build if self._is_mixing else self._try(bundle, rows[own], parts)
        self._has_chosen[rows[kept], facets[kept]] = True
        return kept

    def valid(self, row: int, facet: int, deadline: Deadline) -> Mask:
        solver, starts = Faceted(self._configurator, self._facets, deadline=deadline), self._facets.starts
        self._listings[row, facet] += int(self.is_bundle[facet])
        if self._listings[row, facet] > MOST_LISTINGS:
            return np.zeros(starts[facet + 1] - starts[facet], np.bool_)
        choices, own = self._drafts.choices[row], slice(starts[facet], starts[facet + 1])
        bundle = self._facets.bundles.get(facet)
        if bundle and self._listings[row, facet] < MOST_LISTINGS and self._is_usually_single(bundle):
            # To prove that a part fits in no mix with thousands of others takes a hundred times as long.
            single = choices.copy()
            single[bundle.variables[1:]] = 0
            if (valid := solver.fits(single, [facet]).valid[own])[bundle.first_part :].any():
                return valid
        return solver.fits(choices, [facet]).valid[own]

    def builds(self) -> Choices:
        """The drafts that have every facet. A text is as short as it can be."""
        builds = self._drafts.choices.compress(self._has_chosen.all(axis=1), axis=0)
        for row in np.flatnonzero((builds == OPEN).any(axis=1)).tolist():
            builds[row] = self._configurator.cheapest(builds[row])
        return builds

    def _is_usually_single(self, bundle: Bundle) -> bool:
        """Whether most shoppers take one unit, from a long list."""
        is_long = bundle.in_slots and len(bundle.source.values) > LONG_LIST
        return is_long and bool(self._prior.ties[bundle.amounts[0]].shares[1] > 0.5)

    def _try(self, bundle: Bundle, rows: Positions, parts: Positions) -> Mask:
        """In a count that is drawn or, if the prior does not state the counts, in any other that fits."""
        shares = self._prior.ties[bundle.amounts[0]].shares[1:]
        counts = 1 + draw(np.tile(shares[:, None], len(rows)), self._rng)[:, None]
        if bundle.kinds[0] not in self._prior.counted:
            counts = np.hstack([counts, np.where(bundle.counts == counts, OPEN, bundle.counts)])
        counts[parts < 0] = OPEN
        counts[parts < 0, 0] = 0
        pieces = (slice(start, start + ROWS_PER_PULSE) for start in range(0, len(rows), ROWS_PER_PULSE))
        return np.concatenate([self._place(bundle, rows[own], parts[own], counts[own]) for own in pieces])

    def _place(self, bundle: Bundle, rows: Positions, parts: Positions, counts: Positions) -> Mask:
        self._pulse()
        solver = Faceted(self._configurator, self._facets)
        found = solver.first_fitting(bundle, self._drafts.choices[rows], parts, counts)
        fits: Mask = found != OPEN
        held = bundle.placed(parts[fits, None], found[fits, None])
        if bundle.is_large:
            for row, own in zip(rows[fits].tolist(), held, strict=True):
                self._drafts.choose_together(row, bundle.variables, own)
            return fits
        # The units go first, so that the draft's witness has them while it gives up its own.
        order = np.argsort(held == 0, axis=1, kind="stable")
        self._drafts.try_choose(rows[fits, None], bundle.variables[order], np.take_along_axis(held, order, 1))
        return fits
