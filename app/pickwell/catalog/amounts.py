"""The amounts that a charge can come to. They may include some that no build has, but never miss one."""

from functools import reduce
from math import inf
from typing import NamedTuple

import numpy as np

from pickwell.base import limits
from pickwell.catalog.evaluator import ON_ARRAYS, Floats
from pickwell.catalog.expression import Binary, Call, Conditional, Expression, children
from pickwell.catalog.rulebook import Rulebook
from pickwell.catalog.terms import RuleError

MOST_LISTED = 1_024
_MOST_PAIRS = 50_000


class Amounts(NamedTuple):
    numbers: Floats
    """Rising. If there are too many, only the lowest and the highest."""
    is_listed: bool
    """Whether `numbers` has all of them."""
    is_whole: bool
    may_be_unknown: bool


def possible_amounts(rulebook: Rulebook, charge: Expression) -> Amounts:
    with np.errstate(all="ignore"):
        found = _amounts(rulebook, charge)
    if np.abs(found.numbers).max() > limits.PRICE_MINOR_UNITS:
        raise RuleError(
            f"A charge must stay within {limits.PRICE_MINOR_UNITS:,} minor units. "
            "Bound it with min() and max(), and keep what it divides by away from 0."
        )
    return found


def _of(numbers: Floats, may_be_unknown: bool = False) -> Amounts:
    known = np.unique(numbers[np.isfinite(numbers)])
    is_listed, is_whole = len(known) <= MOST_LISTED, not (known % 1).any()
    kept = (known if len(known) else np.zeros(1)) if is_listed else known[[0, -1]]
    return Amounts(kept, is_listed, is_whole, may_be_unknown or not np.isfinite(numbers).all())


def _amounts(rulebook: Rulebook, expression: Expression) -> Amounts:
    if len(scope := rulebook.scope(expression)) <= 1:
        values = {
            variable: np.arange(len(rulebook.product.attributes[variable].values)) for variable in scope
        }
        return _of(rulebook.evaluator.grid(expression, values).ravel())
    operands = [_amounts(rulebook, child) for child in children(expression)]
    may_be_unknown = any(operand.may_be_unknown for operand in operands)
    match expression:
        case Conditional():
            _, then, otherwise = operands
            either = np.append(then.numbers, otherwise.numbers)
            if then.is_listed and otherwise.is_listed:
                return _of(either, may_be_unknown)
            return Amounts(
                np.sort(either)[[0, -1]], False, then.is_whole and otherwise.is_whole, may_be_unknown
            )
        case Call("round"):
            numbers = operands[0].numbers
            rounded = np.where(np.isinf(numbers), numbers, ON_ARRAYS["round"](numbers))
            return operands[0]._replace(numbers=np.unique(rounded), is_whole=True)
        case Binary("+" | "-" | "*" | "/" as name) | Call(name):
            return reduce(lambda left, right: _combined(name, left, right), operands)
    return _of(np.arange(2.0), may_be_unknown)


def _combined(name: str, left: Amounts, right: Amounts) -> Amounts:
    may_be_unknown, a, b = left.may_be_unknown or right.may_be_unknown, left.numbers, right.numbers
    if left.is_listed and right.is_listed and len(a) * len(b) <= _MOST_PAIRS:
        return _of(ON_ARRAYS[name](a[:, None], b).ravel(), may_be_unknown)
    if name == "/" and b[0] <= 0 <= b[-1]:
        if not (right.is_listed or right.is_whole):
            return Amounts(np.array([-inf, inf]), False, False, True)
        may_be_unknown, b = True, b if right.is_listed else np.append(b, [-1, 1])
    results = ON_ARRAYS[name](a[[0, -1], None], b).ravel()
    results = results[~np.isnan(results)] if not np.isnan(results).all() else np.zeros(1)
    is_whole = name != "/" and left.is_whole and right.is_whole
    return Amounts(np.array([results.min(), results.max()]), False, is_whole, may_be_unknown)
