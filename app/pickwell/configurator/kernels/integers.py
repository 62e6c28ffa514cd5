"""The cheapest whole numbers of some items that meet a few rows: branch and bound on linear programs.

The dual simplex method only proposes multipliers. Each verdict is worked out from the rows themselves, so
its rounding errors can cost time but never a build.
"""

from math import floor, gcd, inf

from pickwell.configurator.kernels.domains import has, is_late
from pickwell.configurator.kernels.native import Ints, inlined, routine, shared
from pickwell.configurator.kernels.space import MOST_ROWS, NOTHING, TIMED_OUT, Space

_MOST_PIVOTS = 60
_TINY = 1e-9
_NEARLY_WHOLE = 1e-6
_ROUNDING = 1e-14
_AT_LOW, _AT_HIGH, _BASIC = range(3)


@routine
def _start(s: Space, rows: int, items: int) -> None:
    """Tighten and scale the rows, and take their slacks as the basis."""
    for item in range(items):
        s.lp_low[item], s.lp_status[item] = 0, _AT_LOW
    for row in range(rows):
        largest, divisor = 0.0, 0
        for item in range(items):
            size = abs(s.lp_rows[item * MOST_ROWS + row])
            largest = max(largest, size)
            if divisor >= 0 and (size != floor(size) or size > 1e15):
                divisor = -1
            elif divisor >= 0 and divisor != 1:
                divisor = gcd(divisor, int(size))
        if divisor > 0 and abs(s.lp_limit[row]) < 1e15:
            s.lp_limit[row] = floor(s.lp_limit[row] / divisor) * divisor
        for item in range(items if largest else 0):
            s.lp_rows[item * MOST_ROWS + row] /= largest
        s.lp_limit[row] /= largest if largest else 1.0
        s.lp_basis[row], s.lp_status[items + row] = items + row, _BASIC
        for other in range(rows):
            s.lp_inverse[row * MOST_ROWS + other] = row == other


@inlined
def _weighted(s: Space, item: int, rows: int) -> float:
    total = 0.0
    for row in range(rows):
        total += s.lp_weight[row] * s.lp_rows[item * MOST_ROWS + row]
    return total


@routine
def _bound(s: Space, rows: int, items: int, cost_rate: float) -> float:
    """No counts that meet the rows cost less, whatever the weights are. Sets the reduced costs."""
    bound = size = 0.0
    for row in range(rows):
        s.lp_weight[row] = s.lp_reduced[items + row] = s.lp_weight[row] if s.lp_weight[row] > 0 else 0.0
        bound -= s.lp_weight[row] * s.lp_limit[row]
        size += s.lp_weight[row] * (abs(s.lp_limit[row]) + 1)
    for item in range(items):
        if s.lp_high[item]:
            reduced = s.lp_reduced[item] = cost_rate * s.lp_cost[item] + _weighted(s, item, rows)
            count = s.lp_low[item] if reduced >= 0 else s.lp_high[item]
            bound += reduced * count
            size += (cost_rate * s.lp_cost[item] + abs(reduced)) * count
    return bound - _ROUNDING * size * rows


@routine
def _most_violated(s: Space, rows: int, items: int) -> int:
    """Sets the values that the basis implies. Gives the row of the one furthest out of bounds, or -1."""
    for row in range(rows):
        s.lp_rest[row] = s.lp_limit[row]
    for item in range(items):
        if s.lp_status[item] != _BASIC:
            if s.lp_high[item] and abs(s.lp_reduced[item]) > _TINY * (1 + s.lp_cost[item]):
                s.lp_status[item] = _AT_LOW if s.lp_reduced[item] > 0 else _AT_HIGH
            count = s.lp_value[item] = s.lp_low[item] if s.lp_status[item] == _AT_LOW else s.lp_high[item]
            for row in range(rows if count else 0):
                s.lp_rest[row] -= count * s.lp_rows[item * MOST_ROWS + row]
    worst, most = -1, _TINY
    for row in range(rows):
        basic, value = s.lp_basis[row], 0.0
        for other in range(rows):
            value += s.lp_inverse[row * MOST_ROWS + other] * s.lp_rest[other]
        s.lp_value[basic] = value
        excess = max(s.lp_low[basic] - value, value - s.lp_high[basic]) if basic < items else -value
        if excess > most:
            worst, most = row, excess
    return worst


