"""The live products: one immutable snapshot each, swapped whole when the database has a newer one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from sqlalchemy import Connection

from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Product
from pickwell.catalog.shelf import Shelf
from pickwell.catalog.stock import Units, after_sales, tracked_stock, usable_stock
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.solver import warm_up
from pickwell.context import Context, Service
from pickwell.errors import ConflictError, NotFoundError, unknown
from pickwell.storage import products as stored
from pickwell.storage.products import Edition, Version

DEFAULT_PRODUCT = "pc"
TOPIC = "product:"
"""Followed by the product's name. Announces a new version or a change of stock."""


@dataclass(frozen=True, eq=False)
class LiveProduct:
    name: str
    version: int
    product: Product
    """With today's stock."""
    index: ProductIndex
    configurator: Configurator
    edition: Edition
    sold: Units

    @classmethod
    def of(cls, name: str, version: int, edition: Edition, sold: Units) -> Self:
        product = after_sales(edition.product, dict(edition.sold_before), sold)
        return cls(name, version, product, ProductIndex(product), Configurator(product), edition, sold)

    @cached_property
    def shelves(self) -> list[Shelf]:
        return [Shelf(attribute) for attribute in self.product.attributes]

    def with_sales(self, sold: Units) -> Self:
        if sold == self.sold:
            return self
        product = after_sales(self.edition.product, dict(self.edition.sold_before), sold)
        same_builds = usable_stock(product) == usable_stock(self.product)
        configurator = self.configurator if same_builds else Configurator(product)
        return replace(self, product=product, configurator=configurator, sold=sold)


class Products(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._live: dict[str, LiveProduct] = {}
        self._serving = False
        context.changes.subscribe(TOPIC, self._changed)

    def start(self) -> None:
        warm_up()
        for name in self.names():
            self.get(name)
        self._serving = True

    def names(self) -> list[str]:
        if self._serving:
            return sorted(self._live)
        with self.database.read() as connection:
            return sorted(stored.newest_versions(connection))

    def find(self, name: str) -> LiveProduct | None:
        if name not in self._live and not self._serving:
            self._load(name)
        return self._live.get(name)

    def get(self, name: str) -> LiveProduct:
        live = self.find(name)
        if live is None:
            raise unknown("product", "product", name, self.names(), NotFoundError)
        return live

    @contextmanager
    def changing(self, name: str) -> Iterator[LiveProduct | None]:
        """The newest version, which no other import or reseed replaces until the block ends."""
        with self.database.lock(TOPIC + name):
            self.context.changes.poll()
            yield self.find(name)

    def versions(self, name: str) -> list[Version]:
        """Newest first. The newest is live, since a rollback stores a copy of the old one."""
        self.get(name)
        with self.database.read() as connection:
            return stored.versions_of(connection, name)

    def template_for(self, name: str, template: str | None = None) -> Product | None:
        """The product whose rules a workbook takes: the one named, else its own, else the default."""
        live = self.get(template) if template else self.find(name) or self.find(DEFAULT_PRODUCT)
        return live.product if live else None

    def require_version(self, name: str, version: int) -> None:
        newest = self.get(name).version
        if not 1 <= version <= newest:
            message = f"{name} has versions 1 to {newest}, not {version}."
            raise NotFoundError(message, field="version", value=version)

    def edition(self, name: str, version: int) -> Edition:
        self.require_version(name, version)
        with self.database.read() as connection:
            return stored.read_edition(connection, name, version)

    def adjust_stock(self, connection: Connection, name: str, changes: Units) -> None:
        """Take (negative) or give back units within the caller's transaction. Untracked parts are ignored."""
        live = self.get(name)
        if changes.keys().isdisjoint(tracked_stock(live.product)):
            return
        self.context.changes.announce(connection, TOPIC + name)
        # Now that other writers wait, the database and not the snapshot says what is left.
        version = stored.newest_versions(connection)[name]
        edition = live.edition if version == live.version else stored.read_edition(connection, name, version)
        sold = stored.read_sold(connection, name)
        left = tracked_stock(after_sales(edition.product, dict(edition.sold_before), sold))
        for (category, sku), change in changes.items():
            if left.get((category, sku), -change) + change < 0:
                message = f"{sku} is out of stock: {-change} needed, {left[category, sku]} left."
                raise ConflictError(message, field=category, value=sku)
        stored.write_sold(
            connection, name, {part: sold.get(part, 0) - change for part, change in changes.items()}
        )

    def _changed(self, topic: str) -> None:
        name = topic.removeprefix(TOPIC)
        if self._serving or name in self._live:
            self._load(name)

    def _load(self, name: str) -> None:
        live = self._live.get(name)
        with self.database.read() as connection:
            version = stored.newest_versions(connection).get(name)
            if version is None:
                return
            sold = stored.read_sold(connection, name)
            if live is not None and live.version == version:
                self._live[name] = live.with_sales(sold)
            else:
                self._live[name] = LiveProduct.of(
                    name, version, stored.read_edition(connection, name, version), sold
                )
