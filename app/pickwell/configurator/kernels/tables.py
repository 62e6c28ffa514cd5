"""Constraints held as rows. A row has a set of classes in each column, and allows any combination."""

from pickwell.configurator.kernels.domains import changed, intersect, overlaps
from pickwell.configurator.kernels.native import Ints, bit_count, inlined, lowest_bit, routine, shifted
from pickwell.configurator.kernels.space import UNPROPAGATED, Space


@inlined
def _row_classes(s: Space, column: int, row: int) -> Ints:
    variable = s.column_variable[column]
    words = s.word_start[variable + 1] - s.word_start[variable]
    return shifted(s.masks, s.column_classes[column] + row * words)


@inlined
def _matching_rows(s: Space, table: int, word: int, point: Ints, ignored: int) -> int:
    """One word of the rows that agree with the point in all variables but the ignored one."""
    rows = -1
    for column in range(s.column_start[table], s.column_start[table + 1]):
        variable = s.column_variable[column]
        if variable != ignored:
            rows &= s.masks[s.column_rows[column] + point[variable] * s.row_words[table] + word]
    return rows


@routine
def _keep_supported(s: Space, column: int, rows: Ints, row_words: int, classes: Ints) -> bool:
    """Keep the classes that one of the rows has in this column. True if any were removed."""
    variable = s.column_variable[column]
    start, stop = s.word_start[variable], s.word_start[variable + 1]
    for word in range(start, stop):
        s.union[word] = 0
    for row_word in range(row_words):
        remaining = rows[row_word]
        while remaining:
            bit = lowest_bit(remaining)
            remaining ^= 1 << bit
            offered = _row_classes(s, column, row_word * 64 + bit)
            lacking = 0
            for word in range(start, stop):
                s.union[word] |= offered[word]
                lacking |= classes[word] & ~s.union[word]
            if lacking == 0:
                return False
    return intersect(s, classes, variable, s.union)


@inlined
def table_holds(s: Space, table: int, point: Ints) -> bool:
    rows = 0
    for word in range(s.row_words[table]):
        rows |= _matching_rows(s, table, word, point, -1)
    return rows != 0


@routine
def keep_fitting_table(s: Space, table: int, column: int, point: Ints, candidates: Ints) -> None:
    """Keep the candidates that could replace the point's class in this column of two or more."""
    for word in range(s.row_words[table]):
        s.queue[word] = _matching_rows(s, table, word, point, s.column_variable[column])
    _keep_supported(s, column, s.queue, s.row_words[table], candidates)


@routine
def revise_table(s: Space, state: Ints, table: int) -> bool:
    """Remove the classes that no possible row has. False if no row is possible."""
    rows, row_words = shifted(state, s.rows_at[table]), s.row_words[table]
    start, stop = s.column_start[table], s.column_start[table + 1]
    last_loser = losers = 0
    for column in range(start, stop):
        variable = s.column_variable[column]
        if s.changed_at[variable] <= s.revised_at[table]:
            continue
        is_fixed = state[s.count_at + variable] == 1
        own_rows = s.column_rows[column] + state[s.first_at + variable] * row_words
        lost = 0
        for word in range(row_words):
            # The rows of the first class are certainly still possible.
            doubtful = rows[word] & ~s.masks[own_rows + word]
            remaining = 0 if is_fixed else doubtful
            while remaining:
                bit = lowest_bit(remaining)
                remaining ^= 1 << bit
                if overlaps(s, state, variable, _row_classes(s, column, word * 64 + bit), s.no_classes):
                    doubtful ^= 1 << bit
            rows[word] ^= doubtful
            lost |= doubtful
        if lost:
            losers += 1
            last_loser = column
    row_count = 0
    for word in range(row_words):
        row_count += bit_count(rows[word])
    s.clock[0] += row_words + (row_count >> 3)
    if row_count == 0:
        return False

    is_first_run = state[s.state_size - 1] == UNPROPAGATED
    open_columns = 0
    for column in range(start, stop):
        variable = s.column_variable[column]
        if state[s.count_at + variable] > 1:
            # A column keeps its support unless rows were lost through another one.
            exposed = is_first_run or losers > 1 or (losers == 1 and last_loser != column)
            if exposed and _keep_supported(s, column, rows, row_words, state):
                changed(s, state, variable)
            open_columns += state[s.count_at + variable] > 1
    if open_columns <= 1 or row_count == 1:
        state[s.active_at + (table >> 6)] &= ~(1 << (table & 63))
    s.pending[table >> 6] &= ~(1 << (table & 63))
    s.revised_at[table] = s.clock[0]
    return True