@routine
def _pivot(s: Space, rows: int, items: int, leaving: int) -> bool:
    """False if nothing can enter the basis. The weights then hold the would-be proof."""
    basic = s.lp_basis[leaving]
    is_over = basic < items and s.lp_value[basic] > s.lp_high[basic]
    for row in range(rows):
        s.lp_weight[row] = s.lp_inverse[leaving * MOST_ROWS + row] * (-1 if is_over else 1)
    entering, best, best_pull = -1, inf, 0.0
    for item in range(items + rows):
        if s.lp_status[item] == _BASIC or (item < items and s.lp_low[item] == s.lp_high[item]):
            continue
        pull = _weighted(s, item, rows) if item < items else s.lp_weight[item - items]
        pull = -pull if s.lp_status[item] == _AT_LOW else pull
        if pull > _TINY:
            ratio = abs(s.lp_reduced[item]) / pull
            if ratio < best or (ratio == best and pull > best_pull):
                entering, best, best_pull = item, ratio, pull
    if entering < 0:
        return False
    for row in range(rows):
        s.lp_rest[row] = 0.0 if entering < items else s.lp_inverse[row * MOST_ROWS + entering - items]
        for other in range(rows if entering < items else 0):
            s.lp_rest[row] += s.lp_inverse[row * MOST_ROWS + other] * s.lp_rows[entering * MOST_ROWS + other]
    for other in range(rows):
        scaled = s.lp_inverse[leaving * MOST_ROWS + other] / s.lp_rest[leaving]
        for row in range(rows):
            s.lp_inverse[row * MOST_ROWS + other] -= s.lp_rest[row] * scaled
        s.lp_inverse[leaving * MOST_ROWS + other] = scaled
    s.lp_basis[leaving], s.lp_status[entering] = entering, _BASIC
    s.lp_status[basic] = _AT_HIGH if is_over else _AT_LOW
    return True


@routine
def _relax(s: Space, rows: int, items: int, room: int) -> float:
    """A lower bound on the cost within the present ranges, or infinity if that is more than the room."""
    pivots = 0
    while True:
        s.clock[0] += 1 + (items * rows >> 6)
        for other in range(rows):
            s.lp_weight[other] = 0.0
            for row in range(rows):
                if s.lp_basis[row] < items:
                    s.lp_weight[other] -= s.lp_cost[s.lp_basis[row]] * s.lp_inverse[row * MOST_ROWS + other]
        bound = _bound(s, rows, items, 1.0)
        if bound > room:
            return inf
        leaving, pivots = _most_violated(s, rows, items), pivots + 1
        if leaving < 0 or pivots > _MOST_PIVOTS:
            return bound
        if not _pivot(s, rows, items, leaving):
            # Without a proof the reduced costs are spoilt, so no range may be narrowed by them.
            return inf if _bound(s, rows, items, 0.0) > _TINY else -inf


@inlined
def _narrow(s: Space, trail: int, item: int, low: int, high: int) -> int:
    s.lp_trail[trail], s.lp_trail[trail + 1], s.lp_trail[trail + 2] = item, s.lp_low[item], s.lp_high[item]
    s.lp_low[item], s.lp_high[item] = low, high
    return trail + 3


@routine
def _drop_dear(s: Space, items: int, slack: float, trail: int) -> int:
    for item in range(items):
        low, high, reduced = s.lp_low[item], s.lp_high[item], s.lp_reduced[item]
        if low < high and abs(reduced) * (high - low) > slack + _NEARLY_WHOLE:
            most = int((slack + _NEARLY_WHOLE) / abs(reduced))
            if most < high - low:
                trail = _narrow(
                    s, trail, item, low if reduced > 0 else high - most, low + most if reduced > 0 else high
                )
    return trail


