"""Pictures, stored by their content: the file as it came, and the copies that visitors get."""

import os
import pickle
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryFile
from typing import Any, Literal

from sqlalchemy import Column, Connection, LargeBinary, String, Table, delete, select, update

from pickwell.base.context import Service
from pickwell.base.errors import SHOWN_CHARACTERS, NotFoundError
from pickwell.base.schema import UtcDateTime, metadata, upsert
from pickwell.catalog.model import Image
from pickwell.core.pictures import SIDES, PictureFile, Size, copies

# Smallest first, since SQLite reads a row from its start.
pictures = Table(
    "pictures",
    metadata,
    Column("id", String, primary_key=True),
    Column("thumbnail", LargeBinary, nullable=False),
    Column("large", LargeBinary, nullable=False),
    Column("original", LargeBinary, nullable=False),
    info={"rows_per_batch": 5},
)

# A picture is stored for as long as something holds it: a product with all its versions, or the logo.
picture_holders = Table(
    "picture_holders",
    metadata,
    Column("holder", String, primary_key=True),
    Column("picture", String, primary_key=True),
    Column("until", UtcDateTime),
)

UPLOAD, LOGO = "*upload", "*logo"
"""Holders beside the products, none of which is named like this."""
GRACE = timedelta(days=1)
"""Time to give an uploaded picture to a part, and for whoever was copying a deleted product to finish."""
SWEEPING = "sweeping pictures"

SHOPIFY_FILES = "https://cdn.shopify.com/s/files/"
"""Its exports name the full-size photos, which this host scales to a `width` in pixels."""

ENCODERS = min(os.cpu_count() or 1, 4)


def picture_address(id_: str, size: Size) -> str:
    return f"/pictures/{id_}/{size}.webp"


def picture_id(address: str) -> str:
    return address.split("/")[2]


def addresses(image: Image | None) -> dict[str, str | None]:
    """Where a browser finds a value's `image` and its `thumbnail`."""
    large = small = None
    if image and image.id:
        large, small = picture_address(image.id, "large"), picture_address(image.id, "thumbnail")
    elif image and image.is_address:
        large = small = image.source
        if large.startswith(SHOPIFY_FILES) and "width=" not in large:
            small = f"{large}{'&' if '?' in large else '?'}width={SIDES['thumbnail']}"
    return {"image": large, "thumbnail": small}


def hold(connection: Connection, holder: str, ids: Iterable[str], until: datetime | None = None) -> None:
    if rows := [{"holder": holder, "picture": id_, "until": until} for id_ in sorted(set(ids))]:
        holding = upsert(connection, picture_holders)
        connection.execute(
            holding.on_conflict_do_update(index_elements=["holder", "picture"], set_={"until": until}), rows
        )


def release(connection: Connection, holder: str) -> None:
    columns = picture_holders.c
    held = update(picture_holders).where(columns.holder == holder, columns.until.is_(None))
    connection.execute(held.values(until=datetime.now(UTC) + GRACE))


def _row(file: PictureFile) -> dict[Any, str | bytes]:
    content = file.read()
    return {"id": file.id, "original": content, **copies(file.name, content)}


class Pictures(Service):
    def start(self) -> None:
        self.repeat(SWEEPING, self.sweep, rest_seconds=3600)

    def sweep(self, now: datetime) -> None:
        """Deletes the pictures that nothing holds any more."""
        with self.database.write() as connection:
            connection.execute(delete(picture_holders).where(picture_holders.c.until < now))
            held = select(picture_holders.c.picture)
            connection.execute(delete(pictures).where(pictures.c.id.in_(select(pictures.c.id).except_(held))))

    def add(self, name: str, content: bytes) -> str:
        """Its id. `name` is what errors call the file."""
        file = PictureFile.of(name, content)
        self.add_all([file])
        return file.id

    def add_all(self, files: Iterable[PictureFile]) -> None:
        """If one is damaged, none is stored. Those that are stored already cost nothing."""
        given = {file.id: file for file in files}
        with self.database.lock(SWEEPING), self.database.write() as connection:
            hold(connection, UPLOAD, given, datetime.now(UTC) + GRACE)
        new = {id_: file for id_, file in given.items() if not self.has(id_)}
        with TemporaryFile() as waiting, ThreadPoolExecutor(ENCODERS) as encoders:
            for row in encoders.map(_row, new.values()):
                pickle.dump(row, waiting)
            waiting.seek(0)
            for _ in new:
                # One transaction for all would hold up orders on SQLite.
                with self.database.write() as connection:
                    statement = upsert(connection, pictures).on_conflict_do_nothing()
                    connection.execute(statement, pickle.load(waiting))

    def has(self, id_: str) -> bool:
        with self.database.read() as connection:
            return connection.scalar(select(pictures.c.id).where(pictures.c.id == id_)) is not None

    def read(self, id_: str, size: Size | Literal["original"] = "original") -> bytes:
        """The original may say where it was taken, so only the admin's exports have it."""
        with self.database.read() as connection:
            content: bytes | None = connection.scalar(select(pictures.c[size]).where(pictures.c.id == id_))
        if content is None:
            raise NotFoundError("There is no such picture.", field="id", value=id_[:SHOWN_CHARACTERS])
        return content
