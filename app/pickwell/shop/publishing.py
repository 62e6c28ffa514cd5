"""Makes a product live: stores its stock, shop ids and settings and, if more has changed, a new version."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from datetime import UTC, datetime, time, timedelta
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from pickwell.base.context import Service
from pickwell.base.errors import SHOWN_CHARACTERS, ConflictError, InvalidInputError
from pickwell.base.resources import resource_folder
from pickwell.catalog.images import pictured
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Product, Value
from pickwell.catalog.price_terms import priced_today
from pickwell.catalog.stock import (
    Entry,
    Part,
    attributes_by_owner,
    entry_of,
    inventory_of,
    values_by_part,
    with_edits,
    with_inventory,
)
from pickwell.catalog.wording import counted, listing
from pickwell.genesis.editing import with_rows_from
from pickwell.genesis.prior_file import PRIOR_FILE, read_network
from pickwell.genesis.sampler import DEFAULT_PROFILES
from pickwell.help.documents import check_help
from pickwell.shop.pictures import Pictures, hold
from pickwell.shop.products import storage as stored
from pickwell.shop.products.service import MOVIES, LiveProduct, Products
from pickwell.shop.products.storage import Edition, Retired, ShopSettings
from pickwell.shop.recommendations.service import PreparedProfiles, Recommendations
from pickwell.shop.sampling import Sampling
from pickwell.shop.storefront import DEMO_NOTE, DEMO_PRODUCTS, Storefront

if TYPE_CHECKING:
    from pickwell.catalog.formats import Imported

RETIRED_VALUES = 10_000
_VERSIONED = attrgetter(*(field.name for field in fields(Value) if field.name not in Entry._fields))
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")

StatedStock = Mapping[Part, int | None]
"""The stock figures of an import that differ from those of the import before."""


class Publishing(Service):
    seeded_as = "Publishing"

    _pictures: Pictures
    _products: Products
    _recommendations: Recommendations
    _storefront: Storefront
    _sampling: Sampling

    def start(self) -> None:
        self.repeat("following sales", self.follow_sales)

    def seed(self) -> None:
        from pickwell.catalog.formats import read_import

        for name in DEMO_PRODUCTS:
            if self._products.find(name) is None:
                demo = read_import(resource_folder("seed") / name)
                self._pictures.add_all(demo.pictures)
                self.publish(name, demo.product, DEMO_NOTE)

    def publish(
        self, name: str, product: Product, note: str, expected_version: int | None = None
    ) -> LiveProduct:
        """All or nothing. With `expected_version` (0 for a new product), refuse if another came first."""
        return self._publish(name, product, note, expected_version, stated=self._new_stock(name, product))

    def revise(
        self,
        live: LiveProduct,
        product: Product,
        note: str,
        edited_nodes: Sequence[str] = (),
        stated: StatedStock | None = None,
    ) -> LiveProduct:
        """Publish an edit of `live.product`. Stock that the edit left alone keeps the sales since then."""
        return self._publish(live.name, product, note, live.version, live.product, edited_nodes, stated)

    def reimported(
        self, live: LiveProduct, imported: "Imported", category: str | None = None
    ) -> tuple["Imported", StatedStock]:
        """With today's stock wherever the files, or those of one category, repeat their last figure."""
        product, today = imported.product, inventory_of(live.product)
        new = self._new_stock(live.name, product)
        with self.database.read() as connection:
            exported = (
                stored.read_filed_stock(connection, live.name, "exported_stock") if imported.is_export else {}
            )
        kept = {
            part: {"stock": stock}
            for part, figure in _stock_of(product).items()
            if (part not in new or (part, figure) in exported.items())
            and (stock := today.get(part, Entry()).stock) != figure
        }
        if kept:
            note = (
                f"The stock of {counted(len(kept), 'part')} stays as it is today, since the last import "
                "or export had the same figure. A price list sets it."
            )
            imported = replace(imported, product=with_edits(product, kept), notes=(*imported.notes, note))
        return imported, {part: figure for part, figure in new.items() if category in (None, part[0])}

    def remember_stock(self, name: str, stated: StatedStock) -> None:
        """For an import that changes nothing else."""
        if stated:
            self._products.set_inventory(name, _remembering(stated))

    def _new_stock(self, name: str, product: Product) -> StatedStock:
        with self.database.read() as connection:
            earlier = stored.read_filed_stock(connection, name, "imported_stock")
        return {part: figure for part, figure in _stock_of(product).items() if figure != earlier.get(part)}

    def change_settings(self, name: str, **settings: Any) -> None:
        """Prices that were imported without VAT follow a new rate."""
        with self._products.changing(name):
            live = self._products.get(name)
            product = replace(live.product, **settings)
            self._store(name, live, product, f"Net prices with {product.vat_percent}% VAT", live.product)

    def follow_sales(self, now: datetime) -> datetime:
        """Publishes the prices of sales that have begun or ended. The next may do so at midnight."""
        for seen in self._products.all():
            if priced_today(seen.product) is not seen.product:
                with self._products.changing(seen.name) as live:
                    if live:
                        self._store(live.name, live, live.product, "A sale began or ended", live.product)
        return datetime.combine(now.date() + timedelta(1), time(), UTC)

    def roll_back(self, name: str, version: int) -> LiveProduct:
        """Make an old version live again, as a new one. Stock, shop ids, settings and edited beliefs stay."""
        with self._products.changing(name) as current:
            product = self._products.at_version(name, version).product
            with self.database.read() as connection:
                edits = stored.belief_edits_since(connection, name, version)
            lost = []
            for node, edited_in in edits.items():
                if edited := with_rows_from(
                    product, self._products.at_version(name, edited_in).product, node
                ):
                    product = edited
                else:
                    lost.append(node)
            remark = f", which has no place for the edits of {listing(lost)}" if lost else ""
            note = f"Rolled back to version {version}{remark}"
            return self._store(name, current, product, note, product, is_new=True)

    def _publish(
        self,
        name: str,
        product: Product,
        note: str,
        expected_version: int | None,
        base: Product | None = None,
        edited_nodes: Sequence[str] = (),
        stated: StatedStock | None = None,
    ) -> LiveProduct:
        check_publishable(name, product)
        with self._products.changing(name) as current:
            newest = current.version if current else 0
            if expected_version not in (None, newest):
                raise ConflictError(f"{name} changed meanwhile: it is at version {newest}. Preview again.")
            base = base or (current.product if current else None)
            return self._store(name, current, product, note, base, edited_nodes, stated)

    def _store(
        self,
        name: str,
        current: LiveProduct | None,
        product: Product,
        note: str,
        base: Product | None,
        edited_nodes: Sequence[str] = (),
        stated: StatedStock | None = None,
        is_new: bool = False,
    ) -> LiveProduct:
        """Of stock, shop ids and settings, only those in which `product` differs from `base` are written."""
        index = ProductIndex(product)
        figures, settings = _changed_figures(base, product), _changed_settings(current, base, product)
        product = priced_today(settings.on(product))
        retired = _retired(current, index) if current else ()
        is_new = is_new or current is None or _needs_version(current.product, product)
        with self.database.read() as connection:
            version = stored.newest_version(connection, name) + is_new
            if current and base is current.product and _same_values(current, product, index):
                revision = current.revision
            else:
                inventory, revision = stored.read_inventory(connection, name)
                for field, changed in figures.items():
                    for part, figure in changed.items():
                        inventory[part] = inventory.get(part, Entry())._replace(**{field: figure})
                product = with_inventory(product, index, inventory)
        live = LiveProduct(name, version, product, index, retired, revision)
        if is_new:
            _ = live.configurator  # Compiling it first proves that every process will be able to load it.
        profiles = self._new_profiles(current, live) if is_new or figures["stock"] else None
        packed = stored.pack(Edition(ShopSettings().on(product), retired)) if is_new else None
        with self.database.write() as connection:
            # First, as it takes the lock that `Products.selling` takes first.
            stored.write_settings(connection, name, settings)
            revision = self._products.announce(connection, name, live if is_new else None)
            stored.write_inventory(connection, name, revision, _remembering(stated or {}) | figures)
            if packed is not None:
                stored.add_version(connection, name, version, note, packed)
                hold(connection, name, (image.id for *_, image in pictured(product) if image.id))
                stored.add_belief_edits(connection, name, version, edited_nodes)
            if profiles is not None:
                self._sampling.store(connection, name, profiles)
        return live

    def _new_profiles(self, current: LiveProduct | None, live: LiveProduct) -> PreparedProfiles | int | None:
        """`None` to keep those that are stored or owed, as only prices or stock changed."""
        with self.database.read() as connection:
            count = self._recommendations.stored_counts(connection, live.name).artificial
        is_provided = count or live.name in self._sampling.owed()
        if current is not None and is_provided and _design(current.product) == _design(live.product):
            return None
        return self._sampling.for_publishing(live, count or DEFAULT_PROFILES)


