"""What a catalogue lacks as a whole: columns that rules read and no part fills, and what follows from that.

The owner hears of these once. A shopper gets one line, and no question that the shop cannot act on.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from math import prod

import numpy as np

from pickwell.catalog.expression import (
    Binary,
    Conditional,
    Constant,
    Expression,
    Not,
    Reference,
    children,
    references,
)
from pickwell.catalog.lowering import Variable
from pickwell.catalog.model import Attribute, Property
from pickwell.catalog.parser import Parser
from pickwell.catalog.properties import AMOUNT, Properties, read_property
from pickwell.catalog.rulebook import ParsedRule, Rulebook

TRIED_COMBINATIONS = 100_000

CONSEQUENCES = (
    "Parts that do not fit together could be sold",
    "Shoppers may not get what they ask for",
    "Shoppers miss some advice",
)
"""Of a rule that cannot be checked, the gravest first."""

Results = frozenset[float]
"""The truth values that an expression can take. A known figure counts as both true and false."""
FALSE, UNKNOWN, TRUE = 0.0, 0.5, 1.0
_KNOWN, _NEVER_KNOWN = frozenset({FALSE, TRUE}), frozenset({UNKNOWN})


class Gaps:
    """Reads the rules as they were written, where a quantity is still one attribute."""

    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook, self._blanks = rulebook, dict[Reference, bool]()
        self.product = product = rulebook.written
        is_plain = product is rulebook.product
        self.parser = (
            rulebook.parser if is_plain else Parser(product, Properties(product, rulebook.properties))
        )
        self.conditions = [
            parsed.expression if is_plain else self.parser.rule(rule.require)
            for rule, parsed in zip(product.rules, rulebook.rules, strict=False)
        ]

    @cached_property
    def rules(self) -> frozenset[int]:
        """The positions of the rules that a missing column keeps from ever failing, or from ever passing."""
        results = map(self._results, self.conditions)
        return frozenset(at for at, own in enumerate(results) if UNKNOWN in own and not own >= _KNOWN)

    @cached_property
    def figures(self) -> frozenset[str]:
        """The computed attributes that are never known."""
        ids = (computed.id for computed in self.product.computed)
        return frozenset(id_ for id_ in ids if self._results(self.parser.name(id_).node) == _NEVER_KNOWN)

    @cached_property
    def questions(self) -> frozenset[str]:
        """Questions that a missing column makes pointless: no answer to them could break any rule."""
        book = self._rulebook
        product = book.product
        # The question that decides the main purpose shapes the advice, with or without rules.
        asked = {r.attribute for p in product.purposes for r in references(book.parser.rule(p.when))}
        kept = {*[a.id for a in product.attributes if a.id in asked][:1]}
        kept.update(*(table.scope for table in product.tables))
        kept.update(r.attribute for charge in book.charges for r in references(charge.expression))
        return frozenset(
            attribute.id
            for at in {at for rule in self.rules for at in book.rules[rule].scope}
            if _is_free_question(attribute := product.attributes[at])
            and attribute.id not in kept
            and not any(at in parsed.scope and self._can_fail(parsed) for parsed in book.rules)
        )

    @cached_property
    def left_out(self) -> frozenset[str]:
        """The attributes that a page does not show: those questions, and rows with nothing but "none"."""
        attributes = self.product.attributes
        return self.questions | {a.id for a in attributes if len(a.values) == 1 and a.starts_with_none}

    def consequence(self, rule: int) -> int:
        """A place in `CONSEQUENCES`."""
        if self.product.rules[rule].severity != "error":
            return 2
        return int(any(a.about_shopper and a.id in self._subjects[rule] for a in self.product.attributes))

    @cached_property
    def gravest_first(self) -> list[int]:
        """The `rules` by consequence, and then by how likely a build is to break one unnoticed."""
        optional = {a.id for a in self.product.attributes if a.starts_with_none or a.may_be_left_out}
        optional |= {a.id for a in self.product.attributes if a.quantity and not a.quantity.least}
        checked = (at for at in range(len(self.conditions)) if at not in self.rules)
        matched = {self._subjects[at] for at in checked if self.consequence(at) == 0}

        def order(at: int) -> tuple[int, bool, bool, int]:
            subjects = self._subjects[at]
            # Parts that pass another rule together mostly fit, and only some builds have an optional part.
            return self.consequence(at), subjects in matched, not optional.isdisjoint(subjects), at

        return sorted(self.rules, key=order)

    @cached_property
    def _subjects(self) -> list[frozenset[str]]:
        return [frozenset(r.attribute for r in references(condition)) for condition in self.conditions]

    def blanks(self, expression: Expression) -> list[Reference]:
        """The specs that it reads and no part gives."""
        return list(filter(self._is_blank, references(expression)))

    def specs(self, reference: Reference) -> Iterator[Property]:
        """The spec of each value but "none"."""
        attribute, name = self.parser.properties.attributes[reference.attribute], reference.property
        if attribute.values and name != AMOUNT:
            kind = self.parser.properties.kinds(attribute.id).get(name, "missing")
            for value in islice(attribute.values, attribute.starts_with_none, None):
                yield read_property(value, name, kind)

    def _is_blank(self, reference: Reference) -> bool:
        if reference not in self._blanks:
            specs = self.specs(reference)
            self._blanks[reference] = next(specs, True) is None and all(spec is None for spec in specs)
        return self._blanks[reference]

    def _results(self, expression: Expression) -> Results:
        operands = [self._results(child) for child in children(expression)]
        match expression:
            case Constant(None):
                return _NEVER_KNOWN
            case Constant(bool() as truth):
                return frozenset({float(truth)})
            case Reference(_, "id"):
                return _KNOWN
            case Reference():
                return _NEVER_KNOWN if self._is_blank(expression) else _KNOWN
            case Not():
                return frozenset(TRUE - result for result in operands[0])
            case Binary("and" | "or" as operator):
                join = min if operator == "and" else max
                return frozenset(join(left, right) for left in operands[0] for right in operands[1])
            case Conditional() if operands[0] != _NEVER_KNOWN:
                return operands[1] | operands[2]
        return _NEVER_KNOWN if _NEVER_KNOWN in operands else _KNOWN

    def _can_fail(self, parsed: ParsedRule) -> bool:
        sizes = [len(self._rulebook.product.attributes[at].values) for at in parsed.scope]
        if prod(sizes) > TRIED_COMBINATIONS or len(sizes) > 16:
            return not parsed.rule.require or FALSE in self._results(self.parser.rule(parsed.rule.require))
        everything = dict(zip(parsed.scope, np.ix_(*map(np.arange, sizes)), strict=True))
        grid = self._rulebook.evaluator.grid
        fails = grid(parsed.expression, everything) == 0
        # Implied rules, such as a quantity's minimum, leave some combinations out.
        for implied in self._rulebook.rules:
            if implied is not parsed and not implied.rule.require and set(implied.scope) <= set(parsed.scope):
                fails = fails & (grid(implied.expression, everything) != 0)
        return bool(fails.any())


def _is_free_question(attribute: Attribute) -> bool:
    is_free = all(value.price == 0 and value.shop_id is None for value in attribute.values)
    return attribute.about_shopper and is_free and not isinstance(attribute, Variable)
