"""Adds names such as C++ and .NET to the hashed words of stored articles, so that keywords find them."""

import html
import re
import struct
from zlib import crc32

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

ROWS_AT_ONCE = 500
LEADING_CHARACTERS = 4_000
SIGNED_NAME = re.compile(r"\b[a-z]\w*+(?:\+\+?|#|&[a-z]\w*)|(?<![\w.])\.[a-z]\w+")
BLOCK_TAG = re.compile(r"</?(?:p|div|br|li|h\d|t[dh]|d[dt]|pre|blockquote|hr|figcaption)\b[^>]*>")
ANY_TAG = re.compile(r"<[^>]*>")

articles = sa.table(
    "news_articles", *map(sa.column, ("id", "title", "html")), sa.column("terms", sa.LargeBinary)
)


def _hashed_names(title: str, markup: str) -> bytes:
    text = " ".join(html.unescape(ANY_TAG.sub("", BLOCK_TAG.sub(" ", markup))).split())
    names = SIGNED_NAME.findall(f"{title} {text[:LEADING_CHARACTERS]}".lower())
    return b"".join(struct.pack("<i", ~(crc32(name.encode()) % 2**31)) for name in names)


def upgrade() -> None:
    connection, last = op.get_bind(), 0
    in_order = sa.select(articles).order_by(articles.c.id).limit(ROWS_AT_ONCE)
    while rows := connection.execute(in_order.where(articles.c.id > last)).all():
        for last, title, markup, terms in rows:
            if not terms.endswith(names := _hashed_names(title, markup)):
                connection.execute(articles.update().where(articles.c.id == last).values(terms=terms + names))
