"""Writes a product as a workbook or a folder that imports back unchanged."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.catalog.formats import own_sheets
from pickwell.catalog.formats.definition import DEFINITION_FILE, Definition
from pickwell.catalog.formats.describe import as_toml, definition_of
from pickwell.catalog.formats.folder import PARTS_FOLDER
from pickwell.catalog.formats.headings import EXPORTED, SPARE_IMAGE
from pickwell.catalog.formats.specs import LIST_SEPARATOR, LOOSE_SEPARATORS
from pickwell.catalog.images import FOLDER, stored_files
from pickwell.catalog.model import Product, Property
from pickwell.catalog.price_terms import at_lasting_prices
from pickwell.tables.numbers import BLANKS
from pickwell.tables.text import name_key
from pickwell.tables.writer import Cell, csv_bytes, whole_or_not, workbook_bytes

EXACT_IN_A_WORKBOOK = 10**15

ReadPicture = Callable[[str], bytes] | None
"""Gives the file that has an id. Without it, an export only names its pictures."""


def workbook_of(product: Product, read_picture: ReadPicture = None) -> bytes:
    product = at_lasting_prices(product)
    definition = definition_of(product)
    files = {DEFINITION_FILE: as_toml(own_sheets.without_settings(definition)), **product.documents}
    pictures = carried_pictures(product, read_picture)
    return workbook_bytes(
        {
            **{category: _part_rows(product, definition, category) for category in definition.columns},
            own_sheets.SETTINGS_SHEET: own_sheets.setting_rows(definition),
            own_sheets.FILES_SHEET: own_sheets.file_rows(files),
            **({own_sheets.PICTURES_SHEET: own_sheets.picture_rows(pictures)} if pictures else {}),
        }
    )


def carried_pictures(product: Product, read_picture: ReadPicture) -> dict[str, bytes]:
    """The files that its workbook holds: all, or none if that would make it too large to upload."""
    files, size = {}, 0
    for name, content in _pictures(product, read_picture):
        files[name] = content
        if (size := size + len(content)) > limits.WORKBOOK_PICTURE_BYTES:
            return {}
    return files


def _pictures(product: Product, read_picture: ReadPicture) -> Iterator[tuple[str, bytes]]:
    if read_picture:
        yield from ((name, read_picture(id_)) for name, id_ in stored_files(product).items())


def _files_of(product: Product, read_picture: ReadPicture) -> Iterator[tuple[str, bytes]]:
    """The product's folder, by path."""
    product = at_lasting_prices(product)
    definition = definition_of(product)
    for name, text in {DEFINITION_FILE: as_toml(definition), **product.documents}.items():
        yield name, text.encode()
    for category in definition.columns:
        yield f"{PARTS_FOLDER}/{category}.csv", csv_bytes(_part_rows(product, definition, category))
    for name, content in _pictures(product, read_picture):
        yield f"{FOLDER}/{name}", content


def export_product(
    product: Product, target: Path, overwrite: bool = False, read_picture: ReadPicture = None
) -> None:
    """A workbook if `target` ends in .xlsx, else a folder. It appears whole or not at all."""
    as_workbook = target.suffix.lower() == ".xlsx"
    if target.suffix.lower() in (".csv", ".xls", ".ods", ".toml", ".xml", ".json", ".zip"):
        raise FileError(str(target), "a product is exported to an .xlsx workbook or to a folder.")
    if as_workbook and target.exists() and not overwrite:
        raise FileError(str(target), "the file exists. Choose another name, or pass --force.")
    if not as_workbook and target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise FileError(str(target), "this exists already. Choose a new or empty folder.")
    with whole_or_not(target) as draft:
        if as_workbook:
            draft.write_bytes(workbook_of(product, read_picture))
        else:
            for name, content in _files_of(product, read_picture):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)


def _part_rows(product: Product, definition: Definition, category: str) -> Iterator[Sequence[Cell]]:
    names = list(definition.columns[category])
    yield (*EXPORTED[:-1], SPARE_IMAGE if EXPORTED[-1] in map(name_key, names) else EXPORTED[-1], *names)
    for part in product.parts()[category]:
        price = None if part.price is None else product.major_units(part.price)
        specs = (_cell(part.properties.get(name)) for name in names)
        image = part.image.source if part.image else None
        yield (part.id, part.label, price, part.stock, part.lead_days, part.shop_id, image, *specs)


def _cell(spec: Property) -> Cell:
    if isinstance(spec, tuple):
        text = LIST_SEPARATOR.join(spec)
        # A closing separator keeps an empty list from reading as missing, and a lone item in one piece.
        unclear = len(spec) < 2 and (text.casefold() in BLANKS or LOOSE_SEPARATORS.search(text))
        return text + LIST_SEPARATOR if unclear else text
    return str(spec) if isinstance(spec, int) and abs(spec) >= EXACT_IN_A_WORKBOOK else spec
