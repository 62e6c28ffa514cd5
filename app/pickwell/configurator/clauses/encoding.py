"""Turns rules into clauses and sums of literals, as `memory` numbers them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import chain, combinations
from typing import NamedTuple, Self

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.catalog.evaluator import COMPARISONS
from pickwell.catalog.expression import Binary, Call, Conditional, Constant, Expression, Not, references
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.charges import Charges, Prices
from pickwell.configurator.clauses.memory import FALSE, TRUE
from pickwell.configurator.constraints import Cause, Constraint
from pickwell.configurator.kernels.native import Floats
from pickwell.configurator.program import Program
from pickwell.configurator.rows import column_members
from pickwell.configurator.surrogates import addends

Clauses = list[list[int]]
Linear = dict[tuple[int, ...], Floats]
"""Sets of literals of which exactly one is true, each with what its literals add."""

_MOST_PAIRED = 6
"""Up to so many literals, "at most one" is a clause for each pair."""
_MOST_SPREAD = 2_000
"""The literals that `or` may copy into the clauses of its other side, before that side gets a name."""
_MOST_AMOUNTS = 64
_MOST_TRIED = 50
_MOST_DECIMALS = 6
_LARGEST_SUM = 2.0**50


class Sum(NamedTuple):
    weights: dict[int, int]
    bound: int


class _NotLogicalError(Exception):
    """The expression may be unknown, or has arithmetic beyond a weighted sum."""


class Encoding:
    """A *name* is a literal that stands for a subexpression. A clause without a cause always applies."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook, self._evaluator = rulebook, rulebook.evaluator
        self.variable_count = 1
        self.clauses: Clauses = []
        self.causes: list[Cause | None] = []
        self.sums: list[Sum] = []
        self.scopes: dict[Cause, set[int]] = {}
        self.literals = [self._one_of(len(attribute.values)) for attribute in rulebook.product.attributes]
        """For each value of each attribute."""
        self.flags: dict[int, tuple[int, ...]] = {}
        """By rule: the literals for its flag's values."""
        self.rules: set[int] = set()
        """The positions of those encoded."""
        self._any: dict[tuple[int, bytes], int] = {}
        self._leaves: dict[Expression, int] = {}
        self._names: dict[Expression, int] = {}

    def add_rule(self, position: int) -> None:
        """Skips a rule that is more than logic and weighted sums of known specs."""
        parsed, cause = self._rulebook.rules[position], Cause("rule", position)
        try:
            clauses = self._clauses(parsed.expression, True)
        except _NotLogicalError:
            return
        if parsed.rule.severity != "error":
            self.flags[position] = self._one_of(2)
        excuse = self.flags.get(position, ())[1:]
        self._add([[*clause, *excuse] for clause in clauses], cause)
        self.rules.add(position)
        self.scopes[cause] = set(parsed.scope)

    def drop_implied_rules(self) -> None:
        """Drops each one-clause rule that contains a shorter one. Generated models can be mostly such."""
        counts = Counter(self.causes)
        single = [at for at, cause in enumerate(self.causes) if cause and counts[cause] == 1]
        dropped = {self.causes[single[at]] for at in subsumed([self.clauses[at] for at in single])}
        self.clauses = [
            clause for clause, cause in zip(self.clauses, self.causes, strict=True) if cause not in dropped
        ]
        self.causes = [cause for cause in self.causes if cause not in dropped]
        self.scopes = {cause: scope for cause, scope in self.scopes.items() if cause not in dropped}

    def completed(
        self, tables: Sequence[Constraint], flagged_rules: Sequence[int], charges: Charges
    ) -> Self | None:
        """A copy with these too, and `literals` for the flags and digits. `None` if they do not suit."""
        if any(isinstance(table.body, Program) for table in tables):
            return None
        whole = copy(self)
        for name in ("clauses", "causes", "sums", "scopes", "_any", "_leaves", "_names"):
            setattr(whole, name, copy(getattr(self, name)))
        whole.literals = self.literals + [self.flags.get(rule) or whole._one_of(2) for rule in flagged_rules]
        for table in tables:
            whole._add_table(table)
            attributes = {variable for variable in table.scope if variable < len(self.literals)}
            whole.scopes[table.cause] = attributes.union(whole.scopes.get(table.cause, ()))
        try:
            for amount, digits in charges.with_digits:
                whole._add_charge(amount, digits)
        except _NotLogicalError:
            return None
        return whole

    def _add_charge(self, amount: Expression, digits: Sequence[Prices]) -> None:
        """Takes only a charge with few amounts that reads no price or lead time, as owning changes those."""
        reads_offers = any(read.property in ("price", "lead_days") for read in references(amount))
        if reads_offers or len(digits) > 1 or len(digits[0]) > _MOST_AMOUNTS:
            raise _NotLogicalError
        self.literals.append(paying := self._one_of(len(digits[0])))
        for literal, paid in zip(paying, digits[0], strict=True):
            self._add(
                self._either([[literal ^ 1]], self._comparison(Binary("<=", amount, Constant(paid)), True))
            )

    def _add_table(self, table: Constraint) -> None:
        assert not isinstance(table.body, Program)
        rows = [self._new() for _ in table.body] if len(table.body) != 1 else [TRUE]
        self._add([rows], table.cause)
        for column, (variable, groups) in enumerate(zip(table.scope, table.groups, strict=True)):
            members = column_members(table.body, column, int(groups.max(initial=0)) + 1)
            for row, allowed in zip(rows, members, strict=True):
                self._add([[row ^ 1, self._any_of(variable, allowed[groups])]], table.cause)
            # These follow from the others, and let propagation rule out a value that has lost its rows.
            for group in np.flatnonzero(~members.all(axis=0)).tolist():
                supports = [rows[row] for row in np.flatnonzero(members[:, group]).tolist()]
                self._add([[self._any_of(variable, groups == group) ^ 1, *supports]], table.cause)

    def _new(self) -> int:
        self.variable_count += 1
        return 2 * self.variable_count - 2

    def _add(self, clauses: Clauses, cause: Cause | None = None) -> None:
        for clause in clauses:
            literals = dict.fromkeys(clause)
            literals.pop(FALSE, None)
            if TRUE not in literals and len({literal >> 1 for literal in literals}) == len(literals):
                self.clauses.append([*literals] or [FALSE])
                self.causes.append(cause)

    def _one_of(self, count: int) -> tuple[int, ...]:
        if count == 1:
            return (TRUE,)
        if count == 2:
            return (literal := self._new()) ^ 1, literal
        literals = [self._new() for _ in range(count)]
        self._add([literals])
        if count > _MOST_PAIRED:
            self.sums.append(Sum(dict.fromkeys(literals, 1), 1))
        else:
            self._add([[a ^ 1, b ^ 1] for a, b in combinations(literals, 2)])
        return tuple(literals)

    def _any_of(self, variable: int, values: Mask) -> int:
        """A literal which says that the attribute or flag has one of these values."""
        literals, count = self.literals[variable], np.count_nonzero(values)
        if 2 * count > len(literals):
            return self._any_of(variable, ~values) ^ 1
        if count <= 1:
            return literals[int(values.argmax())] if count else FALSE
        if (key := (variable, values.tobytes())) not in self._any:
            members = [literals[value] for value in np.flatnonzero(values).tolist()]
            name = self._any[key] = self._new()
            self._add([[name ^ 1, *members], *([member ^ 1, name] for member in members)])
        return self._any[key]

    def _clauses(self, expression: Expression, truth: bool) -> Clauses:
        """Clauses that can all hold exactly if the expression has this truth value."""
        if isinstance(expression, Not):
            return self._clauses(expression.operand, not truth)
        if isinstance(expression, Binary) and expression.operator in ("and", "or"):
            left, right = self._clauses(expression.left, truth), self._clauses(expression.right, truth)
            return left + right if (expression.operator == "and") == truth else self._either(left, right)
        if (literal := self._leaves.get(expression)) is not None:
            return [[literal if truth else literal ^ 1]]
        if len(scope := self._rulebook.scope(expression)) <= 1:
            holds = self._numbers(expression, scope) == 1
            self._leaves[expression] = self._any_of(scope[0], holds) if scope else TRUE if holds[0] else FALSE
            return self._clauses(expression, truth)
        match expression:
            case Conditional(condition, then, otherwise):
                test = self._name(condition)
                branches = (test ^ 1, then), (test, otherwise)
                return [
                    c
                    for skip, branch in branches
                    for c in self._either([[skip]], self._clauses(branch, truth))
                ]
            case Binary("==" | "!=" as operator, left_side, right_side) if (
                self._evaluator.kind(left_side) == self._evaluator.kind(right_side) == "yes/no"
            ):
                a, b = self._name(left_side), self._name(right_side) ^ ((operator == "==") != truth)
                return [[a ^ 1, b], [a, b ^ 1]]
            case Binary(operator) if operator in COMPARISONS:
                # Between two lists of parts, a table propagates far better than a sum.
                if len(scope) > 2 or min(len(self.literals[attribute]) for attribute in scope) <= 2:
                    return self._comparison(expression, truth)
        raise _NotLogicalError

    def _either(self, left: Clauses, right: Clauses) -> Clauses:
        """`left or right`."""
        few, many = (left, right) if len(left) <= len(right) else (right, left)
        if few and (len(few) > 1 or len(few[0]) * (len(many) - 1) > _MOST_SPREAD):
            name = self._new()
            self._add([[name ^ 1, *clause] for clause in few])
            few = [[name]]
        return [first + second for first in few for second in many]

    def _name(self, expression: Expression) -> int:
        """A literal that is true exactly if the expression is."""
        if expression not in self._names:
            holds = self._clauses(expression, True)
            if len(holds) == 1 and len(holds[0]) == 1 and expression in self._leaves:
                return holds[0][0]
            fails, name = self._clauses(expression, False), self._new()
            self._add([[name ^ 1, *clause] for clause in holds] + [[name, *clause] for clause in fails])
            self._names[expression] = name
        return self._names[expression]

    def _numbers(self, expression: Expression, scope: Sequence[int]) -> Floats:
        """For each value of the one attribute that it reads, if any."""
        numbers = np.atleast_1d(
            self._evaluator.grid(expression, {a: np.arange(len(self.literals[a])) for a in scope})
        )
        if not np.isfinite(numbers).all():
            raise _NotLogicalError
        return numbers

    def _term(self, expression: Expression) -> tuple[tuple[int, ...], Floats]:
        """Literals of which exactly one is true, and the expression's value with each."""
        if len(scope := self._rulebook.scope(expression)) <= 1:
            return self.literals[scope[0]] if scope else (TRUE,), self._numbers(expression, scope)
        match expression:
            case _ if self._evaluator.kind(expression) == "yes/no":
                name, numbers = self._name(expression), np.arange(2.0)
            case Conditional(condition, then, otherwise) if not any(
                map(self._rulebook.scope, (then, otherwise))
            ):
                name = self._name(condition)
                numbers = np.append(self._numbers(otherwise, ()), self._numbers(then, ()))
            case Call("round", (inner,)) if not ((term := self._term(inner))[1] % 1).any():
                return term
            case _:
                raise _NotLogicalError
        return (name ^ 1, name), numbers

    def _comparison(self, comparison: Binary, truth: bool) -> Clauses:
        gap: Linear = {}
        for factor, term in addends(Binary("-", comparison.left, comparison.right)):
            literals, numbers = self._term(term)
            gap[literals] = gap.get(literals, 0) + factor * numbers
        scale = _whole_scale(np.concatenate([*gap.values()]), self._evaluator.tolerance(comparison))

        def at_most(sign: int, bound: int) -> Clauses:
            return self._at_most({key: np.rint(sign * scale * row) for key, row in gap.items()}, bound)

        if comparison.operator in ("==", "!="):
            if (comparison.operator == "==") == truth:
                return at_most(1, 0) + at_most(-1, 0)
            return self._either(at_most(1, -1), at_most(-1, -1))
        is_upper, is_strict = comparison.operator[0] == "<", len(comparison.operator) == 1
        return at_most(1 if is_upper == truth else -1, -(is_strict == truth))

    def _at_most(self, total: Linear, bound: int) -> Clauses:
        """Plain clauses where a few suffice, and else a name that switches on a `Sum`."""
        net: dict[int, int] = defaultdict(int)
        for literals, numbers in total.items():
            least = int(numbers.min())
            bound -= least
            for literal, number in zip(literals, numbers.tolist(), strict=True):
                # A false variable weighs the whole, less what it would if it were true.
                weight = int(number) - least
                bound -= weight * (literal & 1)
                net[literal & ~1] += -weight if literal & 1 else weight
        bound -= net.pop(TRUE, 0) + sum(weight for weight in net.values() if weight < 0)
        weights = {literal ^ (weight < 0): abs(weight) for literal, weight in net.items() if weight}
        excess, lightest = sum(weights.values()) - bound, min(weights.values(), default=0)
        if bound < 0 or excess <= 0:
            return [[FALSE]] if bound < 0 else []
        if lightest >= excess:
            return [[literal ^ 1 for literal in weights]]
        if lightest > bound:
            return [[literal ^ 1] for literal in weights]
        if len(weights) <= _MOST_PAIRED and max(weights.values()) <= bound < 2 * lightest:
            return [[a ^ 1, b ^ 1] for a, b in combinations(weights, 2)]
        name = self._new()
        self.sums.append(Sum(weights | {name: excess}, bound + excess))
        return [[name]]


def subsumed(clauses: Clauses) -> Iterator[int]:
    """The positions of those that have all the literals of another. Of equal ones, all but the first."""
    uses = Counter(chain.from_iterable(clauses))
    by_rarest: dict[int, list[frozenset[int]]] = defaultdict(list)
    for position in sorted(range(len(clauses)), key=lambda position: len(clauses[position])):
        clause = frozenset(clauses[position])
        # Only the shortest are tried, which keeps the time linear.
        if any(kept <= clause for literal in clause for kept in by_rarest[literal][:_MOST_TRIED]):
            yield position
        else:
            by_rarest[min(clause, key=uses.__getitem__)].append(clause)


def _whole_scale(numbers: Floats, tolerance: float) -> float:
    """A power of ten that makes the numbers whole, so that comparing their sums needs no tolerance."""
    for scale in 10.0 ** np.arange(_MOST_DECIMALS + 1):
        scaled = numbers * scale
        is_whole = np.abs(scaled - np.rint(scaled)).sum() <= tolerance * scale / 2
        if is_whole and tolerance * scale < 0.25 and np.abs(scaled).sum() < _LARGEST_SUM:
            return float(scale)
    raise _NotLogicalError
