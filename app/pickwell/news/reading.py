"""Reading and liking."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection

from pickwell.base.context import Service
from pickwell.base.errors import NotFoundError
from pickwell.news.feeds.visits import note_visit
from pickwell.news.ids import row_id
from pickwell.news.peers.node import Node
from pickwell.news.storage import headlines, readers
from pickwell.news.storage.headlines import Show
from pickwell.news.storage.tables import Record

LIKES_TOPIC = "news.likes"
WORDS_PER_SECOND = 4
# Time enough for half of the text shows interest, within these bounds.
LEAST_SECONDS, MOST_SECONDS = 15, 90


@dataclass(frozen=True, slots=True)
class Headline:
    id: str
    title: str
    url: str
    """The original, or else the article's place in the reader."""
    source: str
    summary: str
    published: datetime
    read: bool
    liked: bool
    sample: bool


@dataclass(frozen=True, slots=True)
class Article(Headline):
    html: str
    """Sanitised, and without images."""


@dataclass(frozen=True, slots=True)
class Headlines:
    items: list[Headline]
    next: str | None
    """The `after` of the next page."""


def headline_fields(row: Record) -> dict[str, Any]:
    return {
        "id": str(row.id),
        "title": row.title,
        "url": row.url or f"/news?article={row.id}",
        "source": row.source,
        "summary": row.summary,
        "published": row.published,
        "read": row.liked is not None,
        "liked": bool(row.liked),
        "sample": row.sample,
    }


class Reading(Service):
    _node: Node

    def headlines(
        self,
        reader: str,
        show: Show = "all",
        feed: str | None = None,
        after: str | None = None,
        limit: int = 200,
    ) -> Headlines:
        note_visit(self.context, reader)
        feed_id, after_id = (None if text is None else row_id(text) for text in (feed, after))
        with self.database.read() as connection:
            rows = headlines.headlines(connection, reader, show, feed_id, after_id, limit + 1)
        items = [Headline(**headline_fields(row)) for row in rows[:limit]]
        return Headlines(items, items[-1].id if len(rows) > limit else None)

    def article(self, reader: str, article: str) -> Article:
        with self.database.read() as connection:
            row = _find(connection, reader, article, with_html=True)
        return Article(**headline_fields(row), html=row.html)

    def like(self, reader: str, article: str) -> None:
        now = datetime.now(UTC)
        with self.database.write() as connection:
            is_sharing = readers.save_reader(connection, reader, marked_at=now).sharing
            row = _find(connection, reader, article)
            if row.liked:
                return
            readers.mark(connection, reader, {row.story: row.id}, now, liked=True)
            if is_sharing and row.public:
                self._node.share(connection, row.id, now)
            self.context.changes.announce(connection, LIKES_TOPIC)

    def unlike(self, reader: str, article: str) -> None:
        """Leaves it read, and so counted against similar articles."""
        with self.database.write() as connection:
            readers.save_reader(connection, reader, marked_at=datetime.now(UTC))
            readers.unlike(connection, reader, _find(connection, reader, article).story)

    def read(self, reader: str, article: str, seconds: float = 0) -> None:
        """Long enough a reading teaches the reader's own model as a weaker like does, and goes no further."""
        now = datetime.now(UTC)
        with self.database.write() as connection:
            readers.save_reader(connection, reader, marked_at=now)
            row = _find(connection, reader, article)
            enough = min(max(row.words / WORDS_PER_SECOND / 2, LEAST_SECONDS), MOST_SECONDS)
            flags = {"read_at_length": True} if seconds >= enough and not row.liked else {}
            readers.mark(connection, reader, {row.story: row.id}, now, **flags)

    def pass_over(self, reader: str, articles: Sequence[str]) -> None:
        """Marks them all as read. One that is gone by now is skipped."""
        now = datetime.now(UTC)
        with self.database.write() as connection:
            readers.save_reader(connection, reader, marked_at=now)
            rows = headlines.headlines_by_id(connection, reader, [row_id(article) for article in articles])
            readers.mark(connection, reader, {row.story: row.id for row in rows.values()}, now)

    def unread(self, reader: str, article: str) -> None:
        """Also takes back a like."""
        with self.database.write() as connection:
            readers.save_reader(connection, reader, marked_at=datetime.now(UTC))
            readers.unmark(connection, reader, _find(connection, reader, article).story)


def _find(connection: Connection, reader: str, article: str, with_html: bool = False) -> Record:
    for row in headlines.headlines_by_id(connection, reader, [row_id(article)], with_html).values():
        return row
    raise NotFoundError("There is no such article.", field="id", value=article)
