"""A product's rules, formulas and messages, parsed once and ready to evaluate."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, partial

from pickwell.catalog.evaluator import Build, Evaluator
from pickwell.catalog.expression import Expression, Reference, references, walk
from pickwell.catalog.implied import implied_rules
from pickwell.catalog.lowering import Variables, as_written, lower, source_of, times
from pickwell.catalog.model import Charge, Product, Property, Rule
from pickwell.catalog.parser import TOTALS, Parser
from pickwell.catalog.properties import Properties
from pickwell.catalog.terms import RuleError
from pickwell.catalog.units import of_unit

FIGURE = re.compile(r"\{([^{}]*)\}")
SENTENCE_END = re.compile(r"(?<=[.!?]) +")
PRICE = re.compile(r"(?:(?:sum|min|max)\s*\(\s*)?(?:\w+|\*)\.price\s*\)?")
ABOUT_EVERY_UNIT = re.compile(r"\ball\s*\(")

PublicColumns = dict[str | None, frozenset[str]]


@dataclass(frozen=True, slots=True)
class ParsedRule:
    rule: Rule
    expression: Expression
    scope: tuple[int, ...]
    """The positions of the variables that it reads, ascending."""
    check: Callable[[Build], float]
    """1.0 if the rule holds, 0.0 if it fails, NaN if a missing spec or open attribute leaves it undecided."""
    explain: Callable[[Build], str]
    """The rule's message with this build's figures."""


@dataclass(frozen=True, slots=True)
class CompiledCharge:
    charge: Charge
    expression: Expression
    of: Callable[[Build], float]
    """Whole minor units, or NaN."""


class Rulebook:
    """Over the lowered product. Raises `RuleError` for a faulty rule; products from the readers have none."""

    def __init__(
        self, product: Product, owned: Collection[tuple[str, str]] = (), unowned: "Rulebook | None" = None
    ) -> None:
        """`owned` has the shopper's parts, by attribute and id. They earn no discount.

        The rulebook of the `unowned` product lends what it has read of the parts.
        """
        self.written = as_written(product)
        self.product = product = lower(product)
        self.variables = Variables(self.written.attributes)
        self.properties: Properties = Properties(product, unowned.properties if unowned else None)
        self.parser = parser = Parser(product, self.properties, owned)
        owning = (
            variable.id for variable in product.attributes if source_of(variable).id in parser.units.owned
        )
        self._changed = {Reference(id_, name) for id_ in owning for name in ("price", "lead_days")}
        """The columns that read otherwise for the owned parts."""
        self.evaluator: Evaluator = (
            unowned.evaluator.revised(self.properties, self._changed)
            if unowned
            else Evaluator(product, self.properties)
        )
        self._money = {*TOTALS, *(computed.id for computed in product.computed if computed.unit == "money")}
        self.formulas = {computed.id: parser.name(computed.id).node for computed in product.computed}
        self._readers = {id_: self.evaluator.reader(formula) for id_, formula in self.formulas.items()}
        amounts = [parser.charge(position).amount.node for position in range(len(product.charges))]
        self.charges = [
            CompiledCharge(charge, amount, self.evaluator.compile(amount))
            for charge, amount in zip(product.charges, amounts, strict=True)
        ]
        conditions = {a.id: parser.rule(a.show_if) for a in self.written.attributes if a.show_if is not None}
        self.shown = {id_: self.evaluator.compile(condition) for id_, condition in conditions.items()}
        """By attribute: its `show_if`, which gives 1.0, 0.0 or NaN."""
        self.rules = [self._parsed(rule, parser.rule(rule.require)) for rule in product.rules]
        """The product's own, and then those that its settings imply."""
        self.rules += [self._parsed(*implied) for implied in implied_rules(parser, conditions)]

    def computed(self, build: Build) -> dict[str, Property]:
        """Every computed attribute of a build; `None` where a spec is missing."""
        return {id_: read(build) for id_, read in self._readers.items()}

    def hidden(self, build: Build) -> set[str]:
        return {id_ for id_, is_shown in self.shown.items() if is_shown(build) == 0}

    def scope(self, expression: Expression) -> tuple[int, ...]:
        read = {node.attribute for node in walk(expression) if isinstance(node, Reference)}
        return tuple(sorted(self.evaluator.positions[attribute] for attribute in read))

    def reads_alike(self, expression: Expression, unowned: Expression) -> bool:
        """Whether it gives every build the result that the product without owned parts gives."""
        return expression == unowned and self._changed.isdisjoint(references(expression))

    def _parsed(self, rule: Rule, expression: Expression) -> ParsedRule:
        # No function here refers to `self`, so that a replaced rulebook is freed at once.
        evaluator = self.evaluator
        compiled: list[Callable[[Build], float]] = []

        def check(build: Build) -> float:
            # Compiled on first use: of thousands of rules, few are ever evaluated this way.
            if not compiled:
                compiled.append(evaluator.compile(expression))
            return compiled[0](build)

        words, sources = split_message(rule.message) if rule.require else ([rule.message], [])
        blames = check if ABOUT_EVERY_UNIT.search(rule.require) else None
        figures = [self._figure(source.strip(), blames) for source in sources]

        def explain(build: Build) -> str:
            shown = [figure(build) for figure in figures]
            text = "".join([words[0], *map(str.__add__, shown, words[1:])])
            if rule.severity == "warning" and show(None) in shown:
                # A warning reads better without the sentences whose figures are unknown.
                kept = [sentence for sentence in SENTENCE_END.split(text) if show(None) not in sentence]
                return " ".join([f"{rule.label or rule.id}:", *kept]) if kept else text
            return text

        return ParsedRule(rule, expression, self.scope(expression), check, explain)

    def _figure(self, source: str, blames: Callable[[Build], float] | None) -> Callable[[Build], str]:
        """Shows a `{figure}`. Given the rule's check as `blames`, it names only the units that fail it."""
        # Shoppers know a part by its name, not by its SKU.
        named = self.properties.written.get(source)
        term = self.parser.term(f"{source}.label" if named and named.values else source)
        is_money, evaluator = source in self._money or PRICE.fullmatch(source), self.evaluator
        shown = partial(_show_money, self.product) if is_money else show
        if term.each is None:
            read = evaluator.reader(term.node)
            return lambda build: shown(read(build))
        variables = self.parser.units.variables[term.each]
        positions = [evaluator.positions[variable.id] for variable in variables]
        reader = cache(lambda place: evaluator.reader(of_unit(term.node, variables[place])))

        def is_to_blame(build: Build, place: int) -> bool:
            alone = list(build)
            for position in positions:
                alone[position] *= position == positions[place]
            return blames is not None and blames(alone) == 0

        def of_units(build: Build) -> str:
            filled = [place for place, position in enumerate(positions) if build[position] > 0]
            counts: dict[str, int] = {}
            for place in [place for place in filled if is_to_blame(build, place)] or filled:
                text = shown(reader(place)(build))
                units = build[positions[place]] if variables[place].role == "count" else 1
                counts[text] = counts.get(text, 0) + units
            return (
                ", ".join(times(count, text) if named else text for text, count in counts.items()) or "none"
            )

        return of_units


def _show_money(product: Product, amount: Property) -> str:
    return product.show_price(round(amount)) if isinstance(amount, int | float) else show(amount)


def public_columns(product: Product) -> PublicColumns:
    """By category, the columns that the product shows, reads or declares. The others may hold costs.

    Under `None` stand the properties of answers, all of which the product itself wrote.
    """
    product = as_written(product)
    parser, attributes = Parser(product), {attribute.id: attribute for attribute in product.attributes}
    public: dict[str | None, set[str]] = {attribute.category: set() for attribute in product.attributes}
    for attribute in product.attributes:
        public[attribute.category].update(spec.property for spec in attribute.specs)
        if attribute.category is None:
            public[None].update(*(value.properties for value in attribute.values))
        else:
            public[attribute.category].update(product.published.get(attribute.category, ()))
    expressions = [parser.name(computed.id).node for computed in product.computed]
    expressions += [parser.charge(position).amount.node for position in range(len(product.charges))]
    expressions += [parser.rule(a.show_if) for a in product.attributes if a.show_if is not None]
    for rule in product.rules if public.keys() - {None} else ():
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
