"""Reading and liking."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from sqlalchemy import (
    ColumnElement,
    Connection,
    Exists,
    Select,
    and_,
    delete,
    exists,
    func,
    select,
    tuple_,
    update,
)

from pickwell.base import limits
from pickwell.base.allowances import Source, spend_storage
from pickwell.base.context import Service
from pickwell.base.errors import NotFoundError
from pickwell.base.schema import Record, upsert
from pickwell.news.collectors import LIKES_TOPIC, SHARING_TOPIC
from pickwell.news.peers.node import Node
from pickwell.news.readers import note_visit, save_reader
from pickwell.news.sharing import withdraw_likes
from pickwell.news.tables import (
    SAMPLES_URL,
    articles,
    feeds,
    is_read_by,
    marks,
    readers,
    row_id,
    subscriptions,
)

WORDS_PER_SECOND = 4
# Time enough for half of the text shows interest, within these bounds.
LEAST_SECONDS, MOST_SECONDS = 15, 90

Show = Literal["all", "unread", "liked"]

_SHOWN = articles.c[
    "id", "story", "public", "sample", "published", "words", "source", "title", "url", "summary"
]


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
            rows = headlines(connection, reader, show, feed_id, after_id, limit + 1)
        items = [Headline(**headline_fields(row)) for row in rows[:limit]]
        return Headlines(items, items[-1].id if len(rows) > limit else None)

    def article(self, reader: str, article: str) -> Article:
        with self.database.read() as connection:
            row = _find(connection, reader, article, with_html=True)
        return Article(**headline_fields(row), html=row.html)

    def like(self, reader: str, article: str, source: Source = None) -> None:
        now = datetime.now(UTC)
        with self.database.write() as connection:
            is_shared = save_reader(connection, reader, marked_at=now, source=source).sharing
            row = _find(connection, reader, article)
            if row.liked:
                return
            spend_storage(connection, source, int(row.liked is None))
            if is_shared:
                self.context.changes.announce(connection, SHARING_TOPIC)
                is_shared = _may_share(connection, reader, row.id) and _is_within_share(
                    connection, source, now
                )
            mark(connection, reader, {row.story: row.id}, now, liked=True, shared=is_shared)
            if is_shared:
                self._node.share(connection, row.id, now)
                self.context.changes.announce(connection, LIKES_TOPIC)

    def unlike(self, reader: str, article: str) -> None:
        """Leaves it read, and so counted against similar articles."""
        with self.database.write() as connection:
            mine = self._take_back(connection, reader, article)
            connection.execute(update(marks).where(mine).values(liked=False, read_at_length=False))

    def read(self, reader: str, article: str, seconds: float = 0, source: Source = None) -> None:
        """A long reading counts as a weak like in the reader's own model. It is never shared."""
        now = datetime.now(UTC)
        with self.database.write() as connection:
            save_reader(connection, reader, marked_at=now)
            row = _find(connection, reader, article)
            spend_storage(connection, source, int(row.liked is None))
            enough = min(max(row.words / WORDS_PER_SECOND / 2, LEAST_SECONDS), MOST_SECONDS)
            flags = {"read_at_length": True} if seconds >= enough and not row.liked else {}
            mark(connection, reader, {row.story: row.id}, now, **flags)

    def pass_over(self, reader: str, articles: Sequence[str], source: Source = None) -> None:
        """Marks them all as read. One that is gone by now is skipped."""
        now = datetime.now(UTC)
        with self.database.write() as connection:
            save_reader(connection, reader, marked_at=now)
            rows = headlines_by_id(connection, reader, [row_id(article) for article in articles])
            spend_storage(connection, source, 1 + sum(row.liked is None for row in rows.values()))
            mark(connection, reader, {row.story: row.id for row in rows.values()}, now)

    def unread(self, reader: str, article: str) -> None:
        """Also takes back a like."""
        with self.database.write() as connection:
            connection.execute(delete(marks).where(self._take_back(connection, reader, article)))

    def _take_back(self, connection: Connection, reader: str, article: str) -> ColumnElement[bool]:
        """Stops sharing the reader's mark on the article, and gives the condition that finds it."""
        connection.execute(update(readers).where(readers.c.id == reader).values(marked_at=datetime.now(UTC)))
        mine = _is_mark(reader, _find(connection, reader, article).story)
        withdraw_likes(self.context.changes, connection, mine)
        return mine


def _find(connection: Connection, reader: str, article: str, with_html: bool = False) -> Record:
    for row in headlines_by_id(connection, reader, [row_id(article)], with_html).values():
        return row
    raise NotFoundError("There is no such article.", field="id", value=article)


def _may_share(connection: Connection, reader: str, article: int) -> bool:
    """Not if it is from a private feed of this reader, even where another subscriber shares that."""
    is_private = ~articles.c.public | _subscribes(reader).where(~subscriptions.c.shared)
    return bool(connection.scalar(select(articles.c.id).where(articles.c.id == article, ~is_private)))


