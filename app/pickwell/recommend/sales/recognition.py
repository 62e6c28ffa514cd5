"""What a sales file holds, and the marks by which its orders are recognised when they come again."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pickwell.base.arrays import Mask
from pickwell.base.errors import InvalidInputError
from pickwell.recommend.batch import ConfigurationBatch

MARK = np.dtype("<u8")
"""Two of a million order numbers share a 64-bit mark once in 37 million such imports."""

ODD_FACTOR = np.uint64(0x9E3779B97F4A7C15)

Marks = NDArray[np.uint64]
KnownBy = Literal["number", "day", "file"]
"""An order is known by its number; else by its build and day; else by the rows around it."""

PERIOD_DAYS = 32
"""A number that comes again within this time is the same order. After twice as long, it is another."""
CHANCE = 0.01
"""Rows that two files would share this seldom by chance are the same orders."""

_AS_FIGURE = re.compile(r"([0-9]{1,3}(?:[., '][0-9]{3})+|[0-9]+)(?:[.,]00?)?")
# Many different orders would share one of these, and count as one.
_LOST = re.compile(r"[0-9](?:[.,][0-9]+)?e\+[0-9]+|n/a|nan|null|-+|(?:ref|value|num|div/0)!|name\?")


@dataclass(frozen=True, slots=True, eq=False)
class SalesFile:
    name: str
    batch: ConfigurationBatch
    """Each vocabulary starts with the product's values, in order."""
    marks: Marks
    """One for each order."""
    known_by: KnownBy
    unused_columns: list[str]
    left_out: Counter[str]
    """Orders by their status, which is not known to mean "sold"."""
    without_parts: int = 0
    """Orders left out because none of their lines names a part of the product."""
    unknown_skus: Counter[str] = field(default_factory=Counter)
    """Order lines whose SKU belongs to no attribute."""
    cell_marks: Marks = field(default_factory=lambda: np.empty(0, MARK))
    """Without order numbers, a mark of each row's cells. Release 0.1 stored one digest of these per file."""
    notes: list[str] = field(default_factory=list)


def number_key(number: str) -> str:
    """Exports and spreadsheets write one order as #01042, 1042, 1,042 or 1042.0."""
    if number.isascii() and number.isdigit():
        return number.lstrip("0") or "0"
    if number.isascii() and number[:1].isalpha() and number[-1].isdigit():
        return number.lower()
    key = unicodedata.normalize("NFKC", number).casefold().lstrip("# ")
    if _LOST.fullmatch(key):
        raise InvalidInputError(
            f"{number!r} is no order number. If a spreadsheet changed it, export the orders again."
        )
    if whole := _AS_FIGURE.fullmatch(key):
        key = re.sub("[^0-9]", "", whole[1])
    return key.lstrip("0") or "0"


def number_marks(keys: Iterable[str]) -> Marks:
    digests = bytearray()
    for key in keys:
        digests += hashlib.blake2b(key.encode(), digest_size=MARK.itemsize).digest()
    return np.frombuffer(digests, MARK)


def content_marks(batch: ConfigurationBatch, with_days: bool) -> Marks:
    marks = batch.days().astype(np.int64).view(MARK) * ODD_FACTOR if with_days else np.zeros(len(batch), MARK)
    for attribute, values, codes in zip(batch.attributes, batch.vocabularies, batch.codes.T, strict=True):
        # An open attribute, whose code is -1, adds nothing.
        marks += np.append(number_marks(f"{attribute}={value}" for value in values), np.uint64(0)).take(codes)
    return _counted_off(marks) if with_days else marks


def new_rows(file: SalesFile, imports: Sequence[Marks]) -> tuple[Mask, Marks]:
    """Which orders none of the earlier `imports` holds, and the marks to keep of this one."""
    if file.known_by == "file":
        is_new, kept = ~_in_earlier_files(file.marks, imports), file.marks
    else:
        known = np.sort(np.concatenate([np.empty(0, MARK), *imports]))
        is_new = np.zeros(len(file.marks), np.bool_)
        is_new[np.unique(file.marks, return_index=True)[1]] = True
        is_new &= ~_among(file.marks, known)
        is_new, kept = (
            _by_date(file, is_new, known) if file.known_by == "number" else (is_new, file.marks[is_new])
        )
    is_new[: _start_imported_whole(file, {marks.tobytes() for marks in imports if len(marks) == 1})] = False
    return is_new, kept


