"""Narrows a state until neither a constraint nor the cost limit removes anything more."""

from pickwell.configurator.kernels.domains import assign, changed, has, intersect, last_shared
from pickwell.configurator.kernels.native import Ints, copy, highest_bit, lowest_bit, routine, shared, shifted
from pickwell.configurator.kernels.programs import keep_fitting_program, revise_program
from pickwell.configurator.kernels.space import DEAD, NOTHING, PROPAGATED, UNLIMITED, UNPROPAGATED, Space
from pickwell.configurator.kernels.tables import keep_fitting_table, revise_table


@routine
def drop_dearer(s: Space, state: Ints, variable: int, ceiling: int) -> bool:
    word = s.word_start[variable + 1] - 1
    has_dropped = False
    while True:
        if state[word] == 0:
            word -= 1
        elif s.cost[word * 64 + highest_bit(state[word])] <= ceiling:
            break
        else:
            has_dropped = True
            is_all_dearer = s.cost[word * 64 + lowest_bit(state[word])] > ceiling
            state[word] = 0 if is_all_dearer else state[word] ^ 1 << highest_bit(state[word])
    if has_dropped:
        changed(s, state, variable)
    return has_dropped


@shared
def propagate(s: Space, state: Ints, limit: int) -> int:
    """The lowest cost that a build in this state could have (0 if `UNLIMITED`), or `NOTHING`."""
    applied = NOTHING
    word = 0
    while True:
        # Tables come before programs, so the cheaper constraints run first.
        while word < s.constraint_words:
            waiting = s.pending[word] & state[s.active_at + word]
            if waiting == 0:
                s.pending[word] = 0
                word += 1
                continue
            constraint = word * 64 + lowest_bit(waiting)
            s.pending[word] ^= 1 << (constraint & 63)
            is_table = s.row_words[constraint] > 0
            if not (revise_table(s, state, constraint) if is_table else revise_program(s, state, constraint)):
                for column in range(s.column_start[constraint], s.column_start[constraint + 1]):
                    s.weight[s.column_variable[column]] += 1
                return NOTHING
            word = 0
        if limit == UNLIMITED:
            return 0
        floor = 0
        for variable in range(s.variable_count):
            floor += s.cost[state[s.first_at + variable]]
        if floor > limit:
            return NOTHING
        if floor == applied:
            return floor
        for variable in range(s.variable_count):
            if state[s.count_at + variable] > 1:
                drop_dearer(s, state, variable, s.cost[state[s.first_at + variable]] + limit - floor)
        applied, word = floor, 0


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
