"""What would change if one product replaced another, for previews."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from pickwell.base.terminal import harmless
from pickwell.catalog.formats.specs import spec_title
from pickwell.catalog.model import Attribute, Charge, Product, Spec, Value
from pickwell.catalog.price_terms import in_words
from pickwell.catalog.rulebook import show
from pickwell.catalog.wording import counted

Kind = Literal["added", "removed", "changed"]
Section = Literal[
    "setting", "attribute", "part", "answer", "computed attribute", "rule", "charge", "table", "document"
]

OWN_SECTIONS = ("attributes", "computed", "rules", "charges", "tables", "documents")
"""The fields of a product that are compared entry by entry. Every other field is a setting."""
NEW_PRODUCT_SECTIONS = ("attribute", "part", "rule", "charge", "table")
PART_FIELDS = {
    "label": "name",
    "price": "price",
    "stock": "stock",
    "lead_days": "lead time",
    "shop_id": "shop id",
    "stock_pool": "stock shared through",
    "spare_stock": "unused count",
}
SHOWN_CHARACTERS = 200
SHOWN_HEADINGS = 20


class Change(NamedTuple):
    kind: Kind
    section: Section
    id: str
    """For a part or an answer, with its category or attribute: "cpu/ryzen-5-5500"."""
    label: str
    field: str = ""
    """What changed. `before` and `after` are ready to show, and empty where that would take too long."""
    before: str = ""
    after: str = ""

    def __str__(self) -> str:
        name = f"{self.section} {self.id}" + (f" ({self.label})" if self.label not in ("", self.id) else "")
        figures = f"{self.before} -> {self.after}" if self.before or self.after else "changed"
        detail = f": {f'{self.field} ' if self.field else ''}{figures}" if self.kind == "changed" else ""
        sign = {"added": "+", "removed": "-", "changed": "~"}[self.kind]
        return harmless(f"{sign} {name}{detail}").replace("\n", " ")


@dataclass(frozen=True, slots=True)
class ProductDiff:
    changes: tuple[Change, ...]

    def __bool__(self) -> bool:
        return bool(self.changes)

    def summary(self) -> list[str]:
        """Counts, such as "3 parts added (cpu 3)" and "12 parts changed (price 12, stock 3)"."""
        groups: dict[tuple[Section, Kind], list[Change]] = {}
        for change in self.changes:
            groups.setdefault((change.section, change.kind), []).append(change)
        lines = []
        for (section, kind), changes in groups.items():
            line = f"{counted(len({change.id for change in changes}), section)} {kind}"
            common = Counter(filter(None, map(_heading, changes))).most_common(SHOWN_HEADINGS)
            details = ", ".join(f"{field} {count:,}" for field, count in common)
            lines.append(f"{line} ({details})" if details else line)
        return lines or ["No changes"]

    def lines(self, most: int | None = None) -> list[str]:
        shown = self.changes[:most]
        rest = len(self.changes) - len(shown)
        return [*map(str, shown), *([f"... and {counted(rest, 'more change')}"] if rest else [])]


def diff_products(old: Product | None, new: Product) -> ProductDiff:
    before = _contents(old) if old else {}
    changes = []
    specs = {a.category or a.id: a.specs for a in reversed(new.attributes)}
    for section, entries in _contents(new).items():
        earlier = before.get(section, {})
        if old is None and section not in NEW_PRODUCT_SECTIONS:
            continue
        changes += [
            Change("removed", section, id_, _label(e)) for id_, e in earlier.items() if id_ not in entries
        ]
        for id_, entry in entries.items():
            if old is None or id_ not in earlier:
                changes.append(Change("added", section, id_, _label(entry)))
            elif entry != earlier[id_] or (old.currency != new.currency and isinstance(entry, Value)):
                found = _differences(earlier[id_], entry, old, new, specs.get(id_.partition("/")[0], ()))
                changes += [Change("changed", section, id_, _label(entry), *detail) for detail in found]
        # Order breaks ties between equal builds, and sets what shoppers see first.
        if [id_ for id_ in earlier if id_ in entries] != [id_ for id_ in entries if id_ in earlier]:
            changes.append(Change("changed", "setting", f"order of {section}s", ""))
    return ProductDiff(tuple(changes))


def _heading(change: Change) -> str:
    """What the summary counts a change under: its field, or else a part's category."""
    return change.field or (change.id.partition("/")[0] if change.section == "part" else "")


