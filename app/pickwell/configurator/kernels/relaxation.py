"""A strong lower bound on cost, for searches that the sum of the cheapest classes cannot finish.

Each constraint shifts cost onto the classes of its variables, in such a way that no build gets dearer.
A table passes on what a class forces the other columns to cost (max-product linear programming, after
Globerson and Jaakkola), and a sum charges for what a class uses up (a Lagrangian multiplier). The sum of
the cheapest shifted costs is then still a lower bound. Shifts carry over from one state to the next, where
they only serve as a starting point.
"""

from math import inf, nan

from pickwell.configurator.kernels.domains import changed
from pickwell.configurator.kernels.intervals import (
    ADD,
    DIVIDE,
    GIVEN,
    IF,
    MULTIPLY,
    ROUND,
    SUBTRACT,
    WITHIN,
    derive_needs,
)
from pickwell.configurator.kernels.native import Ints, bit_count, lowest_bit, routine, shared
from pickwell.configurator.kernels.programs import evaluate_in
from pickwell.configurator.kernels.space import Space

NO_HELP, RAISED, NARROWED, REFUTED = range(4)

_MOST_SWEEPS = 12
_MOST_CUTS = 20
_WIDE_SLOT = 256
_ROUNDING = 1e-13
"""More than any sum here can be off by, relative to its largest term."""


@routine
def _apply_shifts(s: Space, constraint: int, sign: float) -> float:
    """Add the constraint's shifts to the costs, or take them off. Gives the largest."""
    largest = 0.0
    for column in range(s.column_start[constraint], s.column_start[constraint + 1]):
        variable = s.column_variable[column]
        s.clock[0] += 1 + ((s.member_start[variable + 1] - s.member_start[variable]) >> 3)
        for member in range(s.member_start[variable], s.member_start[variable + 1]):
            shift = s.shifts[s.column_shifts[column] + s.members[member]]
            s.shifted_cost[member] += sign * shift
            largest = max(largest, abs(shift))
    return largest


@routine
def _shift_by_table(s: Space, state: Ints, table: int) -> None:
    """Give each class an equal share of the cheapest combination that it is in."""
    start, stop, words = s.column_start[table], s.column_start[table + 1], s.row_words[table]
    for row in range(words * 64):
        s.row_total[row] = 0.0
    for is_sharing in range(2):
        for column in range(start, stop):
            variable = s.column_variable[column]
            for row in range(words * 64):
                s.row_least[row] = inf
            for is_reading in range(1 + is_sharing):
                for member in range(s.member_start[variable], s.member_start[variable + 1]):
                    chosen, own, others = s.members[member], s.shifted_cost[member], inf
                    for word in range(words):
                        rows = s.masks[s.column_rows[column] + chosen * words + word]
                        rows &= state[s.rows_at[table] + word]
                        s.clock[0] += bit_count(rows) >> 3
                        while rows:
                            row = word * 64 + lowest_bit(rows)
                            rows ^= 1 << (row & 63)
                            s.row_least[row] = min(s.row_least[row], own)
                            others = min(others, s.row_total[row] - s.row_least[row])
                    if is_reading:
                        s.shifts[s.column_shifts[column] + chosen] = (own + others) / (stop - start) - own
            if not is_sharing:
                for row in range(words * 64):
                    s.row_total[row] += s.row_least[row]


