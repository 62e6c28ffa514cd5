"""Reads ratings, whether users entered them here or they were imported."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, func, select

from pickwell.movies.scale import Scale
from pickwell.movies.storage import imported
from pickwell.movies.storage.imported import RATING, Packed
from pickwell.movies.storage.tables import catalogue, imported_totals, ratings, viewers

ROWS_AT_ONCE = 50_000

Given = tuple[int, float, float, float, float]
"""A film's key, its rating, the low and high end of the scale that it was given on, and the time."""

_GIVEN = (ratings.c.film, ratings.c.rating, ratings.c.low, ratings.c.high, ratings.c.at)
_OF_USER = select(*_GIVEN).join_from(ratings, viewers).where(viewers.c.user_id == bindparam("user"))
_SCALE = select(catalogue.c.low, catalogue.c.high)


def of_user(connection: Connection, user: str) -> list[Given]:
    given: list[Given] = list(map(tuple, connection.execute(_OF_USER, {"user": user})))
    if packed := imported.of_user(connection, user).tolist():
        low, high = connection.execute(_SCALE).one()
        given += [(film, rating, low, high, at) for film, rating, at in packed]
    return given


def of_film(connection: Connection, film: int, scale: Scale) -> tuple[int, float | None]:
    """How many ratings it has, and their mean on this scale."""
    given = (ratings.c.rating, ratings.c.low, ratings.c.high)
    entered = select(*given, func.count()).where(ratings.c.film == film).group_by(*given)
    totals = imported_totals.c
    brought = (
        select(totals.total / totals.ratings, catalogue.c.low, catalogue.c.high, totals.ratings)
        .join_from(imported_totals, catalogue, catalogue.c.only == 1)
        .where(totals.film == film, totals.ratings > 0)
    )
    rows = connection.execute(entered.union_all(brought)).all()
    count = sum(times for *_, times in rows)
    total = sum(scale.convert(rating, Scale(low, high)) * times for rating, low, high, times in rows)
    return count, total / count if count else None


def of_everyone(connection: Connection, scale: Scale) -> tuple[NDArray[np.int64], Packed]:
    """Each rating, on the catalogue's `scale`, with a number for its user: the viewer's key, if any."""
    parts = [imported.of_everyone(connection)]
    query = select(ratings.c.viewer, *_GIVEN).execution_options(yield_per=ROWS_AT_ONCE)
    for rows in connection.execute(query).partitions():
        given = [(film, scale.convert(value, Scale(low, high)), at) for _, film, value, low, high, at in rows]
        parts.append((np.array([row.viewer for row in rows], np.int64), np.array(given, RATING)))
    return np.concatenate([users for users, _ in parts]), np.concatenate([given for _, given in parts])
