"""Removing what is no longer needed. What a reader liked or read at length is kept."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, exists, select, update

from pickwell.news import tables
from pickwell.news.tables import SAMPLES_URL, articles, feeds, marks, peers, readers, subscriptions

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


def _delete_abandoned(connection: Connection, which: ColumnElement[bool]) -> None:
    is_abandoned = which & ~exists().where(subscriptions.c.feed == feeds.c.id) & (feeds.c.url != SAMPLES_URL)
    _delete_articles(connection, articles.c.feed.in_(select(feeds.c.id).where(is_abandoned)))
    # A later subscriber must get the whole feed, not "unchanged".
    connection.execute(update(feeds).where(is_abandoned).values(etag=None, modified=None, content_key=None))
    connection.execute(delete(feeds).where(is_abandoned, ~exists().where(articles.c.feed == feeds.c.id)))


def delete_abandoned_secrets(connection: Connection) -> None:
    """The address and the articles of each private feed that nobody subscribes to."""
    _delete_abandoned(connection, feeds.c.private)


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
    _delete_abandoned(connection, feeds.c.tried_at.is_(None) | (feeds.c.tried_at < before))
    is_offered = exists().where(tables.peer_likes.c.article == articles.c.id)
    _delete_articles(connection, articles.c.feed.is_(None) & (articles.c.added < before) & ~is_offered)
    connection.execute(delete(marks).where(~exists().where(articles.c.story == marks.c.story)))
