"""pgmpy's hill climbing, made quick for a hundred attributes. Importing this takes seconds."""

from collections.abc import Collection, Iterator
from functools import cache
from graphlib import TopologicalSorter
from typing import Any

import numpy as np
import pandas as pd
from pgmpy.base import DAG
from pgmpy.causal_discovery import HillClimbSearch
from pgmpy.structure_score import BaseStructureScore
from scipy.special import gammaln

from pickwell.recommend.network.observations import Observations, Structure
from pickwell.recommend.network.structure import FAMILY_CELLS

MOST_PARENTS = 3
LEAST_GAIN = 3.0
"""The logarithm of the Bayes factor that a change needs."""

Operation = tuple[str, tuple[int, int]]


class DirichletScore(BaseStructureScore):  # type: ignore[misc]
    """The marginal likelihood under the smoothing that the tables get.

    pgmpy's own scores group a data frame for each family, which takes ten times as long.
    """

    def __init__(self, cases: Observations) -> None:
        self._cases = cases
        self._of_family = cache(self._marginal_likelihood)

    def local_score(self, variable: int, parents: Collection[int]) -> float:
        return self._of_family(variable, frozenset(parents))

    def _marginal_likelihood(self, variable: int, parents: frozenset[int]) -> float:
        if self._cases.cells(variable, [*parents]) > FAMILY_CELLS:
            return -np.inf
        counts = self._cases.counts(variable, sorted(parents))
        counts, imagined = counts[counts.any(axis=1)], self._cases.imagined(counts)
        rows = gammaln(imagined.sum()) - gammaln(imagined.sum() + counts.sum(axis=1))
        return float(rows.sum() + (gammaln(counts + imagined) - gammaln(imagined)).sum())


class Climb(HillClimbSearch):  # type: ignore[misc]
    def _legal_operations_dag(
        self,
        model: DAG,
        scoring_method: DirichletScore,
        tabu_list: Collection[Operation],
        max_indegree: int,
        **_: Any,
    ) -> Iterator[tuple[Operation, float]]:
        """As pgmpy's, which searches the graph for each pair and may list exponentially many paths."""
        score, tabu = scoring_method.local_score, set(tabu_list)
        parents = {node: frozenset(model.predecessors(node)) for node in model}
        below: dict[int, set[int]] = {}
        for node in reversed([*TopologicalSorter(parents).static_order()]):
            below[node] = {node}.union(*(below[child] for child in model.successors(node)))

        def gain(child: int, toggled: int) -> float:
            return score(child, parents[child] ^ {toggled}) - score(child, parents[child])

        for child, family in parents.items():
            if len(family) < max_indegree:
                for parent in parents.keys() - below[child] - family:
                    if ("+", (parent, child)) not in tabu:
                        yield ("+", (parent, child)), gain(child, parent)
            for parent in family:
                edge = parent, child
                if ("-", edge) not in tabu:
                    yield ("-", edge), gain(child, parent)
                if (
                    len(parents[parent]) < max_indegree
                    and below[parent].isdisjoint(family - {parent})
                    and tabu.isdisjoint([("flip", edge), ("flip", edge[::-1])])
                ):
                    yield ("flip", edge), gain(child, parent) + gain(parent, child)


def climb(cases: Observations, start: Structure, linked: list[int]) -> Structure:
    """Only the `linked` attributes get edges."""
    graph = DAG()
    graph.add_nodes_from(linked)
    graph.add_edges_from((parent, child) for child in linked for parent in start[child] if parent in linked)
    search = Climb(
        scoring_method=DirichletScore(cases),
        start_dag=graph,
        max_indegree=MOST_PARENTS,
        return_type="dag",
        epsilon=LEAST_GAIN,
        max_iter=2 * len(linked),
        show_progress=False,
    )
    # The score holds the data, so the frame only names the variables.
    graph = search.fit(pd.DataFrame(np.zeros((2, len(linked))), columns=linked)).causal_graph_
    return [
        tuple(map(int, graph.predecessors(child))) if child in graph else () for child in range(len(start))
    ]
