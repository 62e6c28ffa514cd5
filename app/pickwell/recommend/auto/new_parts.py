"""A part that has never been sold borrows from the sold part that it most resembles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.model import NONE_ID, Attribute, Product, Property
from pickwell.recommend.kernels import Rows
from pickwell.recommend.layout import Floats, Layout
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.ranking import rank

LENDERS = 200
"""How many of an attribute's best sellers are compared with."""
LOAN = 0.6
"""The most that a part lends, as a multiple of its own score."""
DISTANCE_SCALE = 0.2
STAND_IN_LIKENESS = 0.4


@dataclass(frozen=True, eq=False)
class Loans:
    layout: Layout
    borrowers: Rows
    lenders: Rows
    rates: Floats
    stand_ins: NDArray[np.int32]
    """For each flat position, "no value" included, what to add to its code to get its stand-in's."""

    def with_stand_ins(self, selections: NDArray[np.int32]) -> NDArray[np.int32]:
        return selections + self.stand_ins[self.layout.flat(selections)]

    def lent(self, scores: Floats) -> Floats:
        scores = scores.copy()
        scores[:, self.borrowers] += self.rates * scores[:, self.lenders]
        return self.layout.shares(scores)


class PartLikeness:
    """Compares the parts of one product version, and remembers the result until other parts sell."""

    def __init__(self, product: Product) -> None:
        self._attributes = product.attributes
        self._specs: dict[int, list[tuple[Floats, bool]]] = {}
        self._found: dict[int, tuple[bytes, Rows, Floats]] = {}

    def loans(self, sales: Profiles) -> Loans | None:
        layout, found = sales.layout, []
        for position, attribute in enumerate(self._attributes):
            counts = sales.value_counts[layout.span(position)]
            if attribute.category is None or counts.all() or not counts.any():
                continue
            is_part = np.arange(len(counts)) >= (attribute.values[0].id == NONE_ID)
            unsold = np.flatnonzero(is_part & (counts == 0))
            sold = np.sort(rank(counts, LENDERS, allowed=is_part & (counts > 0)))
            if len(sold) and len(unsold):
                closest, likeness = self._closest(position, sold)
                start = layout.starts[position]
                found.append((start + unsold, start + closest[unsold], likeness[unsold]))
        if not found:
            return None
        borrowers, lenders, likeness = map(np.concatenate, zip(*found, strict=True))
        stand_ins = np.zeros(layout.values + 1, dtype=np.int32)
        stand_ins[borrowers] = (lenders - borrowers) * (likeness >= STAND_IN_LIKENESS)
        rates = LOAN * likeness / np.maximum(np.bincount(lenders, likeness)[lenders], 1)
        return Loans(layout, borrowers, lenders, rates, stand_ins)

    def _closest(self, position: int, sold: NDArray[np.integer]) -> tuple[Rows, Floats]:
        """For each value, the nearest of `sold` by Gower's distance, and a likeness from 0 to 1."""
        found = self._found.get(position)
        if found is None or found[0] != sold.tobytes():
            if position not in self._specs:
                self._specs[position] = _spec_columns(self._attributes[position])
            columns = self._specs[position]
            distances = np.zeros((len(self._attributes[position].values), len(sold)), dtype=np.float32)
            for column, ordered in columns:
                # A missing spec is NaN, and so as far as can be from everything.
                distances += (
                    np.fmin(np.abs(column[:, None] - column[sold]), 1)
                    if ordered
                    else column[:, None] != column[sold]
                )
            likeness = np.exp(-distances.min(axis=1) / max(len(columns), 1) / DISTANCE_SCALE) * bool(columns)
            found = self._found[position] = (
                sold.tobytes(),
                sold[distances.argmin(axis=1)].astype(np.int64),
                likeness,
            )
        return found[1:]


def _spec_columns(attribute: Attribute) -> list[tuple[Floats, bool]]:
    """Price and each property as numbers, and whether they are ordered: ranks from 0 to 1, or else codes."""
    names = dict.fromkeys(name for value in attribute.values for name in value.properties)
    specs: list[list[Property]] = [[value.price for value in attribute.values]]
    specs += [[value.properties.get(name) for value in attribute.values] for name in names]
    columns = []
    for cells in specs:
        distinct = [cell for cell in dict.fromkeys(cells) if cell is not None]
        numbers = sorted(cell for cell in distinct if isinstance(cell, int | float))
        ordered = len(numbers) == len(distinct)
        if len(distinct) > 1:
            step = 1 / (len(distinct) - 1) if ordered else 1
            codes: dict[Property, float] = {
                cell: n * step for n, cell in enumerate(numbers if ordered else distinct)
            }
            columns.append((np.array([codes.get(cell, np.nan) for cell in cells], np.float32), ordered))
    return columns
