"""Guesses how many units of what will meet a state's sums, at the lowest cost.

Bounds alone cannot see that 32 modules never add up to some size, nor which mix is cheapest. So each sum over
*tallies* becomes a row for `integers`, with all other variables at their most helpful. The answer is both a
bound and the next guess. A tally is one of two things:

- A count whose classes are its numbers in order, each costing the same amount more. It is one item.
- A slot, another twin, or a single choice from the slots' parts. Slots with the same classes form a *group*,
  with an item for each class worth taking in place of the cheapest, and a row that limits those to its size.
"""

from math import inf, isnan

from pickwell.configurator.kernels.domains import has, last_shared, set_guess
from pickwell.configurator.kernels.dominance import NO_HIGHER, NO_LOWER, keep_no_better
from pickwell.configurator.kernels.integers import cheapest_counts
from pickwell.configurator.kernels.intervals import derive_needs
from pickwell.configurator.kernels.native import Ints, highest_bit, inlined, lowest_bit, routine, shared
from pickwell.configurator.kernels.programs import evaluate_in
from pickwell.configurator.kernels.relaxation import linear_part
from pickwell.configurator.kernels.space import MOST_ROWS, NOTHING, Space
from pickwell.configurator.kernels.supplies import part_of, take_fixed, units_left

_MOST_SUMS = MOST_ROWS * 2 // 3


@inlined
def _number(s: Space, leaf: int, chosen: int) -> float:
    return float(s.numbers[s.leaf_numbers[leaf] + chosen])


@routine
def _add_row(s: Space, state: Ints, program: int, row: int, capacity: float) -> bool:
    """From the factors that `linear_part` left. False if a missing spec outside the slots may excuse it."""
    for tally in range(s.tally_count):
        s.lp_factor[tally * MOST_ROWS + row] = 0.0
    excess = -capacity
    for column in range(s.column_start[program], s.column_start[program + 1]):
        variable = s.column_variable[column]
        tally, first = s.tally_of[variable], state[s.first_at + variable]
        for leaf in range(s.leaf_start[column], s.leaf_start[column + 1]):
            node, cell = s.leaf_node[leaf], tally * MOST_ROWS + row
            factor = s.factor[node]
            if factor == 0:
                continue
            best = factor * (s.low[node] if factor > 0 else s.high[node])
            excess += factor * (s.high[node] if factor > 0 else s.low[node])
            if not isnan(s.leaf_slope[leaf]):
                best = factor * _number(s, leaf, first)
                s.lp_factor[cell] += factor * s.leaf_slope[leaf]
            elif tally >= s.first_slot and s.lp_factor[cell] == 0 and not isnan(_number(s, leaf, first)):
                s.lp_factor[cell], s.lp_leaf[cell] = factor, leaf
                s.lp_forgone[cell] = factor * _number(s, leaf, first) - best
                s.lp_may_excuse[cell] = s.unknown[node]
            elif s.unknown[node]:
                return False
            capacity -= best
    s.lp_limit[row], s.lp_excess[row] = capacity, max(excess, 0.0)
    return True


@routine
def _gather_rows(s: Space, state: Ints) -> int:
    """The demand for a wanted tally, and then the widest sums. Gives their number."""
    rows = 0
    if s.is_wanting[0]:
        rows, s.lp_limit[0] = 1, -1.0
        for tally in range(s.tally_count):
            variable = s.tallies[tally]
            s.lp_factor[tally * MOST_ROWS] = -1.0 if s.wanted[variable] else 0.0
            if s.wanted[variable] and not has(state, s.word_start[variable] * 64):
                rows = 0
    for word in range(s.constraint_words - 1, -1, -1):
        remaining = state[s.active_at + word] & s.tallying[word]
        while remaining and rows < _MOST_SUMS:
            program = word * 64 + highest_bit(remaining)
            remaining ^= 1 << (program & 63)
            evaluate_in(s, state, program)
            derive_needs(s, program)
            for skipped in range(_MOST_SUMS - rows):
                capacity = linear_part(s, program, skipped, 1)
                if capacity == inf:
                    break
                rows += not isnan(capacity) and _add_row(s, state, program, rows, capacity)
    return rows


