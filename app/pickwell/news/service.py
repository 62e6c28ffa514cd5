"""Seeds the sample articles, and runs the news reader's background work."""

from datetime import UTC, datetime, timedelta

from pickwell.base.context import Context, Service
from pickwell.base.resources import resource_folder
from pickwell.news import retention
from pickwell.news.collectors import Collectors
from pickwell.news.digests import DIGESTS_TOPIC, Digests
from pickwell.news.feeds.ingest import ARTICLES_TOPIC, Origin, store_entries
from pickwell.news.feeds.parse import parse_feed
from pickwell.news.feeds.poller import FEEDS_TOPIC, Poller
from pickwell.news.feeds.subscriptions import add_feeds
from pickwell.news.http import Http
from pickwell.news.jobs import Job, Work
from pickwell.news.peers import queries
from pickwell.news.peers.courier import Courier
from pickwell.news.peers.node import OUTBOX_TOPIC
from pickwell.news.reading import LIKES_TOPIC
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

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._jobs: list[Job] = []

    def seed(self) -> None:
        samples = parse_feed((resource_folder("seed") / "news" / "samples.json").read_bytes(), "")
        now = datetime.now(UTC)
        with self.database.write() as connection:
            [feed] = add_feeds(connection, {SAMPLES_URL: False}).values()
            store_entries(connection, Origin(feed, samples.title, sample=True), samples.entries, now)

    def start(self) -> None:
        self._run("news feeds", self._poller.poll, FEEDS_TOPIC)
        self._run("news outbox", self._courier.deliver, OUTBOX_TOPIC)
        self._run("news digests", self._digests.send_due, DIGESTS_TOPIC)
        self._run(
            "news collectors",
            self._collectors.review,
            LIKES_TOPIC,
            ARTICLES_TOPIC,
            rest=BETWEEN_REVIEWS_SECONDS,
        )
        self._run("news cleaning", self.clean, rest=BETWEEN_CLEANINGS_SECONDS)

    def stop(self) -> None:
        for job in self._jobs:
            job.stop()
        self._http.stop()
        for job in self._jobs:
            job.join()

    def clean(self, now: datetime) -> None:
        with self.database.write() as connection:
            self.context.changes.announce(connection, FEEDS_TOPIC)
            node = queries.this_node(connection)
            neighbours = [each["peer"] for each in node.neighbours] if node else []
            retention.delete_older(connection, now - RETENTION, neighbours)

    def _run(self, name: str, work: Work, *topics: str, rest: float = 0) -> None:
        job = Job(self.database, name, work, rest)
        for topic in topics:
            self.context.changes.subscribe(topic, job.wake)
        self._jobs.append(job)
        job.start()
