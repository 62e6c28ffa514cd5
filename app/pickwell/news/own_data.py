"""All that the news reader holds on one reader."""

from dataclasses import dataclass
from datetime import datetime

from pickwell.base.context import Service
from pickwell.news.digests import Digests, DigestStatus
from pickwell.news.feeds.poller import FEEDS_TOPIC
from pickwell.news.feeds.subscriptions import Subscription, Subscriptions
from pickwell.news.preferences import Choices, Preferences
from pickwell.news.storage import readers, retention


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
            read = [ReadArticle(*row) for row in readers.all_marks(connection, reader)]
        return OwnNewsData(
            get(Preferences).of(reader), get(Digests).status(reader), get(Subscriptions).of(reader), read
        )

    def forget(self, reader: str) -> None:
        with self.database.write() as connection:
            self.context.changes.announce(connection, FEEDS_TOPIC)
            readers.delete_reader(connection, reader)
            retention.delete_abandoned_secrets(connection)
