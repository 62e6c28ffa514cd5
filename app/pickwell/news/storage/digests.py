"""Subscriptions to the email digest."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, select, update

from pickwell.base.schema import upsert
from pickwell.news.storage.tables import Record, confirmations, digests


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
