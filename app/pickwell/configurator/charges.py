"""Charges as costs. One that reads a single variable adds to the price of its values.

Any other gets variables of its own, *digits*, whose prices must add up to at least the charge. The cheapest
build then pays exactly the charge, and a search needs to know nothing more. The highest digits fit any build.
"""

from functools import reduce

import numpy as np

from pickwell.catalog.amounts import MOST_LISTED, Amounts, possible_amounts
from pickwell.catalog.expression import Expression
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.constraints import Cause, Constraint, program_constraint
from pickwell.configurator.kernels import intervals as op
from pickwell.configurator.kernels.native import Floats
from pickwell.configurator.program import Program, Translator

Prices = list[int | None]
_UNKNOWN: Prices = [0, None]
"""A last digit for a charge that a missing spec may leave open."""


class Charges:
    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook
        self._by_value: dict[int, Floats] = {}
        self.with_digits: list[tuple[Expression, list[Prices]]] = []
        self._constraints: dict[int, list[Constraint]] = {}
        for amount in (charge.expression for charge in rulebook.charges):
            variable, *others = rulebook.scope(amount) or (0,)
            if others:
                self.with_digits.append((amount, _digits(possible_amounts(rulebook, amount))))
            else:
                values = np.arange(len(rulebook.product.attributes[variable].values))
                extra = rulebook.evaluator.grid(amount, {variable: values})
                self._by_value[variable] = self._by_value.get(variable, 0) + extra
        self.digits = [digit for _, digits in self.with_digits for digit in digits]
        """The prices of each digit's values. A charge's largest digit comes first."""

    def added_to(self, variable: int, prices: Floats) -> Floats:
        return prices + self._by_value[variable] if variable in self._by_value else prices

    def constraints(self, first_digit: int) -> list[Constraint]:
        if first_digit not in self._constraints:
            found, variable = [], first_digit
            for position, (amount, digits) in enumerate(self.with_digits):
                program = _covering(Translator(self._rulebook).translate(amount), digits, variable)
                found.append(program_constraint(Cause("charge", position), program))
                variable += len(digits)
            self._constraints[first_digit] = found
        return self._constraints[first_digit]


def _digits(amounts: Amounts) -> list[Prices]:
    """One digit that lists the amounts or, if they are too many, digits of ever finer steps."""
    numbers = sorted({*map(int, amounts.numbers), *[0] * amounts.may_be_unknown})
    digits: list[Prices] = [[*numbers]] if amounts.is_listed else []
    lowest, span = numbers[0], 0 if amounts.is_listed else numbers[-1] - numbers[0]
    while span or not digits:
        stride = span // MOST_LISTED + 1
        digits.append([*range(lowest, lowest + span + 1, stride)])
        lowest, span = 0, stride - 1
    return digits + [_UNKNOWN] * amounts.may_be_unknown


def _covering(program: Program, digits: list[Prices], first: int) -> Program:
    """Extends an amount's program to test that the digits, the variables from `first` on, cover it."""
    amount = program.result
    leaves = [
        program.leaf(first + place, np.array(digit, dtype=np.float64))
        for place, digit in enumerate(digits)
        if digit is not _UNKNOWN
    ]
    paid = reduce(lambda total, leaf: program.apply(op.ADD, total, leaf), leaves)
    is_covered = program.compare("<=", amount, paid)
    if digits[-1] is _UNKNOWN:
        is_unpriced = program.leaf(first + len(leaves), np.arange(2.0))
        is_excused = program.apply(op.AND, is_unpriced, program.compare(">=", paid, program.constant(0)))
        program.apply(op.OR, program.apply(op.CONFIRMED, is_covered), is_excused)
    return program
