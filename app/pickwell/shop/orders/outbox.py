"""Sends the emails and webhooks that were stored with an order, each at least once."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from pydantic import HttpUrl, SecretStr
from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from pickwell.base import limits
from pickwell.base.access import digest
from pickwell.base.allowances import Allowance, Sources
from pickwell.base.context import Context, Service
from pickwell.base.errors import InvalidInputError, RateLimitError
from pickwell.base.jobs import work_off
from pickwell.base.mail import Failure, Mailer, MailSettings, email_address
from pickwell.base.schema import Record
from pickwell.base.settings import EnvironmentSettings
from pickwell.shop.orders import emails
from pickwell.shop.orders import messages as stored
from pickwell.shop.orders.messages import Channel, Event, Message, State
from pickwell.shop.orders.model import Order
from pickwell.shop.orders.seller import read_seller
from pickwell.shop.orders.statement import Statements
from pickwell.shop.orders.storage import existing_order
from pickwell.shop.orders.webhooks import Webhook

TOPIC = "order messages"
AT_ONCE = 4
SHORTEST_PAUSE, LONGEST_PAUSE = timedelta(seconds=2), timedelta(minutes=30)
PATIENCE = timedelta(days=7)
MAILBOX = Allowance("order emails", limits.ORDER_EMAILS_PER_MAILBOX_PER_DAY, days=1)

logger = logging.getLogger(__name__)


class OrderSettings(EnvironmentSettings):
    order_email: str | None = None
    webhook_url: HttpUrl | None = None
    webhook_secret: SecretStr = SecretStr("")


class _WithheldError(Exception):
    """The message is not to be sent, and this says why."""


class Outbox(Service):
    _sources: Sources
    _statements: Statements

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        settings, self._mail = OrderSettings.load(), MailSettings.load()
        self._shop_address = settings.order_email and _shop_address(settings.order_email, self._mail)
        url, secret = settings.webhook_url, settings.webhook_secret.get_secret_value()
        self._webhook = Webhook(str(url), secret) if url else None
        self.channels: dict[Channel, bool] = {
            "shop_email": bool(self._shop_address),
            "buyer_email": self._mail.can_send,
            "webhook": bool(url),
        }
        """Which of them this server is set up for."""
        self._is_stopping = False

    def start(self) -> None:
        # A job for each, so that a mail server which hangs holds up no webhook.
        for channel in (channel for channel, is_set_up in self.channels.items() if is_set_up):
            self.repeat(f"{TOPIC}: {channel}", partial(self.send_due, channel), TOPIC)
        if any(self.channels.values()):
            # A restart often follows a corrected setting.
            self.retry(["waiting"])

    def stop(self) -> None:
        self._is_stopping = True

    def add(self, connection: Connection, order: Order, event: Event) -> None:
        """Call it last in the transaction that changes the order."""
        is_new, customer = event == "order.placed", order.customer
        wanted: dict[Channel, bool] = {
            "shop_email": is_new,
            # Of an order that is confirmed as it is placed, the buyer hears once.
            "buyer_email": bool(customer and customer.email) and not (is_new and order.status == "confirmed"),
            "webhook": True,
        }
        channels = [channel for channel, is_set_up in self.channels.items() if is_set_up and wanted[channel]]
        if "buyer_email" in channels and not read_seller(connection).emails_buyers:
            channels.remove("buyer_email")
        if channels:
            stored.add_messages(connection, order, event, channels)
            self.context.changes.announce(connection, TOPIC)

    def retry(self, states: Sequence[State], number: int | None = None) -> int:
        """How many messages are due again."""
        with self.database.write() as connection:
            if count := stored.make_due(connection, states, number):
                self.context.changes.announce(connection, TOPIC)
        return count

    def page(
        self, state: State | None, order_id: str | None, offset: int, limit: int
    ) -> tuple[list[Message], dict[State, int]]:
        """With the counts of all messages."""
        with self.database.read() as connection:
            found = stored.read_messages(connection, state, order_id, offset, limit)
            return found, stored.count_messages(connection)

    def send_due(self, channel: Channel, _now: datetime) -> datetime | None:
        work_off(partial(self._due, channel), self._handle, AT_ONCE)
        with self.database.read() as connection:
            return stored.next_due(connection, channel)

    def _due(self, channel: Channel) -> Sequence[Record]:
        if self._is_stopping:
            return []
        with self.database.read() as connection:
            return stored.due_messages(connection, channel, datetime.now(UTC), 2 * AT_ONCE)

    def _handle(self, message: Record) -> None:
        state: State
        try:
            failure = self._attempt(message)
        except _WithheldError as reason:
            state, failure = "withheld", Failure(str(reason))
        except SQLAlchemyError:
            raise
        except Exception:
            logger.exception("Could not write message %d", message.id)
            state, failure = "failed", Failure("The message could not be written; the log has the cause.")
        else:
            is_hopeless = datetime.now(UTC) - message.queued_at > PATIENCE
            state = "sent" if failure is None else "failed" if failure.is_final or is_hopeless else "waiting"
        now = datetime.now(UTC)
        pause = min(max((now - message.queued_at) / 2, SHORTEST_PAUSE), LONGEST_PAUSE)
        with self.database.write() as connection:
            stored.record_attempt(
                connection, message.id, state, failure.cause if failure else None, now + pause
            )

    def _attempt(self, message: Record) -> Failure | None:
        with self.database.read() as connection:
            order = replace(existing_order(connection, message.order_id), status=message.order_status)
        key = f"msg_{digest(f'{order.id} {message.event} {message.channel}')[:32]}"
        if self._webhook and message.channel == "webhook":
            if failure := self._webhook.attempt(key, message.event, message.created_at, order):
                logger.warning("Could not deliver a webhook: %s", failure.cause)
            return failure
        statement, site = self._statements.of(order), self.context.settings.public_url
        if self._shop_address and message.channel == "shop_email":
            to, email = self._shop_address, emails.to_shop(statement, site)
        else:
            to = self._buyer_address(order, is_first_try=not message.attempts)
            email = emails.to_buyer(statement, site, self._shop_address)
        return Mailer(self._mail).attempt(to, email.subject, email.text, email.headers, key)

    def _buyer_address(self, order: Order, is_first_try: bool) -> str:
        if order.customer is None:
            raise _WithheldError("The customer's details were erased.")
        try:
            address = email_address(order.customer.email)
        except InvalidInputError:
            raise _WithheldError("Mail cannot be sent to the address that the customer gave.") from None
        if is_first_try and order.status != "confirmed":
            mailbox = self._sources.of(_mailbox(address))
            try:
                with self.database.write() as connection:
                    MAILBOX.spend(connection, mailbox)
            except RateLimitError:
                reason = f"This address has had {MAILBOX.most} emails about unconfirmed orders in a day."
                raise _WithheldError(reason) from None
        return address


def _mailbox(address: str) -> str:
    """One spelling for the many that providers deliver to one person."""
    name, _, domain = address.lower().partition("@")
    return f"{name.partition('+')[0].replace('.', '')}@{domain}"


def _shop_address(typed: str, mail: MailSettings) -> str:
    if not mail.can_send:
        raise InvalidInputError("PICKWELL_ORDER_EMAIL needs PICKWELL_SMTP_HOST and PICKWELL_SMTP_FROM.")
    try:
        return email_address(typed)
    except InvalidInputError:
        raise InvalidInputError("PICKWELL_ORDER_EMAIL: give one address, as orders@shop.example.") from None
