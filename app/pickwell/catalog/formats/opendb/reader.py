"""Turns OpenDB's JSON files into parts."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats.assembly import assemble, outline_of
from pickwell.catalog.formats.definition import DEFINITION_FILE, Origin, read_definition
from pickwell.catalog.formats.imported import Imported
from pickwell.catalog.formats.opendb.derived import (
    PER_PART,
    PLAIN_FANS,
    Record,
    Specs,
    look_up,
    with_chip_scores,
)
from pickwell.catalog.formats.pruning import without_categories
from pickwell.catalog.formats.spelling import unify_spellings
from pickwell.catalog.model import NONE_ID, Property, Value, as_number
from pickwell.catalog.wording import listing
from pickwell.tables.numbers import BLANKS
from pickwell.tables.text import read_text, tidy

MAPPING = Path(__file__).parent
PRIOR_FILE = "prior.toml"
DICTIONARY_FILE = "help/dictionary.toml"
FOLDERS = {"CPU", "GPU", "Motherboard", "RAM", "PCCase"}
COMMON_FIELDS = {"maker": {"text": "metadata.manufacturer"}, "year": {"number": "metadata.releaseYear"}}
PLAIN_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
LARGEST_SPEC = 10**9


def find_opendb(path: Path) -> Path | None:
    """The folder of categories, given the checkout, that folder, or the folder it was unpacked into."""
    for folder in (path / "open-db", path, *sorted(path.glob("*/open-db"))):
        if any(next((folder / name).glob("*.json"), None) for name in FOLDERS):
            return folder
    return None


def read_opendb(root: Path) -> Imported:
    mapping = tomllib.loads((MAPPING / "fields.toml").read_text("utf-8"))
    origin = Origin("the OpenDB rules", (MAPPING / DEFINITION_FILE).read_text("utf-8"))
    folders = {category: fields.pop("folder") for category, fields in mapping.items()}
    readers = {
        category: _spec_reader(category, fields | COMMON_FIELDS) for category, fields in mapping.items()
    }
    columns = {category: dict.fromkeys(read({}), "any") for category, read in readers.items()}
    parts = {category: _parts(root, folders[category], read) for category, read in readers.items()}
    parts["video_card"] = with_chip_scores(parts["video_card"])
    parts["case_fan"] = parts["case_fan"] or PLAIN_FANS
    definition, notes = without_categories(
        structs.replace(read_definition(origin), columns=columns), origin, [c for c in parts if not parts[c]]
    )
    parts = unify_spellings(parts, *outline_of(definition, origin, columns), template=None)
    if others := sorted({path.name for path in root.glob("[!.]*") if path.is_dir()} - set(folders.values())):
        notes.append(f"Left out, as no rules are written for them: {listing(others, most=50)}.")
    notes.append("OpenDB has no prices. Add them with a price list that uses its ids as SKUs.")
    documents = {PRIOR_FILE: (MAPPING / PRIOR_FILE).read_text("utf-8")}
    # Shoppers' words for a PC are the same, whatever the list of parts.
    documents[DICTIONARY_FILE] = (resource_folder("seed") / "pc" / DICTIONARY_FILE).read_text("utf-8")
    return Imported(replace(assemble(definition, origin, parts), documents=documents), tuple(notes))


def _parts(root: Path, folder: str, read_specs: Callable[[Record], Specs]) -> list[Value]:
    paths = sorted((root / folder).glob("[!.]*.json"), key=str)
    if len(paths) > limits.VALUES_PER_ATTRIBUTE:
        raise FileError(folder, f"a category has at most {limits.VALUES_PER_ATTRIBUTE:,} parts.")
    parts: list[Value] = []
    files: dict[str, str] = {}
    details = []
    for path in paths:
        file, record = path.name, _record(path, folder)
        id_ = _text(record.get("opendb_id")) or path.stem
        if len(id_) > limits.ID_CHARACTERS or id_.casefold() == NONE_ID or not id_.isprintable():
            raise FileError(f"{folder}/{file}", "the opendb_id is not usable as an id.")
        if files.setdefault(id_.casefold(), file) != file:
            raise FileError(f"{folder}/{file}", f"{files[id_.casefold()]} has the same opendb_id.")
        parts.append(
            Value(id_, _text(look_up(record, ["metadata", "name"])) or id_, None, read_specs(record))
        )
        details.append((_list(look_up(record, ["metadata", "part_numbers"])) or (id_[:8],))[0])
    namesakes = Counter(part.label for part in parts)
    parts = [
        replace(part, label=f"{part.label} ({detail})") if namesakes[part.label] > 1 else part
        for part, detail in zip(parts, details, strict=True)
    ]
    # Without prices the order picks the default, so newer parts go first.
    return sorted(parts, key=_newest_first)


def _newest_first(part: Value) -> tuple[float, str, str]:
    year = part.properties["year"]
    return -year if isinstance(year, int) else 0, part.label.casefold(), part.id


def _record(path: Path, folder: str) -> Record:
    name = f"{folder}/{path.name}"
    try:
        record = msgspec.json.decode(read_text(path, name, limits.REQUEST_BYTES))
    except (msgspec.MsgspecError, RecursionError) as error:
        raise FileError(name, f"this is not valid JSON ({error}).") from error
    if not isinstance(record, dict):
        raise FileError(name, "the file does not hold a JSON object.")
    return record


def _spec_reader(category: str, fields: dict[str, Any]) -> Callable[[Record], Specs]:
    readers = {name: _field_reader(field) for name, field in fields.items()}

    def read(record: Record) -> Specs:
        specs = {name: reader(record) for name, reader in readers.items()}
        if category in PER_PART:
            PER_PART[category](specs, record)
        return specs

    return read


def _field_reader(field: dict[str, Any]) -> Callable[[Record], Property]:
    least, most = field.get("range", (0, LARGEST_SPEC))

    def number(found: Any) -> Property:
        if isinstance(found, str) and PLAIN_NUMBER.fullmatch(found):
            found = float(found)
        usable = type(found) in (int, float) and found != 0 and least <= found <= most
        return as_number(round(found, 6)) if usable else None

    converters: dict[str, Callable[[Any], Property]] = {
        "number": number,
        "text": _text,
        "list": _list,
        "flag": lambda found: found if isinstance(found, bool) else None,
    }
    (type_,) = field.keys() & converters.keys()
    paths = [path.split(".") for path in ([field[type_]] if isinstance(field[type_], str) else field[type_])]

    def read(record: Record) -> Property:
        for path in paths:
            if (spec := converters[type_](look_up(record, path))) is not None:
                return spec
        return None

    return read


def _text(found: object) -> str | None:
    return _tidied(found) if isinstance(found, str) else None


@lru_cache(maxsize=4096)
def _tidied(found: str) -> str | None:
    """Cached, so that parts also share their equal texts in memory."""
    text = " ".join(tidy(found).split())
    return None if text.casefold() in BLANKS else text


def _list(found: object) -> tuple[str, ...] | None:
    """An empty list means unknown too."""
    return tuple(dict.fromkeys(filter(None, map(_text, found)))) or None if isinstance(found, list) else None
