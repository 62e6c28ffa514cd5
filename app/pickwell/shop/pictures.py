"""Pictures, stored by their content: the file as it came, and the copies that visitors get."""

import pickle
import threading
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import Literal

from sqlalchemy import Column, LargeBinary, String, Table, select

from pickwell.base.context import Service
from pickwell.base.errors import SHOWN_CHARACTERS, NotFoundError
from pickwell.base.schema import metadata, upsert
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

SHOPIFY_FILES = "https://cdn.shopify.com/s/files/"
"""Its exports name the full-size photos, which this host scales on request."""

# A decoded picture may take hundreds of megabytes.
_decoding = threading.Lock()


def picture_address(id_: str, size: Size) -> str:
    return f"/pictures/{id_}/{size}.webp"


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


class Pictures(Service):
    def add(self, name: str, content: bytes) -> str:
        """Its id. `name` is what errors call the file."""
        with _decoding:
            file = PictureFile.of(name, content)
        self.add_all([file])
        return file.id

    def add_all(self, files: Iterable[PictureFile]) -> None:
        """If one is damaged, none is stored. Those that are stored already cost nothing."""
        new = {file.id: file for file in files if not self.has(file.id)}
        with TemporaryFile() as waiting:
            for file in new.values():
                with _decoding:
                    content = file.read()
                    pickle.dump({"id": file.id, "original": content, **copies(file.name, content)}, waiting)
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
