"""All that the news reader holds on one reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, select

from pickwell.base.context import Service
from pickwell.news import retention
from pickwell.news.digests import Digests, DigestStatus
from pickwell.news.feeds.poller import FEEDS_TOPIC
from pickwell.news.feeds.subscriptions import Subscription, Subscriptions
from pickwell.news.readers import Choices, Preferences
from pickwell.news.tables import Record, articles, marks, readers


@dataclass(frozen=True, slots=True)
class ReadArticle:
    liked: bool
    read_at_length: bool
    at: datetime
    title: str | None
    url: str | None


@dataclass(frozen=True, slots=True)
class OwnNewsData:
    choices: Choices
    digest: DigestStatus
    feeds: list[Subscription]
    read: list[ReadArticle]


class OwnData(Service):
    def export(self, reader: str) -> OwnNewsData:
        get = self.context.get
        with self.database.read() as connection:
            read = [ReadArticle(*row) for row in all_marks(connection, reader)]
        return OwnNewsData(
            get(Preferences).of(reader), get(Digests).status(reader), get(Subscriptions).of(reader), read
        )

    def forget(self, reader: str) -> None:
        with self.database.write() as connection:
            self.context.changes.announce(connection, FEEDS_TOPIC)
            delete_reader(connection, reader)
            retention.delete_abandoned_secrets(connection)


def delete_reader(connection: Connection, reader: str) -> None:
    connection.execute(delete(readers).where(readers.c.id == reader))


def all_marks(connection: Connection, reader: str) -> Sequence[Record]:
    """Newest first. Title and address are None for an article that is gone."""
    query = select(*marks.c["liked", "read_at_length", "marked_at"], articles.c.title, articles.c.url)
    query = query.outerjoin_from(marks, articles, marks.c.article == articles.c.id)
    return connection.execute(query.where(marks.c.reader == reader).order_by(marks.c.marked_at.desc())).all()
