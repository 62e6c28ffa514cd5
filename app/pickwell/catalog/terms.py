"""Builds syntax trees, checking types and size at each step."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.catalog.expression import (
    Binary,
    Call,
    Conditional,
    Constant,
    Expression,
    Not,
    Operator,
    Reference,
    balanced,
    references,
)
from pickwell.catalog.model import Property
from pickwell.catalog.properties import Kind, as_items, kind_of

# Each term of a long chain such as `a - b - c` is a level of the tree, though nobody would call it nesting.
TREE_DEPTH = 4 * limits.RULE_DEPTH
TREE_NODES = 4 * limits.RULE_CHARACTERS
HIGHEST_POWER = 4

NUMERIC: tuple[Kind, ...] = ("number", "yes/no", "missing")
LOGICAL: tuple[Kind, ...] = ("yes/no", "missing")
KIND_NAMES: dict[Kind, str] = {
    "number": "a number",
    "yes/no": "a yes/no",
    "text": "a text",
    "list": "a list",
    "missing": "empty",
}


class RuleError(InvalidInputError):
    """A rule, formula or message that cannot be understood."""


class UnknownPropertyError(RuleError):
    """It names a spec for which the parts have no column."""


@dataclass(frozen=True, slots=True)
class Term:
    node: Expression
    kind: Kind
    source: str = ""
    """How errors name the term."""
    depth: int = 1
    size: int = 1
    each: str | None = None
    """Set to a quantity while the term is about one of its units: `drives.tb`, but not `sum(drives.tb)`."""
    spread: int = 0
    """About how many more nodes it has once quantities are written out."""

    def describe(self) -> str:
        is_id = self.node == Reference(self.source, "id")
        return f"{self.source or 'the expression'} is {KIND_NAMES[self.kind]}" + " (a value's id)" * is_id


def constant(value: Property, source: str = "") -> Term:
    return Term(Constant(value), kind_of(value), source)


def expect(term: Term, kinds: tuple[Kind, ...], user: str) -> None:
    if term.kind not in kinds:
        hint = f" For its units, write count({term.each})." if term.each == term.source else ""
        raise RuleError(f"{user} needs {KIND_NAMES[kinds[0]]}, but {term.describe()}.{hint}")


def expect_whole(term: Term) -> None:
    """Refuses a term that is still about one unit of a quantity."""
    if each := term.each:
        advice = f"sum(...), max(...) or min(...), or write count({each})"
        if term.kind == "yes/no":
            advice = f'all(...) or any(...), or write "id" in {each}'
        raise RuleError(f"{each} has several units, so put what reads it inside {advice}.")


def negate(term: Term) -> Term:
    expect(term, LOGICAL, "'not'")
    return _parent(Not(term.node), "yes/no", [term])


def binary(operator: Operator, left: Term, right: Term) -> Term:
    if operator in ("==", "!="):
        _common_kind(left, right, f"'{operator}'")
    elif operator == "in":
        for term in (left, right):
            expect(term, ("list", "text", "number", "missing"), "'in'")
    else:
        for term in (left, right):
            expect(term, LOGICAL if operator in ("and", "or") else NUMERIC, f"'{operator}'")
    kind: Kind = "number" if operator in ("+", "-", "*", "/", "^") else "yes/no"
    return _parent(Binary(operator, left.node, right.node), kind, [left, right])


def power(base: Term, exponent: Term) -> Term:
    """Over one attribute only, so that the solver can work it out for each value beforehand."""
    number = exponent.node.value if isinstance(exponent.node, Constant) else None
    if not isinstance(number, int | float) or not 0 < number <= HIGHEST_POWER:
        raise RuleError(f"'^' is followed by a number above 0 and up to {HIGHEST_POWER}.")
    if base.spread or len({reference.attribute for reference in references(base.node)}) > 1:
        raise RuleError("'^' applies to the specs of one attribute.")
    return binary("^", base, exponent)


def fold(operator: Operator, terms: Sequence[Term]) -> Term:
    return balanced(partial(binary, operator), terms)


def implication(condition: Term, then: Term) -> Term:
    expect(condition, LOGICAL, "'if'")
    expect(then, LOGICAL, "'then' without 'else'")
    return binary("or", negate(condition), then)


def conditional(condition: Term, then: Term, otherwise: Term) -> Term:
    expect(condition, LOGICAL, "'if'")
    kind = _common_kind(then, otherwise, "'then ... else'")
    return _parent(Conditional(condition.node, then.node, otherwise.node), kind, [condition, then, otherwise])


def total(terms: Sequence[Term]) -> Term:
    for term in terms:
        expect(term, NUMERIC, "sum()")
    return fold("+", terms if len(terms) > 1 or terms[0].kind == "number" else [constant(0), *terms])


def call(function: Literal["min", "max", "round"], terms: Sequence[Term]) -> Term:
    if function == "round" and len(terms) != 1:
        raise RuleError("round() takes one number.")
    for term in terms:
        expect(term, NUMERIC, f"{function}()")
    return _parent(Call(function, tuple(term.node for term in terms)), "number", terms)


def list_of(terms: Sequence[Term]) -> Term:
    items: list[str] = []
    for term in terms:
        if not isinstance(term.node, Constant) or term.kind not in ("text", "number"):
            raise RuleError('A list holds only texts and numbers, as in ["AM4", "AM5"].')
        items += as_items(term.node.value)
    return constant(tuple(items), "[...]")


def _common_kind(left: Term, right: Term, user: str) -> Kind:
    if left.kind == "missing" or left.kind == right.kind:
        return right.kind
    if right.kind == "missing":
        return left.kind
    if left.kind in NUMERIC and right.kind in NUMERIC:
        return "number"
    hint = " Use 'in' to look in a list." if "list" in (left.kind, right.kind) else ""
    raise RuleError(f"{user} needs two of a kind, but {left.describe()} and {right.describe()}.{hint}")


def _parent(node: Expression, kind: Kind, terms: Sequence[Term]) -> Term:
    depth, size, spread, each = 0, 1, 0, None
    for term in terms:
        depth, size, spread = max(depth, term.depth), size + term.size, spread + term.spread
        if each and term.each and term.each != each:
            raise RuleError(
                f"Units of {each} and of {term.each} cannot be paired. Use max(), min() or sum() on one."
            )
        each = each or term.each
    if depth >= TREE_DEPTH or size > TREE_NODES:
        raise RuleError("The expression is too large once its computed attributes are written out.")
    return Term(node, kind, "", depth + 1, size, each, spread)
