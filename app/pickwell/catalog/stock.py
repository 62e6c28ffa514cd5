"""Stock and shop ids: what changes about a product's values while the product stays the same."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Attribute, Product, Value

Part = tuple[str, str]
"""The `owner` of a value's stock, and the value's id."""
Units = Mapping[Part, int]


class Entry(NamedTuple):
    stock: int | None = None
    shop_id: str | None = None
    stock_pool: str | None = None
    spare_stock: int | None = None


Inventory = Mapping[Part, Entry]

_settings_of = attrgetter(*Value.__match_args__)
_PLACE_OF = {name: place for place, name in enumerate(Value.__match_args__)}
entry_of = attrgetter(*Entry._fields)


def owner(attribute: str, category: str | None) -> str:
    """Attributes of one category share its stock. One that lists its own values has its own."""
    return category or f"[{attribute}]"


def attributes_by_owner(product: Product) -> dict[str, list[int]]:
    sharing: dict[str, list[int]] = {}
    for position, attribute in enumerate(product.attributes):
        sharing.setdefault(owner(attribute.id, attribute.category), []).append(position)
    return sharing


def values_by_part(product: Product) -> Iterator[tuple[Part, Value]]:
    """A part that attributes share comes once."""
    for name, (first, *_) in attributes_by_owner(product).items():
        for value in product.attributes[first].values:
            yield (name, value.id), value


def inventory_of(product: Product) -> dict[Part, Entry]:
    """Leaves out the values whose entry is empty."""
    empty = Entry()
    return {part: Entry(*own) for part, value in values_by_part(product) if (own := entry_of(value)) != empty}


def pooled_units(units: Units, pools: Mapping[Part, str | None]) -> dict[Part, int]:
    """Each part's units, together with those of the other parts of its pool."""
    totals = Counter[str | Part]()
    for part, count in units.items():
        totals[pools.get(part) or part] += count
    return {part: totals[pools.get(part) or part] for part in units}


def with_entries(product: Product, index: ProductIndex, entries: Inventory) -> Product:
    """Parts that the product lacks are ignored. Attributes that do not change stay the same objects."""
    changed: dict[int, list[Value]] = {}
    for part, attributes, position in places(product, index, entries):
        value = product.attributes[attributes[0]].values[position]
        if entry_of(value) != entries[part]:
            value = _edited(value, zip(Entry._fields, entries[part], strict=True))
            for attribute in attributes:
                if attribute not in changed:
                    changed[attribute] = list(product.attributes[attribute].values)
                changed[attribute][index.value_positions[attribute][value.id]] = value
    updated = (
        replace(attribute, values=tuple(changed[position])) if position in changed else attribute
        for position, attribute in enumerate(product.attributes)
    )
    return replace(product, attributes=tuple(updated))


def with_edits(product: Product, edits: Mapping[Part, Mapping[str, Any]]) -> Product:
    """`edits` has new fields for some values."""

    def edited(attribute: Attribute) -> Attribute:
        name = owner(attribute.id, attribute.category)
        values = (
            _edited(v, new.items()) if (new := edits.get((name, v.id))) else v for v in attribute.values
        )
        return replace(attribute, values=tuple(values))

    return replace(product, attributes=tuple(map(edited, product.attributes))) if edits else product


def _edited(value: Value, fields: Iterable[tuple[str, Any]]) -> Value:
    """Twice as quick as `replace`, which shows when a list changes every part."""
    settings = list(_settings_of(value))
    for name, setting in fields:
        settings[_PLACE_OF[name]] = setting
    return Value(*settings)


def without_stock(product: Product) -> Product:
    return with_edits(product, {part: {"stock": None} for part in inventory_of(product)})


def with_inventory(product: Product, index: ProductIndex, inventory: Inventory) -> Product:
    """With this stock and these shop ids, and no others."""
    empty = Entry()
    differing = {
        part: entry
        for part, value in values_by_part(product)
        if (entry := inventory.get(part, empty)) != entry_of(value)
    }
    return with_entries(product, index, differing)


def owners_affected(product: Product, index: ProductIndex, entries: Inventory) -> set[str]:
    """The owners whose new stock changes what is valid. Stock beyond what one build can use does not."""
    affected = set()
    used = {
        name: sum(product.attributes[a].most_of_one for a in ids)
        for name, ids in attributes_by_owner(product).items()
    }
    for part, attributes, position in places(product, index, entries):
        counts = product.attributes[attributes[0]].values[position].stock, entries[part].stock
        before, after = (used[part[0]] if n is None else min(n, used[part[0]]) for n in counts)
        if before != after:
            affected.add(part[0])
    return affected


def places(product: Product, index: ProductIndex, parts: Inventory) -> Iterator[tuple[Part, list[int], int]]:
    """The attributes that offer each part, and its position in the first of them."""
    sharing = attributes_by_owner(product)
    for part in parts:
        attributes = sharing.get(part[0])
        if attributes and (position := index.value_positions[attributes[0]].get(part[1])) is not None:
            yield part, attributes, position
