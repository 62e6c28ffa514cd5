"""Everything that turns a user's files into a product, and back."""

import re
from dataclasses import replace
from pathlib import Path

from pickwell.base.errors import FileError
from pickwell.catalog.formats.assembly import with_stated
from pickwell.catalog.formats.checks import check_settings
from pickwell.catalog.formats.definition import DEFINITION_FILE, Definition, Origin
from pickwell.catalog.formats.folder import read_folder, within
from pickwell.catalog.formats.imported import Imported
from pickwell.catalog.formats.opendb.reader import find_opendb, read_opendb
from pickwell.catalog.formats.pictures import keeping_pictures
from pickwell.catalog.formats.workbook import read_workbook
from pickwell.catalog.formats.xcsp import read_xcsp
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Product
from pickwell.catalog.price_terms import keeping_terms
from pickwell.catalog.stock import inventory_of, with_entries
from pickwell.tables.reader import OLD_OFFICE, ZIP
from pickwell.tables.text import NOTHING_STATED, Stated, open_source

__all__ = ["Imported", "read_import", "read_product"]

UVL_START = re.compile(rb"^features\s*\n[ \t]", re.MULTILINE)
LISTS = (".csv", ".tsv", ".txt")
HINTS = {".gz": " Unpack it first."}


def read_import(
    path: Path,
    template: Product | None = None,
    name: str | None = None,
    label: str | None = None,
    current: Product | None = None,
    stated: Stated = NOTHING_STATED,
) -> Imported:
    """Reads a product folder, workbook, CSV list, UVL or XCSP model, or OpenDB. Faults are `FileError`s.

    `template` gives the rules for a workbook that has none of its own. `name` is what errors call an upload.
    `label` names an XCSP model, whose own name is not meant for shoppers. `current` is the product
    that the import replaces.
    """
    if path.name.lower() == DEFINITION_FILE and path.is_file():
        return read_folder(path.parent, current, stated)
    if path.is_dir():
        if within(path, DEFINITION_FILE).exists():
            return read_folder(path, current, stated)
        if root := find_opendb(path):
            return _for_shop(read_opendb(root), path.name, current, stated)
        cause = f"the folder has no {DEFINITION_FILE}, and is no OpenDB checkout either."
        near = min((*path.glob(f"{DEFINITION_FILE}.*"), *path.glob(f"*/{DEFINITION_FILE}")), default=None)
        raise FileError(str(path), cause + (f" It has {near.relative_to(path)}." if near else ""))
    name = name or path.name
    with open_source(path, name) as file:
        start = file.read(1024)
    if start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"<"):
        return _for_shop(read_xcsp(path, name, label), name, current, stated)
    if start.startswith((ZIP, OLD_OFFICE)):
        return read_workbook(path, name, template, current, stated)
    if (start and Path(name).suffix.lower() == ".uvl") or UVL_START.search(start):
        from pickwell.catalog.formats.uvl.reader import read_uvl

        currency = stated.currency or (current.currency if current else Definition().currency)
        return _for_shop(read_uvl(path, name, currency, current, stated.encoding), name, current, stated)
    if start and Path(name).suffix.lower() in LISTS:
        return read_workbook(path, name, template, current, stated)
    cause = "this is no product folder, xlsx workbook, CSV list, UVL model, XCSP 2.1 file or OpenDB checkout."
    hint = HINTS.get(Path(name).suffix.lower(), "") if start else " The file is empty."
    raise FileError(name, cause + hint)


def _for_shop(imported: Imported, name: str, current: Product | None, stated: Stated) -> Imported:
    """For a format that knows no shop: what the product had of one stays, unless something else is stated."""
    product, shop = imported.product, current or imported.product
    terms = with_stated(Definition(currency=shop.currency, vat_percent=shop.vat_percent), stated)
    check_settings(terms, Origin(name))
    product = replace(
        with_entries(keeping_pictures(product, shop), ProductIndex(product), inventory_of(shop)),
        label=shop.label,
        currency=terms.currency,
        vat_percent=terms.vat_percent,
        cart_link=shop.cart_link,
    )
    return replace(imported, product=keeping_terms(product, shop))


def read_product(path: Path, template: Product | None = None) -> Product:
    """`read_import` without the notes."""
    return read_import(path, template).product
