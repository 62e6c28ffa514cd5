"""Reads the rule language into syntax trees. Rules are data: nothing here runs them.

expression  = "if" expression "then" expression ["else" expression] | or
or, and, not, comparison (== != < <= > >= in, not in), + -, * /, unary minus, ^: loosest first
atom        = number | "text" | true | false | [list] | attribute[.property] | computed id
            | function(arguments, *.property) | (expression)

Over a lowered product, the result reads its variables.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, cast

from pickwell.base import limits
from pickwell.base.errors import SHOWN_CHARACTERS, nearest
from pickwell.catalog import terms
from pickwell.catalog.expression import (
    Binary,
    Call,
    Conditional,
    Constant,
    Expression,
    Operator,
    Reference,
    rewritten,
)
from pickwell.catalog.grids import look_up
from pickwell.catalog.model import NONE_ID, Charge, Product
from pickwell.catalog.properties import AMOUNT, Kind, Properties, as_items
from pickwell.catalog.terms import RuleError, Term, UnknownPropertyError
from pickwell.catalog.units import ZERO, Fold, Units, is_filled

NAME = re.compile(r"[^\W\d]\w*")
TOKEN = re.compile(r"""[0-9]+(?:\.[0-9]+)?|\w+|"[^"]*"|'[^']*'|[=!<>]=|\S""")
KEYWORDS = frozenset({"if", "then", "else", "and", "or", "not", "in", "true", "false"})
FUNCTIONS = ("sum", "min", "max", "round", "count", "all", "any", "same", "length")
GRID = "grid"
TOTALS = ("price", "price_excl_vat")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
NUMBER_DIGITS = 18
END = ""
_AFTER_A_TEST = frozenset({"and", "or", "then", ")", END})


class ParsedCharge(NamedTuple):
    amount: Term
    is_listed: Expression
    """Whether its grid, where that applies, has a price."""


