"""What a sales file holds, and the marks by which its orders are recognised when they come again."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pickwell.base.errors import InvalidInputError
from pickwell.recommend.batch import ConfigurationBatch

MARK = np.dtype("<u8")
"""Two of a million order numbers share a 64-bit mark once in 37 million such imports."""

Marks = NDArray[np.uint64]

_AS_FIGURE = re.compile(r"([0-9]{1,3}(?:[., '][0-9]{3})+|[0-9]+)(?:[.,]00?)?")
# Many different orders would share one of these, and count as one.
_LOST = re.compile(r"[0-9](?:[.,][0-9]+)?e\+[0-9]+|n/a|nan|null|-+|(?:ref|value|num|div/0)!|name\?")


@dataclass(frozen=True, slots=True, eq=False)
class SalesFile:
    name: str
    batch: ConfigurationBatch
    """Each vocabulary starts with the product's values, in order."""
    marks: Marks
    """For each order, the mark of its number, or of the whole file if that has no numbers."""
    numbered: bool
    unused_columns: list[str]
    not_sold: int
    """Orders left out because their status says cancelled, refunded or unpaid."""
    without_parts: int = 0
    """Orders left out because none of their lines names a part of the product."""
    unknown_skus: Counter[str] = field(default_factory=Counter)
    """Order lines whose SKU belongs to no attribute."""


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


def new_rows(file: SalesFile, known: Marks) -> NDArray[np.bool_]:
    is_new = ~np.isin(file.marks, known)
    if file.numbered:
        is_first = np.zeros_like(is_new)
        is_first[np.unique(file.marks, return_index=True)[1]] = True
        is_new &= is_first
    return is_new
