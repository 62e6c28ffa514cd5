"""One version of a product as it is on sale now, with what requests need of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Product
from pickwell.catalog.stock import Stock, Units, differing
from pickwell.catalog.value_search import Shelf
from pickwell.shop.products.storage import Edition

if TYPE_CHECKING:
    from pickwell.configurator.configurator import Configurator


@dataclass(frozen=True, eq=False)
class LiveProduct:
    name: str
    version: int
    product: Product
    """With today's stock."""
    index: ProductIndex
    edition: Edition
    stock: Stock
    sold: Units

    @classmethod
    def of(cls, name: str, version: int, edition: Edition, sold: Units) -> Self:
        index, sold_before = ProductIndex(edition.product), dict(edition.sold_before)
        stock = Stock(edition.product, index, sold_before)
        return cls(name, version, edition.product, index, edition, stock, sold_before).with_sales(sold)

    @cached_property
    def configurator(self) -> "Configurator":
        """Compiled on first use, which previews and exports never come to."""
        from pickwell.configurator.configurator import Configurator

        return Configurator(self.product)

    @cached_property
    def shelves(self) -> list[Shelf]:
        return [Shelf(attribute) for attribute in self.edition.product.attributes]

    def with_sales(self, sold: Units) -> Self:
        """Keeps whatever was compiled or indexed and is still true."""
        if not (parts := differing(self.sold, sold)):
            return self
        after = replace(self, product=self.stock.recounted(self.product, parts, sold), sold=sold)
        same_builds = all(
            self.stock.usable(part, self.sold) == self.stock.usable(part, sold) for part in parts
        )
        if "configurator" in vars(self) and same_builds:
            vars(after)["configurator"] = self.configurator
        if "shelves" in vars(self):
            vars(after)["shelves"] = self.shelves
        return after
