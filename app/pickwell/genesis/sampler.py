"""Artificial profiles of a product, sampled as in Paper III, section 4.1.

The paper takes the attributes in random order, and draws each from its posterior given the picks so
far, over the values that the configurator allows. This draws from the same distribution with less
work. Each profile carries one joint sample from its posterior, and proposes that sample's value. If
the configurator accepts it, the sample is also one from the next posterior. Only a refusal needs
inference: the refused value becomes evidence, and the joint sample is drawn again.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN, Choices
from pickwell.configurator.configurator import Configurator
from pickwell.errors import ConflictError
from pickwell.genesis.inference import Inference, draw
from pickwell.genesis.network import Floats, softened
from pickwell.genesis.prior import NO_NODE, Prior

Progress = Callable[[float], None]
Rows = NDArray[np.intp]

BATCH_PROFILES = 2_500
BATCH_CELLS = 4_000_000
"""Bounds the memory of one batch's tables."""
REFUSALS_BEFORE_ASKING = 16
"""After this many for one attribute, listing its valid values is quicker than guessing on."""
LEAST_YIELD = 0.05
SOFTENING = 0.01


def sample_profiles(
    configurator: Configurator, prior: Prior, count: int, seed: int, progress: Progress | None = None
) -> Choices:
    """`count` valid builds, one in each row. The same seed gives the same builds."""
    rng = np.random.default_rng(seed)
    values = _Values(prior)
    inference = Inference(prior.network)
    is_softened = False
    largest = max(1, min(BATCH_PROFILES, BATCH_CELLS // max(inference.cells, values.most)))
    batches = [np.empty((0, len(prior.ties)), np.int32)]
    done = 0
    while done < count:
        # A few spare ones make up for those discarded, without another round.
        size = min(largest, (count - done) * 11 // 10 + 20)
        batches.append(_Batch(configurator, values, inference, size, rng).run())
        done += len(batches[-1])
        if len(batches[-1]) < LEAST_YIELD * size:
            if is_softened:
                raise ConflictError("No profile can be sampled: no complete build is valid and in stock.")
            # The net rules out nearly all that the catalogue offers.
            inference, is_softened = Inference(softened(prior.network, SOFTENING)), True
        if progress:
            progress(min(1.0, done / count))
    return np.concatenate(batches)[:count]


class _Values:
    """Every attribute's tie to the net, in rectangular arrays."""

    def __init__(self, prior: Prior) -> None:
        self.nodes = np.array([tie.node for tie in prior.ties], np.intp)
        self.counts = np.array([len(tie.shares) for tie in prior.ties])
        self.most = int(self.counts.max())
        self.state_counts = [len(node.states) for node in prior.network]
        self.most_states = max(self.state_counts, default=1)
        self.states = np.zeros((len(prior.ties), self.most), np.intp)
        self.shares = np.zeros(self.states.shape)
        for attribute, tie in enumerate(prior.ties):
            self.states[attribute, : len(tie.states)] = tie.states
            self.shares[attribute, : len(tie.shares)] = tie.shares
        attributes, values = np.nonzero(self.shares)
        groups = attributes * self.most_states + self.states[attributes, values]
        by_group = np.argsort(groups, kind="stable")
        self._values = values[by_group]
        self._running = np.concatenate([[0], self.shares[attributes, values][by_group].cumsum()])
        self._starts = np.searchsorted(groups[by_group], np.arange(len(prior.ties) * self.most_states + 1))

    def draw(self, attributes: Rows, states: Rows, rng: np.random.Generator) -> Rows:
        """A value of each attribute in the given state, or `OPEN` where that state has none."""
        groups = attributes * self.most_states + states
        start, end = self._starts[groups], self._starts[groups + 1]
        found = np.searchsorted(self._running, self._running[start] + rng.random(len(groups)), "right") - 1
        return np.where(start < end, self._values[np.minimum(found, end - 1)], OPEN)


class _Batch:
    def __init__(
        self,
        configurator: Configurator,
        values: _Values,
        inference: Inference,
        size: int,
        rng: np.random.Generator,
    ) -> None:
        self._configurator, self._values, self._inference, self._rng = configurator, values, inference, rng
        self._drafts = configurator.drafts(size)
        self._order = rng.permuted(np.tile(np.arange(len(values.nodes)), (size, 1)), axis=1)
        self._picks = np.zeros(size, np.intp)
        self._refusals = np.zeros(size, np.intp)
        self._refused = np.zeros((size, values.most), np.bool_)
        # Both end in a spare node, which is where NO_NODE lands.
        self._evidence = np.ones((len(values.state_counts) + 1, values.most_states, size))
        self._joint = np.zeros((len(values.state_counts) + 1, size), np.intp)
        self._joint[:NO_NODE], _ = inference.sample({}, size, rng)

    def run(self) -> Choices:
        """The profiles that were completed. As in the paper, one with nothing left to pick is discarded."""
        attribute_count = self._order.shape[1]
        rows = np.arange(len(self._order))
        proposed = self._propose(rows)
        while len(rows):
            accepted = proposed != OPEN
            tried = rows[accepted]
            accepted[accepted] = self._drafts.try_choose(tried, self._attributes(tried), proposed[accepted])
            advancing = self._advance(rows[accepted])
            retrying, alternatives = self._retry(rows[~accepted], proposed[~accepted])
            rows = np.concatenate([advancing, retrying])
            proposed = np.concatenate([self._propose(advancing), alternatives])
        return self._drafts.choices.compress(self._picks == attribute_count, axis=0)

    def _attributes(self, rows: Rows) -> Rows:
        return self._order[rows, self._picks[rows]]

    def _propose(self, rows: Rows) -> Rows:
        attributes = self._attributes(rows)
        return self._values.draw(attributes, self._joint[self._values.nodes[attributes], rows], self._rng)

    def _advance(self, rows: Rows) -> Rows:
        """Make each pick evidence; returns the rows that have attributes left."""
        nodes = self._values.nodes[self._attributes(rows)]
        self._evidence[nodes, :, rows] = np.arange(self._values.most_states) == self._joint[nodes, rows, None]
        self._refused[rows[self._refusals[rows] > 0]] = False
        self._refusals[rows] = 0
        self._picks[rows] += 1
        return rows.compress(self._picks[rows] < self._order.shape[1])

    def _retry(self, rows: Rows, refused: Rows) -> tuple[Rows, Rows]:
        """The rows that can go on, each with a draw from its posterior over the values not yet refused."""
        if not len(rows):
            return rows, refused
        values = self._values
        attributes = self._attributes(rows)
        self._refused[rows[refused != OPEN], refused[refused != OPEN]] = True
        self._refusals[rows] += 1
        stuck = self._refusals[rows] == REFUSALS_BEFORE_ASKING
        for row, attribute in zip(rows[stuck].tolist(), attributes[stuck].tolist(), strict=True):
            self._refused[row, : values.counts[attribute]] = ~self._valid(row, attribute)

        width = values.counts[attributes].max()
        shares = values.shares[attributes, :width] * ~self._refused[rows, :width]
        states, nodes = values.states[attributes, :width], values.nodes[attributes]
        self._evidence[nodes, :, rows] = _by_state(shares, states, values.most_states)
        possible = shares.sum(axis=1) > 0
        tied = nodes != NO_NODE
        if tied.any():
            known = self._evidence[:, :, rows[tied]]
            evidence = {node: known[node, :count] for node, count in enumerate(values.state_counts)}
            self._joint[:NO_NODE, rows[tied]], consistent = self._inference.sample(
                evidence, tied.sum(), self._rng
            )
            possible[tied] &= consistent
        alternatives = draw((shares * (states == self._joint[nodes, rows, None])).T, self._rng)
        return rows[possible], alternatives[possible]

    def _valid(self, row: int, attribute: int) -> NDArray[np.bool_]:
        return self._configurator.valid_values(self._drafts.choices[row], attributes=[attribute]).valid[
            attribute
        ]


def _by_state(shares: Floats, states: Rows, state_count: int) -> Floats:
    cells = np.arange(len(shares))[:, None] * state_count + states
    totals = np.bincount(cells.ravel(), shares.ravel(), len(shares) * state_count)
    return totals.reshape(len(shares), state_count).astype(np.float64)
