"""Reads a labelled corpus: JSON Lines, a JSON array, CSV or xlsx, gzipped or not."""

import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.core.text.tokens import fold
from pickwell.evaluation.news.corpus import LabelledArticle
from pickwell.tables.column import Column
from pickwell.tables.reader import OLD_OFFICE, PDF, ZIP, read_table
from pickwell.tables.text import name_key, open_source, read_text

GZIP = b"\x1f\x8b"
NAMES = {
    "body": ("body", "text", "content"),
    "topics": ("topics", "topic", "labels", "label", "categories", "category"),
    "title": ("title", "headline"),
    "date": ("date", "published"),
}
REQUIRED = ("body", "topics")
_TOPIC_SEPARATOR = re.compile(r"[|;,]")
_LINE = re.compile(r"^.*", re.MULTILINE)
_STARTS_AS_JSON = re.compile(r"\s*(\[\s*)?\{")

_Article = dict[str, object]
Record = tuple[int, dict[str, str]]
"""A line number, and the text of each of `NAMES` that is there."""


def read_corpus(path: Path) -> list[LabelledArticle]:
    records = list(_records(_unpacked(path), path.name))
    for name in REQUIRED:
        if not any(fields.get(name) for _, fields in records):
            raise FileError(path.name, f"no article has a {name!r} field.")
    lines, cells = [line for line, _ in records], [fields.get("date", "").strip() for _, fields in records]
    dates = Column(path.name, "date", lines, cells).dates()
    return [
        LabelledArticle(
            date, fields.get("title", ""), fields.get("body", ""), _topics(fields.get("topics", ""))
        )
        for date, (_, fields) in zip(dates, records, strict=True)
    ]


def _topics(text: str) -> frozenset[str]:
    # Brackets and quotes come from lists that a data frame wrote into a cell.
    return frozenset(fold(topic).strip("[]'\"\t .") for topic in _TOPIC_SEPARATOR.split(text)) - {""}


def _unpacked(path: Path) -> bytes:
    with open_source(path, path.name, limits.CORPUS_BYTES) as file:
        is_packed = file.read(len(GZIP)) == GZIP
        file.seek(0)
        source = gzip.GzipFile(fileobj=file) if is_packed else file
        try:
            # Seeking unpacks without keeping anything.
            source.seek(limits.CORPUS_BYTES)
            if source.read(1):
                raise FileError(path.name, f"the file unpacks to more than {limits.CORPUS_BYTES:,} bytes.")
            source.seek(0)
            return source.read()
        except (OSError, EOFError, zlib.error) as error:
            raise FileError(path.name, f"the file cannot be unpacked ({error}).") from error


def _records(data: bytes, file: str) -> Iterator[Record]:
    text = "" if data.startswith((ZIP, OLD_OFFICE, PDF)) else read_text(data, file, limits.CORPUS_BYTES)
    return _json_records(text, file) if _STARTS_AS_JSON.match(text) else _rows(data, file)


def _rows(data: bytes, file: str) -> Iterator[Record]:
    table = read_table(data, [name for names in NAMES.values() for name in names], file)
    places = {key: (table.require if key in REQUIRED else table.find)(*names) for key, names in NAMES.items()}
    for line, cells in table.rows():
        yield line, {key: cells[place] for key, place in places.items() if place is not None}


def _json_records(text: str, file: str) -> Iterator[Record]:
    pieces = [text] if re.match(r"\s*\[", text) else (line[0] for line in _LINE.finditer(text))
    for line, piece in enumerate(pieces, 1):
        try:
            found = msgspec.json.decode(piece.strip() or "[]", type=_Article | list[_Article])
        except (msgspec.DecodeError, RecursionError) as error:
            raise FileError(file, f"this is not an article in JSON ({error}).", line) from None
        for article in found if isinstance(found, list) else [found]:
            given = {name_key(key): value for key, value in article.items() if value is not None}
            known = {
                key: given[name] for key, names in NAMES.items() for name in names[::-1] if name in given
            }
            yield line, {key: _as_text(value) for key, value in known.items()}


def _as_text(value: object) -> str:
    return "|".join(map(str, value)) if isinstance(value, list) else str(value)
