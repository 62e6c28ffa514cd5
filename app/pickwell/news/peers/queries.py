"""This node, the peers that it knows, its agent's memory, and the messages that wait."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from pickwell.base.schema import Record, upsert
from pickwell.news.tables import (
    invitations,
    node,
    outbox,
    peer_likes,
    peers,
    receipts,
    trails,
)


def this_node(connection: Connection) -> Record | None:
    return connection.execute(select(node)).first()


def establish_node(connection: Connection, private_key: bytes, url: str) -> Record:
    """A node keeps its first key for good."""
    saved = upsert(connection, node).values(id=1, private_key=private_key, url=url)
    saved = saved.on_conflict_do_update(index_elements=["id"], set_={"url": url})
    return connection.execute(saved.returning(node)).one()


def update_node(connection: Connection, **values: object) -> None:
    connection.execute(update(node).values(values))


def all_peers(connection: Connection) -> Sequence[Record]:
    waiting = select(func.count()).select_from(outbox).where(outbox.c.peer == peers.c.id).scalar_subquery()
    return connection.execute(select(peers, waiting.label("waiting")).order_by(peers.c.id)).all()


def relations(connection: Connection) -> dict[int, str]:
    return {row.id: row.relation for row in connection.execute(select(peers.c.id, peers.c.relation))}


def peer_with_key(connection: Connection, key: str) -> Record | None:
    return connection.execute(select(peers).where(peers.c.key == key)).first()


def save_peer(connection: Connection, key: str, **values: object) -> int:
    saved = upsert(connection, peers).values(key=key, **values)
    saved = saved.on_conflict_do_update(index_elements=["key"], set_=values)
    return int(connection.execute(saved.returning(peers.c.id)).scalar_one())


def update_peer(connection: Connection, peer: int, **values: object) -> None:
    connection.execute(update(peers).where(peers.c.id == peer).values(values))


def delete_peer(connection: Connection, peer: int) -> None:
    connection.execute(delete(peers).where(peers.c.id == peer))


def add_invitation(connection: Connection, digest: str, expires: datetime) -> None:
    connection.execute(insert(invitations).values(digest=digest, expires=expires))


def use_invitation(connection: Connection, digest: str, now: datetime) -> bool:
    used = delete(invitations).where(invitations.c.digest == digest, invitations.c.expires > now)
    return connection.execute(used).rowcount > 0


def has_receipt(connection: Connection, key: str, nonce: str) -> bool:
    found = select(receipts.c.nonce).where(receipts.c.key == key, receipts.c.nonce == nonce)
    return connection.execute(found).first() is not None


def add_receipt(connection: Connection, key: str, nonce: str, now: datetime) -> bool:
    """False if the message was received before."""
    added = upsert(connection, receipts).values(key=key, nonce=nonce, received=now).on_conflict_do_nothing()
    return connection.execute(added.returning(receipts.c.nonce)).first() is not None


def trail_of(connection: Connection, story: int) -> Record | None:
    return connection.execute(select(trails).where(trails.c.story == story)).first()


def delete_likes_via(connection: Connection, peer: int) -> None:
    connection.execute(delete(peer_likes).where(peer_likes.c.via == peer))


def enqueue(connection: Connection, rows: Sequence[Mapping[str, object]]) -> None:
    if rows:
        connection.execute(insert(outbox), rows)


def awaited_peers(connection: Connection) -> Sequence[Record]:
    return connection.execute(select(peers).where(exists().where(outbox.c.peer == peers.c.id))).all()


def next_for(connection: Connection, peer: int) -> Record | None:
    return connection.execute(
        select(outbox).where(outbox.c.peer == peer).order_by(outbox.c.id).limit(1)
    ).first()


def dequeue(connection: Connection, message: int) -> None:
    connection.execute(delete(outbox).where(outbox.c.id == message))


def clear(connection: Connection, peer: int) -> None:
    connection.execute(delete(outbox).where(outbox.c.peer == peer))
