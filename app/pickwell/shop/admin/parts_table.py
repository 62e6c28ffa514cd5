"""The owner's table of everything that has a price, stock or a shop id."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal

from pickwell.catalog.model import Attribute, Product, Value
from pickwell.catalog.stock import attributes_by_owner
from pickwell.core.text.tokens import fold

FEW_UNITS = 2

Subset = Literal["sold_out", "few_left", "unpriced", "no_shop_id"]
SUBSETS: dict[Subset, Callable[[Value], bool]] = {
    "sold_out": lambda part: part.stock == 0,
    "few_left": lambda part: 0 < (part.stock or 0) <= FEW_UNITS,
    "unpriced": lambda part: part.price is None,
    "no_shop_id": lambda part: part.shop_id is None,
}
Order = Literal["label", "-label", "price", "-price", "stock", "-stock"]


@dataclass(frozen=True)
class Category:
    id: str
    """For an attribute that lists its own options, that attribute's id in square brackets."""
    label: str


def categories_of(product: Product, free: bool = False) -> dict[Category, tuple[Value, ...]]:
    """With `free`, also the answers that are no goods."""
    firsts = ((name, product.attributes[first]) for name, (first, *_) in attributes_by_owner(product).items())
    return {Category(name, a.label): goods for name, a in firsts if (goods := _goods(a, free))}


def find_parts(
    product: Product,
    query: str,
    category: str | None,
    subset: Subset | None,
    order: Order | None,
    free: bool = False,
) -> list[tuple[str, Value]]:
    """With their categories. Each word of the query is in the part's name, SKU or shop id."""
    found = [
        (group.id, part)
        for group, parts in categories_of(product, free).items()
        if category in (None, group.id)
        for part in filter(SUBSETS[subset] if subset else None, parts)
    ]
    if words := set(fold(query).split()):
        texts = [(fold(f"{part.label} {part.id} {part.shop_id or ''}"), (name, part)) for name, part in found]
        for word in words:
            texts = [pair for pair in texts if word in pair[0]]
        found = [row for _, row in texts]
    if order:
        field = order.removeprefix("-")
        key: Callable[[Value], Any] = attrgetter(field) if field != "label" else lambda p: p.label.casefold()
        known = (row for row in found if getattr(row[1], field) is not None)
        unknown = [row for row in found if getattr(row[1], field) is None]
        found = sorted(known, key=lambda row: key(row[1]), reverse=field != order) + unknown
    return found


def _goods(attribute: Attribute, free: bool) -> tuple[Value, ...]:
    values = attribute.values[attribute.starts_with_none :]
    if free or attribute.category or any(v.price != 0 or v.stock is not None or v.shop_id for v in values):
        return values
    return ()
