"""Exact inference by bucket elimination, for a batch of cases at once.

pgmpy gives the same posteriors at about 2 ms each, and is the oracle in the tests.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pickwell.genesis.network import Floats, Network

Evidence = Mapping[int, Floats]
"""By node position, the likelihood of each state in each case: an array of states x cases."""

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


class Inference:
    """Every array here has an axis for each node of a bucket, in elimination order, and then the cases."""

    def __init__(self, network: Network) -> None:
        self._sizes = [len(node.states) for node in network]
        self._buckets = {bucket.node: bucket for bucket in eliminate(network)}
        self.cells = sum(bucket.cells for bucket in self._buckets.values())
        turn = {position: number for number, position in enumerate(self._buckets)}
        self._tables = {
            position: np.ones([self._sizes[member] for member in (position, *bucket.rest)] + [1])
            for position, bucket in self._buckets.items()
        }
        for position, node in enumerate(network):
            family = (*node.parents, position)
            members = sorted(family, key=turn.__getitem__)
            table = node.table.transpose([family.index(member) for member in members])
            self._tables[members[0]] *= self._spread(table[..., None], members)

    def posteriors(self, evidence: Evidence, cases: int) -> list[Floats]:
        """For each node, states x cases. All zero in a case whose evidence is impossible."""
        beliefs, possible = self._potentials(evidence, cases)
        for bucket in reversed(self._buckets.values()):
            beliefs[bucket.node] = beliefs[bucket.node] / np.maximum(beliefs[bucket.node].sum(axis=0), _TINY)
            if bucket.rest:
                above = self._buckets[bucket.rest[0]]
                others = [
                    axis for axis, node in enumerate((above.node, *above.rest)) if node not in bucket.rest
                ]
                beliefs[bucket.node] = beliefs[bucket.node] * beliefs[above.node].sum(axis=tuple(others))
        return [
            beliefs[node].reshape(size, -1, beliefs[node].shape[-1]).sum(axis=1) * possible
            for node, size in enumerate(self._sizes)
        ]

    def sample(
        self, evidence: Evidence, cases: int, rng: np.random.Generator
    ) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """One joint draw from each case's posterior (nodes x cases), and which cases are possible."""
        potentials, possible = self._potentials(evidence, cases)
        states = np.zeros((len(self._sizes), cases), np.intp)
        each_case = np.arange(cases)
        for bucket in reversed(self._buckets.values()):
            table = potentials[bucket.node]
            table = np.broadcast_to(table, (*table.shape[:-1], cases))
            states[bucket.node] = draw(table[(slice(None), *states[list(bucket.rest)], each_case)], rng)
        return states, possible

    def _potentials(self, evidence: Evidence, cases: int) -> tuple[dict[int, Floats], NDArray[np.bool_]]:
        """For each node, a table in proportion to P(node | the rest of its bucket, evidence)."""
        potentials = dict(self._tables)
        possible = np.ones(cases, np.bool_)
        for position, bucket in self._buckets.items():
            potential = potentials[position]
            if position in evidence:
                potential = potentials[position] = potential * self._spread(evidence[position], [position])
            message = potential.sum(axis=0)
            total = message.reshape(-1, message.shape[-1]).sum(axis=0)
            possible &= total > 0
            if bucket.rest:
                # Scaled, or the product of many messages would underflow.
                scaled = self._spread(message / np.maximum(total, _TINY), bucket.rest)
                potentials[bucket.rest[0]] = potentials[bucket.rest[0]] * scaled
        return potentials, possible

    def _spread(self, factor: Floats, members: Sequence[int]) -> Floats:
        """Shape a factor over `members` to broadcast in the bucket of the first of them."""
        bucket = self._buckets[members[0]]
        shape = [self._sizes[node] if node in members else 1 for node in (bucket.node, *bucket.rest)]
        return factor.reshape(*shape, factor.shape[-1])


def draw(weights: Floats, rng: np.random.Generator) -> NDArray[np.intp]:
    """An index along the first axis for each column, in proportion to the weights; 0 where all are zero."""
    running = weights.cumsum(axis=0)
    drawn: NDArray[np.intp] = (running < running[-1] * (1 - rng.random(weights.shape[1]))).sum(axis=0)
    return drawn
