"""An uploaded file waits in the database between its preview and its application, which read it alike."""

import re
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pickwell.base.context import Service
from pickwell.base.errors import ConflictError, NotFoundError
from pickwell.base.progress import Progress
from pickwell.catalog.diff import Kind, Section, diff_products
from pickwell.catalog.formats import Imported, read_import
from pickwell.catalog.formats.amendments import read_category, read_definition_text
from pickwell.catalog.formats.imported import ReadSheet, UnassignedError
from pickwell.catalog.formats.prices import read_price_list
from pickwell.catalog.gaps import Gaps
from pickwell.catalog.model import Product
from pickwell.catalog.rulebook import Rulebook
from pickwell.catalog.wording import counted
from pickwell.configurator.cautions import MissingColumns, cautions, missing_columns
from pickwell.genesis.editing import with_learned, with_prior
from pickwell.genesis.prior_file import PRIOR_FILE, read_prior, stated_network
from pickwell.genesis.updating import updated
from pickwell.genesis.xmlbif import read_xmlbif, write_xmlbif
from pickwell.shop.admin import storage as stored
from pickwell.shop.admin.beliefs import compare_nets, edited_nodes
from pickwell.shop.admin.storage import Upload, UploadKind
from pickwell.shop.admin.tasks import Changed
from pickwell.shop.orders.past_sales import PastSales
from pickwell.shop.pictures import Pictures
from pickwell.shop.products.service import DEFAULT_PRODUCT, LiveProduct, Products
from pickwell.shop.publishing import Publishing, StatedStock, check_publishable
from pickwell.shop.recommendations.service import Recommendations
from pickwell.tables.text import Stated, read_text

SHOWN_CHANGES = 500
FILENAME_BYTES = 200
NOTES = {
    "product": "Imported {file}",
    "prices": "Price list {file}",
    "definition": "Edited the rules and questions",
    "category": "Loaded the category {label}",
}
BELIEF_READERS: dict[UploadKind, Callable[[Path, Product], Product]] = {
    "beliefs": read_xmlbif,
    "prior": lambda path, product: with_prior(product, read_text(path, path.name)),
}


@dataclass(frozen=True)
class ShownChange:
    kind: Kind
    section: Section
    id: str
    label: str
    field: str
    before: str
    after: str


@dataclass(frozen=True)
class Preview:
    upload: str
    can_apply: bool
    """False if the file would change nothing, or its sheets have to be assigned first."""
    summary: list[str]
    notes: list[str]
    changes: list[ShownChange] = field(default_factory=list)
    change_count: int = 0
    warnings: list[str] = field(default_factory=list)
    """What is likely a mistake. None keeps the upload from being applied."""
    missing: list[MissingColumns] = field(default_factory=list)
    sheets: tuple[ReadSheet, ...] = ()
    categories: Mapping[str, str] = field(default_factory=dict)
    """The labels of those that a sheet can be assigned to."""