class Parser:
    """Parses expressions over one product. Every fault is a `RuleError`."""

    def __init__(
        self, product: Product, properties: Properties | None = None, owned: Collection[tuple[str, str]] = ()
    ) -> None:
        self.product = product
        self.properties = properties or Properties(product)
        self.units = Units(product, self.properties, owned)
        self.terms_read = 0
        self.tests: dict[tuple[str, ...], Term] = {}
        self._charges: list[ParsedCharge] = []
        self._charges_in_price = len(product.charges)
        self._grid: Term | None = None
        self._defers_totals = False
        self._answers: dict[str, dict[str, None]] = {}
        self._formulas = {computed.id: computed.formula for computed in product.computed}
        self._inlined: dict[str, Term] = {}
        self._open: list[str] = []
        self._nesting = 0

    def rule(self, text: str) -> Expression:
        return self._whole(text, terms.LOGICAL, "A rule").node

    def formula(self, text: str) -> Expression:
        return self.term(text).node

    def term(self, text: str) -> Term:
        if len(text) > limits.RULE_CHARACTERS:
            raise RuleError(f"The expression is longer than {limits.RULE_CHARACTERS:,} characters.")
        term = _Reading(self, text).whole()
        self.terms_read += term.size + term.spread
        return term

    def charge(self, position: int) -> ParsedCharge:
        """In a charge, `price` is the total of the values and of the charges before it."""
        while len(self._charges) <= position:
            outer = self._charges_in_price, self._inlined, self._open
            self._charges_in_price, self._inlined, self._open = len(self._charges), {}, []
            charge = self.product.charges[len(self._charges)]
            try:
                parsed = self._charge(charge)
                self._charges.append(self._earned(charge, parsed) if self.units.owned else parsed)
            finally:
                (self._charges_in_price, self._inlined, self._open), self._grid = outer, None
        return self._charges[position]

    def name(self, name: str) -> Term:
        if name == GRID and self._grid:
            return self._grid
        if attribute := self.properties.written.get(name):
            if attribute.number:
                return Term(Reference(name, AMOUNT), "number", name)
            return self.reference(name, "id", name)
        if name in self._formulas and not (name in TOTALS and name in self._open):
            return self._inline(name)
        if name in TOTALS:
            return Term(Reference("", name), "number") if self._defers_totals else self._total(name)
        raise _unknown("name", name, [*self.properties.written, *self._formulas, *TOTALS])

    def length(self, name: str) -> Term:
        texts = [id_ for id_, attribute in self.properties.written.items() if attribute.kind == "text"]
        if name not in texts:
            raise _unknown("text attribute", name, texts)
        return Term(Reference(name, AMOUNT), "number", f"length({name})")

    def reference(self, attribute: str, name: str, source: str = "") -> Term:
        if (written := self.properties.written.get(attribute)) is None:
            raise _unknown("attribute", attribute, self.properties.written)
        if written.kind in ("number", "text"):
            usage = attribute if written.number else f"length({attribute})"
            raise RuleError(f"{attribute} is a {written.kind}, which a rule reads as {usage}.")
        kinds = self.properties.kinds(attribute)
        if name not in kinds:
            raise _unknown("property", f"{attribute}.{name}", [f"{attribute}.{known}" for known in kinds])
        each = attribute if written.quantity else None
        return Term(Reference(attribute, name), kinds[name], source or f"{attribute}.{name}", each=each)

    def everywhere(self, name: str) -> list[Term]:
        found = [self.reference(attribute, name) for attribute in self.properties.having(name)]
        if not found and name != "lead_days":
            known = {known for id_ in self.properties.written for known in self.properties.kinds(id_)}
            raise _unknown("property", name, sorted(known))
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
                        raise _unknown(f"{attribute.id} value", answer, self._answers[attribute.id])

    def membership(self, left: Term, right: Term) -> Term:
        """`left in right`, where a bare quantity stands for the values of which it has units."""
        if right.each is None or right.source != right.each or left.each:
            return terms.binary("in", left, right)
        terms.expect(left, ("text", "list", "number"), "'in'")
        if not isinstance(left.node, Constant):
            return self.units.fold("any", terms.binary("==", left, right))
        self.check_answer(right, left)
        tests = [self.units.has(right.each, id_) for id_ in as_items(left.node.value)]
        return terms.fold("and", tests or [terms.constant(True)])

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

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self._nesting >= limits.RULE_DEPTH:
            raise RuleError(f"The expression nests more than {limits.RULE_DEPTH} levels deep.")
        self._nesting += 1
        try:
            yield
        finally:
            self._nesting -= 1

    def _whole(self, text: str, kinds: tuple[Kind, ...], user: str) -> Term:
        term = self.term(text)
        terms.expect_whole(term)
        terms.expect(term, kinds, user)
        return term

    def _charge(self, charge: Charge) -> ParsedCharge:
        conditions = [] if charge.when is None else [self._whole(charge.when, terms.LOGICAL, "'when'")]
        is_listed = terms.constant(True)
        if grid := charge.grid:
            texts = [text.strip() for text in (grid.down, grid.across) if text is not None]
            down, *across = (self._whole(text, (*terms.NUMERIC, "text"), "A grid") for text in texts)
            self._grid, is_listed = look_up(grid, down, next(iter(across), None))
            self.terms_read += sum(term.size + term.spread for term in (self._grid, is_listed))
            # What is hidden costs nothing.
            axes = filter(None, map(self.properties.written.get, texts))
            conditions += [Term(is_filled(axis.id), "yes/no") for axis in axes if axis.may_be_left_out]
        amount = terms.call("round", [self._whole(charge.formula or GRID, terms.NUMERIC, "A charge")])
        if conditions:
            applies = terms.fold("and", conditions)
            amount = terms.conditional(applies, amount, terms.constant(0))
            is_listed = terms.implication(applies, is_listed)
        return ParsedCharge(amount, is_listed.node)

    def _earned(self, charge: Charge, parsed: ParsedCharge) -> ParsedCharge:
        """A discount goes no further than it would without the owned parts. A surcharge stays."""
        # The totals leave owned parts out already, so they are put in last.
        self._defers_totals, self._inlined, self._grid = True, {}, None
        amount, is_listed = self._charge(charge)
        self._defers_totals = False
        listed = Conditional(is_listed, amount.node, ZERO) if charge.grid else amount.node
        bought = rewritten(listed, lambda read: self.units.if_bought(read) if read.attribute else read)
        if bought == listed:
            return parsed
        bought = rewritten(bought, lambda read: read if read.attribute else self._total(read.property).node)
        whole = parsed.amount.node
        discount = Call("max", (whole, Call("min", (ZERO, bought))))
        earned = Conditional(Binary("<", whole, ZERO), discount, whole)
        return parsed._replace(amount=replace(parsed.amount, node=earned))

    def _inline(self, name: str) -> Term:
        if name in self._open:
            cycle = " -> ".join([*self._open[self._open.index(name) :], name])
            raise RuleError(f"The computed attribute {name!r} depends on itself: {cycle}.")
        if name not in self._inlined:
            self._open.append(name)
            try:
                terms.expect_whole(term := self.term(self._formulas[name]))
                self._inlined[name] = replace(term, source=name)
            except RuleError as error:
                error.details.setdefault("computed", name)
                raise
            finally:
                self._open.pop()
        return self._inlined[name]

    def _total(self, name: str) -> Term:
        priced = [a.id for a in self.properties.written.values() if any(v.price != 0 for v in a.values)]
        lines = [self.reference(id_, "price") for id_ in priced]
        lines += [self.charge(position).amount for position in range(self._charges_in_price)]
        price = self.call("sum", lines or [terms.constant(0)])
        if name == "price":
            return price
        # Whole factors keep the halves exact, so this agrees with `Product.without_vat`.
        share = 100 / (100 + Fraction(self.product.vat_percent))
        scaled = terms.binary("*", price, terms.constant(share.numerator))
        return terms.call("round", [terms.binary("/", scaled, terms.constant(share.denominator))])


