"""The rule language on intervals, forwards from the leaves and backwards from the result.

A node has a lowest and a highest number, and may also be unknown. One that is surely unknown has the empty
interval. Where every leaf is a single number, the result is that of `catalog.evaluator`, to the bit: the
operations run in the same order, and rounding never reverses the order of two numbers.
"""

from math import inf, isfinite

import numpy as np

from pickwell.catalog.evaluator import TOLERANCE
from pickwell.configurator.kernels.native import Ints, inlined, routine, shared
from pickwell.configurator.kernels.space import Space

GIVEN, AND, OR, CONFIRMED, IF, ADD, SUBTRACT, WITHIN, MIN, MAX, MULTIPLY, DIVIDE, ROUND, SUBSET = range(14)
"""`GIVEN` is a leaf or constant. `CONFIRMED` turns unknown into false. `WITHIN` tests whether the left lies
in the interval of a constant. `SUBSET` compares two sets of items, and the next two may be added to it."""
LEFT_IS_NUMBER, RIGHT_IS_NUMBER = 1, 2

# Working backwards rounds differently, so each step leaves this much room, relative to its operands.
_SLACK = 1e-14


@shared
def evaluate(s: Space, steps: Ints, start: int, stop: int) -> None:
    s.clock[0] += (stop - start) >> 3
    for step in range(start, stop):
        node = steps[step]
        operation, a, b = s.operation[node], s.left[node], s.right[node]
        a_low, a_high, b_low, b_high = s.low[a], s.high[a], s.low[b], s.high[b]
        unknown = s.unknown[a] | s.unknown[b]
        low, high = inf, -inf
        if operation <= OR:
            decisive = 0.0 if operation == AND else 1.0
            neutral = 1.0 - decisive
            a_neutral, b_neutral = a_low <= neutral <= a_high, b_low <= neutral <= b_high
            if a_low <= decisive <= a_high or b_low <= decisive <= b_high:
                low = high = decisive
            if a_neutral and b_neutral:
                low, high = min(low, neutral), max(high, neutral)
            unknown &= (s.unknown[a] | a_neutral) & (s.unknown[b] | b_neutral)
        elif operation == CONFIRMED:
            low = 1.0 if a_low == 1 and not unknown else 0.0
            high = max(a_high, 0.0)
            unknown = 0
        elif operation == IF:
            test = s.third[node]
            unknown = s.unknown[test] & (unknown | (min(a_low, b_low) != max(a_high, b_high)))
            if s.unknown[test] and max(a_low, b_low) <= min(a_high, b_high):
                low, high = max(a_low, b_low), min(a_high, b_high)
            if s.high[test] == 1:
                low, high, unknown = min(low, a_low), max(high, a_high), unknown | s.unknown[a]
            if s.low[test] == 0:
                low, high, unknown = min(low, b_low), max(high, b_high), unknown | s.unknown[b]
        elif a_low <= a_high and b_low <= b_high:
            low, high = _calculate(s, node, a_low, a_high, b_low, b_high)
            if not (isfinite(low) and isfinite(high)):
                is_point = a_low == a_high and b_low == b_high
                low, high, unknown = (inf, -inf, 1) if is_point else (-inf, inf, 1)
        s.low[node], s.high[node], s.unknown[node] = low, high, unknown


@inlined
def _calculate(
    s: Space, node: int, a_low: float, a_high: float, b_low: float, b_high: float
) -> tuple[float, float]:
    operation = s.operation[node]
    if operation == ADD:
        return a_low + b_low, a_high + b_high
    if operation == SUBTRACT:
        return a_low - b_high, a_high - b_low
    if operation == WITHIN:
        always, never = b_low <= a_low and a_high <= b_high, a_high < b_low or b_high < a_low
        return 1.0 if always else 0.0, 0.0 if never else 1.0
    if operation == MIN:
        return min(a_low, b_low), min(a_high, b_high)
    if operation == MAX:
        return max(a_low, b_low), max(a_high, b_high)
    if operation == DIVIDE and b_low <= 0 <= b_high:
        return -inf, inf
    if operation <= DIVIDE:
        return _scaled(a_low, a_high, b_low, b_high, operation == DIVIDE)
    if operation == ROUND:
        return _rounded(a_low), _rounded(a_high)
    if a_low < a_high or b_low < b_high:
        return 0.0, 1.0
    result = 1.0 if _is_subset(s, node, a_low, b_low) else 0.0
    return result, result


@routine
def _scaled(a_low: float, a_high: float, b_low: float, b_high: float, divide: bool) -> tuple[float, float]:
    if divide:
        p, q, r, t = a_low / b_low, a_low / b_high, a_high / b_low, a_high / b_high
    else:
        p, q, r, t = a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high
    return min(min(p, q), min(r, t)), max(max(p, q), max(r, t))


@routine
def _rounded(number: float) -> float:
    return float(np.copysign(np.floor(abs(number) + 0.5 + TOLERANCE), number))


