"""The edges of the network: where they start, their search, and how they are kept cheap enough to serve."""

import numpy as np

from pickwell.core.ranking import rank
from pickwell.genesis.inference import eliminate
from pickwell.genesis.prior import NO_NODE, Prior
from pickwell.recommend.network.observations import Observations, Structure

LINKED_ATTRIBUTES = 120
"""Only this many, the most varied, are searched for edges."""
FAMILY_CELLS = 12_000
INFERENCE_CELLS = 60_000


def information(cases: Observations, attribute: int, parents: tuple[int, ...]) -> float:
    """The log-likelihood of the attribute's column given its parents'."""
    counts = cases.counts(attribute, parents)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    return float(counts[counts > 0] @ np.log(shares[counts > 0]))


def varied_attributes(cases: Observations) -> list[int]:
    entropies = -np.array([information(cases, attribute, ()) for attribute in range(len(cases.sizes))])
    return [int(attribute) for attribute in rank(entropies, LINKED_ATTRIBUTES, allowed=entropies > 0)]


def starting_structure(cases: Observations, prior: Prior) -> Structure:
    """The prior network's edges or, if it has none, the best tree (Chow and Liu, 1968)."""
    attribute_of = {tie.node: attribute for attribute, tie in enumerate(prior.ties) if tie.node != NO_NODE}

    def visible_parents(node: int) -> set[int]:
        """A hidden trait is never recorded, so its own parents take its place."""
        found: set[int] = set()
        for parent in prior.network[node].parents:
            found |= {attribute_of[parent]} if parent in attribute_of else visible_parents(parent)
        return found

    structure = [
        () if tie.node == NO_NODE else tuple(sorted(visible_parents(tie.node))) for tie in prior.ties
    ]
    return affordable(cases, structure if any(structure) else _best_tree(cases))


def _best_tree(cases: Observations) -> Structure:
    structure: Structure = [()] * len(cases.sizes)
    waiting = dict.fromkeys(varied_attributes(cases), -np.inf)
    alone = {attribute: information(cases, attribute, ()) for attribute in waiting}
    while waiting:
        joined = max(waiting, key=waiting.__getitem__)
        del waiting[joined]
        for attribute, best in waiting.items():
            if (gain := information(cases, attribute, (joined,)) - alone[attribute]) > best:
                waiting[attribute], structure[attribute] = gain, (joined,)
    return structure


def search_structure(cases: Observations, start: Structure) -> Structure:
    """A server runs this in a child process, as pgmpy is large and slow to import."""
    from pickwell.recommend.network.climbing import climb

    linked = varied_attributes(cases)
    return affordable(cases, climb(cases, start, linked)) if len(linked) > 1 else [()] * len(start)


def affordable(cases: Observations, structure: Structure) -> Structure:
    """Drops the least informative edges of the largest tables until exact inference is quick."""
    structure = list(structure)
    for child in range(len(structure)):
        while cases.cells(child, structure[child]) > FAMILY_CELLS:
            kept = sorted(structure[child], key=lambda parent: information(cases, child, (parent,)))[1:]
            structure[child] = tuple(kept)

    losses: dict[tuple[int, int, tuple[int, ...]], float] = {}

    def without(child: int, parent: int) -> tuple[int, ...]:
        return tuple(other for other in structure[child] if other != parent)

    def loss(edge: tuple[int, int]) -> float:
        child, key = edge[0], (*edge, structure[edge[0]])
        if key not in losses:
            losses[key] = information(cases, child, structure[child]) - information(
                cases, child, without(*edge)
            )
        return losses[key]

    while True:
        buckets = eliminate(cases.network(structure))
        edges = [(child, parent) for child, parents in enumerate(structure) for parent in parents]
        if not edges or sum(bucket.cells for bucket in buckets) <= INFERENCE_CELLS:
            return structure
        largest = max(buckets, key=lambda bucket: bucket.cells)
        crowded = [edge for edge in edges if not {largest.node, *largest.rest}.isdisjoint(edge)]
        child, parent = min(crowded or edges, key=loss)
        structure[child] = without(child, parent)
