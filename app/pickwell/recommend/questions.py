"""What the recommenders of configurations are asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN, Choices
from pickwell.core.ranking import Scorer
from pickwell.recommend.kernels import Rows

Algorithm = Literal[
    "auto", "weighted_majority_voter", "naive_bayes_voter", "most_popular_choice", "bayesian_network"
]
ALGORITHMS: tuple[Algorithm, ...] = get_args(Algorithm)
DEFAULT_NEIGHBOURS = 20


@dataclass(frozen=True, slots=True, eq=False)
class Questions:
    """Sets of selections, each with the open attributes whose values are to be scored."""

    selections: NDArray[np.int32]
    targets: Sequence[Rows]

    @classmethod
    def about(cls, choices: Choices, attributes: Rows) -> "Questions":
        """The open attributes share one question. A selected one is asked given the other selections."""
        selected = choices[attributes] != OPEN
        if not np.count_nonzero(selected):
            return cls(choices[None], [attributes])
        targets = [*attributes[selected, None]]
        targets += [] if selected.all() else [attributes[~selected]]
        selections = np.repeat(choices[None], len(targets), axis=0)
        selections[np.arange(selected.sum()), attributes[selected]] = OPEN
        return cls(selections, targets)


ValueScorer = Scorer[Questions]
"""Gives a row for each question over the flat axis, in which each target's scores sum to one."""
