"""A monitored user (Paper I), whom the survey calls a selection agent."""

from collections.abc import Iterable, Sequence

import numpy as np

from pickwell.core.ranking import rank
from pickwell.news.agents.learners import LIKED, PASSED_OVER, Learner


class MonitoredUser:
    """One reader's model, with the memories of relevant and of seen documents (section 4.2)."""

    def __init__(self, model: Learner) -> None:
        self.model = model
        self.liked: set[int] = set()
        self.seen: set[int] = set()

    def remember(self, documents: Sequence[int], interest: float = PASSED_OVER) -> None:
        """Algorithm 1, and line 1 of Algorithm 2."""
        self.seen.update(documents)
        if interest == LIKED:
            self.liked.update(documents)
        self.model.learn(documents, interest)

    def would_like(self, document: int) -> bool:
        if document in self.liked:
            return True
        return bool(self.model.score(np.array([document]))[0] > self.model.threshold)

    def select(self, offered: Iterable[int], threshold: float | None = None) -> dict[int, float]:
        """The scores of the unseen documents that pass the threshold, best first.

        The paper filters a document when it arrives. A model changes only when its user reads, so
        filtering at the next reading selects the same documents.
        """
        unseen = np.array([document for document in offered if document not in self.seen], np.int64)
        scores = self.model.score(unseen)
        best = rank(scores, allowed=scores > (self.model.threshold if threshold is None else threshold))
        return dict(zip(unseen[best].tolist(), scores[best].tolist(), strict=True))
