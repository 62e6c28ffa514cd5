"""Reads a file with a row for each order and a column for each attribute."""

import hashlib
from array import array
from collections.abc import Sequence
from operator import getitem

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.model import Product
from pickwell.errors import InvalidInputError
from pickwell.orders.sales.cells import DistinctCells, ValueCodes
from pickwell.orders.sales.header import NOT_SOLD, Header
from pickwell.orders.sales.model import MARK, SalesFile, number_key, number_marks
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.tables.reader import Table

CELLS_PER_BLOCK = 1 << 20


def read_by_column(product: Product, table: Table, header: Header) -> SalesFile:
    positions, columns = zip(*sorted(header.attributes.items()), strict=True)
    attributes = [product.attributes[position] for position in positions]
    coders = [ValueCodes(attribute) for attribute in attributes]
    dates, date_codes = DistinctCells(table, header.date), array("i")
    blocks, block = [], array("i")
    numbers: list[str] = []
    whole_file = hashlib.blake2b(digest_size=MARK.itemsize, person=b"whole file")
    not_sold, line_without_number = 0, None
    for line, cells in table.rows():
        values = [cells[column] for column in columns]
        # A row of totals or notes names no value.
        if not any(values):
            continue
        if header.status is not None and cells[header.status].casefold() in NOT_SOLD:
            not_sold += 1
            continue
        try:
            block.extend(map(getitem, coders, values))
            number = header.number is not None and cells[header.number] and number_key(cells[header.number])
        except InvalidInputError as error:
            raise table.error(error.message, line) from None
        if len(block) >= CELLS_PER_BLOCK:
            blocks.append(_narrowed(block, len(columns)))
            block = array("i")
        date_codes.append(dates.day_code(line, cells))
        if number:
            numbers.append(number)
        else:
            line_without_number = line_without_number or line
            whole_file.update(("\x1f".join(cells) + "\n").encode())
    if numbers and line_without_number:
        cause = "this order has no number, though others have. Without one it could be counted twice."
        raise table.error(cause, line_without_number, header.number)
    blocks.append(_narrowed(block, len(columns)))
    batch = ConfigurationBatch(
        [attribute.id for attribute in attributes],
        [coder.vocabulary for coder in coders],
        np.concatenate(blocks),
        None if header.date is None else dates.days()[np.asarray(date_codes)],
    )
    marks = number_marks(numbers) if numbers else np.frombuffer(whole_file.digest(), MARK).repeat(len(batch))
    return SalesFile(table.file, batch, marks, bool(numbers), header.unused(table), not_sold)


def _narrowed(block: Sequence[int], width: int) -> NDArray[np.signedinteger]:
    codes = np.asarray(block)
    return codes.astype(np.min_scalar_type(-1 - int(codes.max(initial=0)))).reshape(-1, width)
