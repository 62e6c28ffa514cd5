"""Reads one person's ratings as Letterboxd or IMDb exports them."""

import io
import zipfile
import zlib
from dataclasses import dataclass, replace

import numpy as np

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.movies.readers import columns as read
from pickwell.movies.readers.films import imdb_id
from pickwell.movies.scale import HALF_STARS, OUT_OF_TEN, Scale
from pickwell.tables.reader import ZIP, Table
from pickwell.tables.text import name_key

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
FILM_KINDS = {"", "movie", "tvmovie", "short", "tvshort", "video", "tvspecial"}
RATED, WATCHED = "ratings.csv", "watched.csv"
PLAIN_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""Python unpacks the others without a bound."""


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

    ratings = (
        read.numbers(columns["rating"], scale.low, scale.high)
        if "rating" in columns
        else np.full(count, np.nan)
    )
    years = read.years(columns["year"]) if "year" in columns else [None] * count
    times = read.seconds(columns["time"]) if "time" in columns else np.zeros(count)
    return [
        Entry(
            line,
            (text("title", row), *filter(None, [text("original", row)])),
            years[row],
            None if np.isnan(ratings[row]) else float(ratings[row]),
            float(times[row]),
            imdb_id(text("imdb_id", row)),
            name_key(text("kind", row)) in FILM_KINDS,
        )
        for row, line in enumerate(columns["title"].lines)
    ]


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
