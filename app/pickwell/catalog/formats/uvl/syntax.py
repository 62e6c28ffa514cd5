"""Parses the Boolean level of UVL, with group cardinalities, into a tree of features and constraints.

The language's own Python parsers do not serve: uvlparser takes over half a minute for a model of a megabyte,
and uvllang has wheels for one platform only.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, v_args
from lark.indenter import DedentError, Indenter

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.catalog.wording import quoted

GRAMMAR = r"""
model: _NL? namespace? includes? "features" _NL _INDENT feature _DEDENT constraints?
namespace: "namespace" name ("." name)* _NL
includes: "include" _NL (_INDENT (LEVEL _NL)+ _DEDENT)?
constraints: "constraints" _NL (_INDENT (constraint _NL)+ _DEDENT)?

feature: "Boolean"? name [attributes] _NL (_INDENT group+ _DEDENT)?
group: (OR | ALTERNATIVE | OPTIONAL | MANDATORY | CARDINALITY) _NL _INDENT feature+ _DEDENT
attributes: "{" (attribute ("," attribute)*)? "}"
attribute: name [value]
    | "constraint" constraint -> own_constraints
    | "constraints" "[" (constraint ("," constraint)*)? "]" -> own_constraints
?value: NUMBER | NAME | QUOTED | TEXT | attributes | "[" (value ("," value)*)? "]"

?constraint: implication | constraint "<=>" implication -> same
?implication: disjunction | implication "=>" disjunction -> implies
?disjunction: conjunction ("|" conjunction)*
?conjunction: _operand ("&" _operand)*
_operand: NAME | QUOTED | negation | "(" constraint ")"
negation: NOT _operand
?name: NAME | QUOTED

