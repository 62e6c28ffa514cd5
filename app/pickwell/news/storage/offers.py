"""Where recommendations come from. Each query gives `story` and `article`, the newest first."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, select

from pickwell.news.storage.headlines import is_in_feeds, is_read_by
from pickwell.news.storage.tables import Record, articles, collectors, finds, marks, peer_likes, peers

MOST_OFFERS = 1_000
MOST_RECENT = 3_000

_OFFER = select(articles.c.story, articles.c.id.label("article"))


def _unread(
    connection: Connection, reader: str, query: Select[*tuple[Any, ...]], newest: ColumnElement[Any]
) -> Sequence[Record]:
    query = query.where(~is_read_by(reader)).order_by(newest.desc(), articles.c.id.desc())
    return connection.execute(query.limit(MOST_OFFERS)).all()


def liked_by_peers(connection: Connection, reader: str, since: datetime) -> Sequence[Record]:
    query = (
        _OFFER.add_columns(peer_likes.c.origin_name, peer_likes.c.origin_url, peers.c.name, peers.c.url)
        .select_from(peer_likes.join(articles).join(peers))
        .where(peer_likes.c.received >= since)
    )
    return _unread(connection, reader, query, peer_likes.c.received)


def liked_here(connection: Connection, reader: str, since: datetime) -> Sequence[Record]:
    query = (
        _OFFER.add_columns(articles.c.sample)
        .join_from(marks, articles, marks.c.article == articles.c.id)
        .where(marks.c.liked, marks.c.marked_at >= since, articles.c.public)
    )
    return _unread(connection, reader, query, marks.c.marked_at)


def found_by_collectors(connection: Connection, reader: str, since: datetime) -> Sequence[Record]:
    query = _OFFER.add_columns(collectors.c.label).select_from(finds.join(articles).join(collectors))
    return _unread(connection, reader, query.where(finds.c.found >= since), finds.c.found)


def in_feeds(connection: Connection, reader: str, feeds: Collection[int]) -> Sequence[Record]:
    query = _OFFER.add_columns(articles.c.sample).where(is_in_feeds(connection, feeds))
    return _unread(connection, reader, query, articles.c.published)


def recently_added(connection: Connection, since: datetime, unread_by: str = "") -> Sequence[Record]:
    """From all the feeds and peers of this node, but for private feeds and samples."""
    newest = select(*articles.c["id", "story", "added", "public", "sample"]).order_by(articles.c.id.desc())
    pool = newest.limit(MOST_RECENT).subquery()
    query = select(pool.c.story, pool.c.id.label("article")).where(
        pool.c.added >= since, pool.c.public, ~pool.c.sample
    )
    query = query.where(~is_read_by(unread_by, pool.c.story))
    return connection.execute(query.order_by(pool.c.id.desc())).all()
