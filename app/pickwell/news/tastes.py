"""Readers' models, trained from their stored marks. On a server, an agent's documents are stories."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from time import monotonic

import numpy as np
from scipy.sparse import csr_array
from sqlalchemy import Connection, case, func, select

from pickwell.base.context import Context, Service
from pickwell.base.database import Database
from pickwell.base.schema import Record
from pickwell.core.ranking import Scores
from pickwell.news.agents.agent import MonitoredUser
from pickwell.news.agents.learners import LEARNERS, LIKED, READ_AT_LENGTH, TasteModel
from pickwell.news.agents.library import Documents, Hashes, Library, terms_in
from pickwell.news.settings import NewsSettings
from pickwell.news.tables import articles, marks

NEWEST_STORIES = 5_000
LIBRARY_SECONDS = 600
LATEST_LIKES = 500
LATEST_PASSED_OVER = 2_000
CACHED_MODELS = 24

IDS_PER_QUERY = 5_000


class StoryLibrary:
    """Vectors by story: of the newest stories, and of any other once it is asked for."""

    def __init__(self, database: Database) -> None:
        self.documents = Library()
        self.words: dict[int, Hashes] = {}
        self._database = database
        self._rows: dict[int, int] = {}
        self._lock = threading.Lock()
        with database.read() as connection:
            stories = newest_stories(connection, NEWEST_STORIES)
        self.rows(stories)
        self._made, self._size, self._newest = monotonic(), len(stories), max(stories, default=0)

    def is_stale(self, stories: Collection[int]) -> bool:
        """Whether edits may be missing, or so much is new that the words' weights are off."""
        is_old = monotonic() - self._made > LIBRARY_SECONDS
        return is_old or sum(story > self._newest for story in stories) > self._size / 4

    def rows(self, stories: Sequence[int]) -> Documents:
        with self._lock:
            if missing := list(set(stories).difference(self._rows)):
                with self._database.read() as connection:
                    found = terms_by_story(connection, missing)
                self.words.update((story, np.frombuffer(found.get(story, b""), "<i4")) for story in missing)
                added = self.documents.add([terms_in(self.words[story]) for story in missing])
                self._rows.update(zip(missing, added, strict=True))
        return np.array([self._rows[story] for story in stories], np.int64)

    def vectors(self, stories: Sequence[int]) -> csr_array:
        return self.documents.vectors(self.rows(stories))


@dataclass(frozen=True, slots=True)
class _ByStory:
    """A model that is asked about stories, not about rows of the library."""

    model: TasteModel
    library: StoryLibrary

    @property
    def threshold(self) -> float:
        return self.model.threshold

    def learn(self, documents: Sequence[int], interest: float) -> None:
        self.model.learn(self.library.rows(documents).tolist(), interest)

    def score(self, documents: Documents, /) -> Scores:
        return self.model.score(self.library.rows(documents.tolist()))


@dataclass(frozen=True, slots=True)
class Taste:
    """Shared between threads, so only to be read."""

    user: MonitoredUser
    favourites: dict[int, int]
    """The article of each story that was liked or read at length."""


class Tastes(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._learner = LEARNERS[NewsSettings.load().news_learner]
        self._library: StoryLibrary | None = None
        self._lock = threading.Lock()
        self.of = lru_cache(CACHED_MODELS)(self._train)

    def library_with(self, stories: Collection[int]) -> StoryLibrary:
        """The current library, renewed if it is stale, with these stories loaded."""
        with self._lock:
            if self._library is None or self._library.is_stale(stories):
                self._library = StoryLibrary(self.database)
                self.of.cache_clear()
            library = self._library
        library.rows(list(stories))
        return library

    def _train(self, reader: str, _marked_at: datetime | None, library: StoryLibrary) -> Taste:
        """`_marked_at` is only part of the cache's key, so that a new mark trains a new model."""
        with self.database.read() as connection:
            favourites = latest_marks(connection, reader, True, LATEST_LIKES)
            passed_over = latest_marks(connection, reader, False, LATEST_PASSED_OVER)
        user = MonitoredUser(_ByStory(self._learner(library.documents), library))
        user.remember([mark.story for mark in passed_over])
        user.remember([mark.story for mark in favourites if not mark.liked], READ_AT_LENGTH)
        user.remember([mark.story for mark in favourites if mark.liked], LIKED)
        user.select([])  # Trains now, before another thread can see it.
        return Taste(user, {mark.story: mark.article for mark in favourites})


def newest_stories(connection: Connection, limit: int) -> list[int]:
    query = select(articles.c.story).distinct().order_by(articles.c.story.desc()).limit(limit)
    return list(connection.scalars(query))


def terms_by_story(connection: Connection, stories: Sequence[int]) -> dict[int, bytes]:
    """Those of each story's first public copy, or else of its first."""
    found: dict[int, bytes] = {}
    for start in range(0, len(stories), IDS_PER_QUERY):
        wanted = articles.c.story.in_(stories[start : start + IDS_PER_QUERY])
        first = func.coalesce(func.min(case((articles.c.public, articles.c.id))), func.min(articles.c.id))
        first_copies = select(first).where(wanted).group_by(articles.c.story)
        rows = connection.execute(
            select(articles.c.story, articles.c.terms).where(articles.c.id.in_(first_copies))
        )
        found.update((story, terms) for story, terms in rows)
    return found


def latest_marks(connection: Connection, reader: str, interested: bool, limit: int) -> Sequence[Record]:
    """Oldest first."""
    rows: list[Record] = []
    # One query for each kind, which the index then has in order.
    for liked, at_length in [(True, True), (True, False), (False, True)] if interested else [(False, False)]:
        query = select(*marks.c["marked_at", "story", "article", "liked"]).where(
            marks.c.reader == reader, marks.c.liked == liked, marks.c.read_at_length == at_length
        )
        rows += connection.execute(query.order_by(marks.c.marked_at.desc()).limit(limit))
    return sorted(rows, key=tuple)[-limit:]
