"""Readers: what each has chosen, and when they last came by."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, select, update

from pickwell.base.allowances import Source, spend_storage
from pickwell.base.context import Context, Service
from pickwell.base.schema import Record, upsert
from pickwell.news.feeds.poller import FEEDS_TOPIC
from pickwell.news.keywords import tidy_keywords
from pickwell.news.sharing import withdraw_likes
from pickwell.news.tables import feeds, marks, readers, subscriptions

# Somebody is waiting for a new feed, so it goes before those that are merely overdue.
AT_ONCE = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Choices:
    sharing: bool
    keywords: list[str]


class Preferences(Service):
    def of(self, reader: str) -> Choices:
        with self.database.read() as connection:
            row = reader_record(connection, reader)
        return Choices(row.sharing, row.keywords) if row else Choices(False, [])

    def change(
        self,
        reader: str,
        sharing: bool | None = None,
        keywords: Sequence[str] | None = None,
        source: Source = None,
    ) -> Choices:
        """What is None stays as it is. Sharing begins with the next like, and ends for all of them."""
        changes = {"sharing": sharing, "keywords": None if keywords is None else tidy_keywords(keywords)}
        with self.database.write() as connection:
            before = reader_record(connection, reader)
            row = save_reader(connection, reader, **{k: v for k, v in changes.items() if v is not None})
            added = set(row.keywords).difference(before.keywords if before else ())
            spend_storage(connection, source, int(before is None), *added)
            if sharing is False:
                withdraw_likes(self.context.changes, connection, marks.c.reader == reader)
        return Choices(row.sharing, row.keywords)


def resume_polling(connection: Connection, reader: str, now: datetime) -> None:
    """Notes the reader's visit, and makes due those of their feeds that nobody was waiting for."""
    connection.execute(update(readers).where(readers.c.id == reader).values(seen_at=now))
    own = select(subscriptions.c.feed).where(subscriptions.c.reader == reader)
    resting = update(feeds).where(feeds.c.due_at.is_(None), ~feeds.c.is_gone, feeds.c.id.in_(own))
    connection.execute(resting.values(due_at=AT_ONCE))


def reader_record(connection: Connection, reader: str) -> Record | None:
    return connection.execute(select(readers).where(readers.c.id == reader)).first()


def save_reader(connection: Connection, reader: str, **values: object) -> Record:
    """Also makes other writers for this reader wait until the commit."""
    saved = upsert(connection, readers).values(id=reader, **values)
    saved = saved.on_conflict_do_update(index_elements=["id"], set_={"id": reader, **values})
    return connection.execute(saved.returning(readers)).one()


def note_visit(context: Context, reader: str) -> None:
    """Writes at most once a day, and never for a reader who has had no feeds."""
    now = datetime.now(UTC)
    with context.database.read() as connection:
        row = reader_record(connection, reader)
    if row and row.seen_at and now - row.seen_at > timedelta(days=1):
        with context.database.write() as connection:
            context.changes.announce(connection, FEEDS_TOPIC)
            resume_polling(connection, reader, now)
