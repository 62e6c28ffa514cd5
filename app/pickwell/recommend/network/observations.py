"""Orders as cases of a belief net, and the tables that they give a structure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pickwell.core.ranking import rank
from pickwell.genesis.network import Floats, Network, Node
from pickwell.genesis.prior import Prior, Tie
from pickwell.recommend.profiles import Profiles, thin

Structure = list[tuple[int, ...]]
"""The parents of each attribute."""

OWN_STATES = 48
"""An attribute's most chosen values get a state each, and the others share one."""
CASES = 50_000
SMOOTHING = 1.0
"""Each row of a table starts from this many orders, spread by popularity."""
OUTDATED_WEIGHT = 0.1


@dataclass(frozen=True, eq=False)
class Observations:
    states: NDArray[np.int16]
    """By attribute and case."""
    weights: Floats
    sizes: Sequence[int]
    ties: tuple[Tie, ...]

    @classmethod
    def of(cls, orders: Profiles) -> "Observations":
        layout = orders.layout
        weights = orders.weights * np.where(orders.outdated, OUTDATED_WEIGHT, 1)
        rows, weights = thin(np.arange(len(orders)), weights * orders.total / weights.sum(), CASES)
        states = np.empty((len(layout.sizes), len(rows)), dtype=np.int16)
        ties, sizes = [], []
        for attribute, codes in enumerate(orders.codes(rows).T):
            span = layout.span(attribute)
            popularity = orders.popularity[span].astype(np.float64)
            own = rank(popularity, OWN_STATES, allowed=orders.value_counts[span] > 0)
            state_of = np.full(len(popularity), len(own))
            state_of[own] = np.arange(len(own))
            # A cell that a sale lacks gets a last state, which no value has.
            states[attribute] = np.append(state_of, state_of.max() + 1)[codes]
            sizes.append(int(max(state_of.max(), states[attribute].max())) + 1)
            ties.append(Tie(attribute, state_of, popularity / np.bincount(state_of, popularity)[state_of]))
        return cls(states, weights, sizes, tuple(ties))

    def cells(self, attribute: int, parents: Sequence[int]) -> int:
        return math.prod(self.sizes[member] for member in (*parents, attribute))

    def counts(self, attribute: int, parents: Sequence[int]) -> Floats:
        """A row for each combination of the parents' states."""
        cells = np.zeros(len(self.weights), dtype=np.intp)
        for member in (*parents, attribute):
            cells = cells * self.sizes[member] + self.states[member]
        counts = np.bincount(cells, self.weights, self.cells(attribute, parents))
        return counts.reshape(-1, self.sizes[attribute]).astype(np.float64)

    def imagined(self, counts: Floats) -> Floats:
        totals = counts.sum(axis=0) + 1 / counts.shape[1]
        imagined: Floats = SMOOTHING * totals / totals.sum()
        return imagined

    def network(self, structure: Structure) -> Network:
        """With uniform tables, which is enough to see what inference will cost."""
        nodes = []
        for attribute, parents in enumerate(structure):
            size = self.sizes[attribute]
            table = np.broadcast_to(1 / size, [*(self.sizes[parent] for parent in parents), size])
            nodes.append(Node(str(attribute), ("",) * size, parents, table))
        return tuple(nodes)

    def fitted(self, structure: Structure) -> Prior:
        nodes = []
        for attribute, node in enumerate(self.network(structure)):
            counts = self.counts(attribute, node.parents)
            nodes.append(node.with_rows(counts + self.imagined(counts)))
        return Prior(tuple(nodes), self.ties)