@routine
def _gather_counts(s: Space, state: Ints, sums: int) -> int:
    """An item for each open count that helps some row, from its lowest number on. Gives how many."""
    items = 0
    for tally in range(s.first_slot):
        variable, helps = s.tallies[tally], False
        for row in range(sums):
            helps |= s.lp_factor[tally * MOST_ROWS + row] < 0
        if helps and state[s.count_at + variable] > 1:
            for row in range(MOST_ROWS):
                s.lp_rows[items * MOST_ROWS + row] = (
                    s.lp_factor[tally * MOST_ROWS + row] if row < sums else 0.0
                )
            first = state[s.first_at + variable]
            s.lp_variable[items], s.lp_cost[items] = variable, s.cost[first + 1] - s.cost[first]
            s.lp_high[items] = last_shared(s, variable, state, state) - first
            s.lp_has_gaps[items] = s.lp_high[items] >= state[s.count_at + variable]
            items += 1
    return items


@routine
def _group_size(s: Space, state: Ints, leader: int, sums: int) -> int:
    """Collect the twins that the rows cannot tell from this slot, which is given as a tally."""
    variable, size = s.tallies[leader], 1
    start, twin = s.word_start[variable], s.twins[variable]
    s.lp_leader[leader] = variable
    while twin != variable:
        tally = s.tally_of[twin]
        is_alike = s.lp_leader[tally] < 0
        for word in range(s.word_start[variable + 1] - start if is_alike else 0):
            is_alike &= state[start + word] == state[s.word_start[twin] + word]
        for row in range(sums if is_alike else 0):
            own, other = leader * MOST_ROWS + row, tally * MOST_ROWS + row
            is_alike &= s.lp_factor[own] == s.lp_factor[other] and (
                s.lp_factor[own] == 0 or s.leaf_kind[s.lp_leaf[own]] == s.leaf_kind[s.lp_leaf[other]]
            )
        if is_alike:
            s.lp_leader[tally], size = variable, size + 1
        twin = s.twins[twin]
    return size


@routine
def _pass_over(s: Space, leader: int, sums: int, chosen: int, units: int, size: int, end: int) -> None:
    """Drop the `candidates` for which, with so many units of this class, there are enough better ones."""
    variable, first = s.tallies[leader], chosen >> 6
    start, words = s.word_start[variable], end - s.word_start[variable]
    s.candidates[first] &= ~(1 << (chosen & 63))
    for word in range(first, end):
        s.union[word] = s.candidates[word]
    for cell in range(leader * MOST_ROWS, leader * MOST_ROWS + sums):
        if s.lp_factor[cell] != 0:
            s.demand[s.leaf_node[s.lp_leaf[cell]]] = NO_HIGHER if s.lp_factor[cell] > 0 else NO_LOWER
            keep_no_better(s, variable, s.lp_leaf[cell], chosen, s.union, first, end)
    s.clock[0] += 1 + (end - first >> 3)
    # Layer `n` has the classes that more than `n` units are better than.
    for layer in range(size - 1, -1 if units < size else size - 2, -1):
        for word in range(first - start, words):
            earlier = s.lp_layers[(layer - units) * words + word] if layer >= units else -1
            s.lp_layers[layer * words + word] |= s.union[start + word] & earlier
    for word in range(first - start, words):
        s.candidates[start + word] &= ~s.lp_layers[(size - 1) * words + word]


