"""Constraints held as programs: sums and other rules whose table would be too large.

A leaf is a piece of the rule that reads one attribute, worked out beforehand for each class.
"""

from math import inf, isnan

from pickwell.configurator.kernels.domains import changed, intersect, overlaps
from pickwell.configurator.kernels.intervals import derive_needs, evaluate, is_pressed
from pickwell.configurator.kernels.native import Ints, inlined, lowest_bit, routine, shared, shifted
from pickwell.configurator.kernels.space import Space
from pickwell.configurator.kernels.supplies import is_supply, keep_supplied, revise_supply, supply_holds

# A leaf's span in a state: its lowest level, the level after its highest, and two marks.
_LEVEL_BITS = 16
_LEVEL_MASK = (1 << _LEVEL_BITS) - 1
_MAY_BE_UNKNOWN = 1 << 2 * _LEVEL_BITS
_FIXED = 2 * _MAY_BE_UNKNOWN
NO_SPAN_YET = ~_LEVEL_MASK
"""Wider than any."""


@inlined
def _read_class(s: Space, column: int, chosen: int) -> None:
    s.column_class[column] = chosen
    for leaf in range(s.leaf_start[column], s.leaf_start[column + 1]):
        node, number = s.leaf_node[leaf], s.numbers[s.leaf_numbers[leaf] + chosen]
        s.unknown[node] = isnan(number)
        s.low[node] = inf if isnan(number) else number
        s.high[node] = -inf if isnan(number) else number


@shared
def _outcome(s: Space, program: int, point: Ints) -> int:
    """Where the last point differed in few columns, only their steps are taken again."""
    if is_supply(s, program):
        return int(supply_holds(s, program, point))
    is_fresh = s.evaluated_in[program] == s.calls[0]
    steps_left = (s.step_start[program + 1] - s.step_start[program]) >> 1 if is_fresh else -1
    s.clock[0] += (s.column_start[program + 1] - s.column_start[program]) >> 5
    for column in range(s.column_start[program], s.column_start[program + 1]):
        if not is_fresh or s.column_class[column] != point[s.column_variable[column]]:
            _read_class(s, column, point[s.column_variable[column]])
            steps_left -= s.path_start[column + 1] - s.path_start[column]
            if steps_left >= 0:
                evaluate(s, s.paths, s.path_start[column], s.path_start[column + 1])
    if steps_left < 0:
        evaluate(s, s.steps, s.step_start[program], s.step_start[program + 1])
    s.evaluated_in[program] = s.calls[0]
    return int(s.low[s.node_start[program + 1] - 1] > 0)


@inlined
def program_holds(s: Space, program: int, point: Ints) -> bool:
    return _outcome(s, program, point) != 0


@shared
def keep_fitting_program(s: Space, program: int, column: int, point: Ints, candidates: Ints) -> None:
    """Keep the candidates that could replace the point's class in this column."""
    if is_supply(s, program):
        keep_supplied(s, program, column, point, candidates)
        return
    variable, result = s.column_variable[column], s.node_start[program + 1] - 1
    holds = program_holds(s, program, point)
    s.clock[0] += 1
    visit = s.clock[0]
    s.group_seen[s.groups[s.column_groups[column] + point[variable]]] = 2 * visit + holds
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        remaining = candidates[word]
        while remaining:
            bit = lowest_bit(remaining)
            remaining ^= 1 << bit
            group = s.groups[s.column_groups[column] + word * 64 + bit]
            if s.group_seen[group] >> 1 != visit:
                _read_class(s, column, word * 64 + bit)
                evaluate(s, s.paths, s.path_start[column], s.path_start[column + 1])
                s.group_seen[group] = 2 * visit + (s.low[result] > 0)
                s.clock[0] += 1
            if not s.group_seen[group] & 1:
                candidates[word] ^= 1 << bit


@routine
def _span(s: Space, state: Ints, variable: int, leaf: int) -> int:
    """It can only have shrunk since the state last noted it, and most often it has not."""
    words = s.word_start[variable + 1] - s.word_start[variable]
    levels, span = s.level_start[leaf + 1] - s.level_start[leaf], state[s.leaves_at + leaf]
    below = shifted(s.masks, s.leaf_classes[leaf])
    known = shifted(below, levels * words)
    start, stop = span & _LEVEL_MASK, min(levels, span >> _LEVEL_BITS & _LEVEL_MASK)
    is_unknown = span & _MAY_BE_UNKNOWN != 0 and overlaps(s, state, variable, state, known)
    middle, high = start + 1, stop
    while start < high:
        if overlaps(s, state, variable, shifted(below, middle * words), below):
            high = middle - 1
        else:
            start = middle
        middle = (start + high + 1) >> 1
    low, middle = start, stop - 1
    while low < stop:
        if overlaps(s, state, variable, known, shifted(below, middle * words)):
            low = middle + 1
        else:
            stop = middle
        middle = (low + stop) >> 1
    return int(start | stop << _LEVEL_BITS | _MAY_BE_UNKNOWN * is_unknown)


