"""Finds interchangeable variables: those that can swap their values in any build, at no change in price."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pickwell.catalog.expression import Binary, Call, Constant, Expression, Reference, children
from pickwell.catalog.rulebook import Rulebook
from pickwell.catalog.stock import attributes_by_owner

MOST_GROUPS = 4
"""Of one category, after which no further one is looked for."""
_ANY_ORDER = ("+", "*", "and", "or", "min", "max")


class Twins(NamedTuple):
    variables: Sequence[int]
    under_any_rules: bool
    """Each rule treats them alike on its own, as a sum does, and not only together with its copies."""


def find_twins(rulebook: Rulebook, flagged: set[int]) -> list[Twins]:
    """The slots of each quantity, and attributes of one category that the rules treat alike.

    The rules in `flagged` leave notes, which are not swapped.
    """
    variables, product = rulebook.variables, rulebook.product
    found = [
        Twins(own, True) for own, role in zip(variables.of, variables.roles, strict=True) if role == "slot"
    ]
    tabled = {id_ for table in product.tables for id_ in table.scope}
    lists = [
        [
            variables.of[a][0]
            for a in sharing
            if variables.roles[a] == "choice" and variables.attributes[a].id not in tabled
        ]
        for sharing in attributes_by_owner(rulebook.written).values()
        if len(sharing) > 1
    ]
    if not lists:
        return found
    formulas = [amount.expression for amount in rulebook.charges]
    formulas += [rulebook.formulas[product.performance]] if product.performance else []
    readers = [
        *((rule.expression, {*rule.scope}, at in flagged) for at, rule in enumerate(rulebook.rules)),
        *((formula, {*rulebook.scope(formula)}, True) for formula in formulas),
    ]
    for candidates in lists:
        for _ in range(MOST_GROUPS):
            if len(candidates) < 2:
                break
            first, *others = candidates
            verdicts = {other: _swapped(rulebook, readers, first, other) for other in others}
            if twins := [other for other in others if verdicts[other] is not None]:
                found.append(Twins([first, *twins], all(verdicts[twin] for twin in twins)))
            candidates = [other for other in others if verdicts[other] is None]
    return found


def _swapped(
    rulebook: Rulebook, readers: Sequence[tuple[Expression, set[int], bool]], one: int, other: int
) -> bool | None:
    """`None` if swapping two variables changes the rules, or else whether it leaves each one as it is."""
    first, second = rulebook.product.attributes[one], rulebook.product.attributes[other]
    if first.values != second.values:
        return None
    swap, balance, is_each_kept = {first.id: second.id, second.id: first.id}, Counter[object](), True
    for expression, scope, must_stay in readers:
        if one in scope or other in scope:
            before, after = _shape(expression, {}), _shape(expression, swap)
            if before != after and must_stay:
                return None
            is_each_kept &= before == after
            balance[before] += 1
            balance[after] -= 1
    return None if any(balance.values()) else is_each_kept


def _shape(expression: Expression, renamed: Mapping[str, str]) -> object:
    """Equal for expressions that differ only in the order of operands where that does not matter."""
    match expression:
        case Constant():
            return expression
        case Reference(attribute, name):
            return Reference(renamed.get(attribute, attribute), name)
        case Binary(name) | Call(name) if name in (*_ANY_ORDER, "==", "!="):
            operands = _chained(expression, name) if name in _ANY_ORDER else children(expression)
            return name, frozenset(Counter(_shape(operand, renamed) for operand in operands).items())
        case Binary(name) | Call(name):
            return name, *(_shape(child, renamed) for child in children(expression))
    return type(expression), *(_shape(child, renamed) for child in children(expression))


def _chained(expression: Expression, operator: str) -> Iterator[Expression]:
    match expression:
        case Binary(name) | Call(name) if name == operator:
            for child in children(expression):
                yield from _chained(child, operator)
        case _:
            yield expression
