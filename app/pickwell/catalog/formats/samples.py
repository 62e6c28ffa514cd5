"""The first rows of a sheet, as written and as read, so that a preview can show both."""

from collections.abc import Container
from itertools import islice

from pickwell.catalog.formats.imported import ReadRow, ReadSheet
from pickwell.catalog.formats.offers import as_code
from pickwell.catalog.formats.parts import PartColumns
from pickwell.catalog.formats.specs import UNITS, unit_of
from pickwell.catalog.model import Product, Value
from pickwell.catalog.rulebook import show

SHOWN_ROWS = 30
SHOWN_CHARACTERS = 100
OFFER = {
    "sku": "SKU",
    "name": "name",
    "price": "price",
    "stock": "stock",
    "lead_days": "lead days",
    "shop_id": "shop id",
    "image": "picture",
}


def sample_of(layout: PartColumns, category: str, product: Product, public: Container[str]) -> ReadSheet:
    table = layout.table
    offer = {field: layout.offer.at[field] for field in OFFER if field in layout.offer.at}
    specs = {name: at for name, at in layout.specs.items() if at is not None and name in public}
    positions = [*offer.values(), *specs.values()]
    parts = {part.id: part for part in product.parts()[category]}
    shown = {s.property: s.unit for a in product.attributes if a.category == category for s in a.specs}
    units = {name: shown.get(name) or next(iter(UNITS.get(unit_of(name, ""), [""]))) for name in specs}

    def read(part: Value) -> list[str]:
        texts = {
            "sku": part.id,
            "name": part.label,
            "price": "on request" if part.price is None else product.show_price(part.price),
            "stock": "not counted" if part.stock is None else f"{part.stock:,}",
            "lead_days": show(part.lead_days),
            "shop_id": part.shop_id or "",
            "image": part.image.source if part.image else "",
        }
        for name in specs:
            is_figure = type(spec := part.properties[name]) in (int, float)
            texts[name] = f"{show(spec)} {units[name] * is_figure}".strip()
        return [texts[name][:SHOWN_CHARACTERS] for name in (*offer, *specs)]

    rows = []
    for line, cells in islice(table.rows(), SHOWN_ROWS):
        part = parts.get(as_code(cells[offer["sku"]]))
        rows.append(
            ReadRow(line, [cells[at][:SHOWN_CHARACTERS] for at in positions], read(part) if part else None)
        )
    return ReadSheet(
        table.sheet or "",
        category,
        headings=[table.header[at] for at in positions],
        meanings=[*map(OFFER.__getitem__, offer), *specs],
        private=[heading for at, heading in enumerate(table.header) if heading and at not in positions],
        rows=rows,
    )
