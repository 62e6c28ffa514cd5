"""A part that has never been sold borrows from the sold part that it most resembles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.model import NONE_ID, Attribute, Product, Property
from pickwell.core.ranking import rank
from pickwell.recommend.kernels import Rows
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.value_layout import Floats, ValueLayout

LENDERS = 200
"""How many of an attribute's best sellers are compared with."""
LOAN = 0.6
"""The most that a part lends, as a multiple of its own score."""
DISTANCE_SCALE = 0.2
STAND_IN_LIKENESS = 0.4
COMPARED_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class Loans:
    layout: ValueLayout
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
    """Compares the parts of one product version, and keeps the result up to date as other parts sell."""

    def __init__(self, product: Product) -> None:
        self._attributes = product.attributes
        self._specs: dict[int, list[tuple[Floats, bool]]] = {}
        self._found: dict[int, tuple[Rows, Rows, Floats]] = {}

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
        count = len(self._attributes[position].values)
        if position not in self._specs:
            self._specs[position] = _spec_columns(self._attributes[position])
        columns = self._specs[position]
        compared, closest, least = self._found.get(position) or (
            sold[:0],
            np.full(count, -1),
            np.zeros(count),
        )
        if not np.array_equal(compared, sold):
            # An order brings in a lender or two, so most values need comparing with those alone.
            is_kept = np.isin(closest, sold)
            closest, least = closest.copy(), np.where(is_kept, least, np.inf)
            for group, lenders in ((~is_kept, sold), (is_kept, np.setdiff1d(sold, compared))):
                values = np.flatnonzero(group)
                step = max(1, COMPARED_CELLS // max(len(lenders), 1))
                for start in range(0, len(values) if len(lenders) else 0, step):
                    some = values[start : start + step]
                    distances = _distances(columns, some, lenders)
                    best, distance = lenders[distances.argmin(axis=1)], distances.min(axis=1)
                    is_closer = (distance < least[some]) | (
                        (distance == least[some]) & (best < closest[some])
                    )
                    closest[some[is_closer]], least[some[is_closer]] = best[is_closer], distance[is_closer]
            self._found[position] = sold, closest, least
        return closest, np.exp(-least / max(len(columns), 1) / DISTANCE_SCALE) * bool(columns)


def _distances(columns: list[tuple[Floats, bool]], values: Rows, lenders: Rows) -> Floats:
    distances = np.zeros((len(values), len(lenders)), dtype=np.float32)
    for column, ordered in columns:
        own, other = column[values, None], column[lenders]
        # A missing spec is NaN, and so as far as can be from everything.
        distances += np.fmin(np.abs(own - other), 1) if ordered else own != other
    return distances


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
