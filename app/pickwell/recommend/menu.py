"""What advice chooses from: each leading facet's values, and a bundle's in each count that is advised."""

import numpy as np

from pickwell.catalog.facets import Facets, Positions
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.lowering import times
from pickwell.configurator.optimiser import Offers
from pickwell.genesis.prior import Prior
from pickwell.recommend.value_layout import Floats, ValueLayout

UNLIKELY_COUNT = 1e-3


class Menu:
    """*Picks* have an offer for each leading facet. A bundle's run through its parts once per count."""

    def __init__(self, facets: Facets, prior: Prior, prices: Floats) -> None:
        self.facets, leading = facets, facets.product.attributes[: facets.leading]
        codes = [np.arange(len(facet.values)) for facet in leading]
        counts, shares = [np.ones(len(own), np.int64) for own in codes], [np.ones(len(own)) for own in codes]
        for main, bundle in facets.bundles.items():
            none, parts = np.zeros(bundle.first_part, np.int64), codes[main][bundle.first_part :]
            codes[main] = np.append(none, np.tile(parts, len(bundle.counts)))
            counts[main] = np.append(none, np.repeat(bundle.counts, len(parts)))
            chances = prior.ties[bundle.amounts[0]].shares[bundle.counts] + 1e-12
            chances = np.maximum(chances / chances.sum(), UNLIKELY_COUNT)
            shares[main] = np.append(none + 1, np.repeat(chances, len(parts)))
        self.layout = layout = ValueLayout(
            [facet.id for facet in leading], [("",) * len(own) for own in codes]
        )
        self.codes: Positions = np.concatenate([*codes, np.arange(0)])
        self.values = self.codes + layout.spread(facets.starts[: facets.leading])
        """By offer: its facet's value, on the facets' flat axis."""
        self.counts: Positions = np.concatenate([*counts, np.arange(0)])
        self.count_shares: Floats = np.concatenate([*shares, []])
        self.has_stated_counts = np.isin(np.arange(facets.leading), list(prior.counted))
        self.prices = prices[self.values] * self.counts
        self.offers = self._offers()
        self.defaults = self.picks(facets.placed(facets.defaults, closed=False))

    def picks(self, choices: Choices) -> Choices:
        """Of the solver's choices. A bundle counts as its main value, in the nearest count on offer."""
        codes = self.facets.read(choices)
        picks = codes[: self.facets.leading].copy()
        for main, bundle in self.facets.bundles.items():
            if codes[main] >= bundle.first_part:
                picks[main] += (
                    len(bundle.source.values) * np.abs(bundle.counts - codes[bundle.amounts[0]]).argmin()
                )
        return picks

    def facet_codes(self, picks: Choices) -> Choices:
        """For one set of picks, or for rows of them."""
        if self.facets.is_plain:
            return picks
        codes = np.full((*picks.shape[:-1], len(self.facets.is_fact)), OPEN, np.int32)
        offers, is_open = picks + self.layout.starts, picks == OPEN
        codes[..., : self.facets.leading] = np.where(is_open, OPEN, self.codes[offers])
        for main, bundle in self.facets.bundles.items():
            codes[..., bundle.amounts[0]] = np.where(is_open[..., main], OPEN, self.counts[offers[..., main]])
        return codes

    def of(self, facet: int) -> tuple[Positions, Positions]:
        """The codes and counts of its offers."""
        return self.codes[self.layout.span(facet)], self.counts[self.layout.span(facet)]

    def label(self, facet: int, pick: int) -> str:
        offer = self.layout.starts[facet] + pick
        label = self.facets.product.attributes[facet].values[self.codes[offer]].label
        return times(max(int(self.counts[offer]), 1), label)

    def _offers(self) -> Offers:
        facets, layout = self.facets, self.layout
        variables, values, spans = (
            layout.spread(facets.variables),
            self.codes.copy(),
            np.ones_like(self.codes),
        )
        heads = np.arange(len(facets.lowered.attributes))
        for main, bundle in facets.bundles.items():
            own = layout.span(main)
            parts, heads[bundle.variables] = self.codes[own] - bundle.first_part, bundle.variables[0]
            if bundle.in_slots:
                values[own], spans[own] = parts + 1, np.maximum(self.counts[own], 1)
            else:
                variables[own], values[own] = bundle.variables[np.maximum(parts, 0)], self.counts[own]
        return Offers(variables, values.astype(np.int64), spans.astype(np.int64), heads)
