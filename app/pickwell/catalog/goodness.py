"""How good each part is for a shopper's purposes, by the product's merits.

A build's goodness is the weighted geometric mean of its measures. Its logarithm is a sum over the parts, in
which each doubling counts alike, so that returns diminish and no part runs far ahead of the others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from pickwell.base.caching import cached_method
from pickwell.catalog.evaluator import Evaluator, Floats
from pickwell.catalog.expression import references
from pickwell.catalog.facets import Facets
from pickwell.catalog.lowering import OPEN, Choices, source_of
from pickwell.catalog.measures import Measured, PartFormulas
from pickwell.catalog.model import Merit, Product
from pickwell.catalog.parser import Parser

LEAST_SHARE = 0.02
"""A measure of zero counts as this share of the median, so that its logarithm is finite."""
PURPOSE_SETS_KEPT, ANSWER_SETS_KEPT = 64, 1_024


@dataclass(frozen=True, eq=False)
class Valued:
    """One merit, as some purposes value it."""

    merit: Merit
    facet: int
    measured: Measured
    weight: float
    enough: float
    gains: Floats
    """What each of the facet's offers adds to the logarithm of the goodness."""


class Goodness:
    """Knows only the merits that this catalogue's specs can measure.

    It speaks of a leading facet's *offers*: its values, and a bundle's parts once for each of its counts.
    """

    def __init__(self, product: Product) -> None:
        self._purposes, self.facets, formulas = product.purposes, Facets(product), PartFormulas(product)
        weighted = {id_ for purpose in product.purposes for id_, weight in purpose.weights.items() if weight}
        self._measures = [
            (merit, measures)
            for merit in product.merits
            if merit.id in weighted and (measures := dict(self._measured(formulas, merit.measures)))
        ]
        parser = Parser(lowered := self.facets.lowered)
        conditions = [parser.rule(purpose.when) for purpose in product.purposes]
        self._conditions = list(map(Evaluator(lowered, parser.properties).compile, conditions))
        read = {reference.attribute for condition in conditions for reference in references(condition)}
        deciding = [
            facet
            for facet in range(self.facets.leading)
            if any(lowered.attributes[variable].id in read for variable in self.facets.variables_of(facet))
        ]
        bundles = [self.facets.bundles[facet] for facet in deciding if facet in self.facets.bundles]
        self._deciding = np.array([*deciding, *(f for b in bundles for f in b.kinds + b.amounts)], np.intp)
        self._holding = cached_method(self._holding_for, ANSWER_SETS_KEPT)
        self.facts = [facet for facet in deciding if self.facets.is_fact[facet]]
        """The facets that decide the purposes. The first is the main one."""
        self.judged = sorted({facet for _, measures in self._measures for facet in measures})
        self.usual_prices = {
            facet: measured.numbers * 10**product.decimals
            for formula in product.usual_prices.values()
            for facet, measured in self._measured(formulas, [f"sum({formula})"])
        }
        self.can_judge_speed = any(m.from_specs for _, measures in self._measures for m in measures.values())
        """Whether the goal `fastest` means more than "dearest"."""
        if not self.judged and product.performance:
            self.can_judge_speed = _is_ever_known(formulas, product.performance)
        self.valued = cached_method(self._valued, PURPOSE_SETS_KEPT)

    def purposes(self, codes: Choices) -> tuple[int, ...]:
        """The positions of the purposes that hold. An open fact reads as its default, or its first value."""
        return self._holding(tuple(np.take(codes, self._deciding).tolist()))

    def _holding_for(self, deciding: Sequence[int]) -> tuple[int, ...]:
        facets, codes = self.facets, self.facets.defaults.copy()
        codes[self._deciding] = deciding
        answers = facets.placed(np.where(codes == OPEN, facets.defaults, codes)).clip(0).tolist()
        return tuple(position for position, holds in enumerate(self._conditions) if holds(answers) == 1)

    def _measured(self, formulas: PartFormulas, texts: Sequence[str]) -> Iterator[tuple[int, Measured]]:
        """By offer, for each facet of the attribute that the formulas read."""
        if (one := formulas.measure(texts)) is None or not (own := self.facets.of[one.attribute]):
            return
        source = source_of(self.facets.product.attributes[own[0]])
        if (bundle := self.facets.bundles.get(own[0])) is None and not source.quantity:
            yield own[0], one
            return
        counts = bundle.counts.tolist() if bundle else range(1, source.most_of_one + 1)
        by_count = [one if count == 1 else formulas.measure(texts, count) or one for count in counts]
        numbers = np.array([measured.numbers[1:] for measured in by_count])
        doubts = np.array([measured.doubts[1:] for measured in by_count])
        if bundle:
            numbers, doubts = (np.pad(a.ravel(), (bundle.first_part, 0)) for a in (numbers, doubts))
            yield own[0], replace(one, numbers=numbers, doubts=doubts)
            return
        numbers, doubts = (np.pad(array, ((1, 0), (0, 0))).T for array in (numbers, doubts))
        for box in np.flatnonzero(numbers.any(axis=1)).tolist():
            yield own[box], replace(one, numbers=numbers[box], doubts=doubts[box])

    def _valued(self, positions: Sequence[int]) -> list[Valued]:
        """Of several purposes, the most demanding sets each merit's weight, and how much of it is enough."""
        purposes = [self._purposes[position] for position in positions]
        weights = [max((p.weights.get(m.id, 0) for p in purposes), default=0) for m, _ in self._measures]
        found = []
        for (merit, measures), weight in zip(self._measures, weights, strict=True):
            enough = max((p.enough[merit.id] for p in purposes if merit.id in p.enough), default=inf)
            total = sum(float(measured.numbers.max()) for measured in measures.values())
            for facet, measured in measures.items() if weight else ():
                # Tick boxes add up, but each is judged on its own: as if half of the others were there.
                others = total - float(measured.numbers.max())
                least = LEAST_SHARE * float(np.median(measured.numbers)) or LEAST_SHARE
                beside = min(others, enough) / 2
                counted = np.maximum(np.minimum(measured.numbers + beside, enough) + merit.base, least)
                share = weight / sum(weights)
                gains = share * np.log(counted / counted.max())
                own_share = share * (1 - others / (total or 1))
                found.append(Valued(merit, facet, measured, own_share, enough, gains))
        return found


def _is_ever_known(formulas: PartFormulas, computed: str) -> bool:
    """Whether every spec that the formula reads is known of some part."""
    for reference in references(formulas.parser.name(computed).node):
        attribute = formulas.parser.properties.attributes[reference.attribute]
        of_parts = formulas.evaluator.column(reference)[attribute.starts_with_none :]
        if len(of_parts) and np.isnan(of_parts).all():
            return False
    return True