OR: "or"
ALTERNATIVE: "alternative"
OPTIONAL: "optional"
MANDATORY: "mandatory"
CARDINALITY: /\[ *[0-9]{1,9} *(\.\. *([0-9]{1,9}|\*) *)?\]/
LEVEL: /[A-Za-z][\w.*-]*/
NOT: /![! ]*/
NAME: /[^\W\d][\w#§%?\\';]*/
QUOTED: /"[^"\n]*"/
TEXT: /'[^'\n]*'/
NUMBER: /-?([0-9]*\.)?[0-9]+/
_NL: /(\n[\t ]*(\/\*([^*]|\*(?!\/))*\*\/[\t ]*(?=\n))?(\/\/[^\n]*)?)+/
%ignore /[\t ]+|\/\/[^\n]*|\/\*([^*]|\*(?!\/))*\*\//
%declare _INDENT _DEDENT
"""

UNSUPPORTED = {
    r"^\s*imports\s*$": "Imports of other models are not supported. Join the models in one file.",
    r"^\s*(Integer|Real|String)\s+\S": "Typed features (Integer, Real, String) are not supported.",
    r"\bcardinality\s*\[": "Feature cardinalities are not supported, only those of groups, such as [1..3].",
    r"\b(sum|avg|len|floor|ceil)\s*\(": "Aggregate functions (sum, avg, len, floor, ceil) are not supported.",
    r"[=!]=|<(?![=-]>)|(?<![=-])>": "Arithmetic and string constraints are not supported.",
    r"[\w\"]\.[^\W\d]": "References to attributes or to other models, as in A.b, are not supported.",
}
SLIPS = {
    r"[\u201c-\u201e]": "Use straight quotation marks.",
    r"(?<![\w,])[0-9]+,[0-9]|[€$£]": "Write a number as 1299.50, without a currency or thousands separator.",
    r"\{.*\w\s*[:=]": "Write an attribute as {price 10}.",
    r"->": "Write => for 'requires'.",
    r"^\s*(?=\w*[A-Z])(?i:features|constraints|or|alternative|optional|mandatory)\s*$": "Use lower case.",
    r"^\s*\w+([ -]\w+)+\s*(\{|$)": (
        "Put a name with spaces or dashes in double quotes. Logic is written !, &, | and =>."
    ),
}


class Formula(NamedTuple):
    operator: Literal["not", "and", "or", "implies", "same"]
    operands: "list[Formula | Token]"
    """A token names a feature, perhaps in quotes."""
    depth: int


@dataclass(frozen=True, slots=True)
class Group:
    kind: str
    """As written: `or`, `alternative`, `optional`, `mandatory`, or a cardinality."""
    features: "list[Feature]"
    line: int


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    line: int
    attributes: dict[str, object]
    groups: list[Group]


@dataclass(slots=True)
class Model:
    root: Feature
    constraints: list[Formula | Token] = field(default_factory=list)


class _TooMuchError(Exception):
    """Its arguments are the cause, and the line if it is known."""


def unquoted(token: str) -> str:
    return token[1:-1] if token[0] in "\"'" else str(token)


def parse(text: str, file: str) -> Model:
    # A parser holds the state of one reading. It takes a few hundredths of a second to make.
    indenter = _Indenter()
    parser = Lark(GRAMMAR, start="model", parser="lalr", postlex=indenter, transformer=_Builder())
    try:
        model: Any = parser.parse(text + "\n")
    except _TooMuchError as error:
        raise FileError(file, *error.args) from error
    except DedentError as error:
        cause = f"this line is indented like none above it.{_mixed_indents(text)}"
        raise FileError(file, cause, indenter.line) from error
    except UnexpectedInput as error:
        lines = text.split("\n")
        number = _line_of(error, len(lines))
        line = re.sub(r"\"[^\"]*\"|'[^']*'", '""', lines[number - 1][: limits.RULE_CHARACTERS])
        cause = next((cause for sign, cause in UNSUPPORTED.items() if re.search(sign, line)), "")
        hint = next(
            (f" {hint}" for sign, hint in SLIPS.items() if re.search(sign, line)), _mixed_indents(text)
        )
        cause = cause or f"This is not valid UVL: {quoted(lines[number - 1].strip())}.{hint}"
        raise FileError(file, cause[0].lower() + cause[1:], number) from error
    assert isinstance(model, Model)
    return model


def _mixed_indents(text: str) -> str:
    return " The file is indented with both tabs and spaces." if "\n\t" in text and "\n  " in text else ""


def _line_of(error: UnexpectedInput, last: int) -> int:
    """A change of indentation belongs to the line that follows it."""
    token = getattr(error, "token", None)
    line = token.end_line if token is not None and token.type in ("_INDENT", "_DEDENT") else error.line
    return min(line, last) if isinstance(line, int) and line > 0 else last


class _Indenter(Indenter):
    NL_type, INDENT_type, DEDENT_type, tab_len = "_NL", "_INDENT", "_DEDENT", 8
    OPEN_PAREN_types = ["LPAR", "LSQB", "LBRACE"]  # noqa: RUF012
    CLOSE_PAREN_types = ["RPAR", "RSQB", "RBRACE"]  # noqa: RUF012
    line: int | None = None

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        yield from super().process(self._within_limits(stream))  # type: ignore[no-untyped-call]

    def _within_limits(self, stream: Iterator[Token]) -> Iterator[Token]:
        for count, token in enumerate(stream):
            self.line = token.end_line
            if count > limits.UVL_WORDS:
                raise _TooMuchError(
                    f"a feature model has at most {limits.UVL_WORDS:,} words and signs.", self.line
                )
            if self.paren_level > limits.UVL_CONSTRAINT_DEPTH:
                raise _TooMuchError(f"brackets nest more than {limits.UVL_CONSTRAINT_DEPTH} deep.", self.line)
            if len(self.indent_level) > 2 * limits.UVL_FEATURE_DEPTH:
                raise _TooMuchError(f"features nest more than {limits.UVL_FEATURE_DEPTH} deep.", self.line)
            yield token


def first_name(formula: Formula | Token) -> Token:
    return formula if isinstance(formula, Token) else first_name(formula.operands[0])


def _formula(operator: Any, operands: list[Formula | Token]) -> Formula:
    depth = 1 + max(operand.depth if isinstance(operand, Formula) else 0 for operand in operands)
    if depth > limits.UVL_CONSTRAINT_DEPTH:
        cause = f"the constraint nests more than {limits.UVL_CONSTRAINT_DEPTH} deep."
        raise _TooMuchError(cause, first_name(operands[0]).line)
    return Formula(operator, operands, depth)


class _Builder(Transformer[Token, Any]):
    """Each method is named for a rule of the grammar, and gets what its parts became."""

    def __init__(self) -> None:
        super().__init__()
        self._constraints: list[Formula | Token] = []
        self._feature_count = 0

    def model(self, parts: list[Any]) -> Model:
        return Model(next(part for part in parts if isinstance(part, Feature)), self._constraints)

    def constraints(self, formulas: list[Formula | Token]) -> None:
        self._constraints += formulas

    own_constraints = constraints

    @v_args(inline=True)
    def feature(self, name: Token, attributes: dict[str, object] | None, *groups: Group) -> Feature:
        self._feature_count += 1
        if self._feature_count > limits.UVL_FEATURES:
            raise _TooMuchError(f"a feature model has at most {limits.UVL_FEATURES:,} features.", name.line)
        return Feature(unquoted(name), name.line or 0, attributes or {}, [*groups])

    @v_args(inline=True)
    def group(self, kind: Token, *features: Feature) -> Group:
        return Group(str(kind), [*features], kind.line or 0)

    def attributes(self, pairs: list[tuple[str, object] | None]) -> dict[str, object]:
        return dict(filter(None, pairs))

    @v_args(inline=True)
    def attribute(self, name: Token, value: object) -> tuple[str, object]:
        return unquoted(name), unquoted(value) if isinstance(value, Token) else value

    @v_args(inline=True)
    def negation(self, marks: Token, operand: Formula | Token) -> Formula | Token:
        return _formula("not", [operand]) if marks.count("!") % 2 else operand

    def conjunction(self, operands: list[Formula | Token]) -> Formula:
        return _formula("and", operands)

    def disjunction(self, operands: list[Formula | Token]) -> Formula:
        return _formula("or", operands)

    def implies(self, operands: list[Formula | Token]) -> Formula:
        return _formula("implies", operands)

    def same(self, operands: list[Formula | Token]) -> Formula:
        return _formula("same", operands)
