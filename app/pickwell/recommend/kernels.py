"""The loops over packed profiles. Callers allocate the results, which keeps compilation short."""

from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from pickwell.core.compiling import compiled

Words = NDArray[np.uint64]
Rows = NDArray[np.integer]
Weights = NDArray[np.float64]


def _emit_popcount(_: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


popcount = intrinsic(_emit_popcount)


@compiled
def count_mismatches(words: Words, fields: Words, query: NDArray[np.int32], out: NDArray[np.int16]) -> None:
    """For each profile, how many of the query's selections it does not share."""
    one = np.uint64(1)
    for row in range(len(out)):
        out[row] = 0
    wanted = low = high = np.uint64(0)
    for attribute in range(len(query)):
        word, shift, mask = fields[attribute, 0], fields[attribute, 1], fields[attribute, 2]
        if query[attribute] >= 0:
            wanted |= np.uint64(query[attribute] + 1) << shift
            low |= (mask >> one) << shift
            high |= (mask ^ (mask >> one)) << shift
        if high and (attribute + 1 == len(query) or fields[attribute + 1, 0] != word):
            column = words[word]
            for row in range(len(out)):
                difference = column[row] ^ wanted
                # Adding `low` carries any differing low bit into the top bit of its field.
                out[row] += popcount((((difference & low) + low) | difference) & high)
            wanted = low = high = np.uint64(0)


@compiled
def list_matching(words: Words, fields: Words, query: NDArray[np.int32], out: Rows) -> int:
    """Lists the profiles that share every selection, and returns how many; with no selection, -1."""
    found = -1
    wanted = compared = np.uint64(0)
    for attribute in range(len(query)):
        word, shift, mask = fields[attribute, 0], fields[attribute, 1], fields[attribute, 2]
        if query[attribute] >= 0:
            wanted |= np.uint64(query[attribute] + 1) << shift
            compared |= mask << shift
        if compared and (attribute + 1 == len(query) or fields[attribute + 1, 0] != word):
            column, kept = words[word], 0
            for position in range(len(out) if found < 0 else found):
                row = position if found < 0 else out[position]
                out[np.uint64(kept)] = row
                kept += column[np.uint64(row)] & compared == wanted
            found, wanted, compared = kept, np.uint64(0), np.uint64(0)
    return found


@compiled
def unpack(words: Words, fields: Words, rows: Rows, absent: int, out: NDArray[np.int32]) -> None:
    """The flat position of each row's value in each field, or `absent`. A negative row has none."""
    for position in range(len(rows)):
        row = rows[position]
        for field in range(len(fields)):
            code = (words[fields[field, 0], row] >> fields[field, 1]) & fields[field, 2]
            out[position, field] = np.int64(fields[field, 3] + code) - 1 if code and row >= 0 else absent


@compiled
def tally(words: Words, fields: Words, rows: Rows, weights: Weights, out: Weights) -> None:
    """Adds each row's weight to its value in each field."""
    one = np.uint64(1)
    for position in range(len(rows)):
        row, weight = np.uint64(rows[position]), weights[position]
        for field in range(len(fields)):
            code = (words[fields[field, 0], row] >> fields[field, 1]) & fields[field, 2]
            if code:
                out[fields[field, 3] + code - one] += weight


@compiled
def tally_pairs(slots: NDArray[np.int32], weights: Weights, out: Weights) -> None:
    """Adds each row's weight once to every pair of its slots, in one order only. Negative is no slot."""
    for row in range(len(slots)):
        cells, weight = slots[row], weights[row]
        for first in range(len(cells)):
            if cells[first] >= 0:
                line = out[cells[first]]
                for second in range(first):
                    if cells[second] >= 0:
                        line[np.uint32(cells[second])] += weight


@compiled
def split_matches(mismatches: NDArray[np.int16], exact: Rows, near: Rows) -> int:
    """Lists the rows with no mismatch, and returns how many there are.

    `near` gets the closest of the others, ties going to the earlier row; spare places are left as they are.
    """
    found = kept = 0
    farthest = np.uint16(65_535)
    for row in range(len(mismatches)):
        level = mismatches[row]
        exact[np.uint64(found)] = row
        found += level == 0
        # Less one, an exact match wraps around to the largest number.
        if np.uint16(level - 1) < farthest:
            place = min(kept, len(near) - 1)
            while place and mismatches[near[place - 1]] > level:
                near[place] = near[place - 1]
                place -= 1
            near[place], kept = row, kept + 1
            if kept >= len(near):
                farthest = np.uint16(mismatches[near[-1]] - 1)
    return found


@compiled
def sample_by_weight(rows: Rows, weights: Weights, kept: Rows, kept_weights: Weights) -> int:
    """Takes the row at each of `len(kept)` even steps through the total weight; returns how many differ."""
    total = 0.0
    for position in range(len(rows)):
        total += weights[np.uint64(rows[position])]
    step = total / len(kept)
    ahead, found = step / 2, 0
    for position in range(len(rows)):
        ahead -= weights[np.uint64(rows[position])]
        if ahead < 0 and found < len(kept):
            taken = step * (np.int64(-ahead / step) + 1)
            kept[found], kept_weights[found] = rows[position], taken
            ahead += taken
            found += 1
    return found