def _by_date(file: SalesFile, is_new: Mask, known: Marks) -> tuple[Mask, Marks]:
    """Shops start their numbers afresh. So a dated order is kept by its period, and for undated files."""
    days = file.batch.days()
    is_dated, any_period = ~np.isnat(days), file.marks * ODD_FACTOR
    period = any_period * ODD_FACTOR + (days.astype(np.int64) // PERIOD_DAYS).view(MARK)
    is_near = np.any([_among(near, known) for near in (period - 1, period, period + 1)], axis=0)
    is_new = is_new & ~np.where(is_dated, is_near, _among(any_period, known))
    dated = is_new & is_dated
    return is_new, np.concatenate([file.marks[is_new & ~is_dated], any_period[dated], period[dated]])


def _in_earlier_files(rows: Marks, imports: Sequence[Marks]) -> Mask:
    """Any two files may share a build. They share orders if they overlap, or one holds all of the other."""
    shared = np.zeros(len(rows), np.bool_)
    for earlier in imports:
        here, there = _overlap(rows, earlier), _overlap(earlier, rows)
        shared[here.start : here.stop] = shared[: len(there)] = True
    # Of equal rows, those that are shared already stand for the ones that an earlier file holds.
    order = np.argsort(~shared, kind="stable")
    counted = _counted_off(rows[order])
    ascending = np.sort(counted)
    for earlier in imports:
        if len(earlier) <= len(rows) and _among(held := _counted_off(earlier), ascending).all():
            shared[order] |= np.isin(counted, held)
    return shared


def _overlap(first: Marks, second: Marks) -> range:
    """The longest stretch of `first` with which `second` begins, if it runs to the end of either."""
    if not len(second) or not len(starts := np.flatnonzero(first == second[0])):
        return range(0)
    # Each stretch is compared by a polynomial of its marks.
    powers, lengths = np.full(len(first), ODD_FACTOR).cumprod(), np.minimum(len(first) - starts, len(second))
    one, other = (
        np.append(np.uint64(0), (marks * powers[: len(marks)]).cumsum())
        for marks in (first, second[: len(first)])
    )
    is_same = (one[starts + lengths] - one[starts]) * ODD_FACTOR == other[lengths] * powers[starts]
    if not is_same.any():
        return range(0)
    start, length = int(starts[is_same][0]), int(lengths[is_same][0])
    _, builds, counts = np.unique(np.append(second, first), return_inverse=True, return_counts=True)
    places = len(first) - length + 1 if length == len(second) else 1
    chance = places * (counts[builds[:length]] / len(builds)).prod()
    return range(start, start + length * bool(chance < CHANCE))


def _counted_off(marks: Marks) -> Marks:
    """Many customers buy the same build, and the third such order is not the second."""
    order, counted = marks.argsort(kind="stable"), np.empty_like(marks)
    ranked = marks[order]
    counted[order] = ranked * ODD_FACTOR + (np.arange(len(marks)) - ranked.searchsorted(ranked)).astype(MARK)
    return counted


def _among(marks: Marks, ascending: Marks) -> Mask:
    if not len(ascending):
        return np.zeros(len(marks), np.bool_)
    found: Mask = ascending.take(ascending.searchsorted(marks), mode="clip") == marks
    return found


def _start_imported_whole(file: SalesFile, digests: set[bytes]) -> int:
    """How many of its first rows make up a file that release 0.1 imported."""
    digest, count = hashlib.blake2b(digest_size=MARK.itemsize, person=b"whole file"), 0
    for row in range(len(file.cell_marks) if digests else 0):
        digest.update(file.cell_marks[row : row + 1].data)
        if digest.digest() in digests:
            count = row + 1
    return count
