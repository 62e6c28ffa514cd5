"""The constraint that variables which pick from one stock take no more units of a part than there are.

It stands among the programs, and has no steps. Only scarce parts count; any other class has the part -1.
"""

from pickwell.configurator.kernels.domains import changed, has
from pickwell.configurator.kernels.native import Ints, inlined, lowest_bit, routine, shared
from pickwell.configurator.kernels.space import ANY_COST, NOTHING, Space


@inlined
def is_supply(s: Space, constraint: int) -> bool:
    return bool(s.stock_at[constraint] >= 0)


@inlined
def part_of(s: Space, column: int, chosen: int) -> int:
    return int(s.masks[s.column_classes[column] + chosen])


@inlined
def class_of(s: Space, column: int, part: int) -> int:
    """-1 if the column takes none of the part's stock."""
    return int(s.masks[s.column_rows[column] + part])


@inlined
def units_left(s: Space, supply: int, part: int) -> int:
    return int(s.masks[s.stock_at[supply] + part] - s.taken[part])


@routine
def _take(s: Space, supply: int, point: Ints, ignored: int, units: int) -> bool:
    """Count the point's parts in, or with -1 out again. False if they are too many."""
    is_enough = True
    for column in range(s.column_start[supply], s.column_start[supply + 1]):
        part = part_of(s, column, point[s.column_variable[column]])
        if part >= 0 and column != ignored:
            s.taken[part] += units
            is_enough &= units_left(s, supply, part) >= 0
    return is_enough


@routine
def take_fixed(s: Space, state: Ints, supply: int, units: int) -> bool:
    """As `_take`, for the variables that have one class left."""
    is_enough = True
    for column in range(s.column_start[supply], s.column_start[supply + 1]):
        variable = s.column_variable[column]
        part = part_of(s, column, state[s.first_at + variable])
        if part >= 0 and state[s.count_at + variable] == 1:
            s.taken[part] += units
            is_enough &= units_left(s, supply, part) >= 0
    return is_enough


@routine
def supply_holds(s: Space, supply: int, point: Ints) -> bool:
    holds = _take(s, supply, point, -1, 1)
    _take(s, supply, point, -1, -1)
    return holds


@routine
def keep_supplied(s: Space, supply: int, column: int, point: Ints, candidates: Ints) -> None:
    """Keep the candidates that could replace the point's class in this column."""
    variable, is_enough = s.column_variable[column], _take(s, supply, point, column, 1)
    for word in range(s.word_start[variable], s.word_start[variable + 1] if not is_enough else 0):
        candidates[word] = 0
    for other in range(s.column_start[supply], s.column_start[supply + 1]):
        part = part_of(s, other, point[s.column_variable[other]])
        gone = class_of(s, column, part) if part >= 0 and units_left(s, supply, part) <= 0 else -1
        if gone >= 0:
            candidates[gone >> 6] &= ~(1 << (gone & 63))
    _take(s, supply, point, column, -1)


@routine
def revise_supply(s: Space, state: Ints, supply: int) -> bool:
    """Remove the parts that are used up. False if too many are taken."""
    start, stop = s.column_start[supply], s.column_start[supply + 1]
    is_alive, spent, open_columns = take_fixed(s, state, supply, 1), 0, 0
    s.clock[0] += 1 + ((stop - start) >> 2)
    for column in range(start, stop):
        part = part_of(s, column, state[s.first_at + s.column_variable[column]])
        if state[s.count_at + s.column_variable[column]] > 1:
            open_columns += 1
        elif part >= 0 and units_left(s, supply, part) == 0:
            s.queue[spent], spent = part, spent + 1
    take_fixed(s, state, supply, -1)
    for column in range(start, stop if is_alive else start):
        variable, has_lost = s.column_variable[column], False
        for position in range(spent if state[s.count_at + variable] > 1 else 0):
            gone = class_of(s, column, s.queue[position])
            if gone >= 0 and has(state, gone):
                state[gone >> 6] ^= 1 << (gone & 63)
                has_lost = True
        if has_lost and not changed(s, state, variable):
            return False
    if open_columns <= 1:
        state[s.active_at + (supply >> 6)] &= ~(1 << (supply & 63))
    return is_alive


@routine
def _is_contending(s: Space, state: Ints, column: int) -> bool:
    variable = s.column_variable[column]
    return bool(state[s.count_at + variable] > 1 and part_of(s, column, state[s.first_at + variable]) >= 0)


@shared
def shortfall(s: Space, state: Ints, supply: int) -> int:
    """The least above their floors that the open variables pay, as not all can have the cheapest part.

    `NOTHING` if there are fewer units than variables.
    """
    start, stop = s.column_start[supply], s.column_start[supply + 1]
    wanted = offers = total = 0
    for column in range(start, stop):
        if _is_contending(s, state, column):
            wanted, total = wanted + 1, total - s.cost[state[s.first_at + s.column_variable[column]]]
    plentiful = ANY_COST
    for column in range(start, stop):
        variable = s.column_variable[column]
        seen = 0 if _is_contending(s, state, column) else wanted
        for word in range(s.word_start[variable], s.word_start[variable + 1]):
            remaining = state[word]
            while remaining and seen < wanted:
                chosen, seen = word * 64 + lowest_bit(remaining), seen + 1
                remaining ^= 1 << (chosen & 63)
                part = part_of(s, column, chosen)
                if part < 0:
                    plentiful, seen = min(plentiful, s.cost[chosen]), wanted
                elif s.offer[part] == 0:
                    s.offered[offers], s.offer[part], offers = part, s.cost[chosen] + 1, offers + 1
                else:
                    s.offer[part] = min(s.offer[part], s.cost[chosen] + 1)
    s.clock[0] += 1 + (wanted * wanted >> 3)
    take_fixed(s, state, supply, 1)
    while wanted > 0:
        cheapest = -1
        for position in range(offers):
            part = s.offered[position]
            if s.offer[part] and (cheapest < 0 or s.offer[part] < s.offer[cheapest]):
                cheapest = part
        if cheapest < 0 or s.offer[cheapest] > plentiful:
            break
        units = min(wanted, units_left(s, supply, cheapest))
        total, wanted, s.offer[cheapest] = total + units * (s.offer[cheapest] - 1), wanted - units, 0
    take_fixed(s, state, supply, -1)
    for position in range(offers):
        s.offer[s.offered[position]] = 0
    return NOTHING if wanted and plentiful == ANY_COST else max(0, total + wanted * plentiful)
