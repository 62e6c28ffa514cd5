"""What the attributes, properties and functions in a rule stand for."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

from pickwell.base import limits
from pickwell.catalog import terms
from pickwell.catalog.expression import Constant, Reference
from pickwell.catalog.model import NONE_ID, Product
from pickwell.catalog.properties import AMOUNT, Properties, as_items
from pickwell.catalog.terms import RuleError, Term, UnknownPropertyError
from pickwell.catalog.units import Fold, Units
from pickwell.catalog.wording import did_you_mean, listing, quoted

NAME = re.compile(r"[^\W\d]\w*")
KEYWORDS = frozenset({"if", "then", "else", "and", "or", "not", "in", "true", "false"})


class Names:
    """Over a lowered product, the terms read its variables. Every fault is a `RuleError`."""

    def __init__(self, product: Product, properties: Properties, owned: Collection[tuple[str, str]]) -> None:
        self.product, self.properties = product, properties
        self.units = Units(product, properties, owned)
        self.tests: dict[tuple[str, ...], Term] = {}
        """By its tokens, each test for a value, as thousands of rules may repeat a few of them."""
        self.is_importing = False
        """Refuses also what a stored product may hold, which has to open."""
        self._answers: dict[str, dict[str, None]] = {}
        self._nesting = 0

    def name(self, name: str) -> Term:
        """A bare attribute. `Parser` adds the other names."""
        if self.properties.written[name].number:
            return Term(Reference(name, AMOUNT), "number", name)
        return self.reference(name, "id", name)

    def length(self, name: str) -> Term:
        texts = [id_ for id_, attribute in self.properties.written.items() if attribute.kind == "text"]
        if name not in texts:
            raise unknown_name("text attribute", name, texts)
        return Term(Reference(name, AMOUNT), "number", f"length({name})")

    def reference(self, attribute: str, name: str, source: str = "") -> Term:
        if (written := self.properties.written.get(attribute)) is None:
            raise unknown_name("attribute", attribute, self.properties.written)
        if written.kind in ("number", "text"):
            usage = attribute if written.number else f"length({attribute})"
            raise RuleError(f"{attribute} is a {written.kind}, which a rule reads as {usage}.")
        kinds = self.properties.kinds(attribute)
        if name not in kinds:
            hint = ""
            if any(value.id == name for value in written.values):
                test = f'{attribute} == "{name}"'
                hint = f" For that value, write {f'count({test})' if written.quantity else test}."
            raise unknown_name("property", f"{attribute}.{name}", [f"{attribute}.{k}" for k in kinds], hint)
        each = attribute if written.quantity else None
        return Term(Reference(attribute, name), kinds[name], source or f"{attribute}.{name}", each=each)

    def everywhere(self, name: str) -> list[Term]:
        """`*.name`."""
        found = [self.reference(attribute, name) for attribute in self.properties.having(name)]
        if not found and name != "lead_days":
            known = {known for id_ in self.properties.written for known in self.properties.kinds(id_)}
            raise unknown_name("property", name, sorted(known))
        return found or [terms.constant(None)]

    def check_answer(self, left: Term, right: Term) -> None:
        """A misspelt answer would silently switch a rule off. Parts come and go, so their ids may dangle."""
        if isinstance(left.node, Reference) and left.node.property == "id" and not left.spread:
            attribute = self.properties.written[left.node.attribute]
            if attribute.category is None and isinstance(right.node, Constant):
                if attribute.id not in self._answers:
                    self._answers[attribute.id] = dict.fromkeys(value.id for value in attribute.values)
                for answer in as_items(right.node.value):
                    if answer not in self._answers[attribute.id] and answer != NONE_ID:
                        raise unknown_name(f"{attribute.id} value", answer, self._answers[attribute.id])

    def membership(self, left: Term, right: Term) -> Term:
        """`left in right`, where a bare quantity stands for the values of which it has units."""
        if right.each is None or right.source != right.each:
            if self.is_importing:
                self.check_answer(right, left)
            return terms.binary("in", left, right)
        terms.expect(left, ("text", "list", "number", "missing"), "'in'")
        if left.each or (left.kind == "list" and not isinstance(left.node, Constant)):
            return self._has_all(right.each, left)
        if not isinstance(left.node, Constant):
            return self.units.fold("any", terms.binary("in" if left.kind == "number" else "==", left, right))
        if NONE_ID in (ids := as_items(left.node.value)):
            raise RuleError(f'{right.each} has no value "{NONE_ID}". Write count({right.each}) == 0.')
        self.check_answer(right, left)
        return terms.fold("and", [self.units.has(right.each, id_) for id_ in ids] or [terms.constant(True)])

    def call(self, function: str, arguments: list[Term]) -> Term:
        if function == "round":
            return terms.call("round", arguments)
        if function in ("sum", "min", "max"):
            for term in arguments:
                terms.expect(term, terms.NUMERIC, f"{function}()")
            wholes = [self.units.fold(cast(Fold, function), t) if t.each else t for t in arguments]
            if function == "sum":
                return terms.total(wholes)
            is_done = len(wholes) == 1 and arguments[0].each
            return wholes[0] if is_done else terms.call("min" if function == "min" else "max", wholes)
        if len(arguments) != 1 or (each := (term := arguments[0]).each) is None:
            raise RuleError(f"{function}() takes one expression about an attribute that has 'max'.")
        if function == "count" and term.source == each:
            term = replace(terms.constant(True), each=each)
        if function != "same":
            terms.expect(term, terms.LOGICAL, f"{function}()")
        return self.units.fold("sum" if function == "count" else cast(Fold, function), term)

    def _has_all(self, quantity: str, spec: Term) -> Term:
        """Whether the quantity has every value that the spec names."""
        if not isinstance(spec.node, Reference):
            raise RuleError(f"Before 'in {quantity}', write one spec or a list of ids.")
        cells = self.properties.column(spec.node.attribute, spec.node.property)
        tests = [
            terms.implication(terms.binary("in", terms.constant(id_), spec), self.units.has(quantity, id_))
            for id_ in dict.fromkeys(id_ for cell in cells for id_ in as_items(cell))
        ]
        return terms.fold("and", tests or [terms.binary("==", spec, spec)])

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Counts levels here, as a computed attribute's formula nests within the rule that names it."""
        if self._nesting >= limits.RULE_DEPTH:
            raise RuleError(f"The expression nests more than {limits.RULE_DEPTH} levels deep.")
        self._nesting += 1
        try:
            yield
        finally:
            self._nesting -= 1


def unknown_name(what: str, name: str, known: Iterable[str], hint: str = "") -> RuleError:
    known = list(known)
    if not hint and any(id_.startswith((f"{name}-", f"{name} ")) for id_ in known) and "value" not in what:
        hint = " A rule can read only ids of letters, digits and _."
    choices = f" Known: {listing(known)}." if known else ""
    error = UnknownPropertyError if what == "property" else RuleError
    return error(f"Unknown {what} {quoted(name)}.{hint or did_you_mean(name, known) or choices}")