def check_publishable(name: str, product: Product) -> None:
    """Raise what `publish` would, without storing anything."""
    if not _NAME.fullmatch(name) or name == MOVIES:
        message = (
            f"A product's name is 1 to 64 letters, digits, dots, dashes or underscores, and not {MOVIES!r}."
        )
        raise InvalidInputError(message, field="product", value=name[:SHOWN_CHARACTERS])
    read_network(product)
    check_help(product)


def _needs_version(before: Product, after: Product) -> bool:
    """Whether they differ in more than stock, shop ids and settings."""

    def outline(product: Product) -> object:
        attributes = tuple(replace(attribute, values=()) for attribute in product.attributes)
        return ShopSettings().on(replace(product, attributes=attributes)), [
            len(a.values) for a in product.attributes
        ]

    return outline(before) != outline(after) or any(
        old is not new and _VERSIONED(old) != _VERSIONED(new)
        for one, other in zip(before.attributes, after.attributes, strict=True)
        for old, new in zip(one.values, other.values, strict=True)
    )


def _same_values(current: LiveProduct, product: Product, index: ProductIndex) -> bool:
    """If so, no part has come back whose stock would have to be looked up."""
    is_shared_alike = attributes_by_owner(current.product) == attributes_by_owner(product)
    return is_shared_alike and current.index.value_ids == index.value_ids


