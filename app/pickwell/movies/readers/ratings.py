"""Reads a table of everybody's ratings, in batches, as it may have tens of millions of rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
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
from pickwell.tables.batches import Coded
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
    users, films, values, times = [np.empty(0, np.int32)], [np.empty(0, np.int32)], _Deferred(), _Deferred()
    for user, film, rating, *timed in table.batches(*positions.values()):
        users.append(user.spread([user_of[cell] for cell in read.ids(user.distinct)], np.int32))
        found = [film_of.get(cell, UNKNOWN) for cell in read.without_points(film.distinct.cells)]
        films.append(film.spread(found, np.int32))
        if unknown is None and UNKNOWN in found:
            shown = film.distinct.cells[found.index(UNKNOWN)][:SHOWN_CHARACTERS]
            unknown = film.distinct.error(found.index(UNKNOWN), f"there is no film with the id {shown!r}.")
        values.defer(rating)
        if not timed:
            times.add(np.zeros(len(user.codes)))
        elif timed[0].distinct.cells[0][:CLEAR_DATE_DIGITS].isdecimal():
            times.add(read.seconds(timed[0].distinct)[timed[0].codes])
        else:
            times.defer(timed[0])
    rated = np.concatenate(films)
    if unknown and (rated == UNKNOWN).all():
        raise unknown
    given, notes = _given(values, scale)
    if unknown:
        given[rated == UNKNOWN] = np.nan
        notes.append(f"Rows skipped for an unknown film: {np.sum(rated == UNKNOWN):,}. The first: {unknown}")
    return RatingRows(
        list(user_of),
        np.concatenate(users),
        rated,
        given,
        times.read(read.seconds),
        table.header[positions["film"]],
        notes,
    )


def _given(cells: "_Deferred", scale: Scale | None) -> tuple[Doubles, list[str]]:
    """Each row's rating, and notes on those that are skipped."""
    line_of: dict[float, int] = {}

    def numbers(column: Column) -> Doubles:
        read_as = read.numbers(column, *((scale.low, scale.high) if scale else ()))
        line_of.update(zip(read_as[::-1].tolist(), column.lines[::-1], strict=True))
        return read_as

    given = cells.read(numbers)
    empty = np.count_nonzero(np.isnan(given))
    notes = [f"Rows skipped for an empty rating: {empty:,}."] if empty else []
    if scale is None and len(rows := np.flatnonzero(stray(given))):
        notes.append(
            f"Rows skipped for a rating beyond the scale of the others: {len(rows):,}. The first is "
            f"{given[rows[0]]:g}, on line {line_of[given[rows[0]]]}. If it is right, give --scale."
        )
        given[rows] = np.nan
    return given, notes


class _Deferred:
    """A column whose spelling, such as 4,5 or 01/02/2024, is settled by all its batches together."""

    def __init__(self) -> None:
        self._batches: list[NDArray[Any]] = []
        self._code_of = growing_vocabulary()
        self._lines: list[int] = []
        self._column = Column("", "", [], [])

    def add(self, values: Doubles) -> None:
        self._batches.append(values)

    def defer(self, batch: Coded) -> None:
        self._column = batch.distinct
        for cell, line in zip(batch.distinct.cells, batch.distinct.lines, strict=True):
            if self._code_of[cell] == len(self._lines):
                self._lines.append(line)
        self._batches.append(batch.map(self._code_of.__getitem__, np.int32))

    def read(self, meanings_of: Callable[[Column], Doubles]) -> Doubles:
        meanings = meanings_of(replace(self._column, lines=self._lines, cells=list(self._code_of)))
        batches = (meanings.take(batch) if batch.dtype == np.int32 else batch for batch in self._batches)
        return np.concatenate([np.empty(0), *batches])
