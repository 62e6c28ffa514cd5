"""Fetching feeds when they are due."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from http import HTTPStatus
from http.client import responses
from typing import Self
from urllib.parse import urlsplit

from sqlalchemy import Connection, delete, func, select, update
from sqlalchemy.exc import OperationalError

from pickwell.base import limits
from pickwell.base.allowances import Allowance, Source, allowances
from pickwell.base.context import Context, Service
from pickwell.base.errors import InvalidInputError, RateLimitError, UnavailableError
from pickwell.base.jobs import work_off
from pickwell.base.schema import Record
from pickwell.news.feeds.addresses import feed_address
from pickwell.news.feeds.ingest import ARTICLES_TOPIC, Origin, store_entries
from pickwell.news.feeds.markup import one_line
from pickwell.news.feeds.pages import Page, changes, parse_page
from pickwell.news.feeds.parse import FEED_TYPES, Feed, parse_feed
from pickwell.news.feeds.worker import parse_in_child
from pickwell.news.http import FetchError, Http, Reply
from pickwell.news.settings import NewsSettings
from pickwell.news.sharing import settle_feeds
from pickwell.news.tables import feeds, subscriptions

FEEDS_TOPIC = "news.feeds"
"""Announced first by whoever subscribes or deletes feeds, so that no feed goes under a new subscriber."""

FETCHES_AT_ONCE = 16
LONGEST_WAIT = timedelta(days=1)
WITH_CONTENT = (HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION)
ACCEPT = ", ".join([*FEED_TYPES, "application/xml", "text/xml", "*/*;q=0.5"])
ARTICLE_BYTES = Allowance("bytes of articles", limits.ANONYMOUS_ARTICLE_BYTES_PER_WEEK, days=7)

logger = logging.getLogger(__name__)

_IS_POLLED = feeds.c.due_at.is_not(None)


@dataclass(frozen=True, slots=True)
class Download:
    reply: Reply
    content: Feed | Page

    @classmethod
    def parsed(cls, reply: Reply, is_page: bool = False) -> Self:
        read = reply.body, reply.url, reply.headers.get("content-type", "")
        return cls(reply, parse_in_child(parse_page, *read) if is_page else parse_in_child(parse_feed, *read))


class GoneError(FetchError):
    def __init__(self) -> None:
        super().__init__("The site says that this is gone for good (status 410), so it is no longer checked.")


class Poller(Service):
    _http: Http

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._interval = timedelta(minutes=NewsSettings.load().news_poll_minutes)
        # Writers of articles go one by one anyway. Waiting here, they hold no database connection.
        self._storing = threading.Lock()

    def poll(self, now: datetime) -> datetime | None:
        """Refreshes the feeds that are due, each once, and says when to come back."""
        begun = set()

        def refresh(feed: Record) -> None:
            begun.add(feed.id)
            self.refresh(feed)

        def due() -> list[Record]:
            first = self._first_due(2 * FETCHES_AT_ONCE)
            return [feed for feed in first if feed.due_at <= now and feed.id not in begun]

        work_off(due, refresh, FETCHES_AT_ONCE)
        return next((feed.due_at for feed in self._first_due(1)), None)

    def _first_due(self, limit: int) -> Sequence[Record]:
        with self.database.read() as connection:
            by_due_time = select(feeds).where(_IS_POLLED).order_by(feeds.c.due_at)
            return connection.execute(by_due_time.limit(limit)).all()

    def fetch(self, url: str, etag: str | None = None, modified: str | None = None) -> Reply:
        headers = {"Accept": ACCEPT, "If-None-Match": etag, "If-Modified-Since": modified}
        reply = self._http.get(url, {name: value for name, value in headers.items() if value})
        if reply.status == HTTPStatus.GONE:
            raise GoneError
        if reply.status not in WITH_CONTENT and not (
            reply.status == HTTPStatus.NOT_MODIFIED and (etag or modified)
        ):
            raise FetchError(f"The site answered with status {_status(reply)}.", reply.wait_seconds)
        return reply

    def refresh(self, feed: Record) -> str:
        """Whatever is wrong with the feed becomes its error, and touches no other. Returns its address."""
        try:
            reply = self.fetch(feed.url, feed.etag, feed.modified)
            # Many sites send the whole feed each time, changed or not.
            is_same = reply.status == HTTPStatus.NOT_MODIFIED or _content_key(reply) == feed.content_key
            download = None if is_same else Download.parsed(reply, feed.page_text is not None)
            with self._storing, self.database.write() as connection:
                if download:
                    self.store(connection, feed, download)
                else:
                    self._schedule(
                        connection, feed.id, self._wait(reply, feed.ttl_minutes), **_validators(reply)
                    )
            # Only once the new place has been read, so that a site's broken redirect loses no subscription.
            if reply.moved_to:
                return self._move(feed.id, feed_address(reply.moved_to))
        except GoneError as error:
            with self.database.write() as connection:
                self._schedule(
                    connection, feed.id, LONGEST_WAIT, due_at=None, is_gone=True, error=error.message
                )
        except (InvalidInputError, RateLimitError) as error:
            self._fail(feed, error.message, error.wait_seconds if isinstance(error, FetchError) else 0)
        except (UnavailableError, OperationalError):
            raise  # The fault is here, not in the feed.
        except Exception:
            logger.exception("Could not read feed %d", feed.id)
            self._fail(feed, "The feed could not be read; the server's log has the cause.", 0)
        return str(feed.url)

    def store(self, connection: Connection, feed: Record, download: Download) -> None:
        self.context.changes.announce(connection, ARTICLES_TOPIC)
        if not (subscribers := _subscribers(connection, feed.id)):
            return  # The last one left during the fetch.
        content, now = download.content, datetime.now(UTC)
        title = content.title or urlsplit(feed.url).netloc
        about: dict[str, object] = {"title": title, **_validators(download.reply)}
        if isinstance(content, Page):
            before = connection.scalar(select(feeds.c.page_text).where(feeds.c.id == feed.id))
            entries = [] if before is None else changes(before, content, feed.url, now)
            ttl, written = 0, len(content.text) * (before is None)
            about |= {"site_url": feed.url, "page_text": content.text}
        else:
            entries, ttl, written = content.entries, content.ttl_minutes, 0
            about |= {"site_url": content.site_url, "ttl_minutes": ttl, "page_text": None}
        origin = Origin(feed.id, title, public=any(each.shared for each in subscribers))
        written += store_entries(connection, origin, entries, now)
        if all(each.source is not None for each in subscribers):
            ARTICLE_BYTES.spend(
                connection, min(subscribers, key=lambda each: each.whole_at or 0).source, written
            )
        self._schedule(connection, feed.id, self._wait(download.reply, ttl), **about)

    def _wait(self, reply: Reply, ttl_minutes: int) -> timedelta:
        """A site may ask to be left alone for longer, by RSS's `ttl` or by Cache-Control."""
        asked = timedelta(seconds=max(60 * ttl_minutes, reply.fresh_seconds))
        return max(self._interval, min(asked, LONGEST_WAIT))

    def _move(self, feed: int, url: str) -> str:
        """If another feed has that address already, the subscribers move to it."""
        with self.database.write() as connection:
            self.context.changes.announce(connection, FEEDS_TOPIC)
            if (other := feed_at(connection, url)) is None:
                update_feed(connection, feed, url=url)
            elif other.id != feed:
                theirs = select(subscriptions.c.reader).where(subscriptions.c.feed == other.id)
                own = subscriptions.c.feed == feed
                moving = update(subscriptions).where(own, subscriptions.c.reader.not_in(theirs))
                connection.execute(moving.values(feed=other.id))
                connection.execute(delete(subscriptions).where(own))
                settle_feeds(self.context.changes, connection, [feed, other.id])
                update_feed(connection, other.id, due_at=other.due_at or datetime.now(UTC))
        return url

    def _fail(self, feed: Record, error: str, asked_seconds: float) -> None:
        wait = max(self._interval * 2 ** min(feed.failures, 16), timedelta(seconds=asked_seconds))
        with self.database.write() as connection:
            fault = {"failures": feed.failures + 1, "error": one_line(error, 300)}
            self._schedule(connection, feed.id, min(wait, LONGEST_WAIT), **fault)

    def _schedule(self, connection: Connection, feed: int, wait: timedelta, **values: object) -> None:
        now = datetime.now(UTC)
        tried = {"tried_at": now, "due_at": now + wait, "failures": 0, "error": None, "is_gone": False}
        update_feed(connection, feed, **(tried | values))