@routine
def _is_subset(s: Space, node: int, wanted: float, offered: float) -> bool:
    """Each side is the position of a set or, if the operation says so, a lone number."""
    numbers = s.operation[node] - SUBSET
    a = s.third[node] + (0 if numbers & LEFT_IS_NUMBER else int(wanted))
    b = s.third[node] + (0 if numbers & RIGHT_IS_NUMBER else int(offered))
    # A program's set 0 has one item, which a number stands in for.
    for i in range(s.set_start[a], s.set_start[a + 1]):
        item = wanted if numbers & LEFT_IS_NUMBER else s.set_items[i]
        is_offered = False
        for j in range(s.set_start[b], s.set_start[b + 1]):
            is_offered |= (
                abs(item - (offered if numbers & RIGHT_IS_NUMBER else s.set_items[j])) < TOLERANCE / 2
            )
        if not is_offered:
            return False
    return True


@inlined
def _need(s: Space, node: int, low: float, high: float, known: int) -> None:
    s.needed_low[node] = max(s.needed_low[node], low)
    s.needed_high[node] = min(s.needed_high[node], high)
    s.needed_known[node] |= known


@inlined
def is_pressed(s: Space, node: int) -> bool:
    """Whether the node could take a value that its need rules out."""
    return bool(
        (s.needed_low[node] > s.low[node])
        | (s.needed_high[node] < s.high[node])
        | (s.needed_known[node] & s.unknown[node])
    )


@routine
def _can_meet(s: Space, node: int, low: float, high: float, known: int) -> bool:
    return bool((s.low[node] <= high and low <= s.high[node]) or (s.unknown[node] and not known))


@shared
def derive_needs(s: Space, program: int) -> None:
    """After `evaluate`: what each node must be if the result is not to be false.

    A node meets its need by lying in the needed interval or, unless it must be known, by being unknown.
    """
    result = s.node_start[program + 1] - 1
    for node in range(s.node_start[program], result + 1):
        s.needed_low[node], s.needed_high[node], s.needed_known[node] = -inf, inf, 0
    s.needed_low[result] = 1.0
    for step in range(s.step_start[program + 1] - 1, s.step_start[program] - 1, -1):
        node = s.steps[step]
        if not is_pressed(s, node):
            continue
        operation, a, b, known = s.operation[node], s.left[node], s.right[node], s.needed_known[node]
        low, high = max(s.needed_low[node], s.low[node]), min(s.needed_high[node], s.high[node])
        if operation == CONFIRMED:
            if low > 0:
                _need(s, a, 1.0, 1.0, 1)
        elif operation == IF:
            test = s.third[node]
            for side in range(2):
                branch, taken = b if side else a, 1.0 - side
                if not _can_meet(s, test, 1.0 - taken, 1.0 - taken, 0):
                    _need(s, branch, low, high, known)
                if not _can_meet(s, branch, low, high, known):
                    _need(s, test, 1.0 - taken, 1.0 - taken, known)
        elif operation <= OR:
            if low > 0 or high < 1:
                outcome = 1.0 if low > 0 else 0.0
                needs_both = (operation == AND) == (outcome == 1)
                for side in range(2):
                    operand, other = (b, a) if side else (a, b)
                    if needs_both or not _can_meet(s, other, outcome, outcome, known):
                        _need(s, operand, outcome, outcome, known)
        else:
            is_bounded = isfinite(s.low[node]) and isfinite(s.high[node])
            for side in range(2):
                operand, other = (b, a) if side else (a, b)
                s.needed_known[operand] |= known
                # An unknown on the other side would excuse any number on this one.
                if is_bounded and (known or not s.unknown[other]):
                    lowest, highest = _operand_range(s, operation, operand, other, operand == a, low, high)
                    _need(s, operand, lowest, highest, known)


@routine
def _operand_range(
    s: Space, operation: int, operand: int, other: int, is_left: bool, low: float, high: float
) -> tuple[float, float]:
    """Where an operand must lie if the result is to lie between `low` and `high`."""
    other_low, other_high = s.low[other], s.high[other]
    if operation <= SUBTRACT:
        slack = _SLACK * (abs(s.low[operand]) + abs(s.high[operand]) + abs(other_low) + abs(other_high))
        if operation == ADD:
            return low - other_high - slack, high - other_low + slack
        if is_left:
            return low + other_low - slack, high + other_high + slack
        return other_low - high - slack, other_high - low + slack
    if operation == WITHIN and is_left:
        if low > 0:
            return other_low, other_high
        if high < 1 and s.high[operand] <= other_high:
            return -inf, other_low
        if high < 1 and s.low[operand] >= other_low:
            return other_high, inf
    if operation == MIN:
        return low, high if other_low > high else inf
    if operation == MAX:
        return low if other_high < low else -inf, high
    if (operation == MULTIPLY or (operation == DIVIDE and is_left)) and (other_low > 0 or other_high < 0):
        lowest, highest = _scaled(low, high, other_low, other_high, operation == MULTIPLY)
        return lowest - _SLACK * abs(lowest), highest + _SLACK * abs(highest)
    if operation == ROUND:
        return low - 0.51, high + 0.51
    return -inf, inf
