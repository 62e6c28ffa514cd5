"""What a sales file holds, and the marks by which its orders are recognised when they come again."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pickwell.recommend.batch import ConfigurationBatch

MARK = np.dtype("<u8")
"""Two of a million order numbers share a 64-bit mark once in 37 million such imports."""

Marks = NDArray[np.uint64]


@dataclass(frozen=True, slots=True, eq=False)
class SalesFile:
    name: str
    batch: ConfigurationBatch
    """Has every attribute of the product. Each vocabulary starts with the product's values, in order."""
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
    """Exports and spreadsheets write one order as #0042, 0042 or 42."""
    return number.casefold().lstrip("# 0") or number


def number_marks(numbers: Iterable[str]) -> Marks:
    digests = bytearray()
    for number in numbers:
        digests += hashlib.blake2b(number_key(number).encode(), digest_size=MARK.itemsize).digest()
    return np.frombuffer(digests, MARK)
