"""What the rules reveal about the columns that they read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pickwell.catalog.expression import Binary, Call, Conditional, Constant, Expression, Not, Reference, walk
from pickwell.catalog.formats.definition import ColumnType
from pickwell.catalog.model import Product
from pickwell.catalog.properties import as_items, kind_of
from pickwell.catalog.stock import owner

Field = tuple[str, str]
"""A category, or an attribute that has none, and a property."""


@dataclass(slots=True)
class Usage:
    types: dict[Field, ColumnType] = field(default_factory=dict)
    """Every field that is read, with the type that its place in a rule calls for."""
    texts: dict[Field, list[str]] = field(default_factory=dict)
    """The texts in rules that a field is compared with."""
    links: dict[Field, set[Field]] = field(default_factory=dict)
    """The fields that a field is compared with."""

    def group(self, start: Field) -> list[Field]:
        """The fields whose texts have to be spelt like this one's."""
        found, pending = {start}, [start]
        while pending:
            new = self.links.get(pending.pop(), set()) - found
            found |= new
            pending += new
        return sorted(found)


def owners_of(product: Product) -> dict[str, str]:
    """The first half of a `Field`, by attribute."""
    return {attribute.id: owner(attribute.id, attribute.category) for attribute in product.attributes}


def usage_of(product: Product, rules: Iterable[Expression], formulas: Iterable[Expression]) -> Usage:
    usage, owners = Usage(), owners_of(product)

    def place(reference: Reference) -> Field:
        return owners[reference.attribute], reference.property

    def demand(type_: ColumnType, *operands: Expression) -> None:
        for operand in operands:
            if isinstance(operand, Reference) and usage.types.get(place(operand), "any") == "any":
                usage.types[place(operand)] = type_

    def compare(operand: Expression, other: Expression) -> None:
        if isinstance(operand, Reference) and isinstance(other, Reference):
            usage.links.setdefault(place(operand), set()).add(place(other))
        elif isinstance(operand, Reference) and isinstance(other, Constant):
            texts = as_items(other.value) if isinstance(other.value, str | tuple) else ()
            usage.texts.setdefault(place(operand), []).extend(texts)

    rules = list(rules)
    demand("yes/no", *rules)
    for node in (node for expression in (*rules, *formulas) for node in walk(expression)):
        match node:
            case Binary("in" | "==" | "!=" as operator, left, right):
                compare(left, right)
                compare(right, left)
                if operator == "in":
                    demand("list", right)
                elif isinstance(right, Constant) and (kind := kind_of(right.value)) != "missing":
                    demand(kind, left)
            case Binary(operator, left, right):
                demand("yes/no" if operator in ("and", "or") else "number", left, right)
            case Not(operand) | Conditional(operand):
                demand("yes/no", operand)
            case Call(_, arguments):
                demand("number", *arguments)
            case Reference():
                demand("any", node)
    return usage
