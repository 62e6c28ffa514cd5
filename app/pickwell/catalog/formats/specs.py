"""Reads a column of specs as numbers, yes/no, texts or lists."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from pickwell.base.errors import FileError
from pickwell.catalog.formats.definition import ColumnType, SpecSection
from pickwell.catalog.model import Property, Spec, as_number
from pickwell.tables.column import Column
from pickwell.tables.numbers import BLANKS, LONGEST, read_figure, unit_key
from pickwell.tables.text import name_key

LIST_SEPARATOR = "|"
# Not in "6 Gb/s" or "2,5 inch".
LOOSE_SEPARATORS = re.compile(r"""[;\n]|/(?!s\b)|,(?!(?<=[0-9],)(?<!,[0-9],)[0-9] ?(?:[^\W\d]|"))""")
"""What else separates the items of a list, in a cell without `LIST_SEPARATOR`."""

PLAIN_FLAGS = frozenset({"yes", "no", "true", "false"})
LEADING_ZERO = re.compile(r"0[0-9]")

LAST_WORD = re.compile(r"""([^\W\d_]+(?:/s)?|")[ .)\]]*$""")

INCH = Decimal("25.4")
MILLIMETRES: dict[str, Decimal | int] = {"mm": 1, "cm": 10, "m": 1000, "in": INCH, "inch": INCH, '"': INCH}
UNITS: dict[str, dict[str, Decimal | int]] = {
    "mm": MILLIMETRES,
    "cm": {"cm": 1} | {name: Decimal(length) / 10 for name, length in MILLIMETRES.items()},
    "gb": {"GB": 1, "TB": 1000},
    "mt/": {"MT/s": 1, "MHz": 1},
    "mb/": {"MB/s": 1, "GB/s": 1000},
    "w": {"W": 1, "watt": 1},
    "watt": {"W": 1, "watt": 1},
    "ghz": {"GHz": 1, "MHz": Decimal("0.001")},
    "hz": {"Hz": 1},
    "kg": {"kg": 1, "g": Decimal("0.001")},
    "g": {"g": 1, "kg": 1000},
    "in": {"in": 1, "inch": 1, "inches": 1, '"': 1},
}
"""For the `unit_key` of a property's unit, the units that its cells may name instead, with their factors."""


@dataclass(frozen=True, slots=True)
class Reading:
    """How to read one column."""

    type: ColumnType = "any"
    strict: bool = False
    """Whether a cell of another type is a fault. If not, the column is taken for what it looks like."""
    unit: str = ""
    name: str = ""
    public: bool = True
    """Whether the product shows, reads or declares the column."""
    phrases: Mapping[str, Sequence[str]] | None = None
    """The column's `from_names`."""


def unit_of(name: str, shown_unit: str) -> str:
    """The unit that `specs` gives a property, or else the one in its name: length_mm."""
    suffix = name.rpartition("_")[2]
    return shown_unit or (suffix if unit_key(suffix) in UNITS else "")


def spec_from_name(name: str, is_number: bool = True) -> Spec:
    """`max_memory_gb` reads "Max memory", in GB."""
    label, _, suffix = name.rpartition("_")
    if label and is_number and (units := UNITS.get(unit_key(suffix))):
        return Spec(name, label.replace("_", " ").capitalize(), next(iter(units)))
    return Spec(name, name.replace("_", " ").capitalize())


def spec_title(name: str, shown: Iterable[Spec | SpecSection] = ()) -> str:
    """What a preview calls a spec: "Length (mm)"."""
    spec = next((spec for spec in shown if spec.property == name and spec.label), spec_from_name(name))
    return f"{spec.label} ({spec.unit})" if spec.unit else spec.label


def with_units(name: str, unit: str) -> list[str]:
    """The ways to head a figure: "length", "length mm", "length in cm"."""
    units = dict.fromkeys([unit, *UNITS.get(unit_key(unit), ())]) if unit else ()
    return [name, *(f"{name} {word}{each}" for each in units for word in ("", "in ") if name_key(each))]


def factors_to(unit: str, name: str, heading: str) -> dict[str, Decimal | int]:
    """By the `unit_key` of each unit that a cell may name. One that names none has the heading's."""
    factors = {unit_key(each): factor for each, factor in UNITS.get(unit_key(unit), {unit: 1}).items()}
    word = None if name_key(heading) == name_key(name) else LAST_WORD.search(heading[-LONGEST:])
    return factors | {"": factors.get(unit_key(word[1]), 1) if word else 1}


def read_specs(column: Column, reading: Reading, mark: str | None) -> Sequence[Property]:
    try:
        match reading.type:
            case "number":
                # Rules may add up yes/no specs.
                return column.flags() if _words(column) <= PLAIN_FLAGS else _numbers(column, reading, mark)
            case "yes/no":
                return column.flags()
            case "text":
                return _texts(column)
            case "list":
                return _lists(column)
    except FileError:
        if reading.strict:
            raise
    return _inferred(column, reading, mark)


def _inferred(column: Column, reading: Reading, mark: str | None) -> Sequence[Property]:
    words = _words(column)
    if any(LIST_SEPARATOR in word for word in words):
        return _lists(column)
    if words <= PLAIN_FLAGS:
        return column.flags()
    if not any(map(LEADING_ZERO.match, words)):
        with suppress(FileError):
            return _numbers(column, reading, mark)
    return _texts(column)


def _words(column: Column) -> set[str]:
    return {cell.casefold() for cell in set(column.cells)} - BLANKS


def _numbers(column: Column, reading: Reading, mark: str | None) -> list[int | float | None]:
    unit = reading.unit
    if unit_key(unit) not in UNITS:
        # What is counted serves as a unit: "4 slots" under dimm_slots.
        counted = reading.name.rpartition("_")[2]
        return _plain(column.numbers([unit] if unit else [counted] * counted.endswith("s"), mark))
    numbers = column.numbers(UNITS[unit_key(unit)], mark)
    factors = factors_to(unit, reading.name, column.name)
    named = {cell: unit_key(figure.after) for cell in set(column.cells) if (figure := read_figure(cell))}
    pairs = zip(numbers, column.cells, strict=True)
    return _plain([number and number * factors[named.get(cell, "")] for number, cell in pairs])


def _plain(numbers: list[Decimal | None]) -> list[int | float | None]:
    return [None if number is None else as_number(number) for number in numbers]


def _texts(column: Column) -> list[str | None]:
    texts = {cell: None if cell.casefold() in BLANKS else str(cell) for cell in set(column.cells)}
    return [texts[cell] for cell in column.cells]


def _lists(column: Column) -> list[tuple[str, ...] | None]:
    lists = {cell: None if cell.casefold() in BLANKS else _items(cell) for cell in set(column.cells)}
    return [lists[cell] for cell in column.cells]


def _items(cell: str) -> tuple[str, ...]:
    pieces = cell.split(LIST_SEPARATOR) if LIST_SEPARATOR in cell else LOOSE_SEPARATORS.split(cell)
    return tuple(dict.fromkeys(filter(None, map(str.strip, pieces))))
