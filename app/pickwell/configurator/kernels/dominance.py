"""Once a class has been tried, the classes that are no cheaper and no better need not be.

One class dominates another if it can replace it in every build of a state. A catalogue has thousands of
parts that differ only in being a little longer, hungrier or dearer, and one failure rules them all out.
It does so for the variable's twins too, since a build with such a class there is one with it here, swapped.
"""

from math import isfinite, isnan

from pickwell.configurator.kernels.domains import changed, from_class, has, last_shared
from pickwell.configurator.kernels.intervals import (
    DIVIDE,
    IF,
    MULTIPLY,
    OR,
    SUBSET,
    SUBTRACT,
    WITHIN,
)
from pickwell.configurator.kernels.native import (
    Ints,
    bit_count,
    inlined,
    lowest_bit,
    routine,
    shared,
    shifted,
)
from pickwell.configurator.kernels.programs import evaluate_in
from pickwell.configurator.kernels.space import UNLIMITED, Space
from pickwell.configurator.kernels.supplies import class_of, is_supply, part_of, take_fixed, units_left

# What a replacement must do at a node of a program. Among truths, unknown lies between false and true.
NO_LOWER, NO_HIGHER, _AS_KNOWN = 1, 2, 4
_SAME = NO_LOWER | NO_HIGHER | _AS_KNOWN


@inlined
def _along(demand: int, rises: bool, falls: bool) -> int:
    """The demand on an operand with which a node surely rises, surely falls, or does neither."""
    if rises:
        return demand
    return demand & _AS_KNOWN | (demand & NO_LOWER) << 1 | (demand & NO_HIGHER) >> 1 if falls else _SAME


@routine
def _derive_demands(s: Space, program: int) -> None:
    """After `evaluate`: which way each node may move without making the result false."""
    result = s.node_start[program + 1] - 1
    for node in range(s.node_start[program], result):
        s.demand[node] = 0
    s.demand[result] = NO_LOWER
    for step in range(s.step_start[program + 1] - 1, s.step_start[program] - 1, -1):
        node = s.steps[step]
        demand, operation, a, b = s.demand[node], s.operation[node], s.left[node], s.right[node]
        if demand == 0 or s.low[node] > s.high[node] or (s.low[node] == s.high[node] and not s.unknown[node]):
            continue
        if operation > IF and operation != SUBTRACT:
            demand |= _AS_KNOWN
        if operation == IF:
            s.demand[s.third[node]] = _SAME
        if (
            operation >= SUBSET
            or not (isfinite(s.low[node]) and isfinite(s.high[node]))
            or (operation == IF and s.unknown[s.third[node]])
            or (operation <= OR and demand & _AS_KNOWN and s.unknown[node])
        ):
            demand = _SAME
        left = right = demand
        if operation == SUBTRACT:
            right = _along(demand, False, True)
        elif operation == WITHIN:
            left = _along(demand, s.high[a] <= s.high[b], s.low[a] >= s.low[b])
        elif MULTIPLY <= operation <= DIVIDE:
            left = _along(demand, s.low[b] >= 0, s.high[b] <= 0)
            right = _along(demand, s.low[a] >= 0, s.high[a] <= 0) if operation == MULTIPLY else _SAME
        s.demand[a] |= left
        s.demand[b] |= right


@shared
def keep_no_better(
    s: Space, variable: int, leaf: int, chosen: int, classes: Ints, first: int, end: int
) -> None:
    """In these words, keep the classes that the chosen one can replace at this leaf."""
    demand, number = s.demand[s.leaf_node[leaf]], s.numbers[s.leaf_numbers[leaf] + chosen]
    base, words = s.level_start[leaf], s.word_start[variable + 1] - s.word_start[variable]
    levels = s.level_start[leaf + 1] - base
    level, stop = 0, levels
    while level < stop:
        middle = (level + stop) >> 1
        level, stop = (middle + 1, stop) if s.level_high[base + middle] < number else (level, middle)
    start, stop = 0, levels
    if demand & NO_LOWER and not isnan(number):
        stop = level + (number == s.level_high[base + level])
    if demand & NO_HIGHER and not isnan(number):
        start = level + (number != s.level_low[base + level])
    below = shifted(s.masks, s.leaf_classes[leaf])
    for word in range(first, end):
        within = below[stop * words + word] & ~below[start * words + word]
        classes[word] &= ~within if isnan(number) else within


@routine
def _keep_within_rows(s: Space, state: Ints, table: int, column: int, chosen: int, classes: Ints) -> None:
    """Keep the classes whose possible rows all have the chosen one too."""
    variable, row_words = s.column_variable[column], s.row_words[table]
    start, stop = s.word_start[variable], s.word_start[variable + 1]
    for row_word in range(row_words):
        rows = state[s.rows_at[table] + row_word]
        rows &= ~s.masks[s.column_rows[column] + chosen * row_words + row_word]
        while rows:
            row = row_word * 64 + lowest_bit(rows)
            rows ^= 1 << (row & 63)
            for word in range(start, stop):
                classes[word] &= ~s.masks[s.column_classes[column] + row * (stop - start) + word]


