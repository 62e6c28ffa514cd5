"""Makes a product live: checks it, and stores it as a new version together with its artificial profiles."""

import re
from dataclasses import replace

from pickwell.base.context import Service
from pickwell.base.errors import SHOWN_CHARACTERS, ConflictError, InvalidInputError
from pickwell.base.resources import resource_folder
from pickwell.catalog.model import Product
from pickwell.catalog.stock import Units
from pickwell.genesis.prior_file import PRIOR_FILE, read_network
from pickwell.genesis.sampler import DEFAULT_PROFILES
from pickwell.help.documents import check_help
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.training import artificial_profiles
from pickwell.shop.products import storage as stored
from pickwell.shop.products.retired import retired_values
from pickwell.shop.products.service import MOVIES, LiveProduct, Products
from pickwell.shop.products.storage import Edition
from pickwell.shop.recommendations.service import Recommendations

DEMO_PRODUCTS = ("pc", "bike")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


class Publishing(Service):
    seeded_as = "Publishing"

    _products: Products
    _recommendations: Recommendations

    def seed(self) -> None:
        from pickwell.catalog.formats import read_product

        for name in DEMO_PRODUCTS:
            if self._products.find(name) is None:
                self.publish(name, read_product(resource_folder("seed") / name), "Demo product")

    def publish(
        self, name: str, product: Product, note: str, expected_version: int | None = None
    ) -> LiveProduct:
        """All or nothing. With `expected_version` (0 for a new product), refuse if another came first."""
        return self._publish(name, product, note, expected_version, None)

    def revise(self, live: LiveProduct, product: Product, note: str) -> LiveProduct:
        """Publish an edit of `live.product`. Units sold since that snapshot still come off its stock."""
        return self._publish(live.name, product, note, live.version, live.sold)

    def roll_back(self, name: str, version: int) -> LiveProduct:
        """Make an old version live again, as a new one. What was sold since stays sold."""
        with self._products.changing(name) as current:
            return self._store(
                name, current, self._products.edition(name, version), f"Rolled back to version {version}"
            )

    def _publish(
        self, name: str, product: Product, note: str, expected_version: int | None, sold: Units | None
    ) -> LiveProduct:
        check_publishable(name, product)
        with self._products.changing(name) as current:
            newest = current.version if current else 0
            if expected_version not in (None, newest):
                raise ConflictError(f"{name} changed meanwhile: it is at version {newest}. Preview again.")
            if sold is None:
                sold = current.sold if current else {}
            return self._store(name, current, Edition(product, tuple(sold.items())), note)

    def _store(self, name: str, current: LiveProduct | None, edition: Edition, note: str) -> LiveProduct:
        live = LiveProduct.of(
            name, current.version + 1 if current else 1, edition, current.sold if current else {}
        )
        if current:
            edition = replace(
                edition, retired=retired_values(current.product, current.edition.retired, live.index)
            )
            live = replace(live, edition=edition)
        _ = live.configurator  # Compiling it first proves that every process will be able to load it.
        profiles = self._new_profiles(current, live)
        prepared = None if profiles is None else self._recommendations.prepare_artificial(profiles)
        packed = stored.pack(edition)
        with self.database.write() as connection:
            self._products.add_version(connection, live, note, packed)
            if prepared is not None:
                self._recommendations.replace_artificial(connection, name, prepared)
        return live

    def _new_profiles(self, current: LiveProduct | None, live: LiveProduct) -> ConfigurationBatch | None:
        """`None` to keep the stored ones: only prices or stock changed, or no build is valid to sample."""
        with self.database.read() as connection:
            count = self._recommendations.stored_counts(connection, live.name).artificial
        if current is not None and count and _design(current.product) == _design(live.product):
            return None
        try:
            return artificial_profiles(live.configurator, count or DEFAULT_PROFILES)
        except ConflictError:
            return None


def check_publishable(name: str, product: Product) -> None:
    """Raise what `publish` would, without storing anything."""
    if not _NAME.fullmatch(name) or name == MOVIES:
        message = (
            f"A product's name is 1 to 64 letters, digits, dots, dashes or underscores, and not {MOVIES!r}."
        )
        raise InvalidInputError(message, field="product", value=name[:SHOWN_CHARACTERS])
    read_network(product)
    check_help(product)


def _design(product: Product) -> object:
    """What decides which builds exist and which are likely, apart from price and stock."""
    parts = [
        (attribute.id, [(v.id, v.properties) for v in attribute.values]) for attribute in product.attributes
    ]
    return parts, product.rules, product.computed, product.tables, product.documents.get(PRIOR_FILE)
