"""The live products: one immutable snapshot each, swapped whole when the database has a newer one."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from pickwell.base.context import Context, Service
from pickwell.base.database import after_commit
from pickwell.base.errors import ConflictError, NotFoundError, UnavailableError, unknown
from pickwell.base.resources import resource_folder
from pickwell.catalog.model import Product
from pickwell.catalog.stock import Entry, Part, Units, inventory_of, pooled_units
from pickwell.shop.products import storage as stored
from pickwell.shop.products.live import LiveProduct
from pickwell.shop.products.storage import ShopSettings, Version

__all__ = ["DEFAULT_PRODUCT", "MOVIES", "TOPIC", "LiveProduct", "Products"]

DEFAULT_PRODUCT = "pc"
MOVIES = "movies"
"""What the films are called where a product could be named, so no product may have this name."""
TOPIC = "product:"
"""Followed by the product's name. Announces a new version, settings, stock or shop ids."""
SELLING_TRIES = 3


class Products(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._live: dict[str, LiveProduct] = {}
        self._just_stored: dict[str, LiveProduct] = {}
        self._outdated: set[str] = set()
        self._serving = False
        context.changes.subscribe(TOPIC, self._changed)

    def start(self) -> None:
        from pickwell.configurator import optimiser, solver

        solver.warm_up()
        optimiser.warm_up()
        for name in self.names():
            _ = self.get(name).configurator
        self._serving = True

    def names(self) -> list[str]:
        if self._serving:
            return sorted(self._live)
        with self.database.read() as connection:
            return stored.names(connection)

    def all(self) -> list[LiveProduct]:
        return list(filter(None, map(self.find, self.names())))

    def find(self, name: str) -> LiveProduct | None:
        if name in self._outdated or not (name in self._live or self._serving):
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

    @contextmanager
    def selling(self, name: str) -> Iterator[tuple[Connection, LiveProduct]]:
        """A transaction during which this version stays the newest, and nobody else changes its stock."""
        for _ in range(SELLING_TRIES):
            live = self.get(name)
            with self.database.write() as connection:
                if _is_current(connection, live, stored.read_settings(connection, name, lock=True)):
                    yield connection, live
                    return
            self.context.changes.poll()
        raise UnavailableError(f"{name} is being changed. Try again in a moment.")

    def announce(self, connection: Connection, name: str, compiled: LiveProduct | None = None) -> int:
        """The revision for this transaction's entries. `compiled` is the version that it stores."""
        if compiled:
            after_commit(connection, partial(self._just_stored.__setitem__, name, compiled))
        return self.context.changes.announce(connection, TOPIC + name)

    def delete(self, connection: Connection, name: str) -> None:
        """Within `changing`."""
        self.require(name)
        stored.delete_product(connection, name)
        self.announce(connection, name)

    def versions(self, name: str) -> list[Version]:
        """Newest first. The newest is live, since a rollback stores a copy of the old one."""
        self.require(name)
        with self.database.read() as connection:
            return stored.versions_of(connection, name)

    def template_for(self, name: str, template: str | None = None) -> Product:
        """The product whose rules a workbook takes: the one named, else its own, else the demo PC."""
        own = self.find(name)
        if own and not template:
            return own.product
        if (template or DEFAULT_PRODUCT) == DEFAULT_PRODUCT and self.find(DEFAULT_PRODUCT) is None:
            from pickwell.catalog.formats import read_product

            source = read_product(resource_folder("seed") / DEFAULT_PRODUCT)
        else:
            source = self.get(template or DEFAULT_PRODUCT).product
        # Another product's VAT rate and cart are not this one's.
        if own is None:
            return ShopSettings(source.label).on(source)
        return replace(ShopSettings.of(own.product).on(source), currency=own.product.currency)

    def require_version(self, name: str, version: int) -> None:
        history = self.versions(name)
        oldest, newest = history[-1].number, history[0].number
        if not oldest <= version <= newest:
            message = f"{name} has versions {oldest} to {newest}, not {version}."
            raise NotFoundError(message, field="version", value=version)

    def at_version(self, name: str, version: int) -> LiveProduct:
        """An earlier version, with today's stock, shop ids and settings."""
        self.require_version(name, version)
        with self.database.read() as connection:
            return _read(connection, name, version, ShopSettings.of(self.get(name).product))

    def adjust_stock(self, connection: Connection, name: str, changes: Units) -> None:
        """Take (negative) or give back units, within `selling`. Parts that are not counted are ignored."""
        entries = stored.read_stock(connection, name, [sku for _, sku in changes])
        pooled = pooled_units(changes, {part: entry.stock_pool for part, entry in entries.items()})
        after = {}
        for part, change in pooled.items():
            if (left := entries.get(part, Entry()).stock) is not None:
                if left + change < 0:
                    label = self.get(name).value(part).label
                    message = f"{label} is out of stock: {-change} needed, {left} left."
                    raise ConflictError(message, field="selections", value=part[1])
                after[part] = left + change
        if after:
            stored.write_inventory(connection, name, self.announce(connection, name), {"stock": after})

    def set_inventory(self, name: str, figures: Mapping[str, Mapping[Part, object]]) -> None:
        """By column of the inventory."""
        with self.selling(name) as (connection, _):
            stored.write_inventory(connection, name, self.announce(connection, name), figures)

    def remember_export(self, live: LiveProduct) -> None:
        entries = inventory_of(live.product).items()
        if counted := {part: entry.stock for part, entry in entries if entry.stock is not None}:
            self.set_inventory(live.name, {"exported_stock": counted})

    def _changed(self, topic: str) -> None:
        name = topic.removeprefix(TOPIC)
        if self._serving:
            self._load(name)
        elif name in self._live:
            # A command often ends with its change, and need not read it back.
            self._outdated.add(name)

    def _load(self, name: str) -> None:
        self._outdated.discard(name)
        live = self._just_stored.pop(name, None) or self._live.get(name)
        with self.database.read() as connection:
            if (settings := stored.read_settings(connection, name)) is None:
                self._live.pop(name, None)
                return
            if live is None or not _is_current(connection, live, settings):
                live = _read(connection, name, stored.newest_version(connection, name), settings)
            entries, revision = stored.read_inventory(connection, name, live.revision)
        live = live.restocked(entries, revision)
        if self._serving:
            _ = live.configurator  # Compiled before any request sees it.
        self._live[name] = live


def _is_current(connection: Connection, live: LiveProduct, settings: ShopSettings | None) -> bool:
    newest = stored.newest_version(connection, live.name)
    return (live.version, ShopSettings.of(live.product)) == (newest, settings)


def _read(connection: Connection, name: str, version: int, settings: ShopSettings) -> LiveProduct:
    edition = stored.read_edition(connection, name, version)
    edition = replace(edition, product=settings.on(edition.product))
    return LiveProduct.of(name, version, edition, *stored.read_inventory(connection, name))
