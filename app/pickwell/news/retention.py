"""Removing what is no longer needed. What a reader liked or read at length is kept."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, case, delete, exists, func, select, update

from pickwell.news import tables
from pickwell.news.tables import IS_PRIVATE, articles, feeds, marks, peers, readers, subscriptions

_IS_VALUED = exists().where(
    marks.c.story == articles.c.story,
    marks.c.article == articles.c.id,
    marks.c.liked | marks.c.read_at_length,
)


def _delete_articles(connection: Connection, which: ColumnElement[bool]) -> None:
    connection.execute(delete(articles).where(which, ~_IS_VALUED))


def delete_articles(connection: Connection, ids: Collection[int]) -> None:
    if ids:
        _delete_articles(connection, articles.c.id.in_(ids))


def delete_abandoned(connection: Connection, among: Collection[int]) -> None:
    """The feeds that nobody subscribes to. Their valued articles stay, without the feed's address."""
    is_abandoned = feeds.c.id.in_(among) & ~exists().where(subscriptions.c.feed == feeds.c.id)
    for feed, address in connection.execute(select(feeds.c.id, feeds.c.url).where(is_abandoned)).all():
        # A relative link was resolved against it.
        url = case((~articles.c.url.contains(address, autoescape=True), articles.c.url))
        kept = update(articles).where(articles.c.feed == feed, _IS_VALUED)
        connection.execute(kept.values(feed=None, url=url, html=func.replace(articles.c.html, address, "")))
    connection.execute(delete(feeds).where(is_abandoned))


def delete_unkept(connection: Connection) -> None:
    """The articles that had outlived their feed for a reader who no longer values them."""
    _delete_articles(connection, articles.c.feed.is_(None) & IS_PRIVATE)


def delete_older(connection: Connection, before: datetime, neighbours: Collection[int]) -> None:
    for column in (
        tables.trails.c.offered,
        tables.peer_likes.c.received,
        tables.finds.c.found,
        tables.receipts.c.received,
        tables.invitations.c.expires,
        tables.confirmations.c.sent,
    ):
        connection.execute(delete(column.table).where(column < before))
    digests = tables.digests
    connection.execute(delete(digests).where(digests.c.due_at.is_(None), digests.c.covered_until < before))
    is_idle = (peers.c.relation == "introduced") & (peers.c.heard_at < before) & peers.c.id.not_in(neighbours)
    connection.execute(delete(peers).where(is_idle))

    # A visitor who lost their cookie would otherwise have their feeds fetched for ever.
    is_wanted = exists().where(
        subscriptions.c.feed == feeds.c.id,
        subscriptions.c.reader == readers.c.id,
        readers.c.seen_at >= before,
    )
    connection.execute(update(feeds).where(feeds.c.due_at.is_not(None), ~is_wanted).values(due_at=None))
    is_offered = exists().where(tables.peer_likes.c.article == articles.c.id)
    _delete_articles(connection, articles.c.feed.is_(None) & (articles.c.added < before) & ~is_offered)
    connection.execute(delete(marks).where(~exists().where(articles.c.story == marks.c.story)))
