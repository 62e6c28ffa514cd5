"""Parses a product's rules, formulas and charges. Computed attributes and totals are written out in place."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from pickwell.base import limits
from pickwell.catalog import terms
from pickwell.catalog.expression import Binary, Call, Conditional, Expression, Reference, rewritten
from pickwell.catalog.grammar import Reading
from pickwell.catalog.grids import applies_if, look_up
from pickwell.catalog.model import NONE_ID, Charge, Product
from pickwell.catalog.names import KEYWORDS, Names, unknown_name
from pickwell.catalog.properties import Kind, Properties
from pickwell.catalog.terms import RuleError, Term
from pickwell.catalog.units import ZERO

GRID = "grid"
TOTALS = ("price", "price_excl_vat")


class ParsedCharge(NamedTuple):
    amount: Term
    is_listed: Expression
    """Whether its grid, where that applies, has a price."""
    when_reads_total: bool


@dataclass
class _Scope:
    """What names mean in one charge, or outside all charges."""

    charges: int
    """How many of the charges `price` includes."""
    defers_totals: bool = False
    """Leaves each total as a reference without an attribute."""
    has_read_total: bool = False
    grid: Term | None = None
    computed: dict[str, Term] = field(default_factory=dict)
    unfinished: list[str] = field(default_factory=list)
    """The computed attributes that are being parsed, outermost first."""


class Parser(Names):
    def __init__(
        self, product: Product, properties: Properties | None = None, owned: Collection[tuple[str, str]] = ()
    ) -> None:
        super().__init__(product, properties or Properties(product), owned)
        self.terms_read = 0
        self._formulas = {computed.id: computed.formula for computed in product.computed}
        self._charges: list[ParsedCharge] = []
        self._scope = _Scope(len(product.charges))

    def rule(self, text: str) -> Expression:
        return self._whole(text, terms.LOGICAL, "A rule").node

    def formula(self, text: str) -> Expression:
        return self.term(text).node

    def term(self, text: str) -> Term:
        if len(text) > limits.RULE_CHARACTERS:
            raise RuleError(f"The expression is longer than {limits.RULE_CHARACTERS:,} characters.")
        term = Reading(self, text).whole()
        self.terms_read += term.size + term.spread
        return term

    def charge(self, position: int) -> ParsedCharge:
        """In a charge, `price` is the total of the values and of the charges before it."""
        while (before := len(self._charges)) <= position:
            charge, outer = self.product.charges[before], self._scope
            try:
                self._scope = _Scope(before)
                parsed = self._charge(charge)
                self._charges.append(self._without_owned(charge, parsed) if self.units.owned else parsed)
            finally:
                self._scope = outer
        return self._charges[position]

    def name(self, name: str) -> Term:
        scope = self._scope
        if name == GRID and scope.grid:
            return scope.grid
        if name in self.properties.written:
            return super().name(name)
        # A computed attribute may be called `price`, and read the total in its own formula.
        if name in self._formulas and not (name in TOTALS and name in scope.unfinished):
            return self._computed(name)
        if name in TOTALS:
            scope.has_read_total = True
            return Term(Reference("", name), "number") if scope.defers_totals else self._total(name)
        hint, written = "", self.properties.written
        if name.lower() in KEYWORDS:
            hint = f" Write {name.lower()!r}."
        elif name == NONE_ID or any(value.id == name for a in written.values() for value in a.values):
            hint = f' Put a value in quotes: "{name}".'
        raise unknown_name("name", name, [*written, *self._formulas, *TOTALS], hint)

    def _whole(self, text: str, kinds: tuple[Kind, ...], user: str) -> Term:
        term = self.term(text)
        terms.expect_whole(term)
        terms.expect(term, kinds, user)
        return term

    def _charge(self, charge: Charge) -> ParsedCharge:
        conditions = [] if charge.when is None else [self._whole(charge.when, terms.LOGICAL, "'when'")]
        is_listed, when_reads_total = terms.constant(True), self._scope.has_read_total
        if grid := charge.grid:
            texts = [text for text in (grid.down, grid.across) if text is not None]
            axes = [self._whole(text, (*terms.NUMERIC, "text"), "A grid") for text in texts]
            self._scope.grid, is_listed = look_up(grid, *axes)
            self.terms_read += sum(term.size + term.spread for term in (self._scope.grid, is_listed))
            conditions += applies_if(grid, axes, self.properties)
        amount = terms.call("round", [self._whole(charge.formula or GRID, terms.NUMERIC, "A charge")])
        if conditions:
            applies = terms.fold("and", conditions)
            amount = terms.conditional(applies, amount, terms.constant(0))
            is_listed = terms.implication(applies, is_listed)
        return ParsedCharge(amount, is_listed.node, when_reads_total)

    def _without_owned(self, charge: Charge, parsed: ParsedCharge) -> ParsedCharge:
        """Caps a discount at what the bought parts alone would earn. A surcharge stays."""
        # The totals leave owned parts out already, so they are put in last.
        self._scope = _Scope(self._scope.charges, defers_totals=True)
        amount, is_listed, _ = self._charge(charge)
        listed = Conditional(is_listed, amount.node, ZERO) if charge.grid else amount.node
        bought = rewritten(listed, lambda read: self.units.if_bought(read) if read.attribute else read)
        if bought == listed:
            return parsed
        bought = rewritten(bought, lambda read: read if read.attribute else self._total(read.property).node)
        whole = parsed.amount.node
        discount = Call("max", (whole, Call("min", (ZERO, bought))))
        earned = Conditional(Binary("<", whole, ZERO), discount, whole)
        return parsed._replace(amount=replace(parsed.amount, node=earned))

    def _computed(self, name: str) -> Term:
        parsed, unfinished = self._scope.computed, self._scope.unfinished
        if name in unfinished:
            cycle = " -> ".join([*unfinished[unfinished.index(name) :], name])
            raise RuleError(f"The computed attribute {name!r} depends on itself: {cycle}.")
        if name not in parsed:
            unfinished.append(name)
            try:
                terms.expect_whole(term := self.term(self._formulas[name]))
                parsed[name] = replace(term, source=name)
            except RuleError as error:
                error.details.setdefault("computed", name)
                raise
            finally:
                unfinished.pop()
        return parsed[name]

    def _total(self, name: str) -> Term:
        priced = [a.id for a in self.properties.written.values() if any(v.price != 0 for v in a.values)]
        lines = [self.reference(id_, "price") for id_ in priced]
        lines += [self.charge(position).amount for position in range(self._scope.charges)]
        price = self.call("sum", lines or [terms.constant(0)])
        if name == "price":
            return price
        # Whole factors keep the halves exact, so this agrees with `Product.without_vat`.
        share = 100 / (100 + Fraction(self.product.vat_percent))
        scaled = terms.binary("*", price, terms.constant(share.numerator))
        return terms.call("round", [terms.binary("/", scaled, terms.constant(share.denominator))])