@shared
def evaluate_in(s: Space, state: Ints, program: int) -> None:
    """Give each node its interval, from the spans that the state holds."""
    s.evaluated_in[program] = 0
    for column in range(s.column_start[program], s.column_start[program + 1]):
        variable = s.column_variable[column]
        if state[s.count_at + variable] == 1:
            _read_class(s, column, state[s.first_at + variable])
            continue
        for leaf in range(s.leaf_start[column], s.leaf_start[column + 1]):
            node, span = s.leaf_node[leaf], state[s.leaves_at + leaf]
            start, stop = span & _LEVEL_MASK, span >> _LEVEL_BITS & _LEVEL_MASK
            s.unknown[node] = span & _MAY_BE_UNKNOWN != 0
            s.low[node] = s.level_low[s.level_start[leaf] + start] if start < stop else inf
            s.high[node] = s.level_high[s.level_start[leaf] + stop - 1] if start < stop else -inf
    evaluate(s, s.steps, s.step_start[program], s.step_start[program + 1])


@shared
def fails_by_tallies(s: Space, state: Ints, program: int) -> int:
    """Whether the guess for the tallies makes it false, whatever the other variables are."""
    evaluate_in(s, state, program)
    for column in range(s.column_start[program], s.column_start[program + 1]):
        if s.tally_of[s.column_variable[column]] >= 0:
            _read_class(s, column, s.guess[s.column_variable[column]])
    evaluate(s, s.steps, s.step_start[program], s.step_start[program + 1])
    result = s.node_start[program + 1] - 1
    return int(s.high[result] < 1 and not s.unknown[result])


@routine
def _meet_need(s: Space, state: Ints, variable: int, leaf: int) -> bool:
    """Remove the classes whose number is not as needed. True if there were any."""
    node, span, base = s.leaf_node[leaf], state[s.leaves_at + leaf], s.level_start[leaf]
    start, stop = span & _LEVEL_MASK, span >> _LEVEL_BITS & _LEVEL_MASK
    while start < stop and s.level_high[base + start] < s.needed_low[node]:
        start += 1
    while start < stop and s.level_low[base + stop - 1] > s.needed_high[node]:
        stop -= 1
    words, levels = s.word_start[variable + 1] - s.word_start[variable], s.level_start[leaf + 1] - base
    below = shifted(s.masks, s.leaf_classes[leaf])
    for word in range(s.word_start[variable], s.word_start[variable + 1]):
        missing = 0 if s.needed_known[node] else ~below[levels * words + word]
        s.union[word] = below[stop * words + word] & ~below[start * words + word] | missing
    return intersect(s, state, variable, s.union)


@routine
def revise_program(s: Space, state: Ints, program: int) -> bool:
    """Remove classes that the bounds of the others rule out. False if the rule must fail."""
    if is_supply(s, program):
        return revise_supply(s, state, program)
    start, stop = s.column_start[program], s.column_start[program + 1]
    has_moved = False
    open_columns = open_column = 0
    for column in range(start, stop):
        variable = s.column_variable[column]
        is_open = state[s.count_at + variable] > 1
        if is_open:
            open_columns, open_column = open_columns + 1, column
        if s.changed_at[variable] > s.revised_at[program]:
            for leaf in range(s.leaf_start[column], s.leaf_start[column + 1]):
                span = _span(s, state, variable, leaf) if is_open else _FIXED
                has_moved |= span != state[s.leaves_at + leaf]
                state[s.leaves_at + leaf] = span
    s.revised_at[program] = s.clock[0]
    if not has_moved:
        return True

    evaluate_in(s, state, program)
    result = s.node_start[program + 1] - 1
    if s.low[result] > 0:
        state[s.active_at + (program >> 6)] &= ~(1 << (program & 63))
        return True
    if s.high[result] < 1 and not s.unknown[result]:
        return False

    derive_needs(s, program)
    has_narrowed = False
    for column in range(start, stop):
        variable = s.column_variable[column]
        for leaf in range(s.leaf_start[column], s.leaf_start[column + 1]):
            is_open = state[s.count_at + variable] > 1
            if is_open and is_pressed(s, s.leaf_node[leaf]) and _meet_need(s, state, variable, leaf):
                has_narrowed = True
                if not changed(s, state, variable):
                    return False
    if open_columns == 1 and not has_narrowed:
        # Bounds say nothing about gaps, as in `!=` or `in`, but one open variable can be tried out.
        state[s.active_at + (program >> 6)] &= ~(1 << (program & 63))
        keep_fitting_program(s, program, open_column, shifted(state, s.first_at), state)
        return changed(s, state, s.column_variable[open_column])
    return True
