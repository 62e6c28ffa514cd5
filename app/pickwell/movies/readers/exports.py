"""Reads one person's ratings as Letterboxd or IMDb exports them."""

import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TypeVar

import numpy as np

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.core.text.tokens import fold
from pickwell.movies.readers import columns as read
from pickwell.movies.readers.films import imdb_id
from pickwell.movies.scale import HALF_STARS, OUT_OF_TEN, Scale
from pickwell.tables.column import Column
from pickwell.tables.reader import ZIP, Table

LETTERBOXD: dict[str, tuple[str, ...]] = {
    "title": ("Name",),
    "year": ("Year",),
    "rating": ("Rating",),
    "time": ("Watched Date", "Date"),
}
IMDB: dict[str, tuple[str, ...]] = {
    "title": ("Title",),
    "original": ("Original Title",),
    "year": ("Year",),
    "rating": ("Your Rating",),
    "time": ("Date Rated",),
    "imdb_id": ("Const",),
    "kind": ("Title Type",),
}
_OTHER_KINDS = "seri episod folge podcast musi game videospiel jeu juego jogo gioco सीरीज एपिसोड गेम"
OTHER_KINDS = tuple(fold(_OTHER_KINDS).split())
"""Parts of IMDb's words for what is not a film. It writes the kind in the account's language."""
SHORT_KINDS = ("short", "kurz", "court", "corto", "curta", fold("शॉर्ट"))
MOST_FAULTY_VALUES = 3
"""With more different ones, the column is at fault: it may be on another scale."""
RATED, WATCHED = "ratings.csv", "watched.csv"
PLAIN_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""Python unpacks the others without a bound."""

Values = TypeVar("Values")


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    titles: tuple[str, ...]
    year: int | None
    rating: float | None
    """`None` for a film that was watched and not rated."""
    time: float
    imdb_id: str
    is_film: bool
    is_short: bool
    fault: str
    """Why the row is left out, if it is."""


@dataclass(frozen=True)
class Export:
    source: str
    scale: Scale
    entries: list[Entry]


def read_export(data: bytes, name: str) -> Export:
    if not data.startswith(ZIP):
        return _export(_table(data, name))
    files = _unzipped(data, name)
    export = _export(_table(files[RATED], f"{name}, {RATED}"))
    if WATCHED not in files:
        return export
    rated = {(entry.titles, entry.year) for entry in export.entries}
    watched = _entries(_table(files[WATCHED], f"{name}, {WATCHED}"), LETTERBOXD, HALF_STARS)
    unrated = [entry for entry in watched if (entry.titles, entry.year) not in rated]
    return replace(export, entries=export.entries + unrated)


def _table(data: bytes, name: str) -> Table:
    if data.startswith(ZIP):
        raise FileError(name, "this is not a CSV file.")
    every_name = IMDB | {f"letterboxd {meaning}": names for meaning, names in LETTERBOXD.items()}
    return read.table_with(data, every_name, limits.UPLOADED_RATINGS, name)


def _export(table: Table) -> Export:
    if table.find("Your Rating") is not None:
        return Export("IMDb", OUT_OF_TEN, _entries(table, IMDB, OUT_OF_TEN))
    if table.find("Name") is not None and table.find("Rating") is not None:
        return Export("Letterboxd", HALF_STARS, _entries(table, LETTERBOXD, HALF_STARS))
    raise table.error("this is not Letterboxd's ratings.csv or diary.csv, nor IMDb's export of ratings.")


def _entries(table: Table, aliases: read.Aliases, scale: Scale) -> list[Entry]:
    columns = read.named_columns(table, aliases, ["title"])
    count = len(columns["title"].cells)

    def text(meaning: str, row: int) -> str:
        return columns[meaning].cells[row][: limits.QUERY_CHARACTERS] if meaning in columns else ""

    faults: dict[int, str] = {}
    ratings = np.full(count, np.nan)
    if "rating" in columns:
        ratings = _without_faults(
            columns["rating"], partial(read.numbers, low=scale.low, high=scale.high), faults
        )
    if aliases is IMDB:
        # Its lists, the watchlist too, have the same columns, and say nothing of what was seen.
        faults = dict.fromkeys(np.flatnonzero(np.isnan(ratings)).tolist(), "Listed, but not rated") | faults
    years = _without_faults(columns["year"], read.years, faults) if "year" in columns else [None] * count
    is_among = cache(lambda kind, kinds: any(part in fold(kind) for part in kinds))
    times = read.seconds(columns["time"]) if "time" in columns else np.zeros(count)
    return [
        Entry(
            line,
            (text("title", row), *filter(None, [text("original", row)])),
            years[row],
            None if np.isnan(ratings[row]) else float(ratings[row]),
            float(times[row]),
            imdb_id(text("imdb_id", row)),
            not is_among(text("kind", row), OTHER_KINDS),
            is_among(text("kind", row), SHORT_KINDS),
            faults.get(row, ""),
        )
        for row, line in enumerate(columns["title"].lines)
    ]


def _without_faults(column: Column, values_of: Callable[[Column], Values], faults: dict[int, str]) -> Values:
    """Reads a faulty cell as empty, and notes its cause by row."""
    for _ in range(MOST_FAULTY_VALUES):
        try:
            return values_of(column)
        except FileError as error:
            faulty = column.cells[column.lines.index(error.line)]
            rows = [row for row, cell in enumerate(column.cells) if cell == faulty]
            faults |= dict.fromkeys(rows, f"{column.name} {error.cause.removesuffix('.')}")
            column = replace(column, cells=["" if cell == faulty else cell for cell in column.cells])
    return values_of(column)


def _unzipped(data: bytes, name: str) -> dict[str, bytes]:
    """Of each file the topmost copy, since Letterboxd keeps deleted entries in a folder."""
    files, most = {}, limits.UPLOADED_RATINGS_BYTES
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = sorted(archive.infolist(), key=lambda member: -len(member.filename))
            topmost = {member.filename.rpartition("/")[2]: member for member in members}
            for wanted in topmost.keys() & {RATED, WATCHED}:
                if topmost[wanted].compress_type not in PLAIN_METHODS:
                    raise ValueError("its compression is unusual")
                with archive.open(topmost[wanted]) as file:
                    files[wanted] = file.read(most + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
        raise FileError(name, f"the zip file cannot be read ({error}).") from error
    if RATED not in files:
        raise FileError(name, f"there is no {RATED} in this zip file. If it is a workbook, save it as CSV.")
    if sum(map(len, files.values())) > most:
        raise FileError(name, f"unzipped, the export is larger than {most:,} bytes.")
    return files
