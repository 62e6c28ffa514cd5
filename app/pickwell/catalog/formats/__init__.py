"""Everything that turns a user's files into a product, and back."""

from pathlib import Path

from pickwell.catalog.formats.definition import DEFINITION_FILE
from pickwell.catalog.formats.folder import read_folder
from pickwell.catalog.formats.imported import Imported
from pickwell.catalog.formats.xcsp import read_xcsp
from pickwell.catalog.model import Product
from pickwell.errors import FileError
from pickwell.tables.text import open_source

__all__ = ["Imported", "read_import", "read_product"]


def read_import(path: Path, template: Product | None = None, name: str | None = None) -> Imported:
    """Reads a product folder, a workbook, an XCSP 2.1 file or an OpenDB checkout. Faults are `FileError`s.

    `template` gives the rules for a workbook that has none of its own. `name` is what errors call an upload.
    """
    if path.name == DEFINITION_FILE and path.is_file():
        return read_folder(path.parent)
    if path.is_dir():
        if (path / DEFINITION_FILE).exists():
            return read_folder(path)
        raise FileError(str(path), f"the folder has no {DEFINITION_FILE}, and is no OpenDB checkout either.")
    name = name or path.name
    with open_source(path, name) as file:
        start = file.read(1024)
    if start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"<"):
        return read_xcsp(path, name)
    raise FileError(name, "this is no product folder, xlsx workbook, XCSP 2.1 file or OpenDB checkout.")


def read_product(path: Path, template: Product | None = None) -> Product:
    """`read_import` without the notes."""
    return read_import(path, template).product
