"""Finds the files of the pictures that a product names."""

import io
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pickwell.base.errors import FileError
from pickwell.catalog.formats.imported import Imported
from pickwell.catalog.images import FOLDER, pictured, stored_files
from pickwell.catalog.model import Image, Product
from pickwell.catalog.stock import with_edits
from pickwell.catalog.wording import listing
from pickwell.core.pictures import PictureFile
from pickwell.tables.text import Source, tidy

SYSTEM_FILES = ("thumbs.db", "desktop.ini")
COLOUR = re.compile(r"#(?:[0-9a-fA-F]{3}){1,2}")
SWATCH_SIZE = (400, 300)


def files_in(images: Path) -> dict[str, Path]:
    """By name. Only what is listed here is ever opened, whatever a product names."""
    files, inside = {}, images.parent.resolve()
    for path in sorted(images.rglob("[!.]*")):
        name = tidy(path.relative_to(images).as_posix())
        if path.is_file() and path.name.lower() not in SYSTEM_FILES:
            if not path.resolve().is_relative_to(inside):
                raise FileError(f"{FOLDER}/{name}", "this links to a file outside the folder. Copy it in.")
            files[name] = path
    return files


def with_pictures(imported: Imported, files: Mapping[str, Source], *earlier: Product | None) -> Imported:
    """A name that none of `files` has may be that of a picture of an `earlier` product, which is stored."""
    named = {part: image for part, _, image in pictured(imported.product) if not image.is_address}
    if not named and not files:
        return imported
    stored = {
        name: id_ for product in earlier[::-1] if product for name, id_ in stored_files(product).items()
    }
    # Names from a Windows or Mac computer may differ in letter case.
    spellings = {name.casefold(): name for name in (*stored, *files)}
    ids, read = {}, {}
    for source in dict.fromkeys(image.source for image in named.values()):
        name = source if source in files else spellings.get(source.casefold(), source)
        if name in files and name not in read:
            read[name] = PictureFile.of(f"{FOLDER}/{name}", files[name])
        elif name not in read and name not in stored and COLOUR.fullmatch(name):
            read[name] = PictureFile.of(name, _swatch(name))
        ids[source] = read[name].id if name in read else stored.get(source) or stored.get(name)
    notes = []
    if missing := [source for source, id_ in ids.items() if id_ is None]:
        advice = f"Upload them in the admin pages, or put them in a folder's {FOLDER}/."
        notes.append(f"No file for these pictures: {listing(missing)}. {advice}")
    if unused := [name for name in files if name not in read]:
        notes.append(f"Left out of {FOLDER}/, as no part or value has them as its image: {listing(unused)}.")
    edits = {part: {"image": Image(image.source, ids[image.source])} for part, image in named.items()}
    return replace(
        imported,
        product=with_edits(imported.product, edits),
        notes=(*imported.notes, *notes),
        pictures=tuple(read.values()),
    )


def _swatch(colour: str) -> bytes:
    from PIL.Image import new

    new("RGB", SWATCH_SIZE, colour).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def keeping_pictures(product: Product, current: Product) -> Product:
    """For a format that has none."""
    return with_edits(product, {part: {"image": image} for part, _, image in pictured(current)})


def keeping_uploads(product: Product, current: Product) -> Product:
    """For a folder without pictures: the values of product.toml keep those that they were given since."""
    named, categories = {part for part, *_ in pictured(product)}, product.parts()
    stored = ((part, image) for part, _, image in pictured(current) if image.id)
    kept = {
        part: {"image": image} for part, image in stored if part not in named and part[0] not in categories
    }
    return with_edits(product, kept)
