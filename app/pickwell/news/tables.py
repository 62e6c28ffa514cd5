"""The news tables.

An article is one feed's (or one peer's) copy of a story. Articles of the same story share the number
`story`, the id of the first of them. Readers mark stories, and agents exchange them.
"""

import re
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
    exists,
    false,
    true,
)

from pickwell.base.schema import SERIAL, UtcDateTime, metadata

SAMPLES_URL = "sample:"

_ROW_ID = re.compile(r"[1-9][0-9]{0,17}")


def _numbered(name: str, *parts: Column[Any] | Index) -> Table:
    # Ids are remembered outside their table, so SQLite must never use one twice.
    return Table(name, metadata, Column("id", SERIAL, primary_key=True), *parts, sqlite_autoincrement=True)


def _owner(name: str, table: Table, **options: Any) -> Column[Any]:
    return Column(name, ForeignKey(table.c.id, ondelete="CASCADE"), **options)


readers = Table(
    "news_readers",
    metadata,
    Column("id", String, primary_key=True),
    Column("sharing", Boolean, nullable=False, default=False),
    Column("keywords", JSON, nullable=False, default=[]),
    Column("marked_at", UtcDateTime, index=True),
    Column("seen_at", UtcDateTime),  # To the day. None until the first subscription.
    Column("source", Integer, index=True),  # Of the latest like.
)

feeds = _numbered(
    "news_feeds",
    Column("url", String, nullable=False, unique=True),
    Column("title", String, nullable=False, default=""),
    Column("site_url", String),
    Column("etag", String),
    Column("modified", String),
    Column("tried_at", UtcDateTime),
    Column("content_key", String),
    Column("due_at", UtcDateTime, index=True),  # None while none of its readers comes by.
    Column("failures", Integer, nullable=False, default=0),
    Column("error", String),
    Column("is_gone", Boolean, nullable=False, server_default=false()),  # Its site answered 410.
    Column("ttl_minutes", Integer, nullable=False, server_default="0"),
    Column("page_text", Text),  # Of a watched page, as last seen. None for a feed.
)

subscriptions = Table(
    "news_subscriptions",
    metadata,
    _owner("reader", readers, primary_key=True),
    _owner("feed", feeds, primary_key=True, index=True),
    Column("title", String, nullable=False),
    Column("folder", String, nullable=False),
    Column("source", Integer, index=True),
    Column("shared", Boolean, nullable=False, server_default=false()),
)

articles = _numbered(
    "news_articles",
    _owner("feed", feeds),  # None for a peer's, and for one that a reader keeps from a feed that is gone.
    Column("story", BigInteger, index=True),
    Column("public", Boolean, nullable=False),
    Column("sample", Boolean, nullable=False),
    Column("published", UtcDateTime, nullable=False),
    Column("added", UtcDateTime, nullable=False),
    Column("guid_key", String),
    Column("url_key", String, index=True),
    Column("title_key", String, index=True),
    Column("lead_key", String, index=True),
    Column("body_key", String),
    Column("date_key", String, nullable=False),
    Column("revision", String, nullable=False),
    Column("words", Integer, nullable=False),
    Column("source", String, nullable=False),
    Column("title", String, nullable=False),
    Column("url", String),
    Column("summary", String, nullable=False),
    Column("terms", LargeBinary, nullable=False),
    Column("html", Text, nullable=False),
    Index(None, "feed", "published", "story"),
    Index(None, "public", "id"),
    # Lets a query pass over other feeds and read stories without touching their rows.
    Index(None, "published", "id", "feed", "story"),
)

# Written so that SQLite passes over the index of `public`, which is only for finding the newest.
IS_PUBLIC, IS_PRIVATE = articles.c.public != false(), articles.c.public != true()

marks = Table(
    "news_marks",
    metadata,
    _owner("reader", readers, primary_key=True),
    Column("story", BigInteger, primary_key=True, index=True),
    Column("article", BigInteger, nullable=False),
    Column("liked", Boolean, nullable=False, default=False),
    Column("read_at_length", Boolean, nullable=False, default=False),
    Column("marked_at", UtcDateTime, nullable=False),
    Column("shared", Boolean, nullable=False, server_default=false()),
    Index(None, "liked", "marked_at"),
    Index(None, "reader", "liked", "read_at_length", "marked_at"),
)

collectors = _numbered(
    "news_collectors",
    Column("label", String, nullable=False),
    Column("born", UtcDateTime, nullable=False),
    Column("examples", JSON, nullable=False),
)

finds = Table(
    "news_finds",
    metadata,
    _owner("collector", collectors, primary_key=True),
    Column("story", BigInteger, primary_key=True),
    _owner("article", articles, nullable=False, index=True),
    Column("found", UtcDateTime, nullable=False),
)

node = Table(
    "news_node",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("private_key", LargeBinary, nullable=False),
    Column("url", String, nullable=False),
    Column("cards_from", Float, nullable=False, default=0),
    Column("neighbours", JSON, nullable=False, default=[]),
)

peers = _numbered(
    "news_peers",
    Column("key", String, nullable=False, unique=True),
    Column("url", String, nullable=False),
    Column("name", String, nullable=False),
    Column("relation", String, nullable=False),
    Column("card", Text),
    Column("heard_at", UtcDateTime, nullable=False),
    Column("failures", Integer, nullable=False, default=0),
    Column("retry_at", UtcDateTime),
    Column("error", String),
)

invitations = Table(
    "news_invitations",
    metadata,
    Column("digest", String, primary_key=True),
    Column("expires", UtcDateTime, nullable=False),
)

trails = Table(
    "news_trails",
    metadata,
    Column("story", BigInteger, primary_key=True, autoincrement=False),
    Column("offered", UtcDateTime, nullable=False, index=True),
    Column("sender", BigInteger),
    Column("holders", JSON, nullable=False),
)

peer_likes = Table(
    "news_peer_likes",
    metadata,
    _owner("article", articles, primary_key=True),
    _owner("via", peers, primary_key=True),
    Column("origin_name", String, nullable=False),
    Column("origin_url", String, nullable=False),
    Column("received", UtcDateTime, nullable=False, index=True),
)

outbox = _numbered(
    "news_outbox",
    _owner("peer", peers, nullable=False, index=True),
    Column("nonce", String, nullable=False),
    Column("queued", UtcDateTime, nullable=False),
    Column("body", Text, nullable=False),
    Column("liked_article", BigInteger),  # If a like on this server caused it.
)

receipts = Table(
    "news_receipts",
    metadata,
    Column("key", String, primary_key=True),
    Column("nonce", String, primary_key=True),
    Column("received", UtcDateTime, nullable=False),
)

digests = Table(
    "news_digests",
    metadata,
    _owner("reader", readers, primary_key=True),
    Column("email", String, nullable=False),
    Column("token", String, nullable=False, unique=True),
    Column("every_days", Integer, nullable=False),
    Column("covered_until", UtcDateTime, nullable=False),
    Column("due_at", UtcDateTime, index=True),  # None until the address is confirmed.
    Column("sent_stories", JSON, nullable=False),
)

confirmations = Table(
    "news_confirmations",
    metadata,
    Column("address_digest", String, primary_key=True),
    Column("sent", UtcDateTime, nullable=False),
    Column("reader", String),
)


def is_read_by(reader: str, story: ColumnElement[Any] = articles.c.story) -> ColumnElement[bool]:
    own = marks.alias()
    return exists().where(own.c.reader == reader, own.c.story == story)


def row_id(text: str) -> int:
    """0, which no row has, for a string that is no id."""
    return int(text) if _ROW_ID.fullmatch(text) else 0
