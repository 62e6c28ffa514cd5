"""Reads one person's ratings as Letterboxd or IMDb exports them."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pickwell import limits
from pickwell.errors import FileError
from pickwell.movies.readers import columns as read
from pickwell.movies.readers.films import imdb_id
from pickwell.movies.scale import HALF_STARS, OUT_OF_TEN, Scale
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
RATINGS_IN_ARCHIVE = "ratings.csv"


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    titles: tuple[str, ...]
    year: int | None
    rating: float | None
    """`None` in a diary, for a film that was watched and not rated."""
    time: float
    imdb_id: str
    is_film: bool


@dataclass(frozen=True)
class Export:
    source: str
    scale: Scale
    entries: list[Entry]


def read_export(data: bytes, name: str) -> Export:
    every_name = IMDB | {f"letterboxd {meaning}": names for meaning, names in LETTERBOXD.items()}
    table = read.table_with(_unpacked(data, name), every_name, name)
    if table.find("Your Rating") is not None:
        source, scale, aliases = "IMDb", OUT_OF_TEN, IMDB
    elif table.find("Name") is not None and table.find("Rating") is not None:
        source, scale, aliases = "Letterboxd", HALF_STARS, LETTERBOXD
    else:
        raise table.error("this is not Letterboxd's ratings.csv or diary.csv, nor IMDb's export of ratings.")
    if next(islice(table.rows(), limits.UPLOADED_RATINGS, None), None):
        raise table.error(f"the export has more than {limits.UPLOADED_RATINGS:,} rows.")
    columns = read.named_columns(table, aliases, ["title", "rating"])
    count = len(columns["title"].cells)

    def text(meaning: str, row: int) -> str:
        return columns[meaning].cells[row] if meaning in columns else ""

    ratings = read.numbers(columns["rating"], scale.low, scale.high)
    years = read.years(columns["year"]) if "year" in columns else [None] * count
    times = read.seconds(columns["time"]) if "time" in columns else np.zeros(count)
    entries = [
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
    return Export(source, scale, entries)


def _unpacked(data: bytes, name: str) -> bytes:
    """Letterboxd hands out a zip file. Any other zip file may be a workbook."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            found = [path for path in archive.namelist() if path.rpartition("/")[2] == RATINGS_IN_ARCHIVE]
            if not found:
                return data
            with archive.open(min(found, key=len)) as file:
                unpacked = file.read(limits.UPLOAD_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
        raise FileError(name, f"the zip file cannot be read ({error}).") from error
    if len(unpacked) > limits.UPLOAD_BYTES:
        raise FileError(name, f"{RATINGS_IN_ARCHIVE} is larger than {limits.UPLOAD_BYTES:,} bytes.")
    return unpacked
