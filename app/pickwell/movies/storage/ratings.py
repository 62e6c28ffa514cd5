"""Reads ratings, whether users entered them here or they were imported."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Double, Executable, bindparam, cast, func, select

from pickwell.movies.ratings import VOTES_PER_SOURCE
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


def _ratings_of_film() -> Executable:
    """Ratings with their scale, and how many times each counts. A crowd's excess is taken off again."""
    given, totals = (ratings.c.rating, ratings.c.low, ratings.c.high), imported_totals.c
    of_this = ratings.c.film == bindparam("film")
    entered = select(*given, func.count()).where(of_this).group_by(*given)
    crowds = (
        select(ratings.c.source, (float(VOTES_PER_SOURCE) / cast(func.count(), Double) - 1).label("excess"))
        .where(of_this, ratings.c.source.is_not(None))
        .group_by(ratings.c.source)
        .having(func.count() > VOTES_PER_SOURCE)
        .subquery()
    )
    excess = (
        select(*given, func.sum(crowds.c.excess))
        .join_from(crowds, ratings, of_this & (ratings.c.source == crowds.c.source))
        .group_by(crowds.c.source, *given)
    )
    brought = (
        select(totals.total / totals.ratings, catalogue.c.low, catalogue.c.high, totals.ratings)
        .join_from(imported_totals, catalogue, catalogue.c.only == 1)
        .where(totals.film == bindparam("film"), totals.ratings > 0)
    )
    return entered.union_all(excess, brought)


_OF_FILM = _ratings_of_film()


def of_user(connection: Connection, user: str) -> list[Given]:
    given: list[Given] = list(map(tuple, connection.execute(_OF_USER, {"user": user})))
    if packed := imported.of_user(connection, user).tolist():
        low, high = connection.execute(_SCALE).one()
        given += [(film, rating, low, high, at) for film, rating, at in packed]
    return given


def of_film(connection: Connection, film: int, scale: Scale) -> tuple[int, float | None]:
    """How many ratings it has, and their mean on this scale. Those of one source share its votes."""
    rows = connection.execute(_OF_FILM, {"film": film}).all()
    count = sum(times for *_, times in rows)
    total = sum(scale.convert(rating, Scale(low, high)) * times for rating, low, high, times in rows)
    return round(count), total / count if count else None


def of_everyone(connection: Connection, scale: Scale) -> tuple[NDArray[np.int64], Packed]:
    """Each rating, on the catalogue's `scale`, with a number for its user: the viewer's key, if any."""
    parts = [imported.of_everyone(connection)]
    query = select(ratings.c.viewer, *_GIVEN).execution_options(yield_per=ROWS_AT_ONCE)
    for rows in connection.execute(query).partitions():
        given = [(film, scale.convert(value, Scale(low, high)), at) for _, film, value, low, high, at in rows]
        parts.append((np.array([row.viewer for row in rows], np.int64), np.array(given, RATING)))
    return np.concatenate([users for users, _ in parts]), np.concatenate([given for _, given in parts])
