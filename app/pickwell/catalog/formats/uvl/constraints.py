"""A feature model's constraints as rules, each with a sentence for the shopper."""

from collections.abc import Mapping

from lark import Token

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.catalog.formats.uvl.syntax import Formula, first_name, unquoted
from pickwell.catalog.model import Rule
from pickwell.catalog.wording import did_you_mean, quoted

NAMED = 6
"""A sentence names so many features of a list."""
_NO_BRACES = str.maketrans("{}", "()")


def rule_for(formula: Formula | Token, number: int, conditions: Mapping[str, str], file: str) -> Rule:
    """`conditions` says for each feature, in the rule language, that it is chosen."""

    def written(part: Formula | Token, is_inner: bool = True) -> str:
        if isinstance(part, Token):
            if (name := unquoted(part)) not in conditions:
                cause = f"there is no feature {quoted(name)}.{did_you_mean(name, conditions)}"
                raise FileError(file, cause, part.line)
            return conditions[name]
        operands = [written(operand) for operand in part.operands]
        if part.operator == "not":
            return f"not {operands[0]}"
        if part.operator in ("and", "or"):
            text = f" {part.operator} ".join(operands)
        else:
            text = ("if {} then {}" if part.operator == "implies" else "({}) == ({})").format(*operands)
        return f"({text})" if is_inner else text

    require = written(formula, is_inner=False)
    if len(require) > limits.RULE_CHARACTERS:
        cause = f"as a rule, the constraint has more than {limits.RULE_CHARACTERS:,} characters. Split it."
        raise FileError(file, cause, first_name(formula).line)
    message = _sentence(formula).translate(_NO_BRACES)[: limits.RULE_CHARACTERS]
    return Rule(f"constraint_{number}", require, message, label=f"Constraint {number}")


def _sentence(formula: Formula | Token) -> str:
    if isinstance(formula, Formula) and formula.operator == "same":
        return "{} goes with {}, and only with that.".format(*map(_words, formula.operands))
    if isinstance(formula, Formula) and formula.operator == "implies":
        given, then = formula.operands
        if excluded := _all_negated(then):
            return f"{_words(given)} cannot be combined with {_listed(excluded, 'or')}."
        return f"{_words(given)} needs {_words(then)}."
    parts = formula.operands if isinstance(formula, Formula) and formula.operator == "or" else [formula]
    given_all = _negated(parts)
    needed = [part for part in parts if not _is_negation(part)]
    if not given_all:
        return f"Every build needs {_listed(needed, 'or')}."
    if needed:
        return f"{_listed(given_all, 'with')} needs {_listed(needed, 'or')}."
    if len(given_all) == 1:
        return f"No build can have {_words(given_all[0])}."
    return f"{_listed(given_all, 'and')} cannot be combined."


def _is_negation(formula: Formula | Token) -> bool:
    return isinstance(formula, Formula) and formula.operator == "not"


def _all_negated(formula: Formula | Token) -> list[Formula | Token]:
    """What it rules out, if it does nothing else."""
    parts = formula.operands if isinstance(formula, Formula) and formula.operator == "and" else [formula]
    return negated if len(negated := _negated(parts)) == len(parts) else []


def _negated(parts: list[Formula | Token]) -> list[Formula | Token]:
    return [part.operands[0] for part in parts if isinstance(part, Formula) and part.operator == "not"]


def _words(formula: Formula | Token) -> str:
    if isinstance(formula, Token):
        return unquoted(formula)
    joints = {"and": "with", "or": "or", "implies": "only with", "same": "exactly with"}
    if formula.operator == "not":
        return f"the absence of {_listed(formula.operands, '', is_alone=False)}"
    return _listed(formula.operands, joints[formula.operator])


def _listed(formulas: list[Formula | Token], joint: str, is_alone: bool = True) -> str:
    is_alone &= len(formulas) == 1
    words = [
        _words(each) if is_alone or isinstance(each, Token) or _is_negation(each) else f"({_words(each)})"
        for each in formulas[:NAMED]
    ]
    if len(formulas) > NAMED:
        words[-1] = f"{'one of ' * (joint == 'or')}{len(formulas) - NAMED + 1} more"
    last = "and" if joint == "with" and len(words) > 2 else joint
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
