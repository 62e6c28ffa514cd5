"""Draws an attribute's value once the net has given its state."""

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN
from pickwell.genesis.network import Floats
from pickwell.genesis.prior import Prior

Rows = NDArray[np.intp]

SHORT_LIST = 128


class Values:
    """The values of all attributes in one row, by attribute and then by state."""

    def __init__(self, prior: Prior) -> None:
        ties = prior.ties
        self.nodes = np.array([tie.node for tie in ties], np.intp)
        self.counts = np.array([len(tie.shares) for tie in ties])
        self.state_counts = [len(node.states) for node in prior.network]
        self.most_states = max(self.state_counts, default=1)
        self.short_states = np.zeros((len(ties), SHORT_LIST), np.intp)
        self.short_shares = np.zeros(self.short_states.shape)
        """Filled for the attributes whose values fit."""
        for attribute in np.flatnonzero(self.counts <= SHORT_LIST):
            self.short_states[attribute, : self.counts[attribute]] = ties[attribute].states
            self.short_shares[attribute, : self.counts[attribute]] = ties[attribute].shares

        groups = np.concatenate([a * self.most_states + tie.states for a, tie in enumerate(ties)])
        by_group = np.argsort(groups, kind="stable")
        self._values = np.concatenate([np.arange(count) for count in self.counts])[by_group]
        self._shares = np.concatenate([tie.shares for tie in ties])[by_group]
        self._running = np.append(0, self._shares.cumsum())
        self._starts = np.searchsorted(groups[by_group], np.arange(len(ties) * self.most_states + 1))

    def draw(self, attributes: Rows, states: Rows, rng: np.random.Generator) -> Rows:
        """A value of each attribute in the given state, or `OPEN` where that state has none."""
        groups = attributes * self.most_states + states
        start, end = self._starts[groups], self._starts[groups + 1]
        found = np.searchsorted(self._running, self._running[start] + rng.random(len(groups)), "right") - 1
        return np.where(start < end, self._values[np.minimum(found, end - 1)], OPEN)

    def draw_among(
        self, attribute: int, valid: NDArray[np.bool_], rng: np.random.Generator
    ) -> tuple[Floats, Rows]:
        """For each state: the share of its values that are valid and, if above 0, one of those."""
        starts = self._starts[attribute * self.most_states :][: self.most_states + 1]
        own = slice(starts[0], starts[-1])
        running = np.append(0, np.cumsum(self._shares[own] * valid[self._values[own]]))
        bounds = running[starts - starts[0]]
        shares = np.diff(bounds)
        found = np.searchsorted(running, bounds[:-1] + shares * rng.random(len(shares)), "right") - 1
        return shares, self._values[own].take(found, mode="clip")
