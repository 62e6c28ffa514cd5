"""Exact inference by bucket elimination, for a batch of cases at once.

pgmpy gives the same posteriors at about 2 ms each, and is the oracle in the tests.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pickwell.base.arrays import Mask
from pickwell.core.compiling import compiled
from pickwell.genesis.network import Floats, Network

Ints = NDArray[np.intp]
Evidence = Mapping[int, Floats]
"""By node position, the likelihood of each state in each case: an array of states x cases."""

CASES_AT_ONCE = 32
"""Enough for vector instructions, while the tables stay in the processor's cache."""
_TINY = np.finfo(np.float64).tiny


@dataclass(frozen=True)
class Bucket:
    node: int
    rest: tuple[int, ...]
    """The nodes that it is tied to when its turn comes, in elimination order."""
    cells: int


def eliminate(network: Network) -> list[Bucket]:
    """A greedy order: the node with the smallest table goes first."""
    ties: dict[int, set[int]] = {position: set() for position in range(len(network))}
    for position, node in enumerate(network):
        for member in (family := {position, *node.parents}):
            ties[member] |= family

    def cells(position: int) -> int:
        return math.prod(len(network[member].states) for member in ties[position])

    steps, sizes = [], {position: cells(position) for position in ties}
    while ties:
        position = min(sizes, key=sizes.__getitem__)
        size, rest = sizes.pop(position), ties.pop(position) - {position}
        for member in rest:
            ties[member] = (ties[member] | rest) - {position}
            sizes[member] = cells(member)
        steps.append((position, rest, size))
    turn = {position: number for number, (position, _, _) in enumerate(steps)}
    return [
        Bucket(position, tuple(sorted(rest, key=turn.__getitem__)), size) for position, rest, size in steps
    ]


class _Tree(NamedTuple):
    """The buckets in elimination order. Their tables stand in one row, each with its own node first."""

    tables: Floats
    starts: Ints
    """Of each table, and then the end."""
    sizes: Ints
    """The states of each bucket's node."""
    receivers: Ints
    """The bucket that gets each one's message, or -1."""
    sources: Ints
    """For one bucket after another: the cell of its message that meets each cell of its receiver."""
    source_starts: Ints


class Inference:
    """A bucket's table has an axis for each of its nodes, in elimination order."""

    def __init__(self, network: Network) -> None:
        self._sizes = [len(node.states) for node in network]
        self._buckets = {bucket.node: bucket for bucket in eliminate(network)}
        self.cells = sum(bucket.cells for bucket in self._buckets.values())
        turn = {position: number for number, position in enumerate(self._buckets)}
        self._turns = [turn[position] for position in range(len(network))]
        tables = {position: np.ones(self._shape(position)) for position in self._buckets}
        for position, node in enumerate(network):
            family = (*node.parents, position)
            members = sorted(family, key=turn.__getitem__)
            table = node.table.transpose([family.index(member) for member in members])
            tables[members[0]] *= self._spread(table, members)
        rests = [bucket.rest for bucket in self._buckets.values()]
        sources = [
            self._spread(np.arange(table[0].size), rest).ravel() if rest else np.zeros(0, np.intp)
            for table, rest in zip(tables.values(), rests, strict=True)
        ]
        self._tree = _Tree(
            np.concatenate([*(table.ravel() for table in tables.values()), []]),
            np.cumsum([0, *(table.size for table in tables.values())]),
            np.array([len(table) for table in tables.values()], np.intp),
            np.array([turn[rest[0]] if rest else -1 for rest in rests], np.intp),
            np.concatenate([*sources, np.zeros(0, np.intp)]),
            np.cumsum([0, *map(len, sources)]),
        )
        ends = self._tree.sizes.cumsum()[self._turns].tolist()
        self._rows = [slice(end - size, end) for end, size in zip(ends, self._sizes, strict=True)]
        """Of each node's states, among those of all nodes in elimination order."""

    def posteriors(self, evidence: Evidence, cases: int) -> list[Floats]:
        """For each node, states x cases. All zero in a case whose evidence is impossible."""
        potentials, possible = np.empty((self.cells, cases)), np.ones(cases, np.bool_)
        _collect(self._tree, shares := self._likelihoods(evidence, cases), potentials, possible)
        _distribute(self._tree, potentials, shares)
        shares *= possible
        return [shares[own] for own in self._rows]

    def sample(self, evidence: Evidence, cases: int, rng: np.random.Generator) -> tuple[Ints, Mask]:
        """One joint draw from each case's posterior (nodes x cases), and which cases are possible."""
        likelihoods, chances = self._likelihoods(evidence, cases), rng.random((len(self._sizes), cases))[::-1]
        states, possible = np.zeros(chances.shape, np.intp), np.ones(cases, np.bool_)
        for start in range(0, cases, CASES_AT_ONCE):
            own = slice(start, start + CASES_AT_ONCE)
            potentials = np.empty((self.cells, len(possible[own])))
            _collect(self._tree, likelihoods[:, own].copy(), potentials, possible[own])
            states[:, own] = _drawn(self._tree, potentials, chances[:, own].copy())
        return states[self._turns], possible

    def _likelihoods(self, evidence: Evidence, cases: int) -> Floats:
        likelihoods = np.ones((sum(self._sizes), cases))
        for node, own in evidence.items():
            likelihoods[self._rows[node]] = own
        return likelihoods

    def _shape(self, node: int) -> list[int]:
        return [self._sizes[member] for member in (node, *self._buckets[node].rest)]

    def _spread(self, factor: NDArray[Any], members: Sequence[int]) -> NDArray[Any]:
        """A factor over `members`, repeated to fill the bucket of the first of them."""
        bucket = self._buckets[members[0]]
        shape = [self._sizes[node] if node in members else 1 for node in (bucket.node, *bucket.rest)]
        return np.broadcast_to(factor.reshape(shape), self._shape(bucket.node))


