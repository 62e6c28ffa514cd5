"""The syntax tree of rules and formulas.

Logic has three values. A missing spec is unknown, and so is arithmetic or a comparison on it;
`and`, `or` and `if` follow Kleene, so `false and unknown` is false. Only a false rule fails.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeVar

from pickwell.catalog.model import Property

Operator = Literal["+", "-", "*", "/", "^", "==", "!=", "<", "<=", ">", ">=", "in", "and", "or"]
Tree = TypeVar("Tree")


@dataclass(frozen=True, slots=True)
class Constant:
    value: Property


@dataclass(frozen=True, slots=True)
class Reference:
    """`cpu.socket`. A bare `cpu` is `cpu.id`; `label`, `price` and `lead_days` are properties too."""

    attribute: str
    property: str


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class Binary:
    """`sum(a, b)` parses to `a + b`, and `if a then b` to `not a or b`."""

    operator: Operator
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True, slots=True)
class Conditional:
    """`if condition then a else b`, with a result of any type."""

    condition: "Expression"
    then: "Expression"
    otherwise: "Expression"


@dataclass(frozen=True, slots=True)
class Call:
    function: Literal["min", "max", "round"]
    arguments: tuple["Expression", ...]


Expression = Constant | Reference | Not | Binary | Conditional | Call


def children(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Not(operand):
            return (operand,)
        case Binary(_, left, right):
            return (left, right)
        case Conditional(condition, then, otherwise):
            return (condition, then, otherwise)
        case Call(_, arguments):
            return arguments
    return ()


def balanced(join: Callable[[Tree, Tree], Tree], operands: Sequence[Tree]) -> Tree:
    """Joins them by halves, so that a sum over many attributes stays shallow."""
    if len(operands) == 1:
        return operands[0]
    middle = (len(operands) + 1) // 2
    return join(balanced(join, operands[:middle]), balanced(join, operands[middle:]))


def joined(operator: Operator, operands: Sequence[Expression]) -> Expression:
    return balanced(partial(Binary, operator), operands)


def rewritten(expression: Expression, read: Callable[[Reference], Expression]) -> Expression:
    """With each reference replaced by what `read` gives for it."""
    match expression:
        case Reference():
            return read(expression)
        case Not(operand):
            return Not(rewritten(operand, read))
        case Binary(operator, left, right):
            return Binary(operator, rewritten(left, read), rewritten(right, read))
        case Conditional():
            return Conditional(*(rewritten(child, read) for child in children(expression)))
        case Call(function, arguments):
            return Call(function, tuple(rewritten(argument, read) for argument in arguments))
    return expression


def walk(expression: Expression) -> Iterator[Expression]:
    """Every node, parents first, from left to right."""
    pending = [expression]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(children(node)))


def references(expression: Expression) -> list[Reference]:
    """The properties that an expression reads, each once, in reading order."""
    return list(dict.fromkeys(node for node in walk(expression) if isinstance(node, Reference)))
