"""Feeds and who subscribes to them."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, exists, func, literal, select, update

from pickwell.base.schema import upsert
from pickwell.news.storage.headlines import is_read_by
from pickwell.news.storage.tables import Record, articles, feeds, readers, subscriptions

# Somebody is waiting for a new feed, so it goes before those that are merely overdue.
AT_ONCE = datetime(2000, 1, 1, tzinfo=UTC)

_IS_POLLED = feeds.c.due_at.is_not(None) & exists().where(subscriptions.c.feed == feeds.c.id)


def feed_at(connection: Connection, url: str) -> Record | None:
    return connection.execute(select(feeds).where(feeds.c.url == url)).first()


def add_feeds(connection: Connection, private_by_url: Mapping[str, bool]) -> dict[str, int]:
    """The id of each, whether new or known."""
    rows = [{"url": url, "private": private} for url, private in private_by_url.items()]
    if rows:
        connection.execute(upsert(connection, feeds).on_conflict_do_nothing(), rows)
    found = connection.execute(select(feeds.c.url, feeds.c.id).where(feeds.c.url.in_(private_by_url)))
    return {row.url: row.id for row in found}


def update_feed(connection: Connection, feed: int, **values: object) -> None:
    connection.execute(update(feeds).where(feeds.c.id == feed).values(values))


def polled_feeds(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(feeds).where(_IS_POLLED)).scalar_one()


def feeds_by_due_time(connection: Connection, limit: int) -> Sequence[Record]:
    return connection.execute(select(feeds).where(_IS_POLLED).order_by(feeds.c.due_at).limit(limit)).all()


def follow_for(connection: Connection, reader: str, now: datetime) -> None:
    """Notes that the reader is about, and has those of their feeds polled that are not."""
    connection.execute(update(readers).where(readers.c.id == reader).values(seen_at=now))
    own = select(subscriptions.c.feed).where(subscriptions.c.reader == reader)
    resting = update(feeds).where(feeds.c.due_at.is_(None), feeds.c.id.in_(own))
    connection.execute(resting.values(due_at=AT_ONCE))


def subscribe(connection: Connection, reader: str, rows: Sequence[Mapping[str, object]]) -> None:
    """Each row has `feed`, `title` and `folder`. An existing subscription is left as it is."""
    if rows:
        added = upsert(connection, subscriptions).on_conflict_do_nothing()
        connection.execute(added, [{"reader": reader, **row} for row in rows])


def unsubscribe(connection: Connection, reader: str, feed: int) -> bool:
    mine = delete(subscriptions).where(subscriptions.c.reader == reader, subscriptions.c.feed == feed)
    return connection.execute(mine).rowcount > 0


def subscribed_urls(connection: Connection, reader: str) -> set[str]:
    return set(
        connection.scalars(select(feeds.c.url).join(subscriptions).where(subscriptions.c.reader == reader))
    )


def subscriptions_of(
    connection: Connection, reader: str, feed: int | None = None, count_unread: bool = True
) -> Sequence[Record]:
    unread = (
        select(func.count()).select_from(articles).where(articles.c.feed == feeds.c.id, ~is_read_by(reader))
    )
    query = (
        select(
            feeds,
            subscriptions.c.title.label("own_title"),
            subscriptions.c.folder,
            (unread.scalar_subquery() if count_unread else literal(0)).label("unread"),
        )
        .join(subscriptions)
        .where(subscriptions.c.reader == reader)
    )
    return connection.execute(query if feed is None else query.where(feeds.c.id == feed)).all()
