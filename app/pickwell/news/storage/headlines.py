"""Articles as one reader sees them."""

from collections.abc import Collection, Sequence
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Select, and_, exists, func, select, tuple_

from pickwell.news.storage.tables import SAMPLES_URL, Record, articles, feeds, marks, subscriptions

Show = Literal["all", "unread", "liked"]

_SHOWN = articles.c[
    "id", "story", "public", "sample", "published", "words", "source", "title", "url", "summary"
]


def feeds_of(connection: Connection, reader: str) -> list[int]:
    """A reader without subscriptions reads the samples."""
    own = list(connection.scalars(select(subscriptions.c.feed).where(subscriptions.c.reader == reader)))
    return own or list(connection.scalars(select(feeds.c.id).where(feeds.c.url == SAMPLES_URL)))


def is_in_feeds(connection: Connection, own: Collection[int]) -> ColumnElement[bool]:
    """For a query by date. With many of the node's feeds, the index of dates finds a page soonest."""
    is_wide = len(own) * 10 > connection.execute(select(func.count()).select_from(feeds)).scalar_one()
    # Adding 0 hides the index of feeds, which SQLite would always prefer, and then sort all that it finds.
    return (articles.c.feed + 0 if is_wide and len(own) > 10 else articles.c.feed).in_(own)


def is_read_by(reader: str, story: ColumnElement[Any] = articles.c.story) -> ColumnElement[bool]:
    own = marks.alias()
    return exists().where(own.c.reader == reader, own.c.story == story)


def _headlines(reader: str) -> Select[*tuple[Any, ...]]:
    mark = and_(marks.c.reader == reader, marks.c.story == articles.c.story)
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


def _is_open_to(reader: str) -> ColumnElement[bool]:
    subscribes = exists().where(subscriptions.c.reader == reader, subscriptions.c.feed == articles.c.feed)
    return articles.c.public | subscribes | (marks.c.article == articles.c.id)
