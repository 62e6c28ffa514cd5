"""Reads a MovieLens folder, or a client's own films and ratings."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pickwell.base.errors import FileError
from pickwell.movies.films import Film
from pickwell.movies.ratings import Ratings
from pickwell.movies.readers.films import read_films
from pickwell.movies.readers.ratings import read_ratings
from pickwell.movies.scale import HALF_STARS, WHOLE_STARS, Scale, scale_of

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
FILM_FILES = (
    *(stem + suffix for stem in ("movies", "films", "items") for suffix in TABLE_SUFFIXES),
    "movies.dat",
    "u.item",
)
RATING_FILES = (*("ratings" + suffix for suffix in TABLE_SUFFIXES), "ratings.dat", "u.data")
ADDITIONS = ("priors.csv", "links.csv")


@dataclass(frozen=True)
class Dataset:
    films: list[Film]
    scale: Scale
    user_ids: list[str]
    users: NDArray[np.int32]
    """For each rating, a position in `user_ids`. Ascending."""
    rated: NDArray[np.int32]
    """For each rating, a position in `films`."""
    values: NDArray[np.float64]
    times: NDArray[np.float64]
    notes: tuple[str, ...] = ()
    has_ratings_file: bool = True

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
    if path is None:
        nobody, nothing = np.empty(0, np.int32), np.empty(0)
        return Dataset(
            films, scale or HALF_STARS, [], nobody, nobody, nothing, nothing, has_ratings_file=False
        )
    rows = read_ratings(path, [film.id for film in films], scale)
    filled = np.flatnonzero(~np.isnan(rows.values))
    kept = filled[_latest(rows.users[filled].astype(np.int64) << 32 | rows.films[filled], rows.times[filled])]
    notes = tuple(rows.notes)
    if replaced := len(filled) - len(kept):
        notes += (f"Ratings replaced by the same user's later rating of the film: {replaced:,}.",)
    values = rows.values[kept]
    if scale is None:
        scale = scale_of(values)
        # MovieLens allows half stars, even if a few of its users have given none.
        if scale == WHOLE_STARS and rows.film_heading == "movieId":
            scale = HALF_STARS
    return Dataset(
        films, scale, rows.user_ids, rows.users[kept], rows.films[kept], values, rows.times[kept], notes
    )


def _latest(pairs: NDArray[np.int64], times: NDArray[np.float64]) -> NDArray[np.intp]:
    """The latest row of each pair, in the order of the pairs. Of equally late ones, the last."""
    order = pairs.argsort(kind="stable")
    repeats = np.diff(pairs[order]) == 0
    again = np.flatnonzero(np.append(repeats, False) | np.append(False, repeats))
    rows = order[again]
    order[again] = rows[np.lexsort((times[rows], pairs[rows]))]
    return np.delete(order, np.flatnonzero(repeats))
