"""The email digest: recommended news, and new films that match the reader's keywords or genres."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import cast
from urllib.parse import quote, urljoin

from sqlalchemy import Connection, delete, func, select, update

from pickwell.base import limits
from pickwell.base.access import digest as fingerprint
from pickwell.base.allowances import Allowance, Source, spend_storage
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
from pickwell.base.schema import Record, save_row, upsert
from pickwell.movies.service import Movies
from pickwell.movies.viewers import Viewers
from pickwell.news.feeds.markup import one_line
from pickwell.news.readers import Preferences, save_reader
from pickwell.news.selection import Recommended, Selection
from pickwell.news.settings import public_url
from pickwell.news.tables import confirmations, digests

DIGESTS_TOPIC = "news.digests"
CONFIRMATION_LIFE = timedelta(days=3)
BETWEEN_CONFIRMATIONS = timedelta(minutes=15)
RETRY = timedelta(minutes=15)
ITEMS = 10
REMEMBERED_STORIES = 1_000
CONFIRMATIONS = Allowance("confirmation emails", limits.ANONYMOUS_CONFIRMATIONS_PER_DAY, days=1)

CONFIRMATION = """\
Someone, probably you, asked for Pickwell's digest at this address.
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
    _viewers: Viewers

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._settings = MailSettings.load()
        self._rate = RateLimit("confirmation emails", limits.CONFIRMATION_EMAILS_PER_MINUTE)

    @property
    def is_available(self) -> bool:
        return self._settings.can_send and bool(self.context.settings.public_url)

    def status(self, reader: str) -> DigestStatus:
        with self.database.read() as connection:
            row = digest_of(connection, reader)
        if row is None:
            return DigestStatus(self.is_available)
        return DigestStatus(self.is_available, row.email, row.due_at is not None, row.every_days)

    def request(self, reader: str, typed: str, every_days: int = 1, source: Source = None) -> DigestStatus:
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
            if not _claim_confirmation(connection, reader, address, now):
                raise RateLimitError(
                    "A confirmation went to this address a moment ago. Please look for it.",
                    retry_after=BETWEEN_CONFIRMATIONS.seconds,
                )
            CONFIRMATIONS.spend(connection, source)
            spend_storage(connection, source, 3, email)
            self._rate.count("")
        token = secrets.token_urlsafe(24)
        text = CONFIRMATION.format(
            days=CONFIRMATION_LIFE.days, link=f"{site}/news/digest/confirm?token={token}"
        )
        try:
            mailer.send(email, "Confirm your Pickwell digest", text)
        except PickwellError:
            with self.database.write() as connection:
                connection.execute(delete(confirmations).where(confirmations.c.address_digest == address))
            raise
        with self.database.write() as connection:
            save_reader(connection, reader)
            # The link to an earlier address dies here, so that address may be asked for anew.
            is_earlier = (confirmations.c.reader == reader) & (confirmations.c.address_digest != address)
            connection.execute(delete(confirmations).where(is_earlier))
            pending = {"token": token, "covered_until": now, "due_at": None, "sent_stories": []}
            save_row(connection, digests, reader=reader, email=email, every_days=every_days, **pending)
        return DigestStatus(True, email, False, every_days)

    def confirm(self, token: str) -> None:
        now = datetime.now(UTC)
        with self.database.write() as connection:
            row = _linked(connection, token)
            if row.due_at is None and now - row.covered_until > CONFIRMATION_LIFE:
                raise NotFoundError("This link has expired. Ask for the digest again.", field="token")
            update_digest(connection, token, due_at=row.due_at or now)
            self.context.changes.announce(connection, DIGESTS_TOPIC)

    def check_link(self, token: str) -> None:
        with self.database.read() as connection:
            _linked(connection, token)

    def unsubscribe(self, token: str) -> None:
        """Stops every digest to the link's address: one who lost their cookie may have asked twice."""
        with self.database.write() as connection:
            is_same = func.lower(digests.c.email) == _linked(connection, token).email.lower()
            delete_digests(connection, connection.scalars(select(digests.c.reader).where(is_same)).all())

    def cancel(self, reader: str) -> None:
        with self.database.write() as connection:
            delete_digests(connection, [reader])

    def send_due(self, now: datetime) -> datetime | None:
        """Sends the digest that is due first, and says when to come back."""
        if not self.is_available:
            return None
        # One at a time, so that none goes to an address that unsubscribed while others were sent.
        with self.database.read() as connection:
            confirmed = select(digests).where(digests.c.due_at.is_not(None))
            row = connection.execute(confirmed.order_by(digests.c.due_at).limit(1)).first()
        if row is None or row.due_at > now:
            return cast(datetime, row.due_at) if row else None
        changed: dict[str, object]
        try:
            sent = [*row.sent_stories, *self._send(row)][-REMEMBERED_STORIES:]
            changed = {
                "covered_until": now,
                "due_at": now + timedelta(days=row.every_days),
                "sent_stories": sent,
            }
        except UnavailableError:
            # Put back, so that one message which the mail server refuses does not hold up the rest.
            changed = {"due_at": now + RETRY}
        with self.database.write() as connection:
            update_digest(connection, row.token, **changed)
        return now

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
            _section("New films that match your keywords or genres", films),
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
        keywords, taste = self._preferences.of(row.reader).keywords, self._viewers.taste(row.reader)
        if "films" in self.context.switched_off or not (keywords or taste.genres):
            return []
        films = self._movies.added_since(row.covered_until, keywords, taste, ITEMS)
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


def _linked(connection: Connection, token: str) -> Record:
    if row := connection.execute(select(digests).where(digests.c.token == token)).first():
        return row
    raise NotFoundError("This link is old or incomplete.", field="token")


def update_digest(connection: Connection, token: str, **values: object) -> None:
    connection.execute(update(digests).where(digests.c.token == token).values(values))


def delete_digests(connection: Connection, readers: Collection[str]) -> None:
    """With the hash of each address that these readers have asked to confirm."""
    for table in (digests, confirmations):
        connection.execute(delete(table).where(table.c.reader.in_(readers)))


def _claim_confirmation(connection: Connection, reader: str, address: str, now: datetime) -> bool:
    """False if one was sent to this address too lately."""
    connection.execute(delete(confirmations).where(confirmations.c.sent < now - BETWEEN_CONFIRMATIONS))
    claim = upsert(connection, confirmations).values(address_digest=address, sent=now, reader=reader)
    return connection.scalar(claim.on_conflict_do_nothing().returning(confirmations.c.sent)) is not None
