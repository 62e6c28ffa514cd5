"""The emails and webhooks that orders have caused, each with its state.

A row names its order and holds no text, so erasing a customer's details leaves no copy here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, get_args

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Index,
    Integer,
    String,
    Table,
    exists,
    func,
    insert,
    select,
    update,
)

from pickwell.base.schema import SERIAL, Record, UtcDateTime, metadata
from pickwell.shop.orders.model import Order

Event = Literal["order.placed", "order.confirmed", "order.cancelled"]
Channel = Literal["shop_email", "buyer_email", "webhook"]
State = Literal["waiting", "sent", "failed", "withheld"]
STATES: tuple[State, ...] = get_args(State)

order_messages = Table(
    "order_messages",
    metadata,
    Column("id", SERIAL, primary_key=True),
    Column("order_id", String, nullable=False, index=True),
    Column("order_status", String, nullable=False),  # At the event.
    Column("event", String, nullable=False),
    Column("channel", String, nullable=False),
    Column("state", String, nullable=False),
    Column("created_at", UtcDateTime, nullable=False),
    Column("queued_at", UtcDateTime, nullable=False),
    Column("due_at", UtcDateTime, nullable=False),
    Column("tried_at", UtcDateTime),
    Column("attempts", Integer, nullable=False),
    Column("cause", String),
    Index(None, "state", "channel", "due_at"),
)
_columns = order_messages.c


@dataclass(frozen=True, slots=True)
class Message:
    id: int
    order_id: str
    event: Event
    channel: Channel
    state: State
    created_at: datetime
    attempts: int
    tried_at: datetime | None
    next_try_at: datetime | None
    cause: str | None


def add_messages(connection: Connection, order: Order, event: Event, channels: Sequence[Channel]) -> None:
    times = dict.fromkeys(("created_at", "queued_at", "due_at"), datetime.now(UTC))
    row = {"order_id": order.id, "order_status": order.status, "event": event, "state": "waiting", **times}
    connection.execute(insert(order_messages), [row | {"channel": each, "attempts": 0} for each in channels])


def _next_in_line(channel: Channel) -> ColumnElement[bool]:
    """Nobody hears of a cancellation before they hear of the order."""
    earlier = order_messages.alias().c
    is_behind = exists().where(
        earlier.order_id == _columns.order_id,
        earlier.channel == channel,
        earlier.state == "waiting",
        earlier.id < _columns.id,
    )
    return (_columns.state == "waiting") & (_columns.channel == channel) & ~is_behind


def due_messages(connection: Connection, channel: Channel, now: datetime, limit: int) -> Sequence[Record]:
    due = select(order_messages).where(_next_in_line(channel), _columns.due_at <= now)
    return connection.execute(due.order_by(_columns.due_at).limit(limit)).all()


def next_due(connection: Connection, channel: Channel) -> datetime | None:
    first = select(_columns.due_at).where(_next_in_line(channel)).order_by(_columns.due_at).limit(1)
    due_at: datetime | None = connection.scalar(first)
    return due_at


def record_attempt(
    connection: Connection, number: int, state: State, cause: str | None, due_at: datetime
) -> None:
    outcome = {"state": state, "cause": cause, "due_at": due_at, "tried_at": datetime.now(UTC)}
    changing = update(order_messages).where(_columns.id == number)
    connection.execute(changing.values(attempts=_columns.attempts + 1, **outcome))


def make_due(connection: Connection, states: Sequence[State], number: int | None = None) -> int:
    """Their pauses start afresh."""
    now, changing = datetime.now(UTC), update(order_messages).where(_columns.state.in_(states))
    if number is not None:
        changing = changing.where(_columns.id == number)
    return connection.execute(changing.values(state="waiting", queued_at=now, due_at=now)).rowcount


def count_messages(connection: Connection) -> dict[State, int]:
    counted = connection.execute(select(_columns.state, func.count()).group_by(_columns.state))
    return dict.fromkeys(STATES, 0) | dict(counted.all())


def read_messages(
    connection: Connection, state: State | None, order_id: str | None, offset: int, limit: int
) -> list[Message]:
    """Newest first."""
    wanted = {_columns.state: state, _columns.order_id: order_id}
    query = select(order_messages).where(*(column == value for column, value in wanted.items() if value))
    return [
        Message(
            *(row.id, row.order_id, row.event, row.channel, row.state, row.created_at),
            *(row.attempts, row.tried_at, row.due_at if row.state == "waiting" else None, row.cause),
        )
        for row in connection.execute(query.order_by(_columns.id.desc()).offset(offset).limit(limit))
    ]
