"""Splits the regular rows of a large CSV file into codes, without making a string of each cell.

It stops at the first row that needs judgement. `delimited` reads on from there, and reports any fault.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

NEWLINE, QUOTE, END_OF_CELL = b'\n"\r'
SLOT_BITS = 17
SLOTS = 1 << SLOT_BITS
"""Of the hash table. A batch ends when it is half full, so it stays in the cache."""
HASH_BASE, EXACT_BYTES = 257, 6
"""The hash of a cell this short is the cell itself, and leaves 12 bits for its column."""
LONGEST_CELL_BYTES = 100_000
IRREGULAR, INCOMPLETE = -1, -2

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
START, END, COLUMN, CODE, LINE = range(5)


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def split(
    data: Bytes, at: int, delimiter: int, columns: Ints, codes: Ints, lines: Ints
) -> tuple[int, int, int, bool, Ints]:
    """Fills `codes[column, row]` and `lines[row]` from `data[at:]`, which ends with a newline.

    `columns` has the column of `codes` for each cell of a row, or -1; cells past its end must be empty.
    Gives the number of rows and of lines read, where it stopped, whether that row is irregular, and the
    distinct cells as rows of START, END, COLUMN, CODE and LINE.
    """
    width = len(columns)
    starts, ends, hashes = np.empty(width, np.int32), np.empty(width, np.int32), np.empty(width, np.uint64)
    slots, counts = np.full(SLOTS, -1, np.int32), np.zeros(len(codes), np.int32)
    distinct = np.empty((SLOTS // 2 + width, 5), np.int32)
    keys = np.empty(len(distinct), np.uint64)
    found = rows = line = after = 0
    while at < len(data) and rows < len(lines) and found < SLOTS // 2:
        after, breaks = _find_cells(data, at, delimiter, starts, ends, hashes)
        if after < 0:
            break
        for cell in range(width):
            column = columns[cell]
            if column < 0:
                continue
            start, size, key = starts[cell], ends[cell] - starts[cell], hashes[cell] + np.uint64(cell << 52)
            slot = (key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - SLOT_BITS)
            while slots[slot] >= 0:
                entry = np.uint64(slots[slot])
                other = distinct[entry, START]
                if keys[entry] == key and distinct[entry, END] - other == size:
                    if size <= EXACT_BYTES and data[np.uint64(start)] != QUOTE:
                        break
                    same = 0
                    while same < size and data[start + same] == data[other + same]:
                        same += 1
                    if same == size and distinct[entry, COLUMN] == column:
                        break
                slot = (slot + np.uint64(1)) & np.uint64(SLOTS - 1)
            if slots[slot] < 0:
                slots[slot], keys[found] = found, key
                distinct[found, START], distinct[found, END] = start, start + size
                distinct[found, COLUMN], distinct[found, CODE] = column, counts[column]
                distinct[found, LINE] = line
                counts[column] += 1
                found += 1
            codes[np.uint64(column), np.uint64(rows)] = distinct[np.uint64(slots[slot]), CODE]
        lines[rows] = line
        rows, line, at = rows + 1, line + breaks, after
    return rows, line, at, after == IRREGULAR, distinct[:found]


@njit  # type: ignore[untyped-decorator]
def _find_cells(
    data: Bytes, at: int, delimiter: int, starts: Ints, ends: Ints, hashes: NDArray[np.uint64]
) -> tuple[int, int]:
    """Where the next row starts, and how many lines this one has. A cell's span includes its quotes."""
    cell, breaks = 0, 1
    while True:
        start, hashed, byte = at, np.uint64(0), data[np.uint64(at)]
        if byte == QUOTE:
            while byte == QUOTE:
                at += 1
                while at < len(data) and data[at] != QUOTE:
                    hashed = hashed * np.uint64(HASH_BASE) + data[at]
                    breaks += data[at] == NEWLINE
                    at += 1
                if at == len(data):
                    return INCOMPLETE, 0
                at += 1
                byte = data[at]
            if byte != delimiter and byte != NEWLINE:
                return IRREGULAR, 0
        while byte != delimiter and byte != NEWLINE:
            # After blanks, a quote may open the cell. After anything else it is an inch mark.
            if byte == QUOTE and not 32 < data[at - 1] < 127:
                return IRREGULAR, 0
            hashed = hashed * np.uint64(HASH_BASE) + byte
            at += 1
            byte = data[np.uint64(at)]
        if at - start > (LONGEST_CELL_BYTES if cell < len(starts) else 0):
            return IRREGULAR, 0
        if cell < len(starts):
            starts[cell], ends[cell], hashes[cell] = start, at, hashed
        cell, at = cell + 1, at + 1
        if byte == NEWLINE:
            for missing in range(cell, len(starts)):
                starts[missing], ends[missing], hashes[missing] = 0, 0, 0
            return at, breaks


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def joined(data: Bytes, distinct: Ints) -> Bytes:
    """The cells without their quotes, each followed by `END_OF_CELL`."""
    text, size = np.empty(len(data) + len(distinct), np.uint8), 0
    for entry in range(len(distinct)):
        at, end = distinct[entry, START], distinct[entry, END]
        quoted = at < end and data[at] == QUOTE
        at, end = at + quoted, end - quoted
        while at < end:
            text[size] = data[at]
            size, at = size + 1, at + 1 + (quoted and data[at] == QUOTE)
        text[size] = END_OF_CELL
        size += 1
    return text[:size]