@routine
def _add_group(s: Space, state: Ints, leader: int, size: int, sums: int, own_row: int, items: int) -> int:
    """Gives the new number of items, or -1 if there is no room for them."""
    variable = s.tallies[leader]
    start, stop, first = s.word_start[variable], state[s.end_at + variable], state[s.first_at + variable]
    for word in range(start, stop):
        s.candidates[word] = state[word]
    for word in range(size * (stop - start)):
        s.lp_layers[word] = 0
    _pass_over(s, leader, sums, first, size, size, stop)
    supply = s.supply_of[variable]
    is_limited = supply >= 0 and (state[s.active_at + (supply >> 6)] >> (supply & 63) & 1) != 0
    if is_limited:
        take_fixed(s, state, supply, 1)
    for word in range(start, stop):
        while s.candidates[word] and 0 <= items < s.most_items and own_row < MOST_ROWS:
            chosen = word * 64 + lowest_bit(s.candidates[word])
            part = part_of(s, s.supply_column[variable], chosen) if is_limited else -1
            units = size if part < 0 else min(size, units_left(s, supply, part))
            for row in range(MOST_ROWS):
                use, cell = 1.0 if row == own_row else 0.0, leader * MOST_ROWS + row
                if row < sums and s.lp_factor[cell] != 0:
                    use = s.lp_factor[cell] * (
                        _number(s, s.lp_leaf[cell], chosen) - _number(s, s.lp_leaf[cell], first)
                    )
                # A part that lacks the spec meets the row, whatever the others are.
                s.lp_rows[items * MOST_ROWS + row] = -s.lp_excess[row] - 1 if isnan(use) else use
            s.lp_variable[items], s.lp_class[items] = variable, chosen
            s.lp_cost[items], s.lp_high[items], s.lp_has_gaps[items] = (
                s.cost[chosen] - s.cost[first],
                units,
                0,
            )
            _pass_over(s, leader, sums, chosen, units, size, stop)
            items += 1
        if s.candidates[word]:
            items = -1
    if is_limited:
        take_fixed(s, state, supply, -1)
    return items


@routine
def _guess_group(s: Space, state: Ints, tally: int, counts: int, items: int) -> None:
    """Give a slot one of the units that its group still has to place, or else its cheapest class."""
    variable = s.tallies[tally]
    chosen = state[s.first_at + variable]
    for item in range(counts, items):
        if s.lp_best[item] and s.lp_variable[item] == s.lp_leader[tally]:
            chosen = s.lp_class[item] + (s.word_start[variable] - s.word_start[s.lp_leader[tally]]) * 64
            s.lp_best[item] -= 1
            break
    set_guess(s, variable, chosen)


@shared
def guess_tallies(s: Space, state: Ints, room: int, enough: int, deadline: Ints) -> int:
    """What the guess now costs above the floor: the least possible, or at most `enough`.

    `NOTHING` if that is more than the room, or `TIMED_OUT`.
    """
    rows = sums = _gather_rows(s, state)
    items = counts = _gather_counts(s, state, sums)
    for tally in range(s.first_slot, s.tally_count):
        s.lp_leader[tally] = -1
    for tally in range(s.first_slot, s.tally_count):
        if s.lp_leader[tally] < 0 and state[s.count_at + s.tallies[tally]] > 1:
            size = _group_size(s, state, tally, sums)
            grown = _add_group(s, state, tally, size, sums, rows, items)
            for row in range(sums):
                cell = tally * MOST_ROWS + row
                if s.lp_factor[cell] != 0 and grown >= 0:
                    s.lp_limit[row] -= size * s.lp_forgone[cell]
                elif s.lp_factor[cell] != 0 and s.lp_may_excuse[cell]:
                    s.lp_limit[row] += 2 * s.lp_excess[row] + 1
            if grown > items:
                s.lp_limit[rows] = size
                rows, items = rows + 1, grown
    cost = cheapest_counts(s, state, rows, items, room, enough, deadline)
    item = 0
    for tally in range(s.first_slot if cost >= 0 else 0):
        variable = s.tallies[tally]
        is_item = item < counts and s.lp_variable[item] == variable
        set_guess(s, variable, state[s.first_at + variable] + (s.lp_best[item] if is_item else 0))
        item += is_item
    for tally in range(s.first_slot, s.tally_count if cost >= 0 else 0):
        _guess_group(s, state, tally, counts, items)
    return cost


@routine
def guess_again(s: Space, state: Ints, point: Ints) -> int:
    """Take an earlier answer if it is still possible. Gives its cost above the floor, or `NOTHING`."""
    extra = 0
    for tally in range(s.tally_count):
        if not has(state, point[tally]):
            return NOTHING
        extra += s.cost[point[tally]] - s.cost[state[s.first_at + s.tallies[tally]]]
    for tally in range(s.tally_count):
        set_guess(s, s.tallies[tally], point[tally])
    return extra
