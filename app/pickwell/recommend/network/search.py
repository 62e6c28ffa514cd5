"""Structure search with pgmpy. A server runs this module as a process of its own, to stay small and quick."""

import os
import pickle
import sys

import numpy as np

from pickwell.recommend.network.observations import Observations, Structure
from pickwell.recommend.network.structure import FAMILY_CELLS, affordable, varied_attributes

MOST_PARENTS = 3
LEAST_GAIN = 3.0
"""The logarithm of the Bayes factor that a change needs."""


def search_structure(cases: Observations, start: Structure) -> Structure:
    """Hill climbing from `start`, by the marginal likelihood under the smoothing that the tables get."""
    import pandas as pd
    from pgmpy.base import DAG
    from pgmpy.causal_discovery import HillClimbSearch
    from pgmpy.structure_score import BaseStructureScore
    from scipy.special import gammaln

    class DirichletScore(BaseStructureScore):  # type: ignore[misc]
        """pgmpy's own scores group a data frame for each family, which takes ten times as long."""

        def __init__(self) -> None:
            self.known: dict[tuple[int, tuple[int, ...]], float] = {}

        def local_score(self, variable: int, parents: tuple[int, ...]) -> float:
            if (variable, parents) not in self.known:
                self.known[variable, parents] = self.marginal_likelihood(variable, parents)
            return self.known[variable, parents]

        def marginal_likelihood(self, variable: int, parents: tuple[int, ...]) -> float:
            if cases.cells(variable, parents) > FAMILY_CELLS:
                return -np.inf
            counts = cases.counts(variable, parents)
            counts, imagined = counts[counts.any(axis=1)], cases.imagined(counts)
            rows = gammaln(imagined.sum()) - gammaln(imagined.sum() + counts.sum(axis=1))
            return float(rows.sum() + (gammaln(counts + imagined) - gammaln(imagined)).sum())

    linked = varied_attributes(cases)
    if len(linked) < 2:
        return [()] * len(start)
    graph = DAG()
    graph.add_nodes_from(linked)
    graph.add_edges_from((parent, child) for child in linked for parent in start[child] if parent in linked)
    search = HillClimbSearch(
        scoring_method=DirichletScore(),
        start_dag=graph,
        max_indegree=MOST_PARENTS,
        return_type="dag",
        epsilon=LEAST_GAIN,
        max_iter=2 * len(linked),
        show_progress=False,
    )
    # The score holds the data, so the frame only names the variables.
    graph = search.fit(pd.DataFrame(np.zeros((2, len(linked))), columns=linked)).causal_graph_
    found = [
        tuple(map(int, graph.predecessors(child))) if child in graph else () for child in range(len(start))
    ]
    return affordable(cases, found)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    pickle.dump(search_structure(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
