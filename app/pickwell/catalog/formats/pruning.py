"""Fits a definition to a shop that does not sell some of its categories."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from msgspec import structs

from pickwell.catalog.expression import Binary, Expression
from pickwell.catalog.formats.assembly import assemble, blank_parts
from pickwell.catalog.formats.definition import Definition, Origin
from pickwell.catalog.index import OPEN
from pickwell.catalog.lowering import source_of
from pickwell.catalog.measures import PartFormulas
from pickwell.catalog.model import Charge
from pickwell.catalog.parser import Parser
from pickwell.catalog.rulebook import ParsedRule, Rulebook, split_message
from pickwell.catalog.terms import RuleError
from pickwell.catalog.wording import listing


def without_categories(
    definition: Definition, origin: Origin, categories: Collection[str]
) -> tuple[Definition, list[str]]:
    """Drops their attributes and the rules about them, and says which.

    An optional attribute that other parts' rules count on stays, with "none" as its only value: without
    coolers on offer, a processor must still bring its own.
    """
    if not categories:
        return definition, []
    # An attribute may have stayed for the sake of a rule or formula that then had to go.
    pruned = definition
    while (further := _pruned(pruned, origin, categories)) != pruned:
        pruned = further
    notes = [f"No parts for {listing(categories, most=50)}."]
    for section in ("rules", "computed", "charges", "tables"):
        noun = "computed attributes" if section == "computed" else section
        if dropped := [id_ for id_ in getattr(definition, section) if id_ not in getattr(pruned, section)]:
            notes.append(f"So these {noun} are left out: {listing(dropped, most=50)}.")
    return pruned, [" ".join(notes)]


def _pruned(definition: Definition, origin: Origin, categories: Collection[str]) -> Definition:
    book = Rulebook(assemble(definition, origin, blank_parts(definition.columns)))
    absent = {id_ for id_, section in definition.attributes.items() if section.parts in categories}
    rules = [parsed.rule for parsed in book.rules if parsed.rule.require and not _idle(parsed, book, absent)]
    formulas = [*(rule.require for rule in rules), *(computed.formula for computed in book.product.computed)]
    formulas += [section.show_if for section in definition.attributes.values() if section.show_if]
    words = set(re.findall(r"(?<![\w.])\w+", " ".join(formulas)))
    attributes = {
        id_: section
        for id_, section in definition.attributes.items()
        if id_ not in absent or (section.may_be_empty and id_ in words)
    }
    kept = tuple(attribute for attribute in book.written.attributes if attribute.id in attributes)
    charges: list[Charge] = []
    for charge in book.written.charges:
        trial = Parser(replace(book.written, attributes=kept, charges=(*charges, charge)))
        charges += [charge] * _parses(trial.charge, len(charges))
    parser = Parser(replace(book.written, attributes=kept, charges=tuple(charges)))
    computed = {id_: section for id_, section in definition.computed.items() if _parses(parser.name, id_)}
    measured = PartFormulas(book.written)
    merits = [merit.id for merit in book.product.merits if measured.parse(merit.measures)[0] not in absent]
    return structs.replace(
        definition,
        attributes=attributes,
        computed={
            id_: structs.replace(section, limit=section.limit if section.limit in computed else None)
            for id_, section in computed.items()
        },
        rules={
            rule.id: definition.rules[rule.id]
            if all(_parses(parser.formula, figure) for figure in split_message(rule.message)[1])
            else structs.replace(definition.rules[rule.id], message=f"{rule.label}: this does not fit.")
            for rule in rules
            if _parses(parser.rule, rule.require)
        },
        charges={charge.id: definition.charges[charge.id] for charge in charges},
        tables={
            id_: table for id_, table in definition.tables.items() if set(table.scope) <= set(attributes)
        },
        performance=definition.performance if definition.performance in computed else None,
        merits={id_: definition.merits[id_] for id_ in merits},
        purposes={
            id_: structs.replace(
                purpose,
                weights={merit: weight for merit, weight in purpose.weights.items() if merit in merits},
                enough={merit: most for merit, most in purpose.enough.items() if merit in merits},
            )
            for id_, purpose in definition.purposes.items()
        },
        usual_prices={id_: formula for id_, formula in definition.usual_prices.items() if id_ not in absent},
        groups=[group for group in definition.groups if any(attribute.group == group for attribute in kept)],
    )


def _idle(parsed: ParsedRule, book: Rulebook, absent: set[str]) -> bool:
    """Whether a rule has nothing left to say about the parts that the shop does sell."""
    attributes = [source_of(variable) for variable in book.product.attributes]

    def only_absent(expression: Expression) -> bool:
        parts = {attributes[at].id for at in book.scope(expression) if attributes[at].category is not None}
        return bool(parts) and parts <= absent

    if not any(attributes[position].id in absent for position in parsed.scope):
        return False
    match parsed.expression:
        case Binary("<=", demand, _) | Binary(">=", _, demand) if only_absent(demand):
            return True
    left_out = [0 if attribute.id in absent else OPEN for attribute in attributes]
    return only_absent(parsed.expression) or parsed.check(left_out) == 1


def _parses(parse: Callable[[Any], object], text: str | int) -> bool:
    try:
        parse(text)
    except RuleError:
        return False
    return True
