"""All that the news reader holds on one reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, delete, select

from pickwell.base.context import Service
from pickwell.base.schema import Record
from pickwell.news import retention
from pickwell.news.digests import Digests, DigestStatus, delete_digests
from pickwell.news.feeds.ingest import ARTICLES_TOPIC
from pickwell.news.feeds.poller import FEEDS_TOPIC
from pickwell.news.feeds.subscriptions import Subscription, Subscriptions
from pickwell.news.readers import Choices, Preferences, save_reader
from pickwell.news.reading import feeds_followed
from pickwell.news.sharing import settle_feeds, withdraw_likes
from pickwell.news.tables import articles, marks, readers


@dataclass(frozen=True, slots=True)
class ReadArticle:
    liked: bool
    shared: bool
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
    _digests: Digests
    _preferences: Preferences
    _subscriptions: Subscriptions

    def export(self, reader: str) -> OwnNewsData:
        with self.database.read() as connection:
            read = [ReadArticle(*row) for row in all_marks(connection, reader)]
        choices, digest = self._preferences.of(reader), self._digests.status(reader)
        return OwnNewsData(choices, digest, self._subscriptions.of(reader), read)

    def forget(self, reader: str) -> None:
        changes = self.context.changes
        with self.database.write() as connection:
            changes.announce(connection, FEEDS_TOPIC)
            save_reader(connection, reader)  # So that a like under way ends first.
            changes.announce(connection, ARTICLES_TOPIC)
            own = feeds_followed(connection, reader)
            withdraw_likes(changes, connection, marks.c.reader == reader)
            delete_digests(connection, [reader])
            connection.execute(delete(readers).where(readers.c.id == reader))
            settle_feeds(changes, connection, own)
            retention.delete_unkept(connection)


def all_marks(connection: Connection, reader: str) -> Sequence[Record]:
    """Newest first. Title and address are None for an article that is gone."""
    query = select(
        *marks.c["liked", "shared", "read_at_length", "marked_at"], articles.c.title, articles.c.url
    )
    query = query.outerjoin_from(marks, articles, marks.c.article == articles.c.id)
    return connection.execute(query.where(marks.c.reader == reader).order_by(marks.c.marked_at.desc())).all()
