"""The email digest: recommended news, and new films that match the reader's keywords."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import cast
from urllib.parse import quote, urljoin

from sqlalchemy import Connection, delete, select, update

from pickwell.base import limits
from pickwell.base.access import digest as fingerprint
from pickwell.base.context import Context, Service
from pickwell.base.errors import (
    InvalidInputError,
    NotFoundError,
    PickwellError,
    RateLimitError,
    UnavailableError,
)
from pickwell.base.mail import Mailer, MailSettings, email_address
from pickwell.base.rate_limit import RateLimit
from pickwell.base.schema import upsert
from pickwell.movies.service import Movies
from pickwell.news.feeds.markup import one_line
from pickwell.news.readers import Preferences, save_reader
from pickwell.news.selection import Recommended, Selection
from pickwell.news.settings import public_url
from pickwell.news.tables import Record, confirmations, digests

DIGESTS_TOPIC = "news.digests"
CONFIRMATION_LIFE = timedelta(days=3)
BETWEEN_CONFIRMATIONS = timedelta(minutes=15)
RETRY = timedelta(minutes=15)
DIGESTS_PER_ROUND = 20
ITEMS = 10
REMEMBERED_STORIES = 1_000

CONFIRMATION = """\
Someone, probably you, asked for Pickwell's news digest at this address.
To get it, open this link within {days} days and confirm:

{link}

