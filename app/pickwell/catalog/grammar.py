"""The syntax of the rule language. Rules are data: nothing here runs them.

expression  = "if" expression "then" expression ["else" expression] | or
or, and, not, comparison (== != < <= > >= in, not in), + -, * /, unary minus, ^: loosest first
atom        = number | "text" | true | false | [list] | attribute[.property] | computed id
            | function(arguments, *.property) | (expression)
"""

import re
from collections.abc import Callable
from typing import cast

from pickwell.base.errors import SHOWN_CHARACTERS
from pickwell.catalog import terms
from pickwell.catalog.evaluator import COMPARISONS
from pickwell.catalog.expression import Operator
from pickwell.catalog.names import KEYWORDS, NAME, Names, unknown_name
from pickwell.catalog.terms import RuleError, Term
from pickwell.catalog.wording import quoted

TOKEN = re.compile(r"""[0-9]+(?:\.[0-9]+)?|\w+|"[^"]*"|'[^']*'|[=!<>]=|=>|<>|\S""")
FUNCTIONS = ("sum", "min", "max", "round", "count", "all", "any", "same", "length")
NUMBER_DIGITS = 18
END = ""
_AFTER_A_TEST = frozenset({"and", "or", "then", ")", END})
_HINTS = {
    token: hint
    for tokens, hint in {
        "= is": "Compare with '=='.",
        "\" '": "A quote is not closed.",
        "\u201c \u201e \u2018": "Use straight quotes.",
        "& AND": "Write 'and'.",
        "| OR": "Write 'or'.",
        "! NOT": "Write 'not'.",
        "<> \u2260": "Write '!='.",
        "\u2264 \u2265": "Write '<=' or '>='.",
        "=> implies": "Write 'if ... then ...'.",
        "%": "Write a percentage as a product, as in price * 0.1.",
    }.items()
    for token in tokens.split()
}


class Reading:
    """Recursive descent over the tokens of one expression."""

    def __init__(self, names: Names, text: str) -> None:
        self.names = names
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
        found = quoted(self.token) if self.token else "the end"
        place = f" after {quoted(self.tokens[self.position - 1])}" if self.position else ""
        hint = _HINTS.get(self.token, "")
        if self.token in COMPARISONS and {*COMPARISONS} & {*self.tokens[: self.position]}:
            hint = "Join two comparisons with 'and'."
        return RuleError(f"Expected {expected}{place}, but found {found}. {hint}".strip())

    def expression(self) -> Term:
        with self.names.nested():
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
            with self.names.nested():
                return terms.negate(self.negation())
        *asked, following = self.tokens[self.position : self.position + 4]
        if len(asked) < 3 or following not in _AFTER_A_TEST or not self._is_test(*asked):
            return self.comparison()
        if (term := self.names.tests.get(key := tuple(asked))) is None:
            term = self.names.tests[key] = self.comparison()
        else:
            self.position += 3
        return term

    def _is_test(self, left: str, operator: str, right: str) -> bool:
        """Whether these are `attribute == "value"` or `"value" in attribute`."""
        value, attribute = (left, right) if operator == "in" else (right, left)
        return operator in ("in", "==") and value[:1] == '"' and attribute in self.names.properties.written

    def comparison(self) -> Term:
        left = self.sum()
        negated = self.accept("not")
        if negated and self.token != "in":
            raise self.unexpected("'in'")
        if not (operator := self.accept("in", *COMPARISONS)):
            return left
        right = self.sum()
        if operator == "in":
            term = self.names.membership(left, right)
        else:
            term = terms.binary(cast(Operator, operator), left, right)
            self.names.check_answer(right, left)
        self.names.check_answer(left, right)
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
            with self.names.nested():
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
            return self.names.reference(name, self.identifier("a property"))
        if not self.accept("("):
            return self.names.name(name)
        if name not in FUNCTIONS:
            raise unknown_name("function", name, FUNCTIONS)
        if name != "length":
            return self.names.call(name, self.listed(self.argument, ")"))
        term = self.names.length(self.identifier("a text attribute"))
        self.require(")")
        return term

    def argument(self) -> list[Term]:
        if not self.accept("*"):
            return [self.expression()]
        self.require(".")
        return self.names.everywhere(self.identifier("a property"))

    def listed(self, read: Callable[[], list[Term]], closing: str) -> list[Term]:
        items = read()
        while self.accept(","):
            items += read()
        self.require(closing)
        return items
