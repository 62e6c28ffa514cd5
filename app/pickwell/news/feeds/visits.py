"""Feeds are polled only for readers who come by."""

from datetime import UTC, datetime, timedelta

from pickwell.base.context import Context
from pickwell.news.feeds.poller import FEEDS_TOPIC
from pickwell.news.storage import feeds, readers


def note_visit(context: Context, reader: str) -> None:
    """Writes at most once a day, and never for a reader who has had no feeds."""
    now = datetime.now(UTC)
    with context.database.read() as connection:
        row = readers.reader_record(connection, reader)
    if row and row.seen_at and now - row.seen_at > timedelta(days=1):
        with context.database.write() as connection:
            context.changes.announce(connection, FEEDS_TOPIC)
            feeds.follow_for(connection, reader, now)
