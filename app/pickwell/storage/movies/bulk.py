"""Everybody's ratings at once: in from an import, and out for training."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, delete, exists, select

from pickwell.movies.scale import Scale
from pickwell.storage.movies.tables import comments, events, hidden, ratings, viewers
from pickwell.storage.schema import upsert

ROWS_AT_ONCE = 50_000


def replace_imported(
    connection: Connection,
    user_ids: Sequence[str],
    users: NDArray[np.integer],
    films: NDArray[np.integer],
    values: NDArray[np.float64],
    times: NDArray[np.float64],
    scale: Scale,
) -> None:
    """`users` are positions in `user_ids`, and `films` are keys. What a user rated here stands."""
    connection.execute(delete(ratings).where(ratings.c.imported))
    unused = (
        ~exists().where(table.c.viewer == viewers.c.key) for table in (ratings, events, hidden, comments)
    )
    connection.execute(delete(viewers).where(viewers.c.taste.is_(None), *unused))
    if not len(users):
        return
    new_viewers = upsert(connection, viewers).on_conflict_do_nothing()
    connection.execute(new_viewers, [{"user_id": user} for user in user_ids])
    key_of = {row.user_id: row.key for row in connection.execute(select(viewers.c.user_id, viewers.c.key))}
    owners = np.array([key_of[user] for user in user_ids], np.int64)[users]
    own = [
        viewer << 32 | film for viewer, film in connection.execute(select(ratings.c.viewer, ratings.c.film))
    ]
    new = np.flatnonzero(~np.isin(owners << 32 | films, own))
    for start in range(0, len(new), ROWS_AT_ONCE):
        part = new[start : start + ROWS_AT_ONCE]
        columns = (owners[part].tolist(), films[part].tolist(), values[part].tolist())
        rows = zip(*columns, repeat(scale.low), repeat(scale.high), times[part].tolist(), repeat(True))
        _append_ratings(connection, rows)


def _append_ratings(connection: Connection, rows: Iterator[tuple[object, ...]]) -> None:
    """Through the driver, which is several times quicker for a million rows."""
    target = f"{ratings.name} ({', '.join(ratings.c.keys())})"
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES (?, ?, ?, ?, ?, ?, ?)", list(rows))
        return
    with closing(connection.connection.cursor()) as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def all_ratings(connection: Connection) -> NDArray[np.float64]:
    """Rows of viewer, film, rating, the scale's low and high, and time."""
    columns = ratings.c
    query = select(columns.viewer, columns.film, columns.rating, columns.low, columns.high, columns.at)
    parts = connection.execute(query.execution_options(yield_per=ROWS_AT_ONCE)).partitions()
    return np.concatenate([np.empty((0, 6)), *(np.array(list(map(tuple, part)), float) for part in parts)])
