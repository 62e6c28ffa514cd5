"""Reads XCSP 2.1 files whose constraints are tables of allowed or forbidden tuples."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.catalog.formats.assembly import DEFAULT_GROUP
from pickwell.catalog.formats.imported import Imported
from pickwell.catalog.model import Attribute, Product, Table, Value
from pickwell.catalog.wording import LISTED, did_you_mean, quoted
from pickwell.tables.text import open_source

SPAN = re.compile(r"([-+]?[0-9]{1,18})(?:\.\.([-+]?[0-9]{1,18}))?")
KEPT = ("presentation", "domain", "variable", "relation", "predicate", "function", "constraint")
SEMANTICS = {"supports": True, "conflicts": False}


@dataclass(slots=True)
class _Element:
    tag: str
    attributes: dict[str, str]
    file: str
    line: int
    pieces: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> str:
        if name not in self.attributes:
            raise self.error(f"has no {name!r}.")
        return self.attributes[name].strip()

    def error(self, cause: str) -> FileError:
        name = f" {quoted(self.attributes['name'])}" if "name" in self.attributes else ""
        return FileError(self.file, f"the {self.tag}{name} {cause}", self.line)

    def look_up(self, name: str, known: dict[str, "_Element"], what: str) -> "_Element":
        if name not in known:
            raise self.error(f"names the unknown {what} {quoted(name)}.{did_you_mean(name, known)}")
        return known[name]


def read_xcsp(path: Path, name: str, label: str | None) -> Imported:
    elements = _elements(path, name)
    presentation = next(iter(elements["presentation"]), None)
    if presentation and presentation.attributes.get("type", "CSP").upper() != "CSP":
        raise presentation.error(f"is of type {quoted(presentation['type'])}; only CSP is supported.")
    variables = _by_name(elements["variable"])
    if not variables:
        raise FileError(name, f"an XCSP 2.1 model needs 1 to {limits.ATTRIBUTES:,} <variable> elements.")
    domains = _domains(variables, _by_name(elements["domain"]))
    attributes = tuple(
        Attribute(id_, id_, DEFAULT_GROUP, tuple(Value(text, text) for text in domain))
        for id_, domain in domains.items()
    )
    title = presentation.attributes.get("name", "").strip("? ") if presentation else ""
    tables = _tables(elements, variables, domains)
    return Imported(
        Product(label or title or Path(name).stem, attributes, (DEFAULT_GROUP,), tables=tables),
        _miscounts(elements["relation"]),
    )


def _miscounts(relations: list[_Element]) -> tuple[str, ...]:
    """A count that disagrees may be a slip in a hand-written file, or a sign that tuples were lost."""
    notes = []
    for relation in relations:
        count = sum(not text.isspace() for text in "".join(relation.pieces).split("|") if text)
        if (stated := relation.attributes.get("nbTuples", str(count))).strip() != str(count):
            notes.append(relation.error(f"says nbTuples={quoted(stated)}, but has {count:,}.").message)
    return tuple(notes[:LISTED])


def _elements(path: Path, name: str) -> dict[str, list[_Element]]:
    found: dict[str, list[_Element]] = {tag: [] for tag in KEPT}
    open_elements: list[_Element] = []
    parser = expat.ParserCreate()
    parser.buffer_text = True

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = _Element(tag.rpartition(":")[2], attributes, name, parser.CurrentLineNumber)
        if not open_elements and element.tag != "instance":
            cause = f"this is not an XCSP 2.1 file: it starts with {quoted(tag)}, not 'instance'."
            raise FileError(name, cause, element.line)
        if not open_elements and attributes.get("format", "").startswith("XCSP3"):
            raise FileError(name, "this is XCSP3; only XCSP 2.1 is supported.", element.line)
        if len(open_elements) > limits.RULE_DEPTH:
            raise element.error(f"is nested more than {limits.RULE_DEPTH} levels deep.")
        if open_elements and open_elements[-1].tag in ("domain", "relation"):
            raise open_elements[-1].error(
                f"holds <{tag[:20]}> elements; only the abridged notation is supported."
            )
        open_elements.append(element)
        if element.tag in found:
            found[element.tag].append(element)
            if len(found["variable"]) > limits.ATTRIBUTES:
                raise element.error(f"is one more than the {limits.ATTRIBUTES:,} that a model may have.")
            if sum(map(len, found.values())) > limits.PRODUCT_SECTIONS:
                raise element.error(f"takes the model past {limits.PRODUCT_SECTIONS:,} elements.")

    def refuse_entity(*_: object) -> None:
        raise FileError(name, "XML entities are not supported.", parser.CurrentLineNumber)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.CharacterDataHandler = lambda text: open_elements[-1].pieces.append(text)
    parser.EntityDeclHandler = refuse_entity
    with open_source(path, name, limits.XCSP_BYTES) as file:
        try:
            parser.Parse(file.read(), True)
        except expat.ExpatError as error:
            cause = f"this is not well-formed XML: {expat.ErrorString(error.code)}."
            raise FileError(name, cause, error.lineno) from error
        except (LookupError, ValueError) as error:
            raise FileError(name, "the declared encoding is not supported. Save it as UTF-8.", 1) from error
    return found


def _by_name(elements: list[_Element]) -> dict[str, _Element]:
    named: dict[str, _Element] = {}
    for element in elements:
        if not 0 < len(element["name"]) <= limits.ID_CHARACTERS or not element["name"].isprintable():
            raise element.error(f"needs a name of 1 to {limits.ID_CHARACTERS} visible characters.")
        if (first := named.setdefault(element["name"], element)) is not element:
            raise element.error(f"is also defined on line {first.line}.")
    return named


def _domains(variables: dict[str, _Element], elements: dict[str, _Element]) -> dict[str, dict[str, int]]:
    """For each variable, the position of each of its values."""
    domains, count = {}, 0
    for id_, variable in variables.items():
        domains[id_] = _domain(variable.look_up(variable["domain"], elements, "domain"))
        if (count := count + len(domains[id_])) > limits.VALUES_PER_PRODUCT:
            raise variable.error(f"takes the model past {limits.VALUES_PER_PRODUCT:,} values.")
    return domains


def _domain(element: _Element) -> dict[str, int]:
    values: list[int] = []
    for word in "".join(element.pieces).split(maxsplit=limits.VALUES_PER_ATTRIBUTE + 1):
        if not (match := SPAN.fullmatch(word)) or int(match[1]) > int(match[2] or match[1]):
            raise element.error(f"has {quoted(word)}, which is no integer or range such as 1..5.")
        span = range(int(match[1]), int(match[2] or match[1]) + 1)
        if len(values) + len(span) > limits.VALUES_PER_ATTRIBUTE:
            raise element.error(f"has more than {limits.VALUES_PER_ATTRIBUTE:,} values.")
        values += span
    if not values:
        raise element.error("has no values.")
    return {str(value): position for position, value in enumerate(dict.fromkeys(values))}


def _tables(
    elements: dict[str, list[_Element]], variables: dict[str, _Element], domains: dict[str, dict[str, int]]
) -> tuple[Table, ...]:
    relations = _by_name(elements["relation"])
    formulas = _by_name(elements["predicate"] + elements["function"])
    checked, cells = [], 0
    for id_, constraint in _by_name(elements["constraint"]).items():
        reference, scope = constraint["reference"], constraint["scope"].split()
        if reference in formulas or reference.startswith("global:"):
            what = f"the {formulas[reference].tag}" if reference in formulas else "the global constraint"
            raise constraint.error(f"uses {what} {quoted(reference)}; only relations (tables) are supported.")
        relation = constraint.look_up(reference, relations, "relation")
        if relation["semantics"] not in SEMANTICS:
            cause = (
                f"has semantics {quoted(relation['semantics'])}; only supports and conflicts are supported."
            )
            raise relation.error(cause)
        for variable in scope:
            constraint.look_up(variable, variables, "variable")
        if not scope or len(set(scope)) < len(scope):
            raise constraint.error("needs a scope of one or more variables, each once.")
        if constraint.attributes.get("arity", str(len(scope))).strip() != str(len(scope)):
            raise constraint.error(
                f"says arity={quoted(constraint['arity'])}, but has {len(scope)} variables."
            )
        if (cells := cells + sum(map(len, relation.pieces)) // 2) > limits.MODEL_TUPLE_VALUES:
            raise constraint.error(f"takes the model past {limits.MODEL_TUPLE_VALUES:,} values in tuples.")
        checked.append((id_, tuple(scope), relation))
    return tuple(
        Table(
            id_, scope, _rows(relation, [domains[name] for name in scope]), SEMANTICS[relation["semantics"]]
        )
        for id_, scope, relation in checked
    )


def _rows(relation: _Element, domains: list[dict[str, int]]) -> tuple[tuple[int, ...], ...]:
    """A relation may serve variables with smaller domains; a tuple outside them can never occur."""
    rows: list[tuple[int, ...]] = []
    for text in "".join(relation.pieces).split("|"):
        if not (words := text.split()):
            continue
        if len(words) != len(domains):
            raise relation.error(f"has the tuple {quoted(' '.join(words))}, but a scope of {len(domains)}.")
        try:
            rows.append(tuple(map(dict.__getitem__, domains, words)))
        except KeyError:
            try:
                plain = [str(int(word)) for word in words]
            except ValueError:
                raise relation.error(
                    f"has the tuple {quoted(' '.join(words))}, which is not integers."
                ) from None
            if all(map(dict.__contains__, domains, plain)):
                rows.append(tuple(map(dict.__getitem__, domains, plain)))
    return tuple(rows)