def _status(reply: Reply) -> str:
    return f"{reply.status} ({responses[reply.status]})" if reply.status in responses else str(reply.status)


def _content_key(reply: Reply) -> str:
    return blake2b(reply.headers.get("content-type", "").encode() + reply.body, digest_size=16).hexdigest()


def _validators(reply: Reply) -> dict[str, str | None]:
    """What will tell that the feed is still the same."""
    if reply.status == HTTPStatus.NOT_MODIFIED:
        return {}
    given = {"etag": reply.headers.get("etag", ""), "modified": reply.headers.get("last-modified", "")}
    usable = {
        name: value if value.isascii() and value.isprintable() else None for name, value in given.items()
    }
    return usable | {"content_key": _content_key(reply)}


def _subscribers(connection: Connection, feed: int) -> Sequence[Record]:
    """The one with the earliest `whole_at` has most left of their allowance."""
    spent = (allowances.c.what == ARTICLE_BYTES.what) & (allowances.c.source == subscriptions.c.source)
    query = select(subscriptions.c.shared, subscriptions.c.source, allowances.c.whole_at)
    query = query.outerjoin_from(subscriptions, allowances, spent).where(subscriptions.c.feed == feed)
    return connection.execute(query.distinct()).all()


def feed_at(connection: Connection, url: str) -> Record | None:
    return connection.execute(select(feeds).where(feeds.c.url == url)).first()


def update_feed(connection: Connection, feed: int, **values: object) -> None:
    connection.execute(update(feeds).where(feeds.c.id == feed).values(values))


def polled_feeds(connection: Connection, source: Source = None) -> int:
    """All of them, or those that this source's readers follow."""
    query = select(func.count()).select_from(feeds).where(_IS_POLLED)
    followed = feeds.c.id.in_(select(subscriptions.c.feed).where(subscriptions.c.source == source))
    return connection.execute(query if source is None else query.where(followed)).scalar_one()
