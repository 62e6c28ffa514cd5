"""How good each part is for a shopper's purposes, by the product's merits.

A build's goodness is the weighted geometric mean of its measures. Its logarithm is a sum over the parts, in
which each doubling counts alike, so that returns diminish and no part runs far ahead of the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf

import numpy as np

from pickwell.catalog.evaluator import Build, Floats
from pickwell.catalog.expression import references
from pickwell.catalog.measures import Measured, PartFormulas
from pickwell.catalog.model import NONE_ID, Merit, Product

LEAST_SHARE = 0.02
"""A measure of zero counts as this share of the median, so that its logarithm is finite."""
PURPOSE_SETS_KEPT = 64


@dataclass(frozen=True, eq=False)
class Valued:
    """One merit, as some purposes value it."""

    merit: Merit
    measured: Measured
    weight: float
    gains: Floats
    """What each value of the attribute adds to the logarithm of the goodness."""


class Goodness:
    """Knows only the merits that this catalogue's specs can measure."""

    def __init__(self, product: Product) -> None:
        self._purposes, formulas = product.purposes, PartFormulas(product)
        weighted = {id_ for purpose in product.purposes for id_, weight in purpose.weights.items() if weight}
        self._measures = [
            (merit, measured)
            for merit in product.merits
            if merit.id in weighted and (measured := formulas.measure(merit.measures))
        ]
        conditions = [formulas.parser.rule(purpose.when) for purpose in product.purposes]
        self._conditions = [formulas.evaluator.compile(condition) for condition in conditions]
        read = {reference.attribute for condition in conditions for reference in references(condition)}
        self.facts = [at for at, attribute in enumerate(product.attributes) if attribute.id in read]
        """The attributes that decide the purposes. The first is the main one."""
        self.judged = sorted({measured.attribute for _, measured in self._measures})
        self.usual_prices = {
            measured.attribute: measured.numbers * 10**product.decimals
            for formula in product.usual_prices.values()
            if (measured := formulas.measure([formula]))
        }
        self.can_judge_speed = any(measured.from_specs for _, measured in self._measures)
        """Whether the goal `fastest` means more than "dearest"."""
        if not self.judged and product.performance:
            self.can_judge_speed = _is_ever_known(formulas, product.performance)
        self.valued = lru_cache(PURPOSE_SETS_KEPT)(self._valued)

    def purposes(self, facts: Build) -> tuple[int, ...]:
        """The positions of the purposes that hold. An open fact reads as its first value."""
        answers = [max(value, 0) for value in facts]
        return tuple(position for position, holds in enumerate(self._conditions) if holds(answers) == 1)

    def _valued(self, positions: Sequence[int]) -> list[Valued]:
        """Of several purposes, the most demanding sets each merit's weight, and how much of it is enough."""
        purposes = [self._purposes[position] for position in positions]
        weights = [max((p.weights.get(m.id, 0) for p in purposes), default=0) for m, _ in self._measures]
        found = []
        for (merit, measured), weight in zip(self._measures, weights, strict=True):
            if weight:
                enough = max((p.enough[merit.id] for p in purposes if merit.id in p.enough), default=inf)
                least = LEAST_SHARE * float(np.median(measured.numbers)) or LEAST_SHARE
                counted = np.maximum(np.minimum(measured.numbers, enough) + merit.base, least)
                share = weight / sum(weights)
                found.append(Valued(merit, measured, share, share * np.log(counted / counted.max())))
        return found


def _is_ever_known(formulas: PartFormulas, computed: str) -> bool:
    """Whether every spec that the formula reads is known of some part."""
    for reference in references(formulas.parser.name(computed).node):
        values = formulas.parser.properties.attributes[reference.attribute].values
        of_parts = formulas.evaluator.column(reference)[values[0].id == NONE_ID :]
        if len(of_parts) and np.isnan(of_parts).all():
            return False
    return True
