"""The shape of product.toml, and reading it with a line number for every fault."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from pickwell.base import limits
from pickwell.base.errors import SHOWN_CHARACTERS, FileError
from pickwell.catalog.model import LEAST_GAIN_PERCENT, AttributeKind, Severity
from pickwell.catalog.wording import did_you_mean

DEFINITION_FILE = "product.toml"
DEEP_KEY = re.compile(r"""\.(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){8}""")
HEADING = re.compile(r"^[ \t]*+\[[^,\n]*\][ \t]*+(?:#|$)", re.MULTILINE)
SLIP = re.compile(r"""(?P<quotes>= ?[“”„‘’])|(?P<space>\xa0)|(?P<comma>= ?[0-9.]++,[0-9])|(?P<path>\w\\\w)""")
SLIPS = {
    "quotes": 'Use straight quotation marks: "so".',
    "space": "The line holds a non-breaking space. Type it again.",
    "comma": "Write a number as 1299.50, with a decimal point and no thousands separator.",
    "path": "In a path, write / for \\.",
}

ColumnType = Literal["number", "yes/no", "text", "list", "any"]
Key = Sequence[str | int]
"""The way to a setting: ("rules", "cpu_socket", "require")."""

Text = Annotated[str, Meta(max_length=limits.RULE_CHARACTERS)]
Amount = Annotated[float, Meta(ge=0, le=1e12)]


class Section(Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    pass


class SpecSection(Section):
    property: Text
    label: Text = ""
    unit: Text = ""


class AttributeSection(Section):
    label: Text = ""
    group: Text = ""
    description: Text = ""
    help: Text | None = None
    parts: Text | None = None
    about_shopper: bool = False
    optional: bool = False
    optional_unless_free: bool = False
    none_label: Text = "None"
    specs: list[SpecSection] = []
    type: Literal["number", "text"] | None = None
    min: Decimal | None = None
    max: Decimal | None = None
    max_each: int | None = None
    step: Decimal | None = None
    unit: Text = ""
    max_length: int | None = None
    show_if: str | None = None
    default: Any = None
    values: list[Any] = []

    @property
    def kind(self) -> AttributeKind:
        return self.type or ("choice" if self.max is None and self.max_each is None else "quantity")

    @property
    def may_be_empty(self) -> bool:
        return self.optional or self.show_if is not None or (self.kind == "quantity" and not self.min)


class ChargeSection(Section):
    label: Text = ""
    formula: str | None = None
    when: str | None = None
    down: str | None = None
    across: str | None = None
    grid: list[list[Any]] = []


class ComputedSection(Section):
    formula: str
    label: Text = ""
    unit: Text = ""
    limit: Text | None = None
    help: Text | None = None


class RuleSection(Section):
    require: str
    message: Text
    label: Text = ""
    severity: Severity = "error"
    help: Text | None = None


class TableSection(Section):
    scope: list[str]
    rows: list[list[str | int]]
    allowed: bool = True


class MeritSection(Section):
    measure: str | list[str]
    better: Text = ""
    base: Amount = 0.0


class PurposeSection(Section):
    when: str = "true"
    weights: dict[str, Amount] = {}
    enough: dict[str, Amount] = {}


class Definition(Section):
    label: Text = "Product"
    description: Text = ""
    currency: Text = "EUR"
    vat_percent: Decimal = Decimal(0)
    price_note: Text = ""
    credit: Text = ""
    cart_link: Text | None = None
    groups: list[Text] = []
    performance: Text | None = None
    least_gain_percent: Annotated[float, Meta(ge=0.01, le=100)] = LEAST_GAIN_PERCENT
    attributes: dict[str, AttributeSection] = {}
    computed: dict[str, ComputedSection] = {}
    rules: dict[str, RuleSection] = {}
    charges: dict[str, ChargeSection] = {}
    merits: dict[str, MeritSection] = {}
    purposes: dict[str, PurposeSection] = {}
    usual_prices: dict[str, str] = {}
    columns: dict[str, dict[str, ColumnType]] = {}
    private: dict[str, list[Text]] = {}
    aliases: dict[str, list[Text]] = {}
    spellings: dict[str, list[Text]] = {}
    from_names: dict[str, dict[Text, list[Text]]] = {}
    keywords: dict[str, list[Text]] = {}
    tables: dict[str, TableSection] = {}


ENTRIES: dict[str, Any] = {
    "attributes": AttributeSection,
    "computed": ComputedSection,
    "rules": RuleSection,
    "charges": ChargeSection,
    "merits": MeritSection,
    "purposes": PurposeSection,
    "usual_prices": str,
    "columns": dict[str, ColumnType],
    "private": list[Text],
    "aliases": list[Text],
    "spellings": list[Text],
    "from_names": dict[Text, list[Text]],
    "keywords": list[Text],
    "tables": TableSection,
}
TYPE_NAMES = {
    "`str`": "a text in quotes",
    "`str | null`": "a text in quotes",
    "`str | array`": "a text in quotes, or a [list] of them",
    "`int`": "a number",
    "`int | null`": "a whole number",
    "`decimal | null`": "a number",
    "`float`": "a number",
    "`decimal`": "a number",
    "`decimal.Decimal`": "a number",
    "`bool`": "true or false",
    "`array`": "a [list]",
    "`object`": "a section",
}


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a definition came from, to point at its lines."""

    file: str
    text: str = ""
    first_line: int = 1

    def error(self, key: Key, cause: str) -> FileError:
        line = self._line(key)
        place = ".".join(str(part)[:SHOWN_CHARACTERS] for part in key if isinstance(part, str))
        return FileError(
            self.file, f"{place}: {cause}" if place else cause, line and line + self.first_line - 1
        )

    def _line(self, key: Key) -> int | None:
        """tomllib keeps no positions, so follow the key's parts through the text as far as they are found."""
        position, found = 0, None
        heading = rf"""^[ \t]*\[ *{r'["]? *[.] *["]?'.join(re.escape(str(part)) for part in key[:2])}"? *\]"""
        if len(key) > 1 and (section := re.search(heading, self.text, re.MULTILINE)):
            found = position = section.end() - 1
            key = key[2:]
        for part in key:
            if isinstance(part, int):
                openings = re.compile(r"[\[,]\s*+(?:#.*+\s*+)*+([{\[])").finditer(self.text, position)
                match = next((m for count, m in enumerate(openings) if count == part), None)
            else:
                name = rf"""["']?({re.escape(part)})["']?"""
                match = re.compile(
                    rf"""^[ \t]*(?:\[[^\]\n]*?(?<![\w-]))?{name}[ \t]*[.\]=]|[.{{,] *(?<![\w-])"""
                    rf"""["']?({re.escape(part)})["']? *[.\]=]""",
                    re.MULTILINE,
                ).search(self.text, position)
            if match is None:
                break
            found = position = match.start(match.lastindex or 0)
        return None if found is None else self.text.count("\n", 0, found) + 1


