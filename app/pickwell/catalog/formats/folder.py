"""Reads a product folder: product.toml, parts/*.csv, prior.toml, help/ and images/."""

import re
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.catalog.formats import headings
from pickwell.catalog.formats.assembly import from_tables, with_stated
from pickwell.catalog.formats.checks import check_definition
from pickwell.catalog.formats.definition import DEFINITION_FILE, Origin, read_definition
from pickwell.catalog.formats.imported import Imported
from pickwell.catalog.formats.parts import PartColumns, find_layout, with_columns
from pickwell.catalog.formats.pictures import files_in, keeping_uploads, with_pictures
from pickwell.catalog.images import FOLDER as IMAGES_FOLDER
from pickwell.catalog.model import Product
from pickwell.catalog.rulebook import public_columns
from pickwell.catalog.wording import did_you_mean, listing
from pickwell.tables.reader import read_table
from pickwell.tables.text import Stated, name_key, read_text

PARTS_FOLDER = "parts"
TABLE_SUFFIXES = (".csv", ".xlsx")
KEPT_SETTINGS = ("vat_percent", "cart_link")
"""A shop sets these in its admin pages, so a folder that leaves them out keeps them."""
DOCUMENT = re.compile(r"prior\.toml|help/[^./\\\0~][^/\\\0]{0,200}\.(?:md|toml)")


def within(folder: Path, name: str) -> Path:
    """In whatever letter case it has, which makes no difference on the computers where folders are made."""
    if (folder / name).exists():
        return folder / name
    return next((path for path in sorted(folder.glob("*")) if path.name.lower() == name), folder / name)


def read_folder(folder: Path, current: Product | None, stated: Stated) -> Imported:
    notes: list[str] = []
    text = read_text(within(folder, DEFINITION_FILE), DEFINITION_FILE, code_page=stated.encoding, notes=notes)
    origin = Origin(DEFINITION_FILE, text)
    definition = read_definition(origin)
    if current:
        unsaid = (
            name for name in KEPT_SETTINGS if not re.search(rf"""^\s*["']?{name}\b""", origin.text, re.M)
        )
        definition = structs.replace(definition, **{name: getattr(current, name) for name in unsaid})
    definition = with_stated(definition, stated)
    check_definition(definition, origin)
    files = _part_files(folder)
    known = headings.known_names(definition.currency)
    layouts: dict[str, PartColumns] = {}
    for id_, attribute in definition.attributes.items():
        if attribute.parts is None or attribute.parts in layouts:
            continue
        path = files.pop(name_key(attribute.parts), None)
        if path is None:
            wanted = f"{attribute.parts}.csv"
            hint = did_you_mean(wanted, [path.name for path in files.values()])
            raise origin.error(
                ["attributes", id_, "parts"], f"there is no file {PARTS_FOLDER}/{wanted}.{hint}"
            )
        table = read_table(path, known, f"{PARTS_FOLDER}/{path.name}", stated=stated)
        declared, private = (
            definition.columns.get(attribute.parts, {}),
            definition.private.get(attribute.parts, ()),
        )
        layout = find_layout(table, definition.currency, declared, private)
        layouts[attribute.parts] = with_columns(layout, layout.unclaimed())
    read = from_tables(
        definition, origin, {category: [layout] for category, layout in layouts.items()}, None, current
    )
    notes += [f"{PARTS_FOLDER}/{path.name} is not used by any attribute." for path in files.values()]
    public = public_columns(read.product)
    hidden = {name: None for c, layout in layouts.items() for name in layout.specs if name not in public[c]}
    if hidden:
        how = "To publish one, list it in an attribute's specs, or under [columns.CATEGORY]."
        notes.append(f"Kept private where the product does not use them: {listing(hidden, most=50)}. {how}")
    product = replace(read.product, documents=_documents(folder, stated, notes))
    pictures = files_in(within(folder, IMAGES_FOLDER))
    if current and not pictures:
        product = keeping_uploads(product, current)
    return with_pictures(Imported(product, (*notes, *read.notes)), pictures, current)


def _part_files(folder: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in sorted(within(folder, PARTS_FOLDER).glob("[!.~]*")):
        if path.suffix.lower() in TABLE_SUFFIXES:
            other = files.setdefault(name_key(path.stem), path)
            if other != path:
                raise FileError(
                    f"{PARTS_FOLDER}/{path.name}", f"{other.name} holds this category too. Keep one."
                )
    return files


def _documents(folder: Path, stated: Stated, notes: list[str]) -> dict[str, str]:
    paths = [(path.name.lower(), path) for path in sorted(folder.glob("[Pp][Rr][Ii][Oo][Rr]*"))]
    for path in sorted(within(folder, "help").glob("[!.~]*")):
        name = f"{path.stem}{path.suffix.lower()}"
        paths.append((f"help/{name.lower() if name.endswith('.toml') else name}", path))
    documents: dict[str, str] = {}
    size = 0
    for name, path in paths:
        if not DOCUMENT.fullmatch(name) or name in documents:
            # Notepad adds .txt, and Windows hides it.
            notes.append(f"{name} is not used: only prior.toml, and .md and .toml files in help/, are read.")
            continue
        documents[name] = read_text(path, name, code_page=stated.encoding, notes=notes)
        if (size := size + len(documents[name])) > limits.PRODUCT_TEXT_BYTES:
            raise FileError(
                name, f"the prior and the help together exceed {limits.PRODUCT_TEXT_BYTES:,} bytes."
            )
    return documents
