"""The interface of every recommender: configurations, films and articles."""

from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating]
Positions = NDArray[np.integer]

Query_contra = TypeVar("Query_contra", contravariant=True)


class Scorer(Protocol[Query_contra]):
    """Scores the candidates of one domain. Choosing among them is left to `ranking`."""

    def score(self, query: Query_contra, /) -> Scores:
        """One score for each candidate, by position. Higher is better; NaN is no opinion."""
        ...