def warm_up() -> None:
    """Compiles the kernels, or loads them from numba's cache."""
    Inference(()).sample({}, 1, np.random.default_rng(0))
    Inference(()).posteriors({}, 1)


@compiled
def _collect(tree: _Tree, likelihoods: Floats, potentials: Floats, possible: Mask) -> None:
    """Makes each table proportional to P(node | the rest of its bucket, evidence)."""
    cases, row = len(possible), 0
    for cell in range(len(potentials)):
        for case in range(cases):
            potentials[cell, case] = tree.tables[cell]
    for turn in range(len(tree.sizes)):
        start, receiver = tree.starts[turn], tree.receivers[turn]
        width = (tree.starts[turn + 1] - start) // tree.sizes[turn]
        # Its last row is the total.
        message = np.zeros((width + 1, cases))
        for state in range(tree.sizes[turn]):
            for rest in range(width):
                for case in range(cases):
                    weight = potentials[start + state * width + rest, case] * likelihoods[row, case]
                    potentials[start + state * width + rest, case] = weight
                    message[rest, case] += weight
            row += 1
        for rest in range(width):
            for case in range(cases):
                message[width, case] += message[rest, case]
        for case in range(cases):
            possible[case] &= message[width, case] > 0
        # Scaled, or the product of many messages would underflow.
        for rest in range(width):
            for case in range(cases):
                message[rest, case] /= max(message[width, case], _TINY)
        for cell in range(tree.source_starts[turn + 1] - tree.source_starts[turn]):
            target, source = tree.starts[receiver] + cell, tree.sources[tree.source_starts[turn] + cell]
            for case in range(cases):
                potentials[target, case] *= message[source, case]


@compiled
def _distribute(tree: _Tree, potentials: Floats, shares: Floats) -> None:
    """After `_collect`: makes each table its nodes' joint posterior, and gives each state its share."""
    cases, row = shares.shape[1], len(shares)
    for turn in range(len(tree.sizes) - 1, -1, -1):
        start, receiver, size = tree.starts[turn], tree.receivers[turn], tree.sizes[turn]
        width, row = (tree.starts[turn + 1] - start) // size, row - size
        above, own = np.full((width, cases), 0.0 if receiver >= 0 else 1.0), np.zeros((width, cases))
        for cell in range(tree.source_starts[turn + 1] - tree.source_starts[turn]):
            target, source = tree.starts[receiver] + cell, tree.sources[tree.source_starts[turn] + cell]
            for case in range(cases):
                above[source, case] += potentials[target, case]
        for cell in range(size * width):
            for case in range(cases):
                own[cell % width, case] += potentials[start + cell, case]
        for state in range(size):
            for case in range(cases):
                total = 0.0
                for rest in range(width):
                    cell = start + state * width + rest
                    potentials[cell, case] *= above[rest, case] / max(own[rest, case], _TINY)
                    total += potentials[cell, case]
                shares[row + state, case] = total


@compiled
def _drawn(tree: _Tree, potentials: Floats, chances: Floats) -> Ints:
    """The state of each bucket's node, from the last to the first, as `draw` would give it."""
    cells = np.zeros(chances.shape, np.intp)
    states = np.zeros(chances.shape, np.intp)
    for turn in range(len(tree.sizes) - 1, -1, -1):
        start, receiver = tree.starts[turn], tree.receivers[turn]
        width = (tree.starts[turn + 1] - start) // tree.sizes[turn]
        for case in range(chances.shape[1]):
            rest = tree.sources[tree.source_starts[turn] + cells[receiver, case]] if receiver >= 0 else 0
            total = running = 0.0
            for state in range(tree.sizes[turn]):
                total += potentials[start + state * width + rest, case]
            for state in range(tree.sizes[turn]):
                running += potentials[start + state * width + rest, case]
                states[turn, case] += running < total * (1 - chances[turn, case])
            cells[turn, case] = states[turn, case] * width + rest
    return states


def draw(weights: Floats, rng: np.random.Generator) -> NDArray[np.intp]:
    """An index along the first axis for each column, in proportion to the weights; 0 where all are zero."""
    running = weights.cumsum(axis=0)
    drawn: NDArray[np.intp] = (running < running[-1] * (1 - rng.random(weights.shape[1]))).sum(axis=0)
    return drawn
