"""A reader's feeds."""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from time import monotonic
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Connection, delete, func, literal, select, update

from pickwell.base import limits
from pickwell.base.allowances import Source, spend_storage
from pickwell.base.context import Context, Service
from pickwell.base.errors import InvalidInputError, NotFoundError, RateLimitError, TooLargeError
from pickwell.base.rate_limit import RateLimit
from pickwell.base.schema import Record, upsert
from pickwell.news.feeds.addresses import feed_address
from pickwell.news.feeds.markup import one_line
from pickwell.news.feeds.opml import Outline, read_opml, write_opml
from pickwell.news.feeds.pages import advertised_feed
from pickwell.news.feeds.parse import NotAFeedError, is_web_page
from pickwell.news.feeds.poller import FEEDS_TOPIC, Download, Poller, feed_at, polled_feeds
from pickwell.news.http import Http
from pickwell.news.readers import note_visit, resume_polling, save_reader
from pickwell.news.sharing import is_mark_on, settle_feeds, withdraw_likes
from pickwell.news.tables import articles, feeds, is_read_by, marks, row_id, subscriptions

SHOWN_REFUSALS = 100
FETCHES_AT_ONCE = 8


@dataclass(frozen=True, slots=True)
class Subscription:
    id: str
    url: str
    title: str
    folder: str
    site_url: str | None
    shared: bool
    """Whether this reader lets its articles, and their likes of them, reach others."""
    watch: bool
    """Whether it is a web page, of which each change is an article."""
    unread: int
    error: str | None
    checked_at: datetime | None


@dataclass(frozen=True, slots=True)
class Refusal:
    title: str
    reason: str


@dataclass(frozen=True, slots=True)
class Imported:
    added: int
    known: int
    refused: int
    refusals: list[Refusal]