@shared
def linear_part(s: Space, program: int, skipped: int, is_lenient: int) -> float:
    """Find factors for the leaves such that their weighted sum can be at most the number returned.

    That is for the first bound that presses, after so many have been `skipped`; infinity if there is none.
    A sum that may be unknown counts only if `is_lenient`, and gives NaN unless its leaves are the cause.
    """
    first, result = s.node_start[program], s.node_start[program + 1] - 1
    for node in range(first, result + 1):
        s.factor[node] = 0.0
    capacity, scale = inf, 0.0
    for node in range(result, first - 1, -1):
        operation, a, b, factor = s.operation[node], s.left[node], s.right[node], s.factor[node]
        if operation == WITHIN and capacity == inf and (is_lenient or not s.unknown[a]):
            from_above, from_below = int(s.needed_high[a] < s.high[a]), int(s.needed_low[a] > s.low[a])
            if skipped < from_above + from_below:
                s.factor[a] = 1.0 if skipped < from_above else -1.0
                capacity = s.needed_high[a] if s.factor[a] > 0 else -s.needed_low[a]
            skipped -= from_above + from_below
        if factor == 0:
            continue
        is_sum = ADD <= operation <= SUBTRACT
        if s.unknown[node] and operation != GIVEN and not is_sum:
            return nan
        scale += abs(factor) * (abs(s.low[node]) + abs(s.high[node]))
        if is_sum:
            s.factor[a] += factor
            s.factor[b] += factor if operation == ADD else -factor
        elif operation == MULTIPLY and s.low[a] == s.high[a]:
            s.factor[b] += factor * s.low[a]
        elif MULTIPLY <= operation <= DIVIDE and s.low[b] == s.high[b]:
            s.factor[a] += factor * s.low[b] if operation == MULTIPLY else factor / s.low[b]
        elif operation == IF and s.low[s.third[node]] == s.high[s.third[node]]:
            s.factor[a if s.low[s.third[node]] == 1 else b] += factor
        elif operation == ROUND and s.low[node] < s.high[node]:
            s.factor[a] += factor
            capacity += 0.51 * abs(factor)
        elif operation != GIVEN or (s.low[node] == s.high[node] and not s.unknown[node]):
            capacity -= factor * (s.low[node] if factor > 0 else s.high[node])
            s.factor[node] = 0.0
    return float(capacity + _ROUNDING * scale * (result - first))


@routine
def _cheapest_at(s: Space, program: int, cost_rate: float, use_rate: float) -> tuple[float, float]:
    """The total cost and use of the classes that are best at these rates. The shifts hold each one's use."""
    total_cost = total_use = 0.0
    for column in range(s.column_start[program], s.column_start[program + 1]):
        variable = s.column_variable[column]
        best, best_cost, best_use = inf, 0.0, 0.0
        s.clock[0] += (s.member_start[variable + 1] - s.member_start[variable]) >> 5
        for member in range(s.member_start[variable], s.member_start[variable + 1]):
            cost, use = s.shifted_cost[member], s.shifts[s.column_shifts[column] + s.members[member]]
            if cost_rate * cost + use_rate * use < best:
                best, best_cost, best_use = cost_rate * cost + use_rate * use, cost, use
        total_cost += best_cost
        total_use += best_use
    return total_cost, total_use


@routine
def _shift_by_program(s: Space, state: Ints, program: int) -> float:
    """Charge for use of the program's sum at the best rate. Gives the charge for its whole capacity."""
    evaluate_in(s, state, program)
    derive_needs(s, program)
    capacity = linear_part(s, program, 0, 0)
    start, stop = s.column_start[program], s.column_start[program + 1]
    for column in range(start, stop):
        variable = s.column_variable[column]
        for member in range(s.member_start[variable], s.member_start[variable + 1]):
            use = 0.0
            for leaf in range(s.leaf_start[column], s.leaf_start[column + 1]):
                if s.factor[s.leaf_node[leaf]] != 0:
                    use += s.factor[s.leaf_node[leaf]] * s.numbers[s.leaf_numbers[leaf] + s.members[member]]
            s.shifts[s.column_shifts[column] + s.members[member]] = use

    # The bound is concave in the rate. Cut between one choice over capacity and one within it.
    rate = 0.0
    over_cost, over_use = _cheapest_at(s, program, 1.0, 0.0)
    under_cost, under_use = _cheapest_at(s, program, 0.0, 1.0)
    for _ in range(_MOST_CUTS if under_use <= capacity < over_use else 0):
        previous, rate = rate, max(0.0, (under_cost - over_cost) / (over_use - under_use))
        if rate == previous:
            break
        cost, use = _cheapest_at(s, program, 1.0, rate)
        if use > capacity:
            over_cost, over_use = cost, use
        else:
            under_cost, under_use = cost, use

    for column in range(start, stop):
        variable = s.column_variable[column]
        for member in range(s.member_start[variable], s.member_start[variable + 1]):
            position = s.column_shifts[column] + s.members[member]
            s.shifts[position] = s.shifts[position] * rate if rate > 0 else 0.0
    return rate * capacity if rate > 0 else 0.0