class Uploads(Service):
    _past_sales: PastSales
    _pictures: Pictures
    _products: Products
    _publishing: Publishing
    _recommendations: Recommendations

    def add(
        self,
        kind: UploadKind,
        product: str,
        template: str | None,
        filename: str,
        content: bytes,
        stated: Stated,
    ) -> str:
        live = self._products.find(product) if kind == "product" else self._products.get(product)
        if template not in (None, DEFAULT_PRODUCT):
            self._products.require(template or "")
        version = live.version if live else 0
        upload = Upload(
            secrets.token_hex(16),
            datetime.now(UTC),
            kind,
            product,
            version,
            template,
            _safe(filename),
            content,
            stated,
        )
        with self.database.write() as connection:
            stored.add_upload(connection, upload)
        return upload.id

    def require(self, upload_id: str) -> None:
        with self.database.read() as connection:
            if not stored.has_upload(connection, upload_id):
                raise _gone()

    def discard(self, upload_id: str) -> None:
        """If this returns, no job will apply the upload any more."""
        with self.database.lock(_lock_name(upload_id), wait=False) as is_idle:
            if not is_idle:
                raise ConflictError("It is too late to discard this upload: it is being applied.")
            self._delete(upload_id)

    def preview(self, progress: Progress, *, upload_id: str) -> Preview:
        result = None
        try:
            with self._opened(upload_id) as (upload, path):
                result = self._preview(upload, path, progress)
            return result
        finally:
            if result is None or not result.can_apply:
                self._delete(upload_id)

    def preview_learned_beliefs(self, progress: Progress, *, name: str) -> Preview:
        """The net that the real orders suggest waits as an upload, so what is applied is what was shown."""
        live = self._products.get(name)
        product, orders = live.product, self._recommendations.recommender(live).orders
        if not (network := stated_network(product)) or not orders.total:
            return Preview(
                "", False, [f"{name} has no {'real orders' if network else 'belief net'} yet."], []
            )
        choices = orders.codes(np.arange(len(orders)))
        net = updated(network, read_prior(product), choices, orders.weights / orders.unit, progress)
        text = with_learned(product, net).documents[PRIOR_FILE]
        upload_id = self.add("prior", name, None, counted(orders.total, "order"), text.encode(), Stated())
        return self.preview(progress, upload_id=upload_id)

    def beliefs_file(self, _: Progress, *, name: str) -> bytes:
        return write_xmlbif(self._products.get(name).product)

    def apply(self, progress: Progress, *, upload_id: str) -> Changed:
        with self.database.lock(_lock_name(upload_id)), self._opened(upload_id) as (upload, path):
            name = upload.product
            if upload.kind == "orders":
                report = self._past_sales.import_files(
                    name, [path], apply=True, progress=progress, stated=upload.stated
                )
                self._recommendations.learn(name)
                live, message = self._products.get(name), f"Imported {counted(report.new, 'order')}."
            else:
                live = self._publish(upload, path)
                is_new = live.version != upload.version
                message = f"Version {live.version} of {name} is live." if is_new else f"{name} is updated."
            self._delete(upload_id)
        return Changed(message, live.version)

    def _preview(self, upload: Upload, path: Path, progress: Progress) -> Preview:
        if upload.kind == "orders":
            report = self._past_sales.import_files(
                upload.product, [path], apply=False, progress=progress, stated=upload.stated
            )
            return Preview(upload.id, report.new > 0, report.summary(), report.notes)
        live = self._products.find(upload.product)
        if live and upload.kind in BELIEF_READERS:
            summary, changes = compare_nets(live.product, BELIEF_READERS[upload.kind](path, live.product))
            shown = [ShownChange(*change) for change in changes[:SHOWN_CHANGES]]
            return Preview(upload.id, bool(changes), summary, [], shown, len(changes))
        try:
            imported, stock = self._read(upload, path, live)
        except UnassignedError as error:
            advice = "Say what each sheet holds."
            return Preview(
                upload.id, False, [advice], [error.message], sheets=error.sheets, categories=error.categories
            )
        before, product = live.product if live else None, imported.product
        check_publishable(upload.product, product)
        diff, rulebook = (
            diff_products(before, product),
            None if upload.kind == "prices" else Rulebook(product),
        )
        if not diff:
            # Nothing is left to apply, so the import ends here.
            self._publishing.remember_stock(upload.product, stock)
        shown = [ShownChange(*change) for change in diff.changes[:SHOWN_CHANGES]]
        return Preview(
            upload.id,
            bool(diff),
            diff.summary(),
            list(imported.notes),
            shown,
            len(diff.changes),
            cautions(product, before, rulebook) if diff else [],
            missing_columns(Gaps(rulebook)) if rulebook and upload.kind == "product" else [],
            imported.sheets,
            imported.categories,
        )

    def _publish(self, upload: Upload, path: Path) -> LiveProduct:
        live = self._products.find(upload.product)
        if live and upload.kind in BELIEF_READERS:
            product, note = BELIEF_READERS[upload.kind](path, live.product), f"Beliefs from {upload.filename}"
            nodes = edited_nodes(compare_nets(live.product, product)[1])
            return self._publishing.revise(replace(live, version=upload.version), product, note, nodes)
        imported, stock = self._read(upload, path, live)
        self._pictures.add_all(imported.pictures)
        product = imported.product
        note = NOTES[upload.kind].format(file=upload.filename, label=upload.stated.label or path.stem)
        if live is None:
            return self._publishing.publish(upload.product, product, note, upload.version)
        return self._publishing.revise(replace(live, version=upload.version), product, note, stated=stock)

    def _read(self, upload: Upload, path: Path, live: LiveProduct | None) -> tuple[Imported, StatedStock]:
        if live and upload.kind == "prices":
            return read_price_list(path, live.product, stated=upload.stated), {}
        if live and upload.kind == "definition":
            return read_definition_text(path, live.product), {}
        if live and upload.kind == "category":
            imported = read_category(path, live.product, upload.stated)
            return self._publishing.reimported(live, imported, imported.sheets[0].category)
        template = self._products.template_for(upload.product, upload.template)
        current = live.product if live else None
        imported = read_import(path, template, label=upload.product, current=current, stated=upload.stated)
        label = upload.stated.label or imported.product.label
        imported = replace(imported, product=replace(imported.product, label=label))
        return self._publishing.reimported(live, imported) if live else (imported, {})

    @contextmanager
    def _opened(self, upload_id: str) -> Iterator[tuple[Upload, Path]]:
        with self.database.read() as connection:
            upload = stored.find_upload(connection, upload_id)
        if upload is None:
            raise _gone()
        if upload.version:
            self._products.require(upload.product)
        with TemporaryDirectory(prefix="pickwell-upload-") as folder:
            path = Path(folder, upload.filename)
            path.write_bytes(upload.content)
            yield upload, path

    def _delete(self, upload_id: str) -> None:
        with self.database.write() as connection:
            stored.delete_upload(connection, upload_id)


def _lock_name(upload_id: str) -> str:
    return f"upload:{upload_id}"


def _safe(filename: str) -> str:
    """The name serves in messages, and for a temporary file that must stay in its folder."""
    name = re.sub(r"[^\w .,()+-]", "_", filename).encode()[-FILENAME_BYTES:].decode(errors="ignore")
    return name.strip(". ") or "upload"


def _gone() -> NotFoundError:
    return NotFoundError(
        "This upload was applied or discarded, or is over a day old. Upload it again.", field="id"
    )
