"""What a value costs through the product's charges, as a wood does that is priced by the square metre."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pickwell.catalog.evaluator import Floats
from pickwell.catalog.facets import Facets, Positions
from pickwell.catalog.lowering import OPEN, Choices, source_of
from pickwell.catalog.rulebook import Rulebook

MOST_READ = 64
"""A charge that reads more variables, as a discount on the total does, says little about any one of them."""


@dataclass(frozen=True, eq=False)
class _Charge:
    variables: list[int]
    sharers: int
    """How many attributes it reads."""
    amounts: Callable[[Mapping[int, ArrayLike]], Floats]
    is_listed: Callable[[Mapping[int, ArrayLike]], Floats]


class Surcharges:
    """Asked about `codes` of one leading facet, which for a bundle come in these `counts`."""

    def __init__(self, facets: Facets, rulebook: Rulebook) -> None:
        self._facets = facets
        self._readers: dict[int, list[_Charge]] = {}
        """By variable."""
        for position, charge in enumerate(rulebook.charges):
            if len(scope := rulebook.scope(charge.expression)) <= MOST_READ:
                is_listed = rulebook.parser.charge(position).is_listed
                reader = _Charge(
                    sorted({*scope, *rulebook.scope(is_listed)}),
                    len({rulebook.variables.owners[variable] for variable in scope}),
                    rulebook.evaluator.compile_grid(charge.expression),
                    rulebook.evaluator.compile_grid(is_listed),
                )
                for variable in scope:
                    self._readers.setdefault(variable, []).append(reader)

    def within(self, build: Choices, facet: int, codes: Positions, counts: Positions) -> Floats | None:
        """The charges that depend on the facet, if any do, with the rest of the build as it is."""
        amounts = [amounts for amounts, _ in self._charges(build, facet, codes, counts)]
        return np.sum(amounts, axis=0) if amounts else None

    def usual(self, facet: int, codes: Positions, counts: Positions) -> Floats:
        """In a build of defaults. The attributes that a charge reads share its amount there."""
        surcharges = np.zeros(len(codes))
        for amounts, charge in self._charges(build := self._usual_build, facet, codes, counts):
            usual = np.nan_to_num(charge.amounts({v: build[v] for v in charge.variables}))
            others_share = float(usual) * (1 - 1 / charge.sharers)
            surcharges += amounts - min(others_share, amounts.min())
        return surcharges

    @cached_property
    def _usual_build(self) -> Choices:
        facets, codes = self._facets, np.maximum(self._facets.defaults, 0)
        for facet in facets.numbers:
            number = facets.product.attributes[facet]
            if facets.defaults[facet] == OPEN and not source_of(number).may_be_left_out:
                codes[facet] = len(number.values) // 2
        return facets.placed(codes).clip(0)

    def _charges(
        self, build: Choices, facet: int, codes: Positions, counts: Positions
    ) -> Iterator[tuple[Floats, _Charge]]:
        """Each that reads the facet, with its amounts. Where a grid has no price, its highest stands in."""
        own, held = self._facets.variables_of(facet).tolist(), codes[:, None]
        charges = dict.fromkeys(charge for variable in own for charge in self._readers.get(variable, ()))
        if charges and (bundle := self._facets.bundles.get(facet)):
            held = bundle.placed(held - bundle.first_part, counts[:, None])
        for charge in charges:
            read = {variable: build[variable] for variable in charge.variables}
            read |= dict(zip(own, held.T, strict=True))
            amounts = charge.amounts(read)
            if (is_known := np.isfinite(amounts) & (charge.is_listed(read) == 1)).any():
                yield np.where(is_known, amounts, amounts[is_known].max()), charge
