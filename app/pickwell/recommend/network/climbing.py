"""The search for a structure, by pgmpy's hill climbing. Importing this takes seconds."""

from collections.abc import Collection
from functools import cache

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
MOST_CHANGES = 40
"""The best come first. Later ones take pgmpy ever longer to find, and make inference too costly to keep."""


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


def climb(cases: Observations, start: Structure, linked: list[int]) -> Structure:
    """Only the `linked` attributes get edges."""
    graph = DAG()
    graph.add_nodes_from(linked)
    graph.add_edges_from((parent, child) for child in linked for parent in start[child] if parent in linked)
    search = HillClimbSearch(
        scoring_method=DirichletScore(cases),
        start_dag=graph,
        max_indegree=MOST_PARENTS,
        return_type="dag",
        epsilon=LEAST_GAIN,
        max_iter=min(2 * len(linked), MOST_CHANGES),
        show_progress=False,
    )
    # The score holds the data, so the frame only names the variables.
    graph = search.fit(pd.DataFrame(np.zeros((2, len(linked))), columns=linked)).causal_graph_
    return [
        tuple(map(int, graph.predecessors(child))) if child in graph else () for child in range(len(start))
    ]