class Subscriptions(Service):
    _http: Http
    _poller: Poller

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # Slow hosts must not use up the threads that answer other requests.
        self._fetching = threading.BoundedSemaphore(FETCHES_AT_ONCE)
        self._seconds = RateLimit("seconds of fetching feeds", limits.ANONYMOUS_FEED_SECONDS_PER_MINUTE)

    def of(self, reader: str, count_unread: bool = True) -> list[Subscription]:
        note_visit(self.context, reader)
        with self.database.read() as connection:
            found = map(_subscription, subscriptions_of(connection, reader, count_unread=count_unread))
        return sorted(found, key=lambda each: (each.folder.casefold(), each.title.casefold()))

    def add(
        self,
        reader: str,
        typed: str,
        shared: bool | None = None,
        source: Source = None,
        *,
        watch: bool = False,
    ) -> Subscription:
        """Fetches the feed now, also if it is known. The address may be that of a page that links to one.

        With `watch`, a page is followed itself. Without `shared`, a new subscription is private and an
        old one stays as it is.
        """
        url = feed_address(typed)
        with self.database.read() as connection:
            _check_own_feeds(len(subscribed_urls(connection, reader) | {url}))
        with self._turn_to_fetch(source):
            url, download = self._fetch(url, watch, may_follow=True)
        with self.database.write() as connection:
            [feed] = self._subscribe(connection, reader, [Outline(url)], source)
            if shared is not None:
                self._share(connection, reader, feed, shared)
            if download and (record := feed_at(connection, url)):
                self._poller.store(connection, record, download)
            return _subscription(subscriptions_of(connection, reader, feed)[0])

    def change(
        self,
        reader: str,
        feed: str,
        shared: bool | None = None,
        folder: str | None = None,
        source: Source = None,
    ) -> Subscription:
        """What is None stays as it is."""
        with self.database.write() as connection:
            self.context.changes.announce(connection, FEEDS_TOPIC)
            save_reader(connection, reader)
            if not subscriptions_of(connection, reader, row_id(feed), count_unread=False):
                raise _no_such_feed(feed)
            if shared is not None:
                self._share(connection, reader, row_id(feed), shared)
            if folder is not None:
                _set_folders(connection, reader, {row_id(feed): one_line(folder)}, source)
            return _subscription(subscriptions_of(connection, reader, row_id(feed))[0])

    def remove(self, reader: str, feed: str) -> None:
        with self.database.write() as connection:
            self.context.changes.announce(connection, FEEDS_TOPIC)
            if not connection.execute(delete(subscriptions).where(_is_own(reader, row_id(feed)))).rowcount:
                raise _no_such_feed(feed)
            settle_feeds(self.context.changes, connection, [row_id(feed)])

    def import_opml(self, reader: str, data: bytes, source: Source = None) -> Imported:
        """The poller fetches the new feeds afterwards."""
        outlines: dict[str, Outline] = {}
        for outline in read_opml(data):
            outlines.setdefault(outline.url, outline)
        _check_own_feeds(len(outlines))
        wanted: dict[str, Outline] = {}
        refusals = []
        for outline in outlines.values():
            try:
                url = feed_address(outline.url)
                if outline.is_page:
                    raise InvalidInputError(f"This is a web page. To watch it, add {url} yourself.")
                self._http.check(url)
                wanted.setdefault(url, Outline(url, outline.title, outline.folder))
            except InvalidInputError as error:
                refusals.append(Refusal(outline.title, error.message))
        with self.database.write() as connection:
            known = len(wanted.keys() & subscribed_urls(connection, reader))
            self._subscribe(connection, reader, list(wanted.values()), source)
        return Imported(len(wanted) - known, known, len(refusals), refusals[:SHOWN_REFUSALS])

    def export_opml(self, reader: str) -> bytes:
        return write_opml(
            Outline(each.url, each.title, each.folder, each.site_url, each.watch)
            for each in self.of(reader, count_unread=False)
        )

    @contextmanager
    def _turn_to_fetch(self, source: Source) -> Iterator[None]:
        if source is not None:
            self._seconds.check(str(source))
        if not self._fetching.acquire(blocking=False):
            raise RateLimitError("Too many feeds are being fetched. Try again in a moment.", retry_after=5)
        began = monotonic()
        try:
            yield
        finally:
            self._fetching.release()
            if source is not None:
                self._seconds.add(str(source), monotonic() - began)

    def _fetch(self, url: str, watch: bool, may_follow: bool) -> tuple[str, Download | None]:
        with self.database.read() as connection:
            known = feed_at(connection, url)
        if known and (watch or known.page_text is None):
            return self._poller.refresh(known), None
        reply = self._poller.fetch(url)
        url = feed_address(reply.moved_to or url)
        try:
            return url, Download.parsed(reply)
        except NotAFeedError as error:
            if watch:
                return url, Download.parsed(reply, is_page=True)
            if may_follow and (linked := advertised_feed(reply.body, reply.url)):
                with suppress(NotAFeedError):
                    return self._fetch(feed_address(linked), watch, may_follow=False)
            error.details["can_watch"] = is_web_page(reply.body)
            raise

    def _share(self, connection: Connection, reader: str, feed: int, shared: bool) -> None:
        connection.execute(update(subscriptions).where(_is_own(reader, feed)).values(shared=shared))
        settle_feeds(self.context.changes, connection, [feed])
        if not shared:
            # Also where another subscriber keeps the feed public.
            own_likes = (marks.c.reader == reader) & is_mark_on(articles.c.feed == feed)
            withdraw_likes(self.context.changes, connection, own_likes)

    def _subscribe(
        self, connection: Connection, reader: str, outlines: Sequence[Outline], source: Source
    ) -> list[int]:
        self.context.changes.announce(connection, FEEDS_TOPIC)
        save_reader(connection, reader)
        before, own = polled_feeds(connection), subscribed_urls(connection, reader)
        new = [each for each in outlines if each.url not in own]
        _check_own_feeds(len(own) + len(new))
        ids = add_feeds(connection, [each.url for each in outlines])
        rows = [
            {"feed": ids[each.url], "title": each.title, "folder": each.folder, "source": source}
            for each in new
        ]
        subscribe(connection, reader, rows)
        refiled = {ids[each.url]: each.folder for each in outlines if each.url in own and each.folder}
        _set_folders(connection, reader, refiled, source)
        resume_polling(connection, reader, datetime.now(UTC))
        # Readers who come back can take a server past its limits; that must not bar feeds that it has.
        if (polled := polled_feeds(connection)) > before:
            if polled > limits.FEEDS_PER_NODE:
                raise TooLargeError(f"This server follows at most {limits.FEEDS_PER_NODE:,} feeds.")
            if source is not None and polled_feeds(connection, source) > limits.ANONYMOUS_FEEDS:
                raise TooLargeError(
                    f"The readers on your network can follow at most {limits.ANONYMOUS_FEEDS:,} feeds."
                )
        spend_storage(
            connection,
            source,
            int(not own) + 2 * len(new),
            *(each.url + each.title + each.folder for each in new),
        )
        return [ids[each.url] for each in outlines]