def _contents(product: Product) -> dict[Section, Mapping[str, Any]]:
    values = {attribute.id: attribute.values for attribute in product.attributes}
    return {
        "setting": _fields(product, *OWN_SECTIONS),
        "attribute": {attribute.id: _attribute_settings(attribute) for attribute in product.attributes},
        "part": {f"{category}/{p.id}": p for category, parts in product.parts().items() for p in parts},
        "answer": {f"{a.id}/{v.id}": v for a in product.attributes if a.category is None for v in a.values},
        "computed attribute": {computed.id: _fields(computed) for computed in product.computed},
        "rule": {rule.id: _fields(rule) for rule in product.rules},
        "charge": {charge.id: _charge_settings(charge, product) for charge in product.charges},
        "table": {
            table.id: _fields(table) | {"values": [[v.id for v in values[name]] for name in table.scope]}
            for table in product.tables
        },
        "document": dict(sorted(product.documents.items())),
    }


def _attribute_settings(attribute: Attribute) -> dict[str, Any]:
    """By the names that they have in product.toml."""
    settings = _fields(attribute, "values", "quantity", "number") | {"type": attribute.kind}
    if attribute.category and attribute.starts_with_none:
        settings["none"] = attribute.values[0].label
    if quantity := attribute.quantity:
        settings |= {"min": quantity.least, "max": quantity.most, "max_each": quantity.most_each}
    if number := attribute.number:
        settings |= {"min": number.lowest, "max": number.highest, "step": number.step, "unit": number.unit}
    if isinstance(attribute.default, dict):
        settings["default"] = tuple(f"{count} of {id_}" for id_, count in sorted(attribute.default.items()))
    return settings


def _charge_settings(charge: Charge, product: Product) -> dict[str, Any]:
    settings = _fields(charge, "grid")
    if grid := charge.grid:
        settings |= {"down": grid.down, "across": grid.across}
        for row, prices in zip(grid.rows, grid.prices, strict=True):
            for column, price in zip(grid.columns or [None], prices, strict=True):
                cell = f"price at {row!r}" if column is None else f"price at {row!r} by {column!r}"
                settings[cell] = "not offered" if price is None else product.show_price(price)
    return settings


def _fields(entry: Any, *skipped: str) -> dict[str, Any]:
    return {field.name: getattr(entry, field.name) for field in fields(entry) if field.name not in skipped}


def _label(entry: object) -> str:
    return entry.label if isinstance(entry, Value) else ""


def _differences(
    before: Any, after: Any, old: Product, new: Product, specs: Sequence[Spec]
) -> Iterator[tuple[str, str, str]]:
    if isinstance(after, Value):
        yield from _part_differences(before, after, old, new, specs)
        return
    if not isinstance(after, dict) or "id" not in after:
        before, after = {"": before}, {"": after}
    for name in before | after:
        if before.get(name) != after.get(name):
            yield _difference(name, before.get(name), after.get(name))


def _part_differences(
    before: Value, after: Value, old: Product, new: Product, specs: Sequence[Spec]
) -> Iterator[tuple[str, str, str]]:
    for field, name in PART_FIELDS.items():
        was, now = getattr(before, field), getattr(after, field)
        if field == "price" and (was != now or old.currency != new.currency):
            was, now = (
                "on request" if price is None else product.show_price(price)
                for price, product in ((was, old), (now, new))
            )
        if was != now:
            yield _difference(name, was, now)
    is_sale = any(terms and terms.sale for terms in (before.terms, after.terms))
    # A net price that has changed is shown once, as the price.
    if before.terms != after.terms and (is_sale or before.price == after.price):
        yield _difference("listed price", in_words(before.terms, old), in_words(after.terms, new))
    if before.image != after.image:
        was, now = (image.source if image else "none" for image in (before.image, after.image))
        yield _difference("picture", was, now) if was != now else ("picture", "", "")
    if before.properties is not after.properties:
        for name in {**before.properties, **after.properties}:
            if (was := before.properties.get(name)) != (now := after.properties.get(name)):
                yield _difference(spec_title(name, specs), was, now)


def _difference(name: str, was: object, now: object) -> tuple[str, str, str]:
    before, after = _shown(was), _shown(now)
    return (name, before, after) if before and after else (name, "", "")


def _shown(setting: Any) -> str:
    match setting:
        case None:
            text = "not set"
        case bool():
            text = show(setting)
        case str() | int() | float() | Decimal():
            text = str(setting) or "(empty)"
        case tuple() if all(isinstance(item, str) for item in setting):
            text = show(setting)
        case _:
            return ""
    return text if len(text) <= SHOWN_CHARACTERS else ""