If it was not you, do nothing: no digest will be sent.
"""


@dataclass(frozen=True, slots=True)
class DigestStatus:
    available: bool
    """Whether this server is set up to send email."""
    email: str | None = None
    confirmed: bool = False
    every_days: int = 1


class Digests(Service):
    _movies: Movies
    _preferences: Preferences
    _selection: Selection

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._settings = MailSettings.load()
        self._rate = RateLimit("confirmation emails", limits.CONFIRMATION_EMAILS_PER_MINUTE)

    @property
    def is_available(self) -> bool:
        return bool(
            self._settings.smtp_host and self._settings.smtp_from and self.context.settings.public_url
        )

    def status(self, reader: str) -> DigestStatus:
        with self.database.read() as connection:
            row = digest_of(connection, reader)
        if row is None:
            return DigestStatus(self.is_available)
        return DigestStatus(self.is_available, row.email, row.due_at is not None, row.every_days)

    def request(self, reader: str, typed: str, every_days: int = 1) -> DigestStatus:
        """Sends a link to confirm a new address. Nothing is stored unless the mail server takes it."""
        email, now = email_address(typed), datetime.now(UTC)
        mailer, site = Mailer(self._settings), public_url(self.context.settings)
        address = fingerprint(email.lower())
        with self.database.write() as connection:
            row = digest_of(connection, reader)
            if row and row.email == email and row.due_at:
                due_at = row.covered_until + timedelta(days=every_days)
                update_digest(connection, row.token, every_days=every_days, due_at=due_at)
                return DigestStatus(True, email, True, every_days)
            if not claim_confirmation(connection, address, now, now - BETWEEN_CONFIRMATIONS):
                raise RateLimitError(
                    "A confirmation went to this address a moment ago. Please look for it.",
                    retry_after=BETWEEN_CONFIRMATIONS.seconds,
                )
            self._rate.count("")
        token = secrets.token_urlsafe(24)
        text = CONFIRMATION.format(
            days=CONFIRMATION_LIFE.days, link=f"{site}/news/digest/confirm?token={token}"
        )
        try:
            mailer.send(email, "Confirm your Pickwell digest", text)
        except PickwellError:
            with self.database.write() as connection:
                release_confirmation(connection, address)
            raise
        with self.database.write() as connection:
            save_reader(connection, reader)
            pending = {"token": token, "covered_until": now, "due_at": None, "sent_stories": []}
            save_digest(connection, reader, email=email, every_days=every_days, **pending)
        return DigestStatus(True, email, False, every_days)

    def confirm(self, token: str) -> None:
        now = datetime.now(UTC)
        with self.database.write() as connection:
            row = digest_with_token(connection, token)
            if row is None or (row.due_at is None and now - row.covered_until > CONFIRMATION_LIFE):
                raise NotFoundError("This link has expired. Ask for the digest again.", field="token")
            update_digest(connection, token, due_at=row.due_at or now)
            self.context.changes.announce(connection, DIGESTS_TOPIC)

    def unsubscribe(self, token: str) -> None:
        with self.database.write() as connection:
            if row := digest_with_token(connection, token):
                delete_digest(connection, row.reader)

    def cancel(self, reader: str) -> None:
        with self.database.write() as connection:
            delete_digest(connection, reader)

    def send_due(self, now: datetime) -> datetime | None:
        """Sends some of the digests that are due, and says when to come back."""
        if not self.is_available:
            return None
        with self.database.read() as connection:
            first = digests_by_due_time(connection, DIGESTS_PER_ROUND)
        for row in first:
            if row.due_at > now:
                return cast(datetime, row.due_at)
            try:
                stories = self._send(row)
            except UnavailableError:
                # Put back, so that one message which the mail server refuses does not hold up the rest.
                with self.database.write() as connection:
                    update_digest(connection, row.token, due_at=now + RETRY)
                return now
            with self.database.write() as connection:
                sent = [*row.sent_stories, *stories][-REMEMBERED_STORIES:]
                due_at = now + timedelta(days=row.every_days)
                update_digest(connection, row.token, covered_until=now, due_at=due_at, sent_stories=sent)
        return now if first else None

    def _send(self, row: Record) -> list[int]:
        """The stories that were sent. With nothing to tell, there is no email."""
        site = public_url(self.context.settings)
        news = self._selection.by_story(row.reader, ITEMS, row.sent_stories, sure_only=True)
        films = self._new_films(row, site)
        if not news and not films:
            return []
        unsubscribe = f"{site}/news/digest/unsubscribe?token={row.token}"
        sections = [
            _section("News for you", [_news_item(item, site) for item in news.values()]),
            _section("New films that match your keywords", films),
            f"Read more: {site}/news\nUnsubscribe: {unsubscribe}\n",
        ]
        headers = {
            "List-Unsubscribe": f"<{unsubscribe}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        }
        try:
            Mailer(self._settings).send(row.email, "Your Pickwell digest", "".join(sections), headers)
        except InvalidInputError:
            return []  # The address was refused this time. The next digest tries it again.
        return list(news)

    def _new_films(self, row: Record, site: str) -> list[str]:
        keywords = self._preferences.of(row.reader).keywords
        films = self._movies.added_since(row.covered_until, keywords, ITEMS) if keywords else []
        return [
            f"{one_line(film.name)}{f' ({film.year})' if film.year else ''}\n"
            f"  {site}/movies/{quote(film.id, '')}/page"
            for film in films
        ]


def _news_item(item: Recommended, site: str) -> str:
    return f"{item.title} ({item.source})\n  {item.reason}\n  {urljoin(site, item.url)}"


def _section(heading: str, items: Sequence[str]) -> str:
    return "".join([f"{heading}\n\n", *(f"* {item}\n\n" for item in items)]) if items else ""


def digest_of(connection: Connection, reader: str) -> Record | None:
    return connection.execute(select(digests).where(digests.c.reader == reader)).first()


def digest_with_token(connection: Connection, token: str) -> Record | None:
    return connection.execute(select(digests).where(digests.c.token == token)).first()


def save_digest(connection: Connection, reader: str, **values: object) -> None:
    saved = upsert(connection, digests).values(reader=reader, **values)
    connection.execute(saved.on_conflict_do_update(index_elements=["reader"], set_=values))


def update_digest(connection: Connection, token: str, **values: object) -> None:
    connection.execute(update(digests).where(digests.c.token == token).values(values))


def delete_digest(connection: Connection, reader: str) -> None:
    connection.execute(delete(digests).where(digests.c.reader == reader))


def digests_by_due_time(connection: Connection, limit: int) -> Sequence[Record]:
    query = select(digests).where(digests.c.due_at.is_not(None)).order_by(digests.c.due_at)
    return connection.execute(query.limit(limit)).all()


def claim_confirmation(connection: Connection, address: str, now: datetime, none_since: datetime) -> bool:
    """False if one was sent to this address too lately."""
    claimed = (
        upsert(connection, confirmations)
        .values(address_digest=address, sent=now)
        .on_conflict_do_update(
            index_elements=["address_digest"], set_={"sent": now}, where=confirmations.c.sent < none_since
        )
    )
    return connection.execute(claimed.returning(confirmations.c.sent)).first() is not None


def release_confirmation(connection: Connection, address: str) -> None:
    connection.execute(delete(confirmations).where(confirmations.c.address_digest == address))
