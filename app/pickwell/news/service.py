"""Seeds the sample articles, and runs the news reader's background work."""

from datetime import UTC, datetime, timedelta

from pickwell.base.context import Service
from pickwell.base.jobs import Work
from pickwell.base.resources import resource_folder
from pickwell.news import retention
from pickwell.news.collectors import LIKES_TOPIC, Collectors
from pickwell.news.digests import DIGESTS_TOPIC, Digests
from pickwell.news.feeds.ingest import ARTICLES_TOPIC, Origin, store_entries
from pickwell.news.feeds.parse import parse_feed
from pickwell.news.feeds.poller import FEEDS_TOPIC, Poller
from pickwell.news.feeds.subscriptions import add_feeds
from pickwell.news.http import Http
from pickwell.news.peers import queries
from pickwell.news.peers.courier import Courier
from pickwell.news.peers.node import OUTBOX_TOPIC
from pickwell.news.tables import SAMPLES_URL

RETENTION = timedelta(days=30)
BETWEEN_REVIEWS_SECONDS = 5
BETWEEN_CLEANINGS_SECONDS = 6 * 3600


class News(Service):
    seeded_as = "News"

    _collectors: Collectors
    _courier: Courier
    _digests: Digests
    _http: Http
    _poller: Poller

    def seed(self) -> None:
        samples = parse_feed((resource_folder("seed") / "news" / "samples.json").read_bytes(), "")
        now = datetime.now(UTC)
        with self.database.write() as connection:
            [feed] = add_feeds(connection, [SAMPLES_URL]).values()
            store_entries(connection, Origin(feed, samples.title, sample=True), samples.entries, now)

    def start(self) -> None:
        self.repeat("news feeds", self._while_on(self._poller.poll), FEEDS_TOPIC)
        self.repeat("news outbox", self._while_on(self._courier.deliver), OUTBOX_TOPIC)
        self.repeat("news digests", self._while_on(self._digests.send_due), DIGESTS_TOPIC)
        self.repeat(
            "news collectors",
            self._collectors.review,
            LIKES_TOPIC,
            ARTICLES_TOPIC,
            rest_seconds=BETWEEN_REVIEWS_SECONDS,
        )
        self.repeat("news cleaning", self.clean, rest_seconds=BETWEEN_CLEANINGS_SECONDS)

    def _while_on(self, work: Work) -> Work:
        """Switched off, the news fetches and sends nothing."""
        return lambda now: None if "news" in self.context.switched_off else work(now)

    def stop(self) -> None:
        self._http.stop()

    def clean(self, now: datetime) -> None:
        with self.database.write() as connection:
            self.context.changes.announce(connection, FEEDS_TOPIC)
            node = queries.this_node(connection)
            neighbours = [each["peer"] for each in node.neighbours] if node else []
            retention.delete_older(connection, now - RETENTION, neighbours)