def _check_own_feeds(count: int) -> None:
    if count > limits.FEEDS_PER_READER:
        raise TooLargeError(f"A reader can have at most {limits.FEEDS_PER_READER:,} feeds.")


def _subscription(row: Record) -> Subscription:
    title = row.own_title or row.title or urlsplit(row.url).netloc
    return Subscription(
        str(row.id),
        row.url,
        title,
        row.folder,
        row.site_url,
        row.shared,
        row.watch,
        row.unread,
        row.error,
        row.tried_at,
    )


def add_feeds(connection: Connection, urls: Collection[str]) -> dict[str, int]:
    """The id of each, whether new or known."""
    rows = [{"url": url} for url in urls]
    if rows:
        connection.execute(upsert(connection, feeds).on_conflict_do_nothing(), rows)
    found = connection.execute(select(feeds.c.url, feeds.c.id).where(feeds.c.url.in_(urls)))
    return {row.url: row.id for row in found}


def subscribe(connection: Connection, reader: str, rows: Sequence[Mapping[str, object]]) -> None:
    """Each row has `feed`, `title` and `folder`. An existing subscription is left as it is."""
    if rows:
        added = upsert(connection, subscriptions).on_conflict_do_nothing()
        connection.execute(added, [{"reader": reader, **row} for row in rows])


def _set_folders(connection: Connection, reader: str, folders: Mapping[int, str], source: Source) -> None:
    for feed, folder in folders.items():
        elsewhere = update(subscriptions).where(_is_own(reader, feed), subscriptions.c.folder != folder)
        if connection.execute(elsewhere.values(folder=folder)).rowcount and folder:
            spend_storage(connection, source, 0, folder)


def _is_own(reader: str, feed: int) -> ColumnElement[bool]:
    return (subscriptions.c.reader == reader) & (subscriptions.c.feed == feed)


def _no_such_feed(feed: str) -> NotFoundError:
    return NotFoundError("You do not subscribe to such a feed.", field="id", value=feed)


def subscribed_urls(connection: Connection, reader: str) -> set[str]:
    return set(
        connection.scalars(select(feeds.c.url).join(subscriptions).where(subscriptions.c.reader == reader))
    )


def subscriptions_of(
    connection: Connection, reader: str, feed: int | None = None, count_unread: bool = True
) -> Sequence[Record]:
    unread = (
        select(func.count()).select_from(articles).where(articles.c.feed == feeds.c.id, ~is_read_by(reader))
    )
    query = (
        select(
            *feeds.c["id", "url", "title", "site_url", "error", "tried_at"],
            feeds.c.page_text.is_not(None).label("watch"),
            subscriptions.c.title.label("own_title"),
            subscriptions.c.folder,
            subscriptions.c.shared,
            (unread.scalar_subquery() if count_unread else literal(0)).label("unread"),
        )
        .join(subscriptions)
        .where(subscriptions.c.reader == reader)
    )
    return connection.execute(query if feed is None else query.where(feeds.c.id == feed)).all()