@routine
def _is_wide(s: Space, state: Ints, variable: int) -> bool:
    """Such slots would take most of the time, and `tallies` bounds them better. They are left out."""
    return bool(s.tally_of[variable] >= s.first_slot and state[s.count_at + variable] > _WIDE_SLOT)


@shared
def relax(s: Space, state: Ints, floor: int, limit: int) -> int:
    """Bound a propagated state, remove classes that cannot stay within the limit, and set `promising`."""
    count = 0
    for variable in range(s.variable_count):
        for word in range(s.word_start[variable], s.word_start[variable + 1]):
            remaining = state[word]
            if _is_wide(s, state, variable):
                remaining = remaining & -remaining if count == s.member_start[variable] else 0
            while remaining:
                s.members[count] = word * 64 + lowest_bit(remaining)
                remaining ^= 1 << (s.members[count] & 63)
                s.shifted_cost[count] = s.cost[s.members[count]] - s.cost[state[s.first_at + variable]]
                count += 1
        s.member_start[variable + 1] = count
    count, largest, room = 0, 0.0, float(limit - floor)
    for word in range(s.constraint_words):
        remaining = state[s.active_at + word]
        for slot in range(s.first_slot, s.tally_count):
            if _is_wide(s, state, s.tallies[slot]):
                remaining &= ~s.watchers[s.tallies[slot] * s.constraint_words + word]
        while remaining:
            s.queue[count] = word * 64 + lowest_bit(remaining)
            remaining ^= 1 << (s.queue[count] & 63)
            largest = max(largest, _apply_shifts(s, s.queue[count], 1.0))
            count += 1

    bound = -inf
    for _ in range(_MOST_SWEEPS):
        previous, bound = bound, 0.0
        for position in range(count):
            constraint = s.queue[position]
            _apply_shifts(s, constraint, -1.0)
            if s.row_words[constraint]:
                _shift_by_table(s, state, constraint)
            else:
                bound -= _shift_by_program(s, state, constraint)
            largest = max(largest, abs(bound), _apply_shifts(s, constraint, 1.0))
        for variable in range(s.variable_count):
            best = s.member_start[variable]
            for member in range(best + 1, s.member_start[variable + 1]):
                if s.shifted_cost[member] < s.shifted_cost[best]:
                    best = member
            s.promising[variable] = best
            bound += s.shifted_cost[best]
        room = limit - floor - bound
        room += _ROUNDING * (largest + abs(bound) + abs(room)) * (count + s.variable_count)
        if room < 0:
            return REFUTED
        if bound - previous < min(room, abs(bound)) / 8:
            break

    outcome = RAISED if bound > 0.5 else NO_HELP
    for variable in range(s.variable_count):
        ceiling, has_dropped = s.shifted_cost[s.promising[variable]] + room, False
        for member in range(s.member_start[variable], s.member_start[variable + 1]):
            if s.shifted_cost[member] > ceiling:
                state[s.members[member] >> 6] ^= 1 << (s.members[member] & 63)
                has_dropped = True
        if has_dropped:
            changed(s, state, variable)
            outcome = NARROWED
        s.promising[variable] = s.members[s.promising[variable]]
    return outcome
