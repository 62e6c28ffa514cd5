"""Past sales, read from the files that shops export."""

from pickwell.catalog.model import Product
from pickwell.recommend.sales.by_column import read_by_column
from pickwell.recommend.sales.by_line import read_by_line
from pickwell.recommend.sales.header import known_names, read_header
from pickwell.recommend.sales.recognition import SalesFile
from pickwell.tables.reader import read_tables
from pickwell.tables.text import Source


def read_sales(product: Product, source: Source, name: str | None = None) -> list[SalesFile]:
    """One entry for a CSV file; for a workbook, one for each sheet of orders, such as one per year."""
    tables = read_tables(source, known_names(product), name)
    best = max(table.recognised for table in tables)
    files = []
    for table in tables:
        if table.recognised == best or table.recognised > max(1, best // 2):
            header = read_header(product, table)
            files.append((read_by_column if header.attributes else read_by_line)(product, table, header))
    return files
