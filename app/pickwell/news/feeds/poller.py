"""Fetching feeds when they are due."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from urllib.parse import urlsplit

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from pickwell.context import Context, Service
from pickwell.errors import InvalidInputError, UnavailableError
from pickwell.news.feeds.ingest import ARTICLES_TOPIC, Origin, store_entries
from pickwell.news.feeds.markup import one_line
from pickwell.news.feeds.parse import FEED_TYPES, Feed, parse_feed
from pickwell.news.http import FetchError, Http, Reply
from pickwell.news.settings import NewsSettings
from pickwell.storage.news import feeds
from pickwell.storage.news.tables import Record

FEEDS_TOPIC = "news.feeds"
FEEDS_PER_ROUND = 64
FETCHES_AT_ONCE = 8
LONGEST_WAIT = timedelta(days=1)
ACCEPT = ", ".join([*FEED_TYPES, "application/xml", "text/xml", "*/*;q=0.5"])

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Download:
    reply: Reply
    feed: Feed


class Poller(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._interval = timedelta(minutes=NewsSettings.load().news_poll_minutes)

    def poll(self, now: datetime) -> datetime | None:
        """Refreshes some of the feeds that are due, and says when to come back."""
        with self.database.read() as connection:
            first = feeds.feeds_by_due_time(connection, FEEDS_PER_ROUND)
        due = [feed for feed in first if feed.due_at <= now]
        if not due:
            return first[0].due_at if first else None
        with ThreadPoolExecutor(FETCHES_AT_ONCE, "news-fetch") as pool:
            list(pool.map(self.refresh, due))
        return now

    def fetch(self, url: str, etag: str | None = None, modified: str | None = None) -> Reply:
        headers = {"Accept": ACCEPT, "If-None-Match": etag, "If-Modified-Since": modified}
        reply = self.context.get(Http).get(url, {name: value for name, value in headers.items() if value})
        if reply.status != HTTPStatus.OK and not (
            reply.status == HTTPStatus.NOT_MODIFIED and (etag or modified)
        ):
            raise FetchError(f"The server answered with status {reply.status}.", reply.wait_seconds)
        return reply

    def refresh(self, feed: Record) -> None:
        """Whatever is wrong with the feed becomes its error, and touches no other."""
        try:
            reply = self.fetch(feed.url, feed.etag, feed.modified)
            parsed = None if reply.status == HTTPStatus.NOT_MODIFIED else parse_reply(reply)
            with self.database.write() as connection:
                if parsed:
                    self.store(connection, feed, Download(reply, parsed))
                else:
                    self._schedule(connection, feed.id, self._interval)
        except InvalidInputError as error:
            self._fail(feed, error.message, error.wait_seconds if isinstance(error, FetchError) else 0)
        except (UnavailableError, OperationalError):
            raise  # The fault is here, not in the feed.
        except Exception:
            logger.exception("Could not read feed %d", feed.id)
            self._fail(feed, "The feed could not be read; the server's log has the cause.", 0)

    def store(self, connection: Connection, feed: Record, download: Download) -> None:
        self.context.changes.announce(connection, ARTICLES_TOPIC)
        title = download.feed.title or urlsplit(feed.url).netloc
        origin = Origin(feed.id, title, public=not feed.private)
        store_entries(connection, origin, download.feed.entries, datetime.now(UTC))
        validators = {
            column: value if value.isascii() and value.isprintable() else None
            for column, header in (("etag", "etag"), ("modified", "last-modified"))
            for value in [download.reply.headers.get(header, "")]
        }
        feeds.update_feed(connection, feed.id, title=title, site_url=download.feed.site_url, **validators)
        self._schedule(connection, feed.id, self._interval)

    def _fail(self, feed: Record, error: str, asked_seconds: float) -> None:
        wait = max(self._interval * 2 ** min(feed.failures, 16), timedelta(seconds=asked_seconds))
        with self.database.write() as connection:
            self._schedule(
                connection, feed.id, min(wait, LONGEST_WAIT), feed.failures + 1, one_line(error, 300)
            )

    def _schedule(
        self, connection: Connection, feed: int, wait: timedelta, failures: int = 0, error: str | None = None
    ) -> None:
        now = datetime.now(UTC)
        feeds.update_feed(connection, feed, tried_at=now, due_at=now + wait, failures=failures, error=error)


def parse_reply(reply: Reply) -> Feed:
    return parse_feed(reply.body, reply.url, reply.headers.get("content-type", ""))
