"""Turns a feature model into a product. Each group is an attribute, shown while its parent is chosen."""

import re
from collections import Counter
from decimal import Decimal
from pathlib import Path

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.catalog.formats.answers import read_price
from pickwell.catalog.formats.assembly import DEFAULT_GROUP
from pickwell.catalog.formats.definition import Origin
from pickwell.catalog.formats.imported import Imported
from pickwell.catalog.formats.kinds import check_size
from pickwell.catalog.formats.uvl.constraints import rule_for
from pickwell.catalog.formats.uvl.syntax import Feature, Group, parse
from pickwell.catalog.grammar import FUNCTIONS
from pickwell.catalog.model import NONE_ID, Attribute, Product, Quantity, Value, currency_decimals
from pickwell.catalog.names import KEYWORDS
from pickwell.catalog.parser import TOTALS
from pickwell.catalog.wording import counted, listing, quoted
from pickwell.tables.text import read_text, tidy

ALWAYS = "true"
ID_CHARACTERS = 40
PRICE, ABSTRACT = "price", "abstract"


def read_uvl(path: Path, name: str, currency: str, current: Product | None, encoding: str | None) -> Imported:
    """A feature without a price keeps the one that it has in the `current` product, or else is free."""
    notes: list[str] = []
    model = parse(tidy(read_text(path, name, limits.UVL_BYTES, encoding, notes)), name)
    same_money = current.attributes if current and current.currency == currency else ()
    known = {value.id: value for attribute in same_money for value in attribute.values}
    tree = _Tree(name, currency_decimals(currency), known)
    tree.add_root(model.root)
    if len(tree.attributes) > limits.ATTRIBUTES:
        raise FileError(name, f"a feature model has at most {limits.ATTRIBUTES:,} groups to choose from.")
    sizes = Counter[str]()
    for attribute in tree.attributes:
        check_size(attribute, sizes, [attribute.label], Origin(name))
    if len(model.constraints) > limits.UVL_CONSTRAINTS:
        raise FileError(name, f"a feature model has at most {limits.UVL_CONSTRAINTS:,} constraints.")
    rules = (rule_for(formula, n, tree.conditions, name) for n, formula in enumerate(model.constraints, 1))
    groups = tuple(dict.fromkeys(attribute.group for attribute in tree.attributes))
    product = Product(model.root.name, tuple(tree.attributes), groups, rules=tuple(rules), currency=currency)
    if tree.unused:
        notes.append(f"{name}: attributes of features that are not used: {listing(tree.unused)}.")
    if not any(value.price for attribute in product.attributes for value in attribute.values):
        features = counted(len(tree.conditions), "feature")
        notes.append(f"{name}: none of the {features} has a price. A price list can give them, by name.")
    return Imported(product, tuple(notes))


class _Tree:
    def __init__(self, file: str, decimals: int, known: dict[str, Value]) -> None:
        self._file, self._decimals, self._known = file, decimals, known
        self._ids = {*KEYWORDS, *FUNCTIONS, *TOTALS}
        self.attributes: list[Attribute] = []
        self.conditions: dict[str, str] = {}
        """By feature: that it is chosen, in the rule language."""
        self.unused: dict[str, None] = {}

    def add_root(self, root: Feature) -> None:
        """It has an attribute to itself, which carries the base price."""
        self.attributes.append(Attribute(self._new_id("base"), "Base", "Base", (self._value(root),)))
        self._add_below(root, ALWAYS, None)

    def _add_below(self, feature: Feature, condition: str, section: str | None) -> None:
        """The mandatory features right below the root name the sections of the page."""
        if feature.name in self.conditions:
            raise FileError(self._file, f"the feature {quoted(feature.name)} is there twice.", feature.line)
        self.conditions[feature.name] = condition
        for group in feature.groups:
            if group.kind != "mandatory":
                self._add_group(feature.name, group, condition, section or DEFAULT_GROUP)
                continue
            for child in group.features:
                own_section = section or (child.name if child.groups else DEFAULT_GROUP)
                if (value := self._value(child)).price:
                    self._add_attribute(child.name, [value], None, condition, own_section)
                self._add_below(child, condition, own_section)

    def _add_group(self, label: str, group: Group, condition: str, section: str) -> None:
        quantity = self._quantity(group)
        id_ = self._add_attribute(label, [*map(self._value, group.features)], quantity, condition, section)
        for child in group.features:
            self._add_below(
                child, f'"{child.name}" in {id_}' if quantity else f'{id_} == "{child.name}"', section
            )

    def _add_attribute(
        self, label: str, values: list[Value], quantity: Quantity | None, condition: str, section: str
    ) -> str:
        show_if = None if condition == ALWAYS else condition
        none = [Value(NONE_ID, "None", 0)] if show_if and not quantity else []
        id_ = self._new_id(label)
        self.attributes.append(
            Attribute(id_, label, section, (*none, *values), quantity=quantity, show_if=show_if)
        )
        return id_

    def _quantity(self, group: Group) -> Quantity | None:
        size = len(group.features)
        written = {"alternative": "1", "or": "1 *", "optional": "0 *"}.get(group.kind, group.kind)
        least, most = (size if n == "*" else int(n) for n in (re.findall(r"\d+|\*", written) * 2)[:2])
        if not least <= min(most, size) > 0:
            cause = f"{group.kind} leaves nothing to choose from a group of {counted(size, 'feature')}."
            raise FileError(self._file, cause, group.line)
        return (
            None
            if written == "1" or (least, most, size > 1) == (1, 1, True)
            else Quantity(least, most if most < size else None, 1)
        )

    def _value(self, feature: Feature) -> Value:
        name, known = feature.name, self._known.get(feature.name)
        if name == NONE_ID or not name.strip() or len(name) > limits.ID_CHARACTERS:
            cause = f"a feature's name has 1 to {limits.ID_CHARACTERS} characters, and is not {NONE_ID!r}."
            raise FileError(self._file, cause, feature.line)
        price = known.price if known else 0
        for key, stated in feature.attributes.items():
            if key.casefold() == PRICE:
                price = self._price(feature, stated)
            elif key != ABSTRACT:
                self.unused[key] = None
        return Value(name, name, price, lead_days=known.lead_days if known else None)

    def _price(self, feature: Feature, stated: object) -> int | None:
        try:
            is_number = isinstance(stated, str) and re.fullmatch(r"-?[0-9]{0,18}\.?[0-9]{1,18}", stated)
            return read_price(Decimal(str(stated)) if is_number else stated, self._decimals)
        except ValueError as error:
            raise FileError(self._file, f"{quoted(feature.name)}: {error}", feature.line) from error

    def _new_id(self, label: str) -> str:
        """A word of the rule language."""
        stem = "_".join(re.findall(r"[^\W_]+", label.lower()))[:ID_CHARACTERS] or "options"
        id_ = stem = stem if stem[0].isalpha() else f"_{stem}"
        number = 1
        while id_ in self._ids:
            id_ = f"{stem}_{(number := number + 1)}"
        self._ids.add(id_)
        return id_
