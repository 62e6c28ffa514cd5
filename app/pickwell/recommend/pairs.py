"""How often two values were chosen together."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pickwell.core.ranking import rank
from pickwell.recommend import kernels
from pickwell.recommend.kernels import Rows, Weights
from pickwell.recommend.value_layout import ValueLayout

PAIRED_VALUES = 1_200
"""The table is square, so in a larger catalogue only the most chosen values get a slot in it."""


@dataclass(frozen=True, slots=True, eq=False)
class PairCounts:
    values: Rows
    """The flat position of the value in each slot."""
    slots: NDArray[np.int32]
    """The slot of each flat position, "no value" included, or -1."""
    table: Weights

    @classmethod
    def empty(cls, layout: ValueLayout) -> "PairCounts":
        return cls(np.empty(0, dtype=np.int64), np.full(layout.values + 1, -1, np.int32), np.empty((0, 0)))

    def subset(self, kept: Rows) -> "PairCounts":
        """On a flat axis of only these positions, which is without the slots of any others."""
        slots = self.slots[np.append(kept, -1)]
        used = np.flatnonzero(slots >= 0)
        table = (
            self.table if len(used) == len(self.values) else self.table[np.ix_(*[np.sort(slots[used])] * 2)]
        )
        values = used[np.argsort(slots[used])]
        slots[values] = np.arange(len(values))
        return PairCounts(values, slots, table)

    def added(
        self, value_weights: Weights, chunks: Iterable[tuple[NDArray[np.int32], Weights]]
    ) -> "PairCounts":
        """With more rows counted in, given as chunks of flat values and their weights."""
        admitted = rank(value_weights, allowed=(value_weights > 0) & (self.slots[:-1] < 0))
        values = np.concatenate([self.values, admitted])[:PAIRED_VALUES]
        slots = self.slots.copy()
        slots[values] = np.arange(len(values))
        table = np.zeros((len(values), len(values)))
        for flat, weights in chunks:
            kernels.tally_pairs(slots[flat], weights, table)
        table += table.T
        table[: len(self.values), : len(self.values)] += self.table
        return PairCounts(values, slots, np.maximum(table, 0, out=table))
