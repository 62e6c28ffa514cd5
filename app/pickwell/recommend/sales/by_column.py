"""Reads a file with a row for each order and a column for each attribute."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.catalog.formats.headings import names
from pickwell.catalog.model import Product
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.sales.header import Header
from pickwell.recommend.sales.recognition import (
    MARK,
    ODD_FACTOR,
    KnownBy,
    Marks,
    SalesFile,
    content_marks,
    number_key,
    number_marks,
)
from pickwell.recommend.sales.value_codes import Days, ValueCodes
from pickwell.tables.batches import Coded, rows_of
from pickwell.tables.reader import Table

TOTALS = frozenset(
    spell(word) + colon
    for word in names("total, totals, subtotal, grand total, sum, totaal, summe, gesamt")
    for spell in (str.lower, str.upper, str.title, str.capitalize)
    for colon in ("", ":")
)


def read_by_column(product: Product, table: Table, header: Header) -> SalesFile:
    positions, columns = zip(*sorted(header.attributes.items()), strict=True)
    attributes = [product.attributes[position] for position in positions]
    coders = [
        ValueCodes(attribute, table.header[at]) for attribute, at in zip(attributes, columns, strict=True)
    ]
    dates, date_codes = Days(table, header.date), [np.empty(0, np.int32)]
    blocks, marks = [np.empty((0, len(columns)), np.int8)], [np.empty(0, MARK)]
    cell_marks, line_without_number = [np.empty(0, MARK)], None
    left_out: Counter[str] = Counter()
    for read in table.batches(*range(len(table.header))):
        # A row of notes names no value.
        orders = ~rows_of([read[column] for column in columns], [""] * len(columns))
        orders &= ~_totals(read, dict(zip(columns, coders, strict=True)), header)
        reasons = header.why_unsold(dict(enumerate(read)))
        unsold = orders & reasons.astype(np.bool_)
        left_out.update(reasons[unsold].tolist())
        if not (sold := orders & ~unsold).any():
            continue
        cells = [column.take(sold) for column in read]
        block = np.array(
            [cells[at].map(coder.__getitem__, np.int32) for at, coder in zip(columns, coders, strict=True)]
        )
        blocks.append(block.astype(np.min_scalar_type(-1 - int(block.max(initial=0)))).T.copy())
        if header.date is not None:
            date_codes.append(dates.day_codes(cells[header.date]))
        if header.number is None:
            cell_marks.append(_row_marks(cells))
            continue
        numbers = cells[header.number]
        if (blank := rows_of([numbers], [""])).any():
            line_without_number = line_without_number or int(numbers.lines[blank][0])
            cell_marks.append(_row_marks(cells))
        marks.append(number_marks(numbers.take(~blank).map(number_key, object)))
    numbered = any(map(len, marks))
    if numbered and line_without_number:
        cause = "this order has no number, though others have. Without one it could be counted twice."
        raise table.error(cause, line_without_number, header.number)
    batch = ConfigurationBatch(
        [attribute.id for attribute in attributes],
        [coder.vocabulary for coder in coders],
        np.concatenate(blocks),
        None if header.date is None else dates.days()[np.concatenate(date_codes)],
    )
    unused = header.unused(table)
    if numbered:
        return SalesFile(table.file, batch, np.concatenate(marks), "number", unused, left_out)
    is_dated = batch.dates is not None and not np.isnat(batch.dates).all()
    known_by: KnownBy = "day" if is_dated else "file"
    return SalesFile(
        table.file,
        batch,
        content_marks(batch, is_dated),
        known_by,
        unused,
        left_out,
        cell_marks=np.concatenate(cell_marks),
    )


def _totals(read: Sequence[Coded], coders: Mapping[int, ValueCodes], header: Header) -> Mask:
    """Rows that say "Total" for a number, date or value. Their measures are sums."""
    rows = np.zeros(len(read[0].codes), np.bool_)
    for at in {0, *header.used}:
        totals = TOTALS.intersection(read[at].cells)
        if found := {cell for cell in totals if at not in coders or coders[at].known(cell) is None}:
            rows |= read[at].map(found.__contains__, np.bool_)
    return rows


def _row_marks(columns: Sequence[Coded]) -> Marks:
    """They depend on the cells alone, however the file was saved."""
    marks: Marks = np.zeros(len(columns[0].codes), MARK)
    for column in columns:
        marks = marks * ODD_FACTOR + number_marks(column.cells).take(column.codes)
    return marks
