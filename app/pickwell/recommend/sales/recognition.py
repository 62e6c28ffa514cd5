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

from pickwell.base.errors import InvalidInputError
from pickwell.recommend.batch import ConfigurationBatch

MARK = np.dtype("<u8")
"""Two of a million order numbers share a 64-bit mark once in 37 million such imports."""

ODD_FACTOR = np.uint64(0x9E3779B97F4A7C15)

Marks = NDArray[np.uint64]
KnownBy = Literal["number", "day", "file"]
"""An order is known by its number; else by its build and day; else as part of a file that comes again."""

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
    """Equal orders are counted off, since many customers buy the same build: the third is not the second."""
    marks = batch.days().astype(np.int64).view(MARK) * ODD_FACTOR if with_days else np.zeros(len(batch), MARK)
    for attribute, values, codes in zip(batch.attributes, batch.vocabularies, batch.codes.T, strict=True):
        # An open attribute, whose code is -1, adds nothing.
        marks += np.append(number_marks(f"{attribute}={value}" for value in values), np.uint64(0)).take(codes)
    order = marks.argsort(kind="stable")
    ranked = marks[order]
    marks[order] = ranked * ODD_FACTOR + (np.arange(len(marks)) - ranked.searchsorted(ranked)).astype(MARK)
    return marks


def new_rows(file: SalesFile, imports: Sequence[Marks]) -> tuple[NDArray[np.bool_], Marks]:
    """Which orders none of the earlier `imports` holds, and the marks to keep of this one."""
    is_new = np.zeros(len(file.marks), np.bool_)
    distinct, first = np.unique(file.marks, return_index=True)
    is_new[first] = True
    single = {marks.tobytes() for marks in imports if len(marks) == 1}
    if file.known_by == "file":
        # Two months' files may share a build. Only one that holds all of another has grown from it.
        imports = [
            marks for marks in imports if len(marks) <= len(distinct) and _among(marks, distinct).all()
        ]
    is_new &= ~np.isin(file.marks, np.concatenate([np.empty(0, MARK), *imports]))
    kept = distinct if file.known_by == "file" else np.sort(file.marks[is_new])
    is_new[: _start_imported_whole(file, single)] = False
    return is_new, kept


def _among(marks: Marks, ascending: Marks) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = ascending.take(ascending.searchsorted(marks), mode="clip") == marks
    return found


def _start_imported_whole(file: SalesFile, digests: set[bytes]) -> int:
    """How many of its first rows make up a file that release 0.1 imported."""
    digest, count = hashlib.blake2b(digest_size=MARK.itemsize, person=b"whole file"), 0
    for row in range(len(file.cell_marks) if digests else 0):
        digest.update(file.cell_marks[row : row + 1].data)
        if digest.digest() in digests:
            count = row + 1
    return count
