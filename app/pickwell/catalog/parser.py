"""Reads the rule language into syntax trees. Rules are data: nothing here runs them.

expression  = "if" expression "then" expression ["else" expression] | or
or, and, not, comparison (== != < <= > >= in, not in), + -, * /, unary minus, ^: loosest first
atom        = number | "text" | true | false | [list] | attribute[.property] | computed id
            | function(arguments, *.property) | (expression)
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import cast

from pickwell.base import limits
from pickwell.base.errors import SHOWN_CHARACTERS, nearest
from pickwell.catalog import terms
from pickwell.catalog.expression import Constant, Expression, Operator, Reference
from pickwell.catalog.model import NONE_ID, Product
from pickwell.catalog.properties import Properties, as_items
from pickwell.catalog.terms import RuleError, Term, UnknownPropertyError

NAME = re.compile(r"[^\W\d]\w*")
TOKEN = re.compile(r"""[0-9]+(?:\.[0-9]+)?|\w+|"[^"]*"|'[^']*'|[=!<>]=|\S""")
KEYWORDS = frozenset({"if", "then", "else", "and", "or", "not", "in", "true", "false"})
FUNCTIONS = ("sum", "min", "max", "round")
TOTALS = ("price", "price_excl_vat")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
NUMBER_DIGITS = 18
END = ""


class Parser:
    """Parses expressions over one product. Every fault is a `RuleError`."""

    def __init__(self, product: Product, properties: Properties | None = None) -> None:
        self.product = product
        self.properties = properties or Properties(product)
        self.terms_read = 0
        self._formulas = {computed.id: computed.formula for computed in product.computed}
        self._inlined: dict[str, Term] = {}
        self._open: list[str] = []
        self._nesting = 0

    def rule(self, text: str) -> Expression:
        term = self.term(text)
        terms.expect(term, terms.LOGICAL, "A rule")
        return term.node

    def formula(self, text: str) -> Expression:
        return self.term(text).node

    def term(self, text: str) -> Term:
        if len(text) > limits.RULE_CHARACTERS:
            raise RuleError(f"The expression is longer than {limits.RULE_CHARACTERS:,} characters.")
        term = _Reading(self, text).whole()
        self.terms_read += term.size
        return term

    def name(self, name: str) -> Term:
        if name in self.properties.attributes:
            return Term(Reference(name, "id"), "text", name)
        if name in self._formulas and not (name in TOTALS and name in self._open):
            return self._inline(name)
        if name in TOTALS:
            return self._total(name)
        raise _unknown("name", name, [*self.properties.attributes, *self._formulas, *TOTALS])

    def reference(self, attribute: str, name: str) -> Term:
        if attribute not in self.properties.attributes:
            raise _unknown("attribute", attribute, self.properties.attributes)
        kinds = self.properties.kinds(attribute)
        if name not in kinds:
            raise _unknown("property", f"{attribute}.{name}", [f"{attribute}.{known}" for known in kinds])
        return Term(Reference(attribute, name), kinds[name], f"{attribute}.{name}")

    def everywhere(self, name: str) -> list[Term]:
        found = [self.reference(attribute, name) for attribute in self.properties.having(name)]
        if not found and name != "lead_days":
            known = {known for id_ in self.properties.attributes for known in self.properties.kinds(id_)}
            raise _unknown("property", name, sorted(known))
        return found or [terms.constant(None)]

    def check_answer(self, left: Term, right: Term) -> None:
        """A misspelt answer would silently switch a rule off. Parts come and go, so their ids may dangle."""
        if isinstance(left.node, Reference) and left.node.property == "id":
            attribute = self.properties.attributes[left.node.attribute]
            if attribute.category is None and isinstance(right.node, Constant):
                known = [value.id for value in attribute.values]
                for answer in as_items(right.node.value):
                    if answer not in known and answer != NONE_ID:
                        raise _unknown(f"{attribute.id} value", answer, known)

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self._nesting >= limits.RULE_DEPTH:
            raise RuleError(f"The expression nests more than {limits.RULE_DEPTH} levels deep.")
        self._nesting += 1
        try:
            yield
        finally:
            self._nesting -= 1

    def _inline(self, name: str) -> Term:
        if name in self._open:
            cycle = " -> ".join([*self._open[self._open.index(name) :], name])
            raise RuleError(f"The computed attribute {name!r} depends on itself: {cycle}.")
        if name not in self._inlined:
            self._open.append(name)
            try:
                self._inlined[name] = replace(self.term(self._formulas[name]), source=name)
            except RuleError as error:
                error.details.setdefault("computed", name)
                raise
            finally:
                self._open.pop()
        return self._inlined[name]

    def _total(self, name: str) -> Term:
        priced = [a.id for a in self.product.attributes if any(value.price != 0 for value in a.values)]
        price = terms.total([self.reference(id_, "price") for id_ in priced] or [terms.constant(0)])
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
        left = self.sum()
        negated = self.accept("not")
        if negated and self.token != "in":
            raise self.unexpected("'in'")
        if not (operator := self.accept("in", *COMPARISONS)):
            return left
        right = self.sum()
        term = terms.binary(cast(Operator, operator), left, right)
        self.parser.check_answer(left, right)
        if operator != "in":
            self.parser.check_answer(right, left)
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
        arguments = self.listed(self.argument, ")")
        if name == "sum":
            return terms.total(arguments)
        return terms.call("min" if name == "min" else "max" if name == "max" else "round", arguments)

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
