"""The live products: one immutable snapshot each, swapped whole when the database has a newer one."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from sqlalchemy import Connection

from pickwell.base.context import Context, Service
from pickwell.base.database import after_commit
from pickwell.base.errors import ConflictError, NotFoundError, unknown
from pickwell.catalog.model import Product
from pickwell.catalog.stock import Units
from pickwell.shop.products import storage as stored
from pickwell.shop.products.live import LiveProduct
from pickwell.shop.products.storage import Edition, Version

__all__ = ["DEFAULT_PRODUCT", "MOVIES", "TOPIC", "LiveProduct", "Products"]

DEFAULT_PRODUCT = "pc"
MOVIES = "movies"
"""What the films are called where a product could be named, so no product may have this name."""
TOPIC = "product:"
"""Followed by the product's name. Announces a new version or a change of stock."""


class Products(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._live: dict[str, LiveProduct] = {}
        self._just_stored: dict[str, LiveProduct] = {}
        self._serving = False
        context.changes.subscribe(TOPIC, self._changed)

    def start(self) -> None:
        from pickwell.configurator.solver import warm_up

        warm_up()
        for name in self.names():
            _ = self.get(name).configurator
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

    def require(self, name: str) -> None:
        """As `get`, without loading the product."""
        if name not in (names := self.names()):
            raise unknown("product", "product", name, names, NotFoundError)

    @contextmanager
    def changing(self, name: str) -> Iterator[LiveProduct | None]:
        """The newest version, which no other import or reseed replaces until the block ends."""
        with self.database.lock(TOPIC + name):
            self.context.changes.poll()
            yield self.find(name)

    def add_version(self, connection: Connection, live: LiveProduct, note: str, packed: bytes) -> None:
        """Within `changing`. `packed` is `live.edition`, packed before the transaction began."""
        after_commit(connection, partial(self._just_stored.__setitem__, live.name, live))
        self.context.changes.announce(connection, TOPIC + live.name)
        stored.add_version(connection, live.name, live.version, note, packed)

    def versions(self, name: str) -> list[Version]:
        """Newest first. The newest is live, since a rollback stores a copy of the old one."""
        self.require(name)
        with self.database.read() as connection:
            return stored.versions_of(connection, name)

    def template_for(self, name: str, template: str | None = None) -> Product | None:
        """The product whose rules a workbook takes: the one named, else its own, else the default."""
        live = self.get(template) if template else self.find(name) or self.find(DEFAULT_PRODUCT)
        return live.product if live else None

    def require_version(self, name: str, version: int) -> None:
        newest = self.versions(name)[0].number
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
        if all(live.stock.left(part, {}) is None for part in changes):
            return
        self.context.changes.announce(connection, TOPIC + name)
        # Now that other writers wait, the database and not the snapshot says what is left.
        if (version := stored.newest_versions(connection)[name]) != live.version:
            live = LiveProduct.of(name, version, stored.read_edition(connection, name, version), {})
        sold = stored.read_sold(connection, name, [sku for _, sku in changes])
        totals = {}
        for part, change in changes.items():
            if (left := live.stock.left(part, sold)) is not None:
                if left + change < 0:
                    message = f"{part[1]} is out of stock: {-change} needed, {left} left."
                    raise ConflictError(message, field="selections", value=part[1])
                totals[part] = sold.get(part, 0) - change
        if totals:
            stored.write_sold(connection, name, totals)

    def _changed(self, topic: str) -> None:
        name = topic.removeprefix(TOPIC)
        if self._serving or name in self._live:
            self._load(name)

    def _load(self, name: str) -> None:
        live = self._just_stored.pop(name, None) or self._live.get(name)
        with self.database.read() as connection:
            version = stored.newest_versions(connection).get(name)
            if version is None:
                return
            sold = stored.read_sold(connection, name)
            if live is None or live.version != version:
                live = LiveProduct.of(name, version, stored.read_edition(connection, name, version), sold)
        live = live.with_sales(sold)
        if self._serving:
            _ = live.configurator  # Compiled before any request sees it.
        self._live[name] = live