@routine
def _drop_no_better(s: Space, rows: int, items: int, tried: int, trail: int) -> int:
    """More of one item has been tried, so more of those that it could stand in for need not be."""
    for item in range(0 if s.lp_has_gaps[tried] else items):
        is_open = item != tried and s.lp_low[item] < s.lp_high[item] and not s.lp_has_gaps[item]
        is_no_better = is_open and s.lp_cost[item] >= s.lp_cost[tried]
        for row in range(rows if is_no_better else 0):
            is_no_better &= s.lp_rows[item * MOST_ROWS + row] >= s.lp_rows[tried * MOST_ROWS + row]
        if is_no_better:
            trail = _narrow(s, trail, item, s.lp_low[item], s.lp_low[item])
    return trail


@inlined
def _nearest(s: Space, item: int) -> int:
    value = s.lp_value[item]
    return int(s.lp_low[item] if not value > s.lp_low[item] else int(min(value + 0.5, s.lp_high[item])))


@inlined
def _is_possible(s: Space, state: Ints, item: int, count: int) -> bool:
    return not s.lp_has_gaps[item] or has(state, state[s.first_at + s.lp_variable[item]] + count)


@routine
def _cost_if_met(s: Space, state: Ints, rows: int, items: int) -> int:
    """Of the values rounded, or `NOTHING` if they break a row or are not in the state."""
    cost = 0
    for row in range(rows):
        s.lp_rest[row] = s.lp_limit[row]
    for item in range(items):
        count = _nearest(s, item)
        if count:
            if not _is_possible(s, state, item, count):
                return NOTHING
            cost += count * s.lp_cost[item]
            for row in range(rows):
                s.lp_rest[row] -= count * s.lp_rows[item * MOST_ROWS + row]
    for row in range(rows):
        if s.lp_rest[row] < -_TINY:
            return NOTHING
    return cost


@routine
def _to_split(s: Space, state: Ints, items: int) -> int:
    """The dearest item whose value is not one of its counts, or else any that is open, or -1."""
    best, best_rank = -1, -2
    for item in range(items):
        if s.lp_low[item] < s.lp_high[item]:
            count = _nearest(s, item)
            is_in = _is_possible(s, state, item, count)
            rank = -1 if is_in and abs(s.lp_value[item] - count) < _NEARLY_WHOLE else s.lp_cost[item]
            if rank > best_rank:
                best, best_rank = item, rank
    return best


@shared
def cheapest_counts(
    s: Space, state: Ints, rows: int, items: int, room: int, enough: int, deadline: Ints
) -> int:
    """The least cost within the room, or the first of at most `enough`. The counts are left in `lp_best`.

    Gives `NOTHING` or `TIMED_OUT` otherwise.
    """
    _start(s, rows, items)
    best, divisor = NOTHING, 0
    for item in range(items):
        divisor = 1 if divisor == 1 else gcd(divisor, s.lp_cost[item])
    room -= room % max(divisor, 1)
    trail = depth = 0
    while best == NOTHING or best > enough:
        if is_late(s, deadline):
            return TIMED_OUT
        bound, item = _relax(s, rows, items, room), -1
        if bound < inf:
            cost = _cost_if_met(s, state, rows, items)
            if 0 <= cost <= room:
                best, room = cost, cost - max(divisor, 1)
                for other in range(items):
                    s.lp_best[other] = _nearest(s, other)
                continue
            before = trail
            trail = _drop_dear(s, items, room - bound, trail)
            item = _to_split(s, state, items)
            if item < 0 and trail > before:
                continue
        if item >= 0:
            value = s.lp_value[item]
            split = int(min(value, s.lp_high[item] - 1)) if value > s.lp_low[item] else s.lp_low[item]
            s.lp_splits[depth], s.lp_splits[depth + 1], depth = trail, split, depth + 2
            trail = _narrow(s, trail, item, split + 1, s.lp_high[item])
            continue
        if depth == 0:
            break
        depth -= 2
        while trail > s.lp_splits[depth]:
            trail -= 3
            item = s.lp_trail[trail]
            s.lp_low[item], s.lp_high[item] = s.lp_trail[trail + 1], s.lp_trail[trail + 2]
        trail = _drop_no_better(s, rows, items, item, trail)
        trail = _narrow(s, trail, item, s.lp_low[item], s.lp_splits[depth + 1])
    return best
