"""Constraints that follow from two limits on sums, where a part that is good for one is bad for the other.

Propagation weighs each sum alone, so it may count on a light part for the one and on a frugal part for the
other. A weighted sum of both, a *surrogate*, knows that an attribute has only one of them.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import combinations, islice

import numpy as np

from pickwell.catalog.evaluator import WIDEST_TOLERANCE
from pickwell.catalog.expression import Binary, Constant, Expression
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.constraints import Cause, Constraint, program_constraint
from pickwell.configurator.kernels import intervals as op
from pickwell.configurator.kernels.native import Floats
from pickwell.configurator.program import Program

LEAST_TORN = 8
"""With fewer attributes torn between two limits, the search is quick enough without help."""
MOST_LIMITS, MOST_PAIRS = 16, 6
RATIOS = (1 / 3, 1, 3)

Excess = dict[int, Floats]
"""By attribute, what each value adds to a sum that may not be above 0. The constant stands under -1."""


def addends(expression: Expression, factor: float = 1) -> Iterator[tuple[float, Expression]]:
    """The terms of a weighted sum, each with its factor."""
    match expression:
        case Binary("+" | "-" as sign, left, right):
            yield from addends(left, factor)
            yield from addends(right, factor if sign == "+" else -factor)
        case Binary("*", Constant(int() | float() as n), other) | Binary(
            "*", other, Constant(int() | float() as n)
        ):
            yield from addends(other, factor * n)
        case _:
            yield factor, expression


def surrogates(rulebook: Rulebook) -> Iterator[Constraint]:
    limits = islice(_limits(rulebook), MOST_LIMITS)
    torn = (pair for pair in combinations(limits, 2) if _are_torn(pair[0][1], pair[1][1]))
    for (cause, one), (other_cause, other) in islice(torn, MOST_PAIRS):
        for ratio in RATIOS:
            rate, program = ratio * _spread(one) / _spread(other), Program()
            mixed = {a: one.get(a, np.zeros(1)) + rate * other.get(a, np.zeros(1)) for a in one | other}
            # Room for the rules' own tolerance and for rounding, so that it never cuts off a build.
            room = (1 + rate) * WIDEST_TOLERANCE + 1e-9 * sum(np.abs(row).max() for row in mixed.values())
            bound = room - float(mixed.pop(-1, np.zeros(1))[0])
            leaves = [program.leaf(attribute, numbers) for attribute, numbers in mixed.items()]
            program.compare("<=", reduce(partial(program.apply, op.ADD), leaves), program.constant(bound))
            yield replace(program_constraint(cause, program), second_cause=other_cause)


def _limits(rulebook: Rulebook) -> Iterator[tuple[Cause, Excess]]:
    for position, parsed in enumerate(rulebook.rules):
        rule, is_wide = parsed.expression, parsed.rule.severity == "error" and len(parsed.scope) >= LEAST_TORN
        if is_wide and isinstance(rule, Binary) and rule.operator in ("<", "<=", ">", ">="):
            excess = _excess(rulebook, Binary("-", rule.left, rule.right), 1 if "<" in rule.operator else -1)
            if excess:
                yield Cause("rule", position), excess


def _excess(rulebook: Rulebook, difference: Expression, sign: int) -> Excess | None:
    excess: Excess = {}
    for factor, term in addends(difference, sign):
        if len(scope := rulebook.scope(term)) > 1:
            return None
        values = {a: np.arange(len(rulebook.product.attributes[a].values)) for a in scope}
        numbers, attribute = np.atleast_1d(rulebook.evaluator.grid(term, values)), scope[0] if scope else -1
        if not np.isfinite(numbers).all():
            return None
        excess[attribute] = excess.get(attribute, 0) + factor * numbers
    return excess


def _are_torn(one: Excess, other: Excess) -> bool:
    """Whether many attributes have no value that is best for both, though the two are no mere opposites."""
    pairs = [(one[a] - one[a].min(), other[a] - other[a].min()) for a in one.keys() & other.keys()]
    return sum((x + y).min() > 0 and np.ptp(x / x.max() + y / y.max()) > 1e-6 for x, y in pairs) >= LEAST_TORN


def _spread(excess: Excess) -> float:
    return float(sum(numbers.std() for numbers in excess.values()))
