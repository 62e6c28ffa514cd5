"""Writes a product as a workbook or a folder that imports back unchanged."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pickwell.base.errors import FileError
from pickwell.catalog.formats import own_sheets
from pickwell.catalog.formats.definition import DEFINITION_FILE, Definition
from pickwell.catalog.formats.describe import as_toml, definition_of
from pickwell.catalog.formats.folder import PARTS_FOLDER
from pickwell.catalog.formats.headings import EXPORTED
from pickwell.catalog.formats.specs import LIST_SEPARATOR, LOOSE_SEPARATORS
from pickwell.catalog.model import Product, Property
from pickwell.tables.numbers import BLANKS
from pickwell.tables.writer import Cell, csv_bytes, whole_or_not, workbook_bytes

EXACT_IN_A_WORKBOOK = 10**15


def workbook_of(product: Product) -> bytes:
    definition = definition_of(product)
    files = {DEFINITION_FILE: as_toml(own_sheets.without_settings(definition)), **product.documents}
    return workbook_bytes(
        {
            **{category: _part_rows(product, definition, category) for category in definition.columns},
            own_sheets.SETTINGS_SHEET: own_sheets.setting_rows(definition),
            own_sheets.FILES_SHEET: own_sheets.file_rows(files),
        }
    )


def files_of(product: Product) -> dict[str, bytes]:
    """The product's folder, by path."""
    definition = definition_of(product)
    texts = {DEFINITION_FILE: as_toml(definition), **product.documents}
    return {name: text.encode() for name, text in texts.items()} | {
        f"{PARTS_FOLDER}/{category}.csv": csv_bytes(_part_rows(product, definition, category))
        for category in definition.columns
    }


def export_product(product: Product, target: Path, overwrite: bool = False) -> None:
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
            draft.write_bytes(workbook_of(product))
        else:
            for name, content in files_of(product).items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)


def _part_rows(product: Product, definition: Definition, category: str) -> Iterator[Sequence[Cell]]:
    names = list(definition.columns[category])
    yield (*EXPORTED, *names)
    for part in product.parts()[category]:
        price = None if part.price is None else product.major_units(part.price)
        specs = (_cell(part.properties.get(name)) for name in names)
        yield (part.id, part.label, price, part.stock, part.lead_days, part.shop_id, *specs)


def _cell(spec: Property) -> Cell:
    if isinstance(spec, tuple):
        text = LIST_SEPARATOR.join(spec)
        # A closing separator keeps an empty list from reading as missing, and a lone item in one piece.
        unclear = len(spec) < 2 and (text.casefold() in BLANKS or LOOSE_SEPARATORS.search(text))
        return text + LIST_SEPARATOR if unclear else text
    return str(spec) if isinstance(spec, int) and abs(spec) >= EXACT_IN_A_WORKBOOK else spec
