"""A product's rules, formulas and messages, parsed once and ready to evaluate."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pickwell.catalog.evaluator import Build, Evaluator
from pickwell.catalog.expression import Expression, references
from pickwell.catalog.model import Product, Property, Rule
from pickwell.catalog.parser import TOTALS, Parser
from pickwell.catalog.properties import Properties
from pickwell.catalog.terms import RuleError

FIGURE = re.compile(r"\{([^{}]*)\}")

PublicColumns = dict[str | None, frozenset[str]]


@dataclass(frozen=True, slots=True)
class ParsedRule:
    rule: Rule
    expression: Expression
    scope: tuple[int, ...]
    """The positions of the attributes that it reads, ascending."""
    check: Callable[[Build], float]
    """1.0 if the rule holds, 0.0 if it fails, NaN if a missing spec or open attribute leaves it undecided."""
    explain: Callable[[Build], str]
    """The rule's message with this build's figures."""


class Rulebook:
    """Raises `RuleError` if the product has a faulty rule; products from the readers have none."""

    def __init__(self, product: Product) -> None:
        self.product = product
        self.properties = Properties(product)
        self.parser = Parser(product, self.properties)
        self.evaluator = Evaluator(product, self.properties)
        self._positions = {attribute.id: position for position, attribute in enumerate(product.attributes)}
        self.formulas = {computed.id: self.parser.name(computed.id).node for computed in product.computed}
        self.rules = [self._parse(rule) for rule in product.rules]
        self._readers = {id_: self.evaluator.reader(formula) for id_, formula in self.formulas.items()}

    def computed(self, build: Build) -> dict[str, Property]:
        """Every computed attribute of a build; `None` where a spec is missing."""
        return {id_: read(build) for id_, read in self._readers.items()}

    def scope(self, expression: Expression) -> tuple[int, ...]:
        return tuple(sorted({self._positions[reference.attribute] for reference in references(expression)}))

    def _parse(self, rule: Rule) -> ParsedRule:
        expression = self.parser.rule(rule.require)
        check = self.evaluator.compile(expression)
        return ParsedRule(rule, expression, self.scope(expression), check, self._message(rule.message))

    def _message(self, text: str) -> Callable[[Build], str]:
        words, sources = split_message(text)
        figures = [self._figure(source.strip()) for source in sources]
        return lambda build: "".join(
            [words[0], *(figure(build) + word for figure, word in zip(figures, words[1:], strict=True))]
        )

    def _figure(self, source: str) -> Callable[[Build], str]:
        # Shoppers know a part by its name, not by its SKU.
        shown = f"{source}.label" if source in self._positions else source
        read = self.evaluator.reader(self.parser.formula(shown))
        money = [*TOTALS, *(computed.id for computed in self.product.computed if computed.unit == "money")]
        if source in money or source.removesuffix(".price") in self._positions.keys() - {source}:
            return lambda build: self._show_money(read(build))
        return lambda build: show(read(build))

    def _show_money(self, amount: Property) -> str:
        return self.product.show_price(round(amount)) if isinstance(amount, int | float) else show(amount)


def public_columns(product: Product) -> PublicColumns:
    """By category, the columns that the product shows, reads or declares. The others may hold costs.

    Under `None` stand the properties of answers, all of which the product itself wrote.
    """
    parser, attributes = Parser(product), {attribute.id: attribute for attribute in product.attributes}
    public: dict[str | None, set[str]] = {attribute.category: set() for attribute in product.attributes}
    for attribute in product.attributes:
        public[attribute.category].update(spec.property for spec in attribute.specs)
        if attribute.category is None:
            public[None].update(*(value.properties for value in attribute.values))
        else:
            public[attribute.category].update(product.published.get(attribute.category, ()))
    expressions = [parser.name(computed.id).node for computed in product.computed]
    for rule in product.rules:
        expressions += [parser.rule(rule.require), *map(parser.formula, split_message(rule.message)[1])]
    for reference in (reference for expression in expressions for reference in references(expression)):
        public[attributes[reference.attribute].category].add(reference.property)
    return {category: frozenset(names) for category, names in public.items()}


def split_message(text: str) -> tuple[list[str], list[str]]:
    """The words around the `{figures}`, and the figures between them."""
    pieces = FIGURE.split(text)
    if any("{" in words or "}" in words for words in pieces[::2]):
        raise RuleError("A brace in the message is not matched. Write figures as {cpu.socket}.")
    return pieces[::2], pieces[1::2]


def show(spec: Property) -> str:
    """A spec as it reads in a sentence."""
    if spec is None:
        return "unknown"
    if isinstance(spec, bool):
        return "yes" if spec else "no"
    if isinstance(spec, tuple):
        return ", ".join(spec) or "none"
    return spec if isinstance(spec, str) else f"{round(spec, 2):.15g}"