def _is_within_share(connection: Connection, source: Source, now: datetime) -> bool:
    """Limits the likes that one source shares in a week, so that they cannot crowd out all others."""
    if source is None:
        return True
    lately = (
        select(func.count())
        .select_from(marks.join(readers))
        .where(
            readers.c.source == source,
            marks.c.liked,
            marks.c.shared,
            marks.c.marked_at > now - timedelta(days=7),
        )
    )
    return connection.execute(lately).scalar_one() < limits.ANONYMOUS_SHARED_LIKES_PER_WEEK


def feeds_followed(connection: Connection, reader: str) -> list[int]:
    return list(connection.scalars(select(subscriptions.c.feed).where(subscriptions.c.reader == reader)))


def feeds_of(connection: Connection, reader: str) -> list[int]:
    """A reader without subscriptions reads the samples."""
    own = feeds_followed(connection, reader)
    return own or list(connection.scalars(select(feeds.c.id).where(feeds.c.url == SAMPLES_URL)))


def is_in_feeds(connection: Connection, own: Collection[int]) -> ColumnElement[bool]:
    """For a query by date. With many of the node's feeds, the index of dates finds a page soonest."""
    is_wide = len(own) * 10 > connection.execute(select(func.count()).select_from(feeds)).scalar_one()
    # Adding 0 hides the index of feeds, which SQLite would always prefer, and then sort all that it finds.
    return (articles.c.feed + 0 if is_wide and len(own) > 10 else articles.c.feed).in_(own)


def _is_mark(reader: str, story: int | ColumnElement[Any]) -> ColumnElement[bool]:
    return and_(marks.c.reader == reader, marks.c.story == story)


def _headlines(reader: str) -> Select[*tuple[Any, ...]]:
    mark = _is_mark(reader, articles.c.story)
    return select(*_SHOWN, marks.c.liked).select_from(articles.outerjoin(marks, mark))


def headlines(
    connection: Connection, reader: str, show: Show, feed: int | None, after: int | None, limit: int
) -> Sequence[Record]:
    """Newest first, with one copy of each story. `liked` is None for a story that is unread."""
    query = _headlines(reader)
    if show == "liked":
        query = query.where(marks.c.liked, marks.c.article == articles.c.id)
        query = query if feed is None else query.where(articles.c.feed == feed)
    else:
        own = [each for each in feeds_of(connection, reader) if feed in (None, each)]
        copy = articles.alias()
        # Adding 0 keeps SQLite on the index of stories, which holds a row or two for each.
        is_repeat = exists().where(
            copy.c.story == articles.c.story, copy.c.id < articles.c.id, (copy.c.feed + 0).in_(own)
        )
        query = query.where(is_in_feeds(connection, own))
        query = query.where(~is_read_by(reader)) if show == "unread" else query
        query = query.where(~is_repeat)
    if after is not None:
        last = articles.alias()
        published = select(last.c.published).where(last.c.id == after).scalar_subquery()
        query = query.where(tuple_(articles.c.published, articles.c.id) < tuple_(published, after))
    return connection.execute(
        query.order_by(articles.c.published.desc(), articles.c.id.desc()).limit(limit)
    ).all()


def headlines_by_id(
    connection: Connection, reader: str, ids: Collection[int], with_html: bool = False
) -> dict[int, Record]:
    """Leaves out those of other readers' private feeds."""
    query = _headlines(reader).where(articles.c.id.in_(ids), _is_open_to(reader))
    return {
        row.id: row for row in connection.execute(query.add_columns(articles.c.html) if with_html else query)
    }


def _subscribes(reader: str) -> Exists:
    return exists().where(subscriptions.c.reader == reader, subscriptions.c.feed == articles.c.feed)


def _is_open_to(reader: str) -> ColumnElement[bool]:
    """A reader keeps what they liked, and can like again what has outlived its feed."""
    is_kept = (marks.c.article == articles.c.id) & (marks.c.liked | articles.c.feed.is_(None))
    return articles.c.public | _subscribes(reader) | is_kept


def mark(
    connection: Connection, reader: str, article_by_story: Mapping[int, int], now: datetime, **raised: bool
) -> None:
    """Marks stories as read, and sets the flags named. The others stay as they were."""
    rows = [
        {"reader": reader, "story": story, "article": article, "marked_at": now, **raised}
        for story, article in article_by_story.items()
    ]
    added = upsert(connection, marks)
    if rows and raised:
        changed = {name: added.excluded[name] for name in ("article", "marked_at", *raised)}
        connection.execute(
            added.on_conflict_do_update(index_elements=["reader", "story"], set_=changed), rows
        )
    elif rows:
        connection.execute(added.on_conflict_do_nothing(), rows)