class _Reading:
    """Recursive descent over the tokens of one expression."""

    def __init__(self, parser: Parser, text: str) -> None:
        self.parser = parser
        self.tokens: list[str] = [*TOKEN.findall(text), END]
        self.position = 0

    def whole(self) -> Term:
        term = self.expression()
        if self.token != END:
            raise self.unexpected("an operator or the end")
        return term

    @property
    def token(self) -> str:
        return self.tokens[self.position]

    def accept(self, *tokens: str) -> str | None:
        if (token := self.token) not in tokens:
            return None
        self.position += 1
        return token

    def require(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(repr(token))

    def identifier(self, expected: str) -> str:
        if not NAME.fullmatch(token := self.token):
            raise self.unexpected(expected)
        self.position += 1
        return token

    def unexpected(self, expected: str) -> RuleError:
        found = repr(self.token[:SHOWN_CHARACTERS]) if self.token else "the end"
        place = f" after {self.tokens[self.position - 1][:SHOWN_CHARACTERS]!r}" if self.position else ""
        hints = {"=": " Compare with '=='.", '"': " A quote is not closed.", "'": " A quote is not closed."}
        hints |= {"&": " Write 'and'.", "|": " Write 'or'.", "“": " Use straight quotes."}
        return RuleError(f"Expected {expected}{place}, but found {found}.{hints.get(self.token, '')}")

    def expression(self) -> Term:
        with self.parser.nested():
            alternatives = [self.conjunction()]
            while self.accept("or"):
                alternatives.append(self.conjunction())
            return terms.fold("or", alternatives)

    def conjunction(self) -> Term:
        conditions = [self.negation()]
        while self.accept("and"):
            conditions.append(self.negation())
        return terms.fold("and", conditions)

    def negation(self) -> Term:
        if self.accept("not"):
            with self.parser.nested():
                return terms.negate(self.negation())
        # A product with thousands of rules asks about the same few values again and again.
        *asked, following = self.tokens[self.position : self.position + 4]
        if len(asked) < 3 or following not in _AFTER_A_TEST or not self._is_test(*asked):
            return self.comparison()
        if (term := self.parser.tests.get(key := tuple(asked))) is None:
            term = self.parser.tests[key] = self.comparison()
        else:
            self.position += 3
        return term

    def _is_test(self, left: str, operator: str, right: str) -> bool:
        """Whether these ask if an attribute has a value."""
        value, attribute = (left, right) if operator == "in" else (right, left)
        return operator in ("in", "==") and value[:1] == '"' and attribute in self.parser.properties.written

    def comparison(self) -> Term:
        left = self.sum()
        negated = self.accept("not")
        if negated and self.token != "in":
            raise self.unexpected("'in'")
        if not (operator := self.accept("in", *COMPARISONS)):
            return left
        right = self.sum()
        if operator == "in":
            term = self.parser.membership(left, right)
        else:
            term = terms.binary(cast(Operator, operator), left, right)
            self.parser.check_answer(right, left)
        self.parser.check_answer(left, right)
        return terms.negate(term) if negated else term

    def sum(self) -> Term:
        term = self.product()
        while operator := self.accept("+", "-"):
            term = terms.binary(cast(Operator, operator), term, self.product())
        return term

    def product(self) -> Term:
        term = self.power()
        while operator := self.accept("*", "/"):
            term = terms.binary(cast(Operator, operator), term, self.power())
        return term

    def power(self) -> Term:
        term = self.atom()
        return terms.power(term, self.atom()) if self.accept("^") else term

    def atom(self) -> Term:
        token = self.token
        if self.accept("-"):
            with self.parser.nested():
                return terms.binary("-", terms.constant(0), self.power())
        if self.accept("("):
            term = self.expression()
            self.require(")")
            return term
        if self.accept("["):
            return terms.list_of([] if self.accept("]") else self.listed(lambda: [self.expression()], "]"))
        if self.accept("if"):
            return self.conditional()
        if self.accept("true", "false"):
            return terms.constant(token == "true", token)
        if len(token) > 1 and token[0] in "\"'":
            self.position += 1
            return terms.constant(token[1:-1], token[:SHOWN_CHARACTERS])
        if token[:1].isascii() and token[:1].isdigit():
            if len(token) > NUMBER_DIGITS:
                raise RuleError(f"A number has at most {NUMBER_DIGITS} digits.")
            self.position += 1
            return terms.constant(float(token) if "." in token else int(token), token)
        if token in KEYWORDS:
            raise self.unexpected("a value")
        return self.named(self.identifier("a value"))

    def conditional(self) -> Term:
        condition = self.expression()
        self.require("then")
        then = self.expression()
        if self.accept("else"):
            return terms.conditional(condition, then, self.expression())
        return terms.implication(condition, then)

    def named(self, name: str) -> Term:
        if self.accept("."):
            return self.parser.reference(name, self.identifier("a property"))
        if not self.accept("("):
            return self.parser.name(name)
        if name not in FUNCTIONS:
            raise _unknown("function", name, FUNCTIONS)
        if name != "length":
            return self.parser.call(name, self.listed(self.argument, ")"))
        term = self.parser.length(self.identifier("a text attribute"))
        self.require(")")
        return term

    def argument(self) -> list[Term]:
        if not self.accept("*"):
            return [self.expression()]
        self.require(".")
        return self.parser.everywhere(self.identifier("a property"))

    def listed(self, read: Callable[[], list[Term]], closing: str) -> list[Term]:
        items = read()
        while self.accept(","):
            items += read()
        self.require(closing)
        return items


def _unknown(what: str, name: str, known: Iterable[str]) -> RuleError:
    suggestion = nearest(name, known)
    hint = f" Did you mean {suggestion!r}?" if suggestion is not None else ""
    shown = name[:SHOWN_CHARACTERS]
    error = UnknownPropertyError if what == "property" else RuleError
    return error(f"Unknown {what} {shown!r}.{hint}", value=shown, nearest=suggestion)