def _changed_figures(base: Product | None, product: Product) -> dict[str, dict[Part, Any]]:
    """By field of `Entry`. A part that is gone keeps its figures."""
    earlier, empty = dict(values_by_part(base)) if base else {}, Value("", "")
    figures: dict[str, dict[Part, Any]] = {field: {} for field in Entry._fields}
    for part, value in values_by_part(product):
        if (before := entry_of(earlier.get(part, empty))) != (now := entry_of(value)):
            for changed, old, new in zip(figures.values(), before, now, strict=True):
                if old != new:
                    changed[part] = new
    return figures


def _remembering(stated: StatedStock) -> dict[str, Mapping[Part, Any]]:
    return {"imported_stock": stated, "exported_stock": dict.fromkeys(stated)}


def _stock_of(product: Product) -> dict[Part, int | None]:
    return {part: value.stock for part, value in values_by_part(product)}


def _changed_settings(current: LiveProduct | None, base: Product | None, product: Product) -> ShopSettings:
    stated = ShopSettings.of(product)
    if current is None:
        return stated
    changed = {name: new for name, new in vars(stated).items() if new != getattr(base, name)}
    return replace(ShopSettings.of(current.product), **changed)


def _retired(before: LiveProduct, after: ProductIndex) -> Retired:
    """The names of values that a product no longer has, so that an old link can say what is gone."""
    offered = dict(zip(after.attribute_ids, after.value_positions, strict=True))
    known = ((a.id, value.id, value.label) for a in before.product.attributes for value in a.values)
    gone = (
        old for group in (known, before.retired) for old in group if old[1] not in offered.get(old[0], ())
    )
    return tuple(islice(gone, RETIRED_VALUES))


def _design(product: Product) -> object:
    """What decides which builds exist and which are likely, apart from stock and later changes of price."""
    parts = [
        (
            a.id,
            a.quantity,
            a.number,
            a.max_length,
            a.show_if,
            a.optional,
            [v.id for v in a.values],
            [v.properties for v in a.values],
        )
        for a in product.attributes
    ]
    return (
        parts,
        product.rules,
        product.computed,
        product.tables,
        product.charges,
        any(value.price for attribute in product.attributes for value in attribute.values),
        product.documents.get(PRIOR_FILE),
    )
