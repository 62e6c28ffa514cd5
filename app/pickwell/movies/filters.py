"""Which films a page of a list may show."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.base.errors import InvalidInputError
from pickwell.core.ranking import Scores, rank
from pickwell.movies.ratings import Indices
from pickwell.movies.search import search
from pickwell.movies.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Wanted:
    n: int = 10
    genres: tuple[str, ...] = ()
    year_from: int | None = None
    year_to: int | None = None
    keywords: str = ""
    cursor: str | None = None


@dataclass(frozen=True, slots=True)
class Eligible:
    n: int
    allowed: Mask | None
    excluded: Sequence[int]
    shown: Sequence[int]
    """The keys of the films on earlier pages."""

    @classmethod
    def of(cls, snapshot: Snapshot, wanted: Wanted, seen: Sequence[int]) -> Self:
        shown = _keys_in(wanted.cursor) if wanted.cursor else []
        excluded = [*seen, *(snapshot.by_key[key] for key in shown if key in snapshot.by_key)]
        return cls(wanted.n, _allowed(snapshot, wanted), excluded, shown)

    def best(self, scores: Scores, count: int) -> Indices:
        return rank(scores, count, exclude=self.excluded, allowed=self.allowed)

    def cursor_after(self, keys: Sequence[int]) -> str:
        """It names the films shown so far, so that none comes twice even if the order changes meanwhile."""
        return base64.urlsafe_b64encode(np.array([*self.shown, *keys], "<u4").tobytes()).decode()


def _keys_in(cursor: str) -> list[int]:
    try:
        return list(np.frombuffer(base64.b64decode(cursor, b"-_", validate=True), "<u4").tolist())
    except ValueError:
        raise InvalidInputError("Send the cursor just as the last page gave it.", field="cursor") from None


def _allowed(snapshot: Snapshot, wanted: Wanted) -> Mask | None:
    content = snapshot.model.content
    tests: list[Mask] = []
    if wanted.genres:
        tests.append(content.share_of_genres(snapshot.genres(wanted.genres, "genres")) > 0)
    if wanted.year_from is not None:
        tests.append(content.dated & (content.years >= wanted.year_from))
    if wanted.year_to is not None:
        tests.append(content.dated & (content.years <= wanted.year_to))
    if wanted.keywords.strip():
        tests.append(search(snapshot, wanted.keywords)[1])
    return np.logical_and.reduce(tests) if tests else None
