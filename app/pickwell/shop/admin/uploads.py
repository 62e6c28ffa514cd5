"""An uploaded file waits in the database between its preview and its application, which read it alike."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from pickwell.base.context import Context, Service
from pickwell.base.errors import NotFoundError
from pickwell.base.progress import Progress
from pickwell.catalog.diff import Kind, Section, diff_products
from pickwell.catalog.formats import Imported, read_import
from pickwell.catalog.formats.prices import read_price_list
from pickwell.catalog.wording import counted
from pickwell.shop.admin import storage as stored
from pickwell.shop.admin.storage import Upload, UploadKind
from pickwell.shop.admin.tasks import Changed, as_seen
from pickwell.shop.orders.past_sales import PastSales
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.shop.publishing import Publishing, check_publishable
from pickwell.shop.recommendations.service import Recommendations

SHOWN_CHANGES = 500
FILENAME_BYTES = 200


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
    """False if the file would change nothing."""
    summary: list[str]
    notes: list[str]
    changes: list[ShownChange] = field(default_factory=list)
    change_count: int = 0


class Uploads(Service):
    _products: Products

    def add(self, kind: UploadKind, product: str, template: str | None, filename: str, content: bytes) -> str:
        live = self._products.find(product) if kind == "product" else self._products.get(product)
        if template is not None:
            self._products.get(template)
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
        )
        with self.database.write() as connection:
            stored.add_upload(connection, upload)
        return upload.id

    def require(self, upload_id: str) -> None:
        with self.database.read() as connection:
            if not stored.has_upload(connection, upload_id):
                raise _gone()

    def discard(self, upload_id: str) -> None:
        with self.database.write() as connection:
            stored.delete_upload(connection, upload_id)

    @contextmanager
    def opened(self, upload_id: str) -> Iterator[tuple[Upload, Path]]:
        with self.database.read() as connection:
            upload = stored.find_upload(connection, upload_id)
        if upload is None:
            raise _gone()
        with TemporaryDirectory(prefix="pickwell-upload-") as folder:
            path = Path(folder, upload.filename)
            path.write_bytes(upload.content)
            yield upload, path


def preview(context: Context, progress: Progress, *, upload_id: str) -> Preview:
    uploads, result = context.get(Uploads), None
    try:
        with uploads.opened(upload_id) as (upload, path):
            result = _preview(context, upload, path, progress)
        return result
    finally:
        if result is None or not result.can_apply:
            uploads.discard(upload_id)


def apply(context: Context, progress: Progress, *, upload_id: str) -> Changed:
    uploads = context.get(Uploads)
    with uploads.opened(upload_id) as (upload, path):
        name = upload.product
        if upload.kind == "orders":
            report = context.get(PastSales).import_files(name, [path], apply=True, progress=progress)
            context.get(Recommendations).learn(name)
            live, message = context.get(Products).get(name), f"Imported {counted(report.new, 'order')}."
        else:
            live = _publish(context, upload, path)
            message = f"Version {live.version} of {name} is live."
    uploads.discard(upload_id)
    return Changed(message, live.version)


def _publish(context: Context, upload: Upload, path: Path) -> LiveProduct:
    publishing, live = context.get(Publishing), context.get(Products).find(upload.product)
    product = _read(context, upload, path).product
    note = f"{'Price list' if upload.kind == 'prices' else 'Imported'} {upload.filename}"
    if live is None:
        return publishing.publish(upload.product, product, note, upload.version)
    return publishing.revise(as_seen(live, upload.version), product, note)


def _preview(context: Context, upload: Upload, path: Path, progress: Progress) -> Preview:
    if upload.kind == "orders":
        report = context.get(PastSales).import_files(upload.product, [path], apply=False, progress=progress)
        return Preview(upload.id, report.new > 0, report.summary(), report.notes)
    imported = _read(context, upload, path)
    check_publishable(upload.product, imported.product)
    live = context.get(Products).find(upload.product)
    diff = diff_products(live.product if live else None, imported.product)
    shown = [ShownChange(*change) for change in diff.changes[:SHOWN_CHANGES]]
    return Preview(upload.id, bool(diff), diff.summary(), list(imported.notes), shown, len(diff.changes))


def _read(context: Context, upload: Upload, path: Path) -> Imported:
    products = context.get(Products)
    if upload.kind == "prices":
        return read_price_list(path, products.get(upload.product).product)
    live, template = products.find(upload.product), products.template_for(upload.product, upload.template)
    return read_import(path, template, label=upload.product, current=live.product if live else None)


def _safe(filename: str) -> str:
    """The name serves in messages, and for a temporary file that must stay in its folder."""
    name = re.sub(r"[^\w .,()+-]", "_", filename).encode()[-FILENAME_BYTES:].decode(errors="ignore")
    return name.strip(". ") or "upload"


def _gone() -> NotFoundError:
    return NotFoundError(
        "This upload was applied or discarded, or is over a day old. Upload it again.", field="id"
    )
