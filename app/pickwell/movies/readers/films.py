"""Reads a list of films, with what other files add to it."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.movies.films import OVERALL_LIST, Film, named, votes_for_fame, with_genres_alike
from pickwell.movies.readers import columns as read
from pickwell.movies.readers.columns import Columns
from pickwell.tables.column import Column
from pickwell.tables.text import name_key

FILM_ID = ("movie_id", "film_id", "item_id", "product_id", "id", "movie", "film", "item", "sku")
ALIASES = {
    "id": FILM_ID,
    "title": ("title", "name", "movie_title", "film_title"),
    "year": ("year", "release_year"),
    "genres": ("genres", "genre", "categories", "category"),
    "director": ("director", "directors"),
    "actors": ("actors", "actor", "cast", "starring"),
    "plot": ("plot", "description", "overview", "summary"),
    "average": ("average", "quality"),
    "votes": ("votes",),
    "fame": ("fame",),
    "other_titles": ("other_titles", "original_title"),
    "imdb_id": ("imdb_id",),
}
RANK = "rank"
_GENRES_OF_100K = """
    unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy Film-Noir Horror
    Musical Mystery Romance Sci-Fi Thriller War Western
"""
GENRES_OF_100K = _GENRES_OF_100K.split()
NO_GENRE = {"", "unknown", "(no genres listed)"}

Facts = dict[str, Any]
"""Arguments of `Film`."""


def read_films(path: Path, additions: Sequence[Path] = ()) -> list[Film]:
    columns = _film_columns(path)
    if not columns["id"].cells:
        raise FileError(path.name, "the table has no films.")
    facts = _facts_by_id(columns)
    for addition in additions:
        for film_id, more in _facts_by_id(_table_columns(addition, ["id"])).items():
            if film_id in facts:
                facts[film_id] = more | facts[film_id]
    films = []
    for row, (film_id, known) in enumerate(facts.items()):
        if "title" not in known:
            raise columns["title"].error(row, "the film has no title.")
        (name, *others), known["year"] = named(known["title"], known.get("year"))
        known["other_titles"] = (*others, *known.get("other_titles", ()))
        films.append(Film(film_id, name=name, **known))
    return with_genres_alike(films)


def imdb_id(text: str) -> str:
    """MovieLens leaves out the `tt`, and spreadsheets drop the zeros."""
    found = re.fullmatch(r"(?:tt)?0*([0-9]{1,12})(?:\.0)?", text.lower())
    return f"tt{found[1]:0>7}" if found else ""


def _headerless(path: Path, separator: str, header: list[str]) -> Columns:
    table = read.headerless_table(path, separator, header, limits.FILMS)
    return dict(zip(header, table.columns(*range(len(header))), strict=True))


def _film_columns(path: Path) -> Columns:
    if path.suffix.lower() == ".dat":
        return _headerless(path, "::", ["id", "title", "genres"])
    if path.suffix.lower() != ".item":
        return _table_columns(path, ["id", "title"])
    columns = _headerless(path, "|", ["id", "title", "date", "video date", "url", *GENRES_OF_100K])
    flags = zip(*(columns[genre].flags() for genre in GENRES_OF_100K), strict=True)
    genres = [
        "|".join(genre for genre, flag in zip(GENRES_OF_100K, row, strict=True) if flag) for row in flags
    ]
    return columns | {"genres": Column(path.name, "genres", columns["id"].lines, genres)}


def _table_columns(path: Path, required: list[str]) -> Columns:
    table = read.table_with(path, ALIASES, limits.FILMS)
    lists = {name_key(name): (name,) for name in table.header if name_key(name).endswith(RANK)}
    return read.named_columns(table, ALIASES | lists, required)


def _facts_by_id(columns: Columns) -> dict[str, Facts]:
    """Empty cells are left out."""
    values = _values(columns)
    facts: dict[str, Facts] = {}
    for row, film_id in enumerate(read.ids(columns["id"])):
        if film_id in facts:
            first = columns["id"].lines[list(facts).index(film_id)]
            raise columns["id"].error(row, f"the id {film_id!r} is on line {first} too.")
        facts[film_id] = {
            field: cells[row] for field, cells in values.items() if cells[row] not in (None, "", (), {})
        }
    return facts


def _genres_in(cell: str) -> tuple[str, ...]:
    return tuple(name for name in map(str.strip, re.split(r"[|,;]", cell)) if name.lower() not in NO_GENRE)


def _actors_in(cell: str) -> tuple[str, ...]:
    """A comma separates names only where nothing else does, and never before Jr. or Sr."""
    separator = r"[|;\n]" if re.search(r"[|;\n]", cell) else r",(?! *[JS]r\b)"
    return tuple(dict.fromkeys(filter(None, map(str.strip, re.split(separator, cell)))))


def _values(columns: Columns) -> dict[str, Sequence[Any]]:
    values: dict[str, Sequence[Any]] = {
        field: columns[field].cells for field in ("title", "director", "plot") if field in columns
    }
    if "year" in columns:
        values["year"] = read.years(columns["year"])
    if "genres" in columns:
        values["genres"] = list(map(cache(_genres_in), columns["genres"].cells))
    if "actors" in columns:
        values["actors"] = list(map(_actors_in, columns["actors"].cells))
    if "other_titles" in columns:
        values["other_titles"] = [
            tuple(filter(None, cell.split("|"))) for cell in columns["other_titles"].cells
        ]
    if "imdb_id" in columns:
        values["imdb_id"] = [imdb_id(cell) for cell in columns["imdb_id"].cells]
    if "average" in columns:
        averages = read.numbers(columns["average"], 0, 10).tolist()
        values["average"] = [None if np.isnan(average) else average for average in averages]
    if "votes" in columns:
        values["votes"] = read.counts(columns["votes"])
    elif "fame" in columns:
        fames = read.numbers(columns["fame"], 0, 10).tolist()
        values["votes"] = [None if np.isnan(fame) else votes_for_fame(fame) for fame in fames]
    lists = {
        name.removesuffix(RANK) or OVERALL_LIST: read.counts(column, 1)
        for name, column in columns.items()
        if name.endswith(RANK)
    }
    if lists:
        values["ranks"] = [
            {name: place for name, place in zip(lists, places, strict=True) if place}
            for places in zip(*lists.values(), strict=True)
        ]
    return values
