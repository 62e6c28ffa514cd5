"""Messages that wait for a peer."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete, exists, insert, select

from pickwell.news.storage.tables import Record, outbox, peers


def enqueue(connection: Connection, rows: Sequence[Mapping[str, object]]) -> None:
    if rows:
        connection.execute(insert(outbox), rows)


def awaited_peers(connection: Connection) -> Sequence[Record]:
    return connection.execute(select(peers).where(exists().where(outbox.c.peer == peers.c.id))).all()


def waiting_for(connection: Connection, peer: int, limit: int) -> Sequence[Record]:
    return connection.execute(
        select(outbox).where(outbox.c.peer == peer).order_by(outbox.c.id).limit(limit)
    ).all()


def dequeue(connection: Connection, message: int) -> None:
    connection.execute(delete(outbox).where(outbox.c.id == message))


def clear(connection: Connection, peer: int) -> None:
    connection.execute(delete(outbox).where(outbox.c.peer == peer))
