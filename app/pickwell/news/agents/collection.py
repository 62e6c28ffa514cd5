"""Collection agents (the survey's Hybrid Model 2): topics that follow what a node's readers like."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from pickwell.core.ranking import rank
from pickwell.core.text.tfidf import unit_rows
from pickwell.core.text.tokens import words
from pickwell.news.agents.library import column_of

MOST_COLLECTORS = 20
MOST_EXAMPLES = 50
MOST_FINDS = 30
ON_TOPIC_COSINE = 0.12
PASSED_OVER_WEIGHT = 0.25
PROBATION_DAYS = 7
VERDICTS_TO_JUDGE = 5
LEAST_LIKED_SHARE = 0.1
LABEL_WORDS = 3
LEAST_LABEL_SHARE = 0.4

Vectors = Callable[[Sequence[int]], csr_array]


@dataclass(slots=True)
class Collector:
    examples: list[int]
    """Liked documents, oldest first. Their sum is the topic."""
    age_days: float = 0
    passed_over: list[int] = field(default_factory=list)
    readers: set[str] = field(default_factory=set)
    verdicts: list[bool] = field(default_factory=list)

    def hear(self, reader: str, document: int, liked: bool) -> None:
        """Takes in what a reader lately made of one of its finds."""
        self.readers.add(reader)
        self.verdicts.append(liked)
        if not liked:
            self.passed_over.append(document)
        elif document not in self.examples:
            self.examples = [*self.examples, document][-MOST_EXAMPLES:]

    @property
    def is_on_probation(self) -> bool:
        return self.age_days < PROBATION_DAYS

    @property
    def has_failed(self) -> bool:
        """Nobody reads its finds, or hardly anybody likes them."""
        is_unsuccessful = (
            len(self.verdicts) >= VERDICTS_TO_JUDGE and np.mean(self.verdicts) < LEAST_LIKED_SHARE
        )
        return not self.is_on_probation and (not self.readers or bool(is_unsuccessful))

    def profile(self, vectors: Vectors) -> csr_array:
        """Rocchio's formula, as a row of length one."""
        against = [document for document in self.passed_over if document not in self.examples]
        shares = [1 / len(self.examples)] * len(self.examples)
        shares += [-PASSED_OVER_WEIGHT / len(against) for _ in against]
        return unit_rows((csr_array([shares]) @ vectors([*self.examples, *against])).maximum(0))

    def label(self, texts: Iterable[str], vectors: Vectors) -> str:
        """The words of its examples that weigh most in the topic, and none that only pads the list."""
        profile = self.profile(vectors)
        weight = dict(zip(profile.indices.tolist(), profile.data.tolist(), strict=True))
        spellings: dict[int | None, str] = {}
        for word, _ in Counter(
            word for text in texts for word in words(text) if word.isalpha()
        ).most_common():
            spellings.setdefault(column_of(word), word)
        best = sorted(spellings.keys() & weight.keys(), key=lambda column: -weight[column])[:LABEL_WORDS]
        return ", ".join(spellings[c] for c in best if weight[c] >= LEAST_LABEL_SHARE * weight[best[0]])


def cosines(
    collectors: Sequence[Collector], documents: Sequence[int], vectors: Vectors
) -> NDArray[np.float64]:
    """By collector and document."""
    if not collectors:
        return np.zeros((0, len(documents)))
    profiles = vstack([collector.profile(vectors) for collector in collectors], format="csr")
    return np.asarray((vectors(documents) @ profiles.T).toarray().T)


def collect(collectors: Sequence[Collector], documents: Sequence[int], vectors: Vectors) -> list[list[int]]:
    """The finds of each."""
    return [
        [documents[position] for position in rank(row, MOST_FINDS, allowed=row > ON_TOPIC_COSINE)]
        for row in cosines(collectors, documents, vectors)
    ]


def uncovered_interests(
    collectors: Sequence[Collector], likers: dict[int, set[str]], vectors: Vectors
) -> Iterator[Collector]:
    """New collectors for the likes that none of these would have found, those with most readers first."""
    liked = list(likers)
    closest = cosines(collectors, liked, vectors).max(axis=0, initial=0)
    liked = [liked[position] for position in np.flatnonzero(closest <= ON_TOPIC_COSINE)]
    rows = vectors(liked)
    alike = (rows @ rows.T).toarray() > ON_TOPIC_COSINE
    names = {reader: column for column, reader in enumerate(sorted(set().union(*likers.values())))}
    likes = np.zeros((len(liked), len(names)), np.float32)
    for row, document in enumerate(liked):
        likes[row, [names[reader] for reader in likers[document]]] = 1
    while alike.any():
        audience = np.count_nonzero(csr_array(alike) @ likes, axis=1)
        members = np.flatnonzero(alike[np.lexsort((alike.sum(axis=1), audience))[-1]])
        documents = [liked[member] for member in members]
        yield Collector(documents[:MOST_EXAMPLES], readers=set().union(*(likers[each] for each in documents)))
        alike[members] = alike[:, members] = False


def renew(
    collectors: dict[int, Collector], likers: dict[int, set[str]], vectors: Vectors
) -> tuple[Collection[int], list[Collector]]:
    """Those to retire, and those to start. `likers` has the readers of each recent like."""
    kept = {number: collector for number, collector in collectors.items() if not collector.has_failed}
    started: list[Collector] = []
    for new in uncovered_interests(list(kept.values()), likers, vectors):
        if len(kept) + len(started) >= MOST_COLLECTORS:
            settled = (number for number, collector in kept.items() if not collector.is_on_probation)
            weakest = min(settled, key=lambda number: len(kept[number].readers), default=None)
            if weakest is None or len(kept[weakest].readers) >= len(new.readers):
                break
            del kept[weakest]
        started.append(new)
    return collectors.keys() - kept.keys(), started
