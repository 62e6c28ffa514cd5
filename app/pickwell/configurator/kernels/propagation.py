"""Narrows a state until neither a constraint nor the cost limit removes anything more."""

from pickwell.configurator.kernels.domains import (
    assign,
    changed,
    first_dearer,
    from_class,
    has,
    intersect,
    last_shared,
)
from pickwell.configurator.kernels.native import Ints, copy, highest_bit, lowest_bit, routine, shared, shifted
from pickwell.configurator.kernels.programs import keep_fitting_program, revise_program
from pickwell.configurator.kernels.space import DEAD, NOTHING, PROPAGATED, UNLIMITED, UNPROPAGATED, Space
from pickwell.configurator.kernels.tables import keep_fitting_table, revise_table


@routine
def drop_dearer(s: Space, state: Ints, variable: int, ceiling: int) -> bool:
    """The cheapest class must be within the ceiling. True if any other was not."""
    low, end = state[s.first_at + variable], state[s.end_at + variable]
    high = end * 64 - 64 + highest_bit(state[end - 1])
    if s.cost[high] <= ceiling:
        return False
    low = first_dearer(s, low, high, ceiling)
    for word in range(low >> 6, end):
        state[word] &= ~from_class(low, word)
    return changed(s, state, variable)


@routine
def _next_pending(s: Space, state: Ints) -> int:
    for word in range(s.constraint_words):
        s.pending[word] &= state[s.active_at + word]
        if s.pending[word]:
            return word * 64 + lowest_bit(s.pending[word])
    return -1


@shared
def propagate(s: Space, state: Ints, limit: int) -> int:
    """The lowest cost that a build in this state could have (0 if `UNLIMITED`), or `NOTHING`.

    The cheaper steps come first: tables, then the limit, then programs.
    """
    floor, is_priced = 0 if limit == UNLIMITED else NOTHING, False
    while True:
        constraint = _next_pending(s, state)
        is_table = constraint >= 0 and s.row_words[constraint] > 0
        if limit != UNLIMITED and (constraint < 0 or not (is_table or is_priced)):
            applied, floor, is_priced = floor, 0, True
            for variable in range(s.variable_count):
                floor += s.cost[state[s.first_at + variable]]
            if floor > limit:
                return NOTHING
            if floor > applied:
                for variable in range(s.variable_count):
                    if state[s.count_at + variable] > 1:
                        drop_dearer(s, state, variable, s.cost[state[s.first_at + variable]] + limit - floor)
                continue
        if constraint < 0:
            return floor
        s.pending[constraint >> 6] ^= 1 << (constraint & 63)
        is_priced &= not is_table
        if not (revise_table(s, state, constraint) if is_table else revise_program(s, state, constraint)):
            for column in range(s.column_start[constraint], s.column_start[constraint + 1]):
                s.weight[s.column_variable[column]] += 1
            return NOTHING


@routine
def surcharge(s: Space, variable: int, value: int, limit: int) -> int:
    """How much more a value costs than its class does."""
    if limit == UNLIMITED:
        return 0
    position = s.value_start[variable] + value
    return int(s.value_cost[position] - s.cost[s.value_class[position]])


@shared
def load(s: Space, root: Ints, limit: int, ignored: int) -> int:
    """Make state 0 from a root and the choices but one. Gives their total surcharge, or `NOTHING`."""
    state, status = s.states, s.state_size - 1
    copy(root, state, s.state_size)
    if root[status] == DEAD:
        return NOTHING
    for word in range(s.constraint_words):
        s.pending[word] = 0
    extra = 0
    for variable in range(s.variable_count):
        is_narrowed = s.is_barring[0] and intersect(s, state, variable, s.allowed)
        if (is_narrowed or root[status] == UNPROPAGATED) and not changed(s, state, variable):
            return NOTHING
        value = s.choices[variable]
        if value >= 0 and variable != ignored:
            position = s.value_start[variable] + value
            if position >= s.value_start[variable + 1] or not has(state, s.value_class[position]):
                return NOTHING
            assign(s, state, variable, s.value_class[position])
            extra += surcharge(s, variable, value, limit)
    if propagate(s, state, limit - extra) == NOTHING:
        return NOTHING
    state[status] = PROPAGATED
    return extra


@shared
def keep_swappable(s: Space, constraints: Ints, variable: int, point: Ints, candidates: Ints) -> int:
    """Keep the candidates that could replace the point's class, as far as these constraints go.

    Gives the constraint that removed the last of them, or -1 if some are left.
    """
    watchers = shifted(s.watchers, variable * s.constraint_words)
    for word in range(s.constraint_words):
        remaining = watchers[word] & constraints[word]
        while remaining:
            constraint = word * 64 + lowest_bit(remaining)
            remaining ^= 1 << (constraint & 63)
            column = s.column_start[constraint]
            while s.column_variable[column] != variable:
                column += 1
            if s.row_words[constraint]:
                keep_fitting_table(s, constraint, column, point, candidates)
            else:
                keep_fitting_program(s, constraint, column, point, candidates)
            if last_shared(s, variable, candidates, candidates) < 0:
                return constraint
    return -1
