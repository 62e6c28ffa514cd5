"""Models of one reader's taste, and their compiled loops over the arrays of a `Library`."""

from array import array
from collections.abc import Callable, Sequence
from typing import Literal, Protocol, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from pickwell.core.compiling import Function, compiled
from pickwell.core.ranking import Scorer
from pickwell.news.agents.library import Documents, Library

LIKED = 1.0
READ_AT_LENGTH = 0.6
PASSED_OVER = 0.0

Floats = NDArray[np.float32]
Integers = NDArray[np.int32]
Rows = NDArray[np.int64]

SMALLEST_STEP = 0.01


class TasteModel(Scorer[Documents], Protocol):
    """Scores documents. One that scores above `threshold` is deemed relevant."""

    @property
    def threshold(self) -> float: ...

    def learn(self, documents: Sequence[int], interest: float) -> None:
        """Takes in documents that were `LIKED`, `READ_AT_LENGTH` or `PASSED_OVER`."""


class VectorSpaceModel:
    """The paper's learner (sections 4.3 and 4.4): the relevant documents summed, with their own idf."""

    LEARNING_RATE = 0.5
    HIGHEST_THRESHOLD = 0.5

    def __init__(self, library: Library) -> None:
        self.threshold = 0.0
        self._library = library
        self._summed = np.zeros(library.columns, np.float32)
        self._containing = np.zeros(library.columns, np.int32)
        self._known_terms = np.zeros(0, np.int32)
        self._relevant = 0
        self._idf_by_frequency = np.zeros(1, np.float32)
        self._length = 0.0

    def learn(self, documents: Sequence[int], interest: float) -> None:
        if interest > PASSED_OVER:
            for document in documents:
                self._add(document)

    def score(self, documents: Documents, /) -> NDArray[np.float32]:
        if not self._length:
            return np.zeros(len(documents), np.float32)
        library = self._library
        model = self._summed, self._containing, self._idf_by_frequency
        along = weighted_projections(library.starts, library.terms, library.counts, documents, *model)
        return along / np.float32(self._length)

    def _add(self, document: int) -> None:
        cosine = float(self.score(np.array([document]))[0])
        moved = self.threshold + self.LEARNING_RATE * (cosine - self.threshold)
        self.threshold = min(self.HIGHEST_THRESHOLD, moved)

        span = self._library.span(document)
        terms = self._library.terms[span]
        self._known_terms = np.concatenate([self._known_terms, terms[self._containing[terms] == 0]])
        self._summed[terms] += self._library.counts[span]
        self._containing[terms] += 1
        self._relevant += 1
        # Smoothed, or one document would have an idf of 0 throughout; an unseen word counts once.
        frequencies = np.arange(self._relevant + 1, dtype=np.float32).clip(1)
        self._idf_by_frequency = np.log((self._relevant + 1) / frequencies)
        idf = self._idf_by_frequency[self._containing[self._known_terms]]
        self._length = float(np.linalg.norm(self._summed[self._known_terms] * idf))


class SupportVectorModel:
    """A linear support vector machine on what was liked against what was seen and passed over.

    Trained by dual coordinate descent, from where the last training stopped. Its threshold starts low,
    since a young model has more to learn from a miss than to lose.
    """

    SLACK = 0.1
    TOLERANCE = 0.1
    MOST_SWEEPS = 20
    SETTLED_THRESHOLD = 0.29
    FIRST_THRESHOLD = 0.12
    LIKES_TO_HALFWAY = 20

    def __init__(self, library: Library) -> None:
        self.threshold = self.FIRST_THRESHOLD
        self._library = library
        self._vector = np.zeros(library.columns, np.float32)
        self._rows = array("q")
        self._targets = array("f")
        self._multipliers = array("f")
        self._relevant = 0
        self._trained = True

    def learn(self, documents: Sequence[int], interest: float) -> None:
        self._rows.extend(documents)
        self._targets.extend([interest] * len(documents))
        self._multipliers.extend([0.0] * len(documents))
        if interest > PASSED_OVER:
            self._relevant += len(documents)
            maturity = self._relevant / (self._relevant + self.LIKES_TO_HALFWAY)
            self.threshold = self.FIRST_THRESHOLD + maturity * (self.SETTLED_THRESHOLD - self.FIRST_THRESHOLD)
        self._trained = not self._relevant

    def score(self, documents: Documents, /) -> NDArray[np.float32]:
        if not self._trained:
            self._train()
        library = self._library
        return dot_rows(library.starts, library.terms, library.weights, documents, self._vector)

    def _train(self) -> None:
        documents = self._library.starts, self._library.terms, self._library.weights
        examples = np.asarray(self._rows), np.asarray(self._targets), np.asarray(self._multipliers)
        for sweep in range(self.MOST_SWEEPS):
            if descend(*documents, *examples, self._vector, self.SLACK, sweep % 4 > 0) < self.TOLERANCE:
                break
        self._trained = True


LearnerName = Literal["svm", "paper"]
LEARNERS: dict[LearnerName, Callable[[Library], TasteModel]] = {
    "svm": SupportVectorModel,
    "paper": VectorSpaceModel,
}


def _summing(function: Function) -> Function:
    """Compiles so that sums may be reordered, which lets them be vectorised."""
    return cast(Function, njit(cache=True, nogil=True, fastmath=True)(function))


@_summing
def _dot(starts: Rows, terms: Integers, values: Floats, row: int, vector: Floats) -> np.float32:
    total = np.float32(0)
    # Unsigned, which spares numba its test for negative indexes.
    for place in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        total += values[place] * vector[np.uint32(terms[place])]
    return total


@compiled
def dot_rows(starts: Rows, terms: Integers, values: Floats, rows: Rows, vector: Floats) -> Floats:
    products = np.empty(len(rows), np.float32)
    for position in range(len(rows)):
        products[position] = _dot(starts, terms, values, rows[position], vector)
    return products


@compiled
def descend(
    starts: Rows,
    terms: Integers,
    values: Floats,
    rows: Rows,
    targets: Floats,
    multipliers: Floats,
    vector: Floats,
    slack: float,
    only_support: bool,
) -> float:
    """One sweep of dual coordinate descent on a squared hinge loss. Returns the largest step.

    A row with a positive target is held at or above it, and any other at or below zero. The newest rows
    go first, since the older ones must then adjust to them.
    """
    largest = 0.0
    for position in range(len(rows) - 1, -1, -1):
        row, old = rows[position], multipliers[position]
        if only_support and old == 0:
            continue
        new = old + (targets[position] - _dot(starts, terms, values, row, vector) - slack * old) / (1 + slack)
        if (new > 0) != (targets[position] > 0):
            new = 0.0
        step = np.float32(new - old)
        if abs(step) > SMALLEST_STEP:
            multipliers[position] = new
            largest = max(largest, abs(float(step)))
            for place in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                vector[np.uint32(terms[place])] += step * values[place]
    return largest


@_summing
def weighted_projections(
    starts: Rows,
    terms: Integers,
    counts: Floats,
    rows: Rows,
    summed: Floats,
    containing: Integers,
    idf_by_frequency: Floats,
) -> Floats:
    """The length of `summed` along each row, with both weighted by idf."""
    projections = np.zeros(len(rows), np.float32)
    for position in range(len(rows)):
        product = squares = 0.0
        for place in range(starts[rows[position]], starts[rows[position] + 1]):
            idf = idf_by_frequency[containing[terms[place]]]
            product += counts[place] * idf * summed[terms[place]] * idf
            squares += (counts[place] * idf) ** 2
        if squares > 0:
            projections[position] = product / squares**0.5
    return projections
