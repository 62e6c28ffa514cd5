"""The rules that follow from settings: the limits of quantities, `show_if`, and the edges of price grids."""

from collections.abc import Iterator, Mapping, Sequence

from pickwell.catalog.expression import Binary, Constant, Expression, Not, Reference, joined, references
from pickwell.catalog.lowering import Variable, source_of
from pickwell.catalog.model import Attribute, Rule
from pickwell.catalog.parser import Parser
from pickwell.catalog.properties import AMOUNT
from pickwell.catalog.units import is_filled
from pickwell.catalog.wording import listed

Implied = tuple[Rule, Expression]
"""The rule has no `require`, and its message has no figures."""


def implied_rules(parser: Parser, conditions: Mapping[str, Expression]) -> Iterator[Implied]:
    """`parser` reads a lowered product. `conditions` has each `show_if`, by attribute."""
    for attribute in parser.properties.written.values():
        shown, variables = conditions.get(attribute.id), parser.units.variables.get(attribute.id, [])
        if shown is not None:
            yield from _showing(attribute, shown, variables, _subjects(parser, shown))
        if variables:
            yield from _limits(attribute, shown, variables)
    for position, charge in enumerate(parser.product.charges):
        if charge.grid:
            is_listed = parser.charge(position).is_listed
            message = f"{charge.label} is not offered with this choice of {_subjects(parser, is_listed)}."
            yield Rule(f"{charge.id}.grid", "", message, label=charge.label), is_listed


def too_many(attribute: Attribute) -> Rule:
    return _rule(attribute, "max", f"{attribute.label}: there is room for {attribute.most_units:,} in all.")


def _rule(attribute: Attribute, setting: str, message: str) -> Rule:
    return Rule(f"{attribute.id}.{setting}", "", message, label=attribute.label, help=attribute.help)


def _subjects(parser: Parser, expression: Expression) -> str:
    """The labels of the attributes that it reads."""
    read = (parser.properties.attributes[reference.attribute] for reference in references(expression))
    return listed(list(dict.fromkeys(source_of(variable).label for variable in read))) or "options"


def _showing(
    attribute: Attribute, shown: Expression, variables: Sequence[Variable], subjects: str
) -> Iterator[Implied]:
    ids = [variable.id for variable in variables] or [attribute.id]
    message = f"{attribute.label} does not apply with this choice of {subjects}."
    empty = joined("and", [Binary("or", shown, Not(is_filled(id_))) for id_ in ids])
    yield _rule(attribute, "show_if", message), empty
    if attribute.kind in ("choice", "number") and not attribute.optional:
        message = f"{attribute.label} must be chosen with this choice of {subjects}."
        yield _rule(attribute, "show_if", message), Binary("or", Not(shown), is_filled(attribute.id))


def _limits(
    attribute: Attribute, shown: Expression | None, variables: Sequence[Variable]
) -> Iterator[Implied]:
    assert attribute.quantity is not None
    least, each, in_slots = attribute.quantity.least, attribute.most_of_one, variables[0].role == "slot"
    units = [is_filled(v.id) if in_slots else Reference(v.id, AMOUNT) for v in variables]
    if least:
        enough: Expression = Binary(">=", joined("+", units), Constant(least))
        if shown is not None:
            enough = Binary("or", Not(shown), enough)
        elif in_slots:
            # Slots are interchangeable, so requiring the first ones spares the search.
            enough = joined("and", units[:least])
        yield _rule(attribute, "min", f"{attribute.label}: choose at least {least:,}."), enough
    if not in_slots and each * len(variables) > attribute.most_units:
        yield too_many(attribute), Binary("<=", joined("+", units), Constant(attribute.most_units))
    if in_slots and each < len(variables):
        ids = [Reference(variable.id, "id") for variable in variables]
        # A filled slot has fewer than `each` equals before it.
        twins = ([Binary("==", id_, other) for other in ids[:slot]] for slot, id_ in enumerate(ids))
        spread = [
            Binary("or", Not(units[slot]), Binary("<", joined("+", earlier), Constant(each)))
            for slot, earlier in enumerate(twins)
            if slot >= each
        ]
        message = f"{attribute.label}: choose at most {each:,} of each."
        yield _rule(attribute, "max_each", message), joined("and", spread)