def read_definition(origin: Origin) -> Definition:
    document = parse_toml(origin)
    entries = {}
    for name, shape in ENTRIES.items():
        section = convert(document.pop(name, {}), dict[str, Any], (name,), origin)
        entries[name] = {id_: convert(body, shape, (name, id_), origin) for id_, body in section.items()}
    return msgspec.structs.replace(convert(document, Definition, (), origin), **entries)


def parse_toml(origin: Origin) -> dict[str, Any]:
    # tomllib takes a kilobyte for each part of a section's name, and quadratic memory over a long one.
    if DEEP_KEY.search(origin.text):
        raise FileError(origin.file, "lists or sections are nested too deeply.")
    if next(islice(HEADING.finditer(origin.text), limits.PRODUCT_SECTIONS, None), None):
        raise FileError(origin.file, f"the file has more than {limits.PRODUCT_SECTIONS:,} sections.")
    try:
        return tomllib.loads(origin.text, parse_float=Decimal)
    except RecursionError as error:
        raise FileError(origin.file, "lists or sections are nested too deeply.") from error
    except (ValueError, ArithmeticError) as error:
        cause, _, place = str(error).partition(" (at ")
        match = re.match(r"line (\d+)", place)
        line = int(match[1]) if match else origin.text.rstrip().count("\n") + 1 if place else None
        cause = f"this is not valid TOML: {cause[: 2 * SHOWN_CHARACTERS]}."
        if line and (slip := SLIP.search(origin.text.split("\n", line)[line - 1])):
            cause += f" {SLIPS[slip.lastgroup or '']}"
        raise FileError(origin.file, cause, line and line + origin.first_line - 1) from error


T = TypeVar("T")


def convert(body: object, shape: type[T], key: Key, origin: Origin) -> T:
    try:
        return msgspec.convert(body, shape)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        steps = re.findall(r"\.(\w+)|\[(\d+)\]", place)
        key = [*key, *(name or int(index) for name, index in steps)]
        if match := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
            owner = SpecSection if "specs" in key[2:] else shape
            hint = did_you_mean(match[1], getattr(owner, "__struct_fields__", ()))
            raise origin.error([*key, match[1]], f"there is no such setting.{hint}") from error
        if match := re.fullmatch(r"Object missing required field `(.*)`", cause):
            raise origin.error(key, f"the setting {match[1]!r} is missing.") from error
        if cause.startswith("Invalid enum value"):
            options = get_args(Severity if shape is RuleSection else ColumnType)
            options = ("number", "text") if shape is AttributeSection else options
            cause = (
                f"{cause.replace('enum ', '')[:SHOWN_CHARACTERS]}. Write {' or '.join(map(repr, options))}"
            )
        cause = re.sub(r"`[^`]*`", lambda name: TYPE_NAMES.get(name[0], name[0]), cause)
        raise origin.error(key, f"{cause[0].lower()}{cause[1:]}.") from error
