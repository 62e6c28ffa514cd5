"""Imported ratings, on the catalogue's scale, with each film's count and total.

A user's are packed into one row, so that millions are replaced in seconds. They never overlap with the
ratings that the user has entered here. Writers announce `EVIDENCE` first, which makes them take turns.
"""

import time
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, delete, select, update

from pickwell.base.access import VISITOR, digest
from pickwell.movies.storage.tables import deletions, imported, imported_totals, ratings, viewers

RATING = np.dtype([("film", "<i4"), ("rating", "<f8"), ("at", "<f8")])
Packed = NDArray[np.void]
ROWS_AT_ONCE = 5_000
EVERY_FILM = 0
"""Films' keys start at 1."""

_OF_USER = select(imported.c.packed).where(imported.c.user_id == bindparam("user"))


def replace_imported(
    connection: Connection, user_ids: Sequence[str], users: NDArray[np.int32], given: Packed
) -> int:
    """`users` are positions in `user_ids`, ascending. Returns how many ratings their users had deleted.

    What a user has rated or deleted here stands.
    """
    if (deleted := _deleted(connection, user_ids, users, given)).any():
        users, given = users[~deleted], given[~deleted]
    position_of = {user: position for position, user in enumerate(user_ids)}
    entered = connection.execute(select(viewers.c.user_id, ratings.c.film).join_from(ratings, viewers))
    if overruled := [position_of[user] << 32 | film for user, film in entered if user in position_of]:
        kept = ~np.isin(users.astype(np.int64) << 32 | given["film"], overruled)
        users, given = users[kept], given[kept]
    spans = pairwise(np.searchsorted(users, np.arange(len(user_ids) + 1)).tolist())
    by_user = (
        {"user_id": user, "packed": given[start:end].tobytes()}
        for user, (start, end) in zip(user_ids, spans, strict=True)
        if start < end
    )
    counts, totals = np.bincount(given["film"]), np.bincount(given["film"], given["rating"])
    by_film = (
        {"film": film, "ratings": int(counts[film]), "total": float(totals[film])}
        for film in np.flatnonzero(counts).tolist()
    )
    for table, rows in ((imported, by_user), (imported_totals, by_film)):
        connection.execute(delete(table))
        while batch := list[Any](islice(rows, ROWS_AT_ONCE)):
            connection.execute(table.insert(), batch)
    return int(deleted.sum())


def _deleted(
    connection: Connection, user_ids: Sequence[str], users: NDArray[np.int32], given: Packed
) -> NDArray[np.bool_]:
    """A rating that is dated after the deletion is a new one."""
    deleted, rows = np.zeros(len(users), bool), connection.execute(select(deletions)).all()
    position_of = {digest(user): position for position, user in enumerate(user_ids)} if rows else {}
    for user, film, at in rows:
        if user in position_of:
            own = slice(*users.searchsorted(np.array([0, 1], np.int32) + position_of[user]))
            deleted[own] |= (given["at"][own] <= at) & ((given["film"][own] == film) | (film == EVERY_FILM))
    return deleted


def delete_for_good(connection: Connection, user: str, film: int = EVERY_FILM) -> None:
    """Removes the user's imported rating, and keeps it out of later imports."""
    withdraw(connection, user, None if film == EVERY_FILM else [film])
    if not user.startswith(VISITOR):
        earlier = delete(deletions).where(deletions.c.user_digest == digest(user))
        connection.execute(earlier if film == EVERY_FILM else earlier.where(deletions.c.film == film))
        connection.execute(deletions.insert().values(user_digest=digest(user), film=film, at=time.time()))


def any_user(connection: Connection) -> str | None:
    """All are of one client."""
    user: str | None = connection.scalar(select(imported.c.user_id).limit(1))
    return user


def of_user(connection: Connection, user: str) -> Packed:
    return np.frombuffer(connection.scalar(_OF_USER, {"user": user}) or b"", RATING)


def of_everyone(connection: Connection) -> tuple[NDArray[np.int64], Packed]:
    """Each rating with its viewer's key. A user who has entered nothing here gets a negative number."""
    query = select(viewers.c.key, imported.c.packed).outerjoin_from(
        imported, viewers, imported.c.user_id == viewers.c.user_id
    )
    rows = connection.execute(query.order_by(imported.c.user_id)).all()
    owners = np.array([key or number for number, (key, _) in enumerate(rows, -len(rows))], np.int64)
    counts = np.array([len(packed) // RATING.itemsize for _, packed in rows], np.intp)
    return owners.repeat(counts), np.frombuffer(b"".join(packed for _, packed in rows), RATING)


def withdraw(connection: Connection, user: str, films: Sequence[int] | None = None) -> None:
    """Removes the user's imported ratings of these films, or of all."""
    own, row = of_user(connection, user), imported.c.user_id == user
    gone = np.isin(own["film"], own["film"] if films is None else films)
    if gone.any():
        totals = imported_totals.c
        connection.execute(
            update(imported_totals)
            .where(totals.film == bindparam("rated"))
            .values(ratings=totals.ratings - 1, total=totals.total - bindparam("rating")),
            [{"rated": film, "rating": rating} for film, rating, _ in own[gone].tolist()],
        )
    if gone.all():
        connection.execute(delete(imported).where(row))
    elif gone.any():
        connection.execute(update(imported).where(row).values(packed=own[~gone].tobytes()))
