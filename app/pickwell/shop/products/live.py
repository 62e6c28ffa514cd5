"""One version of a product as it is on sale now, with what requests need of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from pickwell.base.errors import NotFoundError
from pickwell.catalog.gaps import Gaps
from pickwell.catalog.images import pictured
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Product, Value
from pickwell.catalog.rulebook import PublicColumns, public_columns
from pickwell.catalog.stock import (
    Entry,
    Inventory,
    Part,
    owners_affected,
    places,
    with_entries,
    with_inventory,
)
from pickwell.catalog.value_search import ValueSearch
from pickwell.catalog.wording import quoted
from pickwell.shop.products.storage import Edition, Retired

if TYPE_CHECKING:
    from pickwell.configurator.configurator import Configurator


@dataclass(frozen=True, eq=False)
class LiveProduct:
    name: str
    version: int
    product: Product
    """With today's stock, shop ids and settings."""
    index: ProductIndex
    retired: Retired
    revision: int
    """Of the newest inventory entry that it has seen."""

    @classmethod
    def of(cls, name: str, version: int, edition: Edition, inventory: Inventory, revision: int = -1) -> Self:
        index = ProductIndex(edition.product)
        product = with_inventory(edition.product, index, inventory)
        return cls(name, version, product, index, edition.retired, revision)

    @cached_property
    def configurator(self) -> "Configurator":
        """Compiled on first use, which previews and exports never come to."""
        from pickwell.configurator.configurator import Configurator

        return Configurator(self.product)

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps(self.configurator.rulebook)

    @cached_property
    def public(self) -> PublicColumns:
        return public_columns(self.product)

    @cached_property
    def has_outside_pictures(self) -> bool:
        return any(image.is_address for *_, image in pictured(self.product))

    @cached_property
    def searches(self) -> list[ValueSearch]:
        return [
            ValueSearch(attribute, self.public[attribute.category], self.product.keywords)
            for attribute in self.product.attributes
        ]

    def value(self, part: Part) -> Value:
        for _, attributes, position in places(self.product, self.index, {part: Entry()}):
            return self.product.attributes[attributes[0]].values[position]
        message = (
            f"{self.product.label} has no part {quoted(part[1])} in {quoted(part[0])}. It may just have gone."
        )
        raise NotFoundError(message, field="sku")

    def restocked(self, entries: Inventory, revision: int) -> Self:
        """Keeps whatever was compiled or indexed."""
        if not entries:
            return self
        after = replace(self, product=with_entries(self.product, self.index, entries), revision=revision)
        if "configurator" in vars(self):
            owners = owners_affected(self.product, self.index, entries)
            vars(after)["configurator"] = (
                self.configurator.restocked(after.product, owners) if owners else self.configurator
            )
        kept = vars(self).keys() & {"gaps", "public", "searches"}
        vars(after).update({name: vars(self)[name] for name in kept})
        return after
