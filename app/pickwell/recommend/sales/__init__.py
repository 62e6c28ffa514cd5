"""Past sales, read from the files that shops export."""

from dataclasses import replace

from pickwell.catalog.model import Product
from pickwell.recommend.sales.by_column import read_by_column
from pickwell.recommend.sales.by_line import read_by_line
from pickwell.recommend.sales.header import could_be_lines, known_names, read_header
from pickwell.recommend.sales.listed_items import ITEM_HEADINGS, as_lines
from pickwell.recommend.sales.recognition import SalesFile
from pickwell.recommend.sales.unit_columns import with_joined_units
from pickwell.tables.reader import read_tables
from pickwell.tables.text import NOTHING_STATED, Source, Stated


def read_sales(
    product: Product, source: Source, name: str | None = None, stated: Stated = NOTHING_STATED
) -> list[SalesFile]:
    """One entry for a CSV file; for a workbook, one for each sheet of orders, such as one per year."""
    tables = read_tables(source, [*known_names(product), *ITEM_HEADINGS], name, stated=stated)
    best = max(table.recognised for table in tables)
    files = []
    for table in tables:
        if table.recognised == best or table.recognised > max(1, best // 2):
            orders = as_lines(table) if could_be_lines(product, table) else table
            orders = with_joined_units(product, orders)
            header = read_header(product, orders)
            file = (read_by_column if header.attributes else read_by_line)(product, orders, header)
            files.append(replace(file, notes=table.assumptions()))
    return files
