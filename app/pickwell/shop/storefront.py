"""What visitors see of the shop: its name and looks, and which products and sections are open."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import Column, Connection, Integer, String, Table, select

from pickwell.base.context import Context, Service
from pickwell.base.errors import NotFoundError, unknown
from pickwell.base.schema import metadata, upsert
from pickwell.shop.pictures import LOGO, hold, picture_id, release
from pickwell.shop.products.service import DEFAULT_PRODUCT, LiveProduct, Products

TOPIC = "storefront"
DEMO_PRODUCTS = ("pc", "bike", "blind")
DEMO_NOTE = "Demo product"

# One row.
storefront = Table(
    "storefront",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("site", String, nullable=False),
)


@dataclass(frozen=True)
class Site:
    name: str = ""
    colour: str | None = None
    """As #rrggbb."""
    logo: str | None = None
    """The address of a stored picture."""
    home: str = DEFAULT_PRODUCT
    """The product that `/` opens."""
    hidden: frozenset[str] = frozenset()
    films: bool = True
    news: bool = True
    origins: tuple[str, ...] = ()
    """The sites that may embed the configurator, besides those of the server's settings."""


class Storefront(Service):
    _products: Products

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        context.changes.subscribe(TOPIC, self._load)
        self._load()

    def open_products(self) -> list[LiveProduct]:
        """The home product first."""
        shown = (live for live in self._products.all() if live.name not in self.site.hidden)
        return sorted(shown, key=lambda live: live.name != self.site.home)

    def require_open(self, name: str) -> None:
        if name in self.site.hidden or self._products.find(name) is None:
            names = sorted(live.name for live in self.open_products())
            raise unknown("product", "product", name, names, NotFoundError)

    def home(self) -> LiveProduct | None:
        return next(iter(self.open_products()), None)

    def demos(self) -> list[str]:
        """Those that the shop has not made its own."""
        present = (name for name in DEMO_PRODUCTS if self._products.find(name))
        return [name for name in present if self._products.versions(name)[-1].note == DEMO_NOTE]

    def change(self, edit: Callable[[Site], Site]) -> None:
        with self.database.write() as connection:
            self._change(connection, edit)

    def set_hidden(self, name: str, hidden: bool) -> None:
        self._products.require(name)
        self.change(
            lambda site: replace(site, hidden=site.hidden | {name} if hidden else site.hidden - {name})
        )

    def delete_product(self, name: str) -> None:
        """Its orders stay, and so does what was learned from them."""
        with self._products.changing(name), self.database.write() as connection:
            self._products.delete(connection, name)
            release(connection, name)
            home = self.site.home if self.site.home != name else DEFAULT_PRODUCT
            self._change(connection, lambda site: replace(site, hidden=site.hidden - {name}, home=home))

    def _change(self, connection: Connection, edit: Callable[[Site], Site]) -> None:
        # First, as it makes other writers wait.
        self.context.changes.announce(connection, TOPIC)
        site = edit(_read(connection))
        release(connection, LOGO)
        hold(connection, LOGO, [picture_id(site.logo)] if site.logo else [])
        row = {"site": msgspec.json.encode(site, order="sorted").decode()}
        statement = upsert(connection, storefront).values(id=1, **row)
        connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_=row))

    def _load(self, _topic: str = "") -> None:
        with self.database.read() as connection:
            self.site = _read(connection)
        self.context.switched_off = {
            section for section in ("films", "news") if not getattr(self.site, section)
        }


def _read(connection: Connection) -> Site:
    return msgspec.json.decode(connection.scalar(select(storefront.c.site)) or "{}", type=Site)
