"""The admin's heavy work. `Admin` runs each task in a child process."""

from dataclasses import dataclass, replace
from typing import Any

from pickwell.base.context import Service
from pickwell.base.progress import Progress
from pickwell.catalog.formats.amendments import definition_text
from pickwell.catalog.formats.export import workbook_of
from pickwell.catalog.stock import Part, with_edits
from pickwell.catalog.wording import counted, listing
from pickwell.configurator.audit import check_product
from pickwell.configurator.findings import Finding
from pickwell.genesis.editing import with_probabilities
from pickwell.shop.admin.picture_matching import Placing, with_placed
from pickwell.shop.pictures import Pictures
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from pickwell.shop.reseeding import Genesis

NAMED_PARTS = 3


@dataclass(frozen=True)
class Changed:
    message: str
    version: int
    """The product's live version."""


@dataclass(frozen=True)
class Reseeded:
    message: str
    profiles: int
    """How many artificial profiles there now are."""


@dataclass(frozen=True)
class Checked:
    findings: list[Finding]


class Tasks(Service):
    _genesis: Genesis
    _pictures: Pictures
    _products: Products
    _publishing: Publishing

    def reseed(
        self,
        progress: Progress,
        *,
        target: str,
        profiles: int | None,
        seed: int | None,
        scheme: str | None = None,
    ) -> Reseeded:
        count = self._genesis.reseed(target, profiles, seed, progress, scheme)
        return Reseeded(f"{target} now has {count:,} artificial profiles.", count)

    def check(self, progress: Progress, *, name: str) -> Checked:
        return Checked(check_product(self._products.get(name).product, progress))

    def workbook(self, _: Progress, *, name: str) -> bytes:
        self._products.remember_export(live := self._products.get(name))
        return workbook_of(live.product, self._pictures.read)

    def roll_back(self, _: Progress, *, name: str, version: int) -> Changed:
        live = self._publishing.roll_back(name, version)
        return Changed(f"Version {live.version} is live, a copy of version {version}.", live.version)

    def edit_parts(self, _: Progress, *, name: str, edits: dict[Part, dict[str, Any]]) -> Changed:
        live = self._products.get(name)
        parts = listing((live.value(part).label for part in edits), NAMED_PARTS)
        for part, edit in edits.items():
            # A price that is typed in ends a sale, and includes VAT.
            if "price" in edit and edit["price"] != live.value(part).price:
                edit["terms"] = None
        live = self._publishing.revise(live, with_edits(live.product, edits), f"Edited {parts}")
        return Changed(f"Saved {parts}.", live.version)

    def place_pictures(self, _: Progress, *, name: str, placings: list[Placing]) -> Changed:
        live = self._products.get(name)
        product, changed, unplaced = with_placed(live.product, placings)
        message = f"Changed {counted(changed, 'picture')}"
        if changed:
            live = self._publishing.revise(live, product, message)
        left_out = f" Left out, as no one part has that SKU or name: {listing(unplaced)}." if unplaced else ""
        return Changed(f"{message}.{left_out}", live.version)

    def definition(self, _: Progress, *, name: str) -> str:
        return definition_text(self._products.get(name).product)

    def change_settings(self, _: Progress, *, name: str, settings: dict[str, Any]) -> Changed:
        self._publishing.change_settings(name, **settings)
        return Changed("The settings are saved.", self._products.get(name).version)

    def set_probabilities(
        self, _: Progress, *, name: str, node: str, rows: list[list[float]], version: int | None
    ) -> Changed:
        live = self._products.get(name)
        edited = with_probabilities(live.product, node, rows)
        if edited != live.product:
            seen = live if version is None else replace(live, version=version)
            live = self._publishing.revise(seen, edited, f"Edited the probabilities of {node}", [node])
        return Changed(f"The probabilities are saved, in version {live.version}.", live.version)
