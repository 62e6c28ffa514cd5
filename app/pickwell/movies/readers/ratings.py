"""Reads a table of everybody's ratings, in batches, as it may have tens of millions of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pickwell.base import limits
from pickwell.base.arrays import Doubles
from pickwell.base.errors import SHOWN_CHARACTERS, FileError
from pickwell.core.text.tfidf import growing_vocabulary
from pickwell.movies.readers import columns as read
from pickwell.movies.readers.films import FILM_ID
from pickwell.movies.scale import Scale, stray
from pickwell.tables.batches import DistinctCells
from pickwell.tables.column import Column

ALIASES = {
    "user": ("user_id", "user", "customer_id", "customer"),
    # A plain `id` may well number the rows.
    "film": tuple(name for name in FILM_ID if name != "id"),
    "rating": ("rating", "stars", "score"),
    "time": ("timestamp", "time", "date", "rated_at"),
}
SEPARATORS = {".dat": "::", ".data": None}
CLEAR_DATE_DIGITS = 4
UNKNOWN = -1

Codes = NDArray[np.int32]


@dataclass(frozen=True)
class RatingRows:
    user_ids: list[str]
    users: Codes
    films: Codes
    values: Doubles
    """NaN for a row that is skipped."""
    times: Doubles
    film_heading: str
    notes: list[str]


def read_ratings(path: Path, film_ids: Sequence[str], scale: Scale | None) -> RatingRows:
    if (suffix := path.suffix.lower()) in SEPARATORS:
        header = [names[0] for names in ALIASES.values()]
        table = read.headerless_table(path, SEPARATORS[suffix], header, limits.IMPORTED_RATINGS)
    else:
        table = read.table_with(path, ALIASES, limits.IMPORTED_RATINGS)
    positions = read.positions(table, ALIASES, ["user", "film", "rating"])
    user_of, film_of = growing_vocabulary(), {film_id: at for at, film_id in enumerate(film_ids)}
    unknown: FileError | None = None
    users, films, values = ([np.empty(0, np.int32)] for _ in range(3))
    ratings, dates = DistinctCells(table, positions["rating"]), DistinctCells(table, positions.get("time"))
    # Seconds, or codes of dates such as 03/04/26, which are read once all batches have shown their order.
    times: list[NDArray[Any]] = [np.empty(0)]
    for user, film, rating, *timed in table.batches(*positions.values()):
        users.append(user.spread([user_of[cell] for cell in read.ids(user.distinct)], np.int32))
        found = [film_of.get(cell, UNKNOWN) for cell in read.without_points(film.cells)]
        films.append(film.spread(found, np.int32))
        if unknown is None and UNKNOWN in found:
            shown = film.cells[found.index(UNKNOWN)][:SHOWN_CHARACTERS]
            unknown = film.distinct.error(found.index(UNKNOWN), f"there is no film with the id {shown!r}.")
        values.append(ratings.codes(rating))
        if not timed:
            times.append(np.zeros(len(user.codes)))
        elif timed[0].cells[0][:CLEAR_DATE_DIGITS].isdecimal():
            times.append(read.seconds(timed[0].distinct)[timed[0].codes])
        else:
            times.append(dates.codes(timed[0]))
    rated = np.concatenate(films)
    if unknown and (rated == UNKNOWN).all():
        raise unknown
    given, notes = _given(ratings.column(), np.concatenate(values), scale)
    seconds = read.seconds(dates.column())
    if unknown:
        given[rated == UNKNOWN] = np.nan
        notes.append(f"Rows skipped for an unknown film: {np.sum(rated == UNKNOWN):,}. The first: {unknown}")
    return RatingRows(
        list(user_of),
        np.concatenate(users),
        rated,
        given,
        np.concatenate([seconds[batch] if batch.dtype == np.int32 else batch for batch in times]),
        table.header[positions["film"]],
        notes,
    )


def _given(cells: Column, codes: Codes, scale: Scale | None) -> tuple[Doubles, list[str]]:
    """Each row's rating, and notes on those that are skipped."""
    given = read.numbers(cells, *((scale.low, scale.high) if scale else ()))[codes]
    empty = np.count_nonzero(np.isnan(given))
    notes = [f"Rows skipped for an empty rating: {empty:,}."] if empty else []
    if scale is None and len(rows := np.flatnonzero(stray(given))):
        notes.append(
            f"Rows skipped for a rating beyond the scale of the others: {len(rows):,}. The first is "
            f"{given[rows[0]]:g}, on line {cells.lines[codes[rows[0]]]}. If it is right, give --scale."
        )
        given[rows] = np.nan
    return given, notes
