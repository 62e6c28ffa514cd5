"""What a value costs through the product's charges, as a wood does that is priced by the square metre."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from pickwell.catalog.evaluator import Floats
from pickwell.catalog.facets import Facets, Positions
from pickwell.catalog.lowering import OPEN, Choices, source_of
from pickwell.catalog.rulebook import Rulebook


class Surcharges:
    """Asked about `codes` of one leading facet, which for a bundle come in these `counts`."""

    def __init__(self, facets: Facets, rulebook: Rulebook) -> None:
        self._facets, self._rulebook = facets, rulebook

    def within(self, build: Choices, facet: int, codes: Positions, counts: Positions) -> Floats | None:
        """The charges that depend on the facet, if any do, with the rest of the build as it is."""
        amounts = [amounts for amounts, _ in self._charges(build, facet, codes, counts)]
        return np.sum(amounts, axis=0) if amounts else None

    def usual(self, facet: int, codes: Positions, counts: Positions) -> Floats:
        """In a build of defaults. The attributes that a charge reads share its amount there."""
        surcharges = np.zeros(len(codes))
        for amounts, others_share in self._charges(self._usual_build, facet, codes, counts):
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
    ) -> Iterator[tuple[Floats, float]]:
        """Each that reads the facet, at its highest where a grid has no price; and the others' share."""
        rulebook, own, held = self._rulebook, self._facets.variables_of(facet).tolist(), codes[:, None]
        for position, charge in enumerate(rulebook.charges):
            if set(scope := rulebook.scope(charge.expression)).isdisjoint(own):
                continue
            if bundle := self._facets.bundles.get(facet):
                held = bundle.placed(codes[:, None] - bundle.first_part, counts[:, None])
            is_listed = rulebook.parser.charge(position).is_listed
            read = {variable: build[variable] for variable in (*scope, *rulebook.scope(is_listed))}
            read |= dict(zip(own, held.T, strict=True))
            amounts = rulebook.evaluator.grid(charge.expression, read)
            if (is_known := np.isfinite(amounts) & (rulebook.evaluator.grid(is_listed, read) == 1)).any():
                sharers = {rulebook.variables.owners[variable] for variable in scope}
                others_share = np.nan_to_num(charge.of(build.tolist())) * (1 - 1 / len(sharers))
                yield np.where(is_known, amounts, amounts[is_known].max()), others_share