@routine
def _is_spare(s: Space, state: Ints, supply: int, column: int, chosen: int) -> bool:
    """Whether a unit of the class is left in any build, or else in one of the twins that can swap."""
    part = part_of(s, column, chosen)
    if part < 0:
        return True
    take_fixed(s, state, supply, 1)
    left = units_left(s, supply, part)
    take_fixed(s, state, supply, -1)
    for other in range(s.column_start[supply], s.column_start[supply + 1]):
        rival, its = s.column_variable[other], class_of(s, other, part)
        if other != column and state[s.count_at + rival] > 1 and its >= 0 and has(state, its):
            left -= 1 - s.can_swap[rival]
    return left > 0


@routine
def _keep_dominated(s: Space, state: Ints, constraint: int, variable: int, chosen: int) -> None:
    """Keep in `union` the classes that the chosen one can replace, as far as one constraint goes."""
    start, column = s.word_start[variable], s.column_start[constraint]
    while s.column_variable[column] != variable:
        column += 1
    s.clock[0] += 1
    if s.row_words[constraint]:
        _keep_within_rows(s, state, constraint, column, chosen, s.union)
    elif is_supply(s, constraint):
        is_spare = _is_spare(s, state, constraint, column, chosen)
        for word in range(start, s.word_start[variable + 1]):
            s.union[word] *= is_spare
    else:
        evaluate_in(s, state, constraint)
        _derive_demands(s, constraint)
        for leaf in range(s.leaf_start[column], s.leaf_start[column + 1]):
            if s.demand[s.leaf_node[leaf]]:
                keep_no_better(s, variable, leaf, chosen, s.union, start, state[s.end_at + variable])


@shared
def find_alike(s: Space, state: Ints, constraint: int, variable: int, chosen: int) -> int:
    """Leave in `union` a class and those that suit a constraint no better. Gives their number."""
    start, stop = s.word_start[variable], s.word_start[variable + 1]
    for word in range(start, stop):
        s.union[word] = state[word]
    _keep_dominated(s, state, constraint, variable, chosen)
    s.union[chosen >> 6] |= 1 << (chosen & 63)
    count = 0
    for word in range(start, stop):
        count += bit_count(s.union[word])
    return count


@shared
def drop_dominated(s: Space, state: Ints, variable: int, chosen: int, limit: int) -> None:
    """Remove a class from a propagated state, with those that it dominates, and leave them all in `union`.

    Call `changed` afterwards.
    """
    dominated, start, stop = s.union, s.word_start[variable], s.word_start[variable + 1]
    for word in range(start, stop):
        dominated[word] = state[word] & (-1 if limit == UNLIMITED else from_class(chosen, word))
        dominated[word] *= not (s.is_wanting[0] and s.wanted[variable])
    dominated[chosen >> 6] &= ~(1 << (chosen & 63))
    for word in range(s.constraint_words):
        remaining = s.watchers[variable * s.constraint_words + word] & state[s.active_at + word]
        while remaining and last_shared(s, variable, dominated, dominated) >= 0:
            constraint = word * 64 + lowest_bit(remaining)
            remaining ^= 1 << (constraint & 63)
            _keep_dominated(s, state, constraint, variable, chosen)
    dominated[chosen >> 6] |= 1 << (chosen & 63)
    for word in range(start, stop):
        state[word] &= ~dominated[word]


@routine
def rule_out(s: Space, state: Ints, variable: int, chosen: int, limit: int) -> bool:
    """After all builds with a class have been seen. False if no others are left."""
    twins, start = shifted(s.twins, s.twins_at[0]), s.word_start[variable]
    words, twin = s.word_start[variable + 1] - start, twins[variable]
    while twin != variable:
        lacking = is_in_play = 0
        for word in range(words):
            lacking |= state[start + word] & ~state[s.word_start[twin] + word]
        for word in range(s.constraint_words):
            is_in_play |= s.watchers[twin * s.constraint_words + word] & state[s.active_at + word]
        s.can_swap[twin], twin = is_in_play != 0 and lacking == 0, twins[twin]
    drop_dominated(s, state, variable, chosen, limit)
    is_alive, twin = changed(s, state, variable), twins[variable]
    while twin != variable:
        if s.can_swap[twin]:
            for word in range(words):
                state[s.word_start[twin] + word] &= ~s.union[start + word]
            is_alive &= changed(s, state, twin)
        s.can_swap[twin], twin = 0, twins[twin]
    return is_alive
