"""Reads a MovieLens folder, or a client's own films and ratings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pickwell.errors import SHOWN_CHARACTERS, FileError
from pickwell.movies.films import Film
from pickwell.movies.ratings import Indices, Ratings
from pickwell.movies.readers import columns as read
from pickwell.movies.readers.columns import Columns
from pickwell.movies.readers.films import FILM_ID, read_films
from pickwell.movies.scale import HALF_STARS, WHOLE_STARS, Scale, scale_of
from pickwell.tables.column import Column

ALIASES = {
    "user": ("user_id", "user", "customer_id", "customer"),
    "film": FILM_ID,
    "rating": ("rating", "stars", "score"),
    "time": ("timestamp", "time", "date", "rated_at"),
}
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
FILM_FILES = (
    *(stem + suffix for stem in ("movies", "films", "items") for suffix in TABLE_SUFFIXES),
    "movies.dat",
    "u.item",
)
RATING_FILES = (*("ratings" + suffix for suffix in TABLE_SUFFIXES), "ratings.dat", "u.data")
ADDITIONS = ("priors.csv", "links.csv")
SEPARATORS = {".dat": "::", ".data": None}


@dataclass(frozen=True)
class Dataset:
    films: list[Film]
    scale: Scale
    user_ids: list[str]
    users: Indices
    """For each rating, a position in `user_ids`. Ascending."""
    rated: Indices
    """For each rating, a position in `films`."""
    values: NDArray[np.float64]
    times: NDArray[np.float64]
    notes: tuple[str, ...] = ()

    def ratings(self) -> Ratings:
        return Ratings.of(self.users, self.rated, self.scale.stars(self.values), len(self.films), self.times)


def read_dataset(path: Path, ratings: Path | None = None, scale: Scale | None = None) -> Dataset:
    """`path` is a folder, or a file of films. Without a `scale`, the ratings show it."""
    if not path.is_dir():
        return _with_ratings(read_films(path), ratings, scale)
    files = {file.name.lower(): file for file in sorted(path.iterdir())}
    films = next((files[name] for name in FILM_FILES if name in files), None)
    if films is None:
        raise FileError(
            str(path), "the folder has no movies.csv, films.csv, items.csv, movies.dat or u.item."
        )
    ratings = ratings or next((files[name] for name in RATING_FILES if name in files), None)
    additions = [files[name] for name in ADDITIONS if name in files]
    return _with_ratings(read_films(films, additions), ratings, scale)


def _with_ratings(films: list[Film], path: Path | None, scale: Scale | None) -> Dataset:
    columns = _rating_columns(path)
    user_ids = list(dict.fromkeys(read.ids(columns["user"])))
    users = _positions(columns["user"], user_ids)
    rated = _positions(columns["film"], [film.id for film in films])
    values = read.numbers(columns["rating"], *((scale.low, scale.high) if scale else ()))
    times = read.seconds(columns["time"]) if "time" in columns else np.zeros(len(values))

    filled = np.flatnonzero(~np.isnan(values))
    newest_first = filled[np.argsort(times[filled], kind="stable")[::-1]]
    pairs = users[newest_first].astype(np.int64) * len(films) + rated[newest_first]
    kept = newest_first[np.unique(pairs, return_index=True)[1]]
    dropped = {
        "Rows skipped for an empty rating": len(values) - len(filled),
        "Ratings replaced by the same user's later rating of the film": len(filled) - len(kept),
    }
    if scale is None:
        scale = scale_of(values[kept])
        # MovieLens allows half stars, even if a few of its users have given none.
        if scale == WHOLE_STARS and columns["film"].name == "movieId":
            scale = HALF_STARS
    notes = tuple(f"{what}: {count:,}." for what, count in dropped.items() if count)
    return Dataset(films, scale, user_ids, users[kept], rated[kept], values[kept], times[kept], notes)


def _rating_columns(path: Path | None) -> Columns:
    if path is None:
        return {meaning: Column("", meaning, [], []) for meaning in ALIASES}
    if path.suffix.lower() in SEPARATORS:
        return read.headerless_columns(path, SEPARATORS[path.suffix.lower()], list(ALIASES))
    return read.named_columns(read.table_with(path, ALIASES), ALIASES, ["user", "film", "rating"])


def _positions(column: Column, known: Sequence[str]) -> Indices:
    position_of = {name: position for position, name in enumerate(known)}
    try:
        return np.array([position_of[cell] for cell in column.cells], np.int32)
    except KeyError as error:
        cell = error.args[0]
        cause = f"there is no film with the id {cell[:SHOWN_CHARACTERS]!r}."
        raise column.error(column.cells.index(cell), cause) from None
