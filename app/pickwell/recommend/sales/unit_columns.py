"""Joins the columns over which a spreadsheet spreads a quantity.

It has one for each value, with a tick or a count, or one for each unit: "Drive 1", "Drive 2".
"""

from collections.abc import Iterator, Mapping

from pickwell.catalog.model import Attribute, Product
from pickwell.recommend.sales.header import PLAIN_SKU, attribute_columns, known_names
from pickwell.recommend.sales.value_codes import LEFT_OUT, ValueCodes
from pickwell.tables.column import NO, YES
from pickwell.tables.delimited import Row
from pickwell.tables.numbers import BLANKS
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key

Spread = Mapping[int, str | None]
"""By column: the id of the value that it counts, or `None` if its cells name values."""


def with_joined_units(product: Product, table: Table) -> Table:
    """The table itself, if it has order lines or spreads no quantity."""
    own, taken = attribute_columns(product, table), set(map(name_key, known_names(product)))
    free = {at: name for at, name in enumerate(table.header) if name and name_key(name) not in taken}
    lacking = (a for at, a in enumerate(product.attributes) if a.quantity and at not in own and free)
    spread = {attribute.id: found for attribute in lacking if (found := _columns_of(attribute, free))}
    used = [at for columns in spread.values() for at in columns]
    # A column that two quantities could own tells of neither.
    spread = {id_: found for id_, found in spread.items() if all(used.count(at) == 1 for at in found)}
    if not spread or (len(own) < 2 and any(table.find(name) is not None for name in PLAIN_SKU)):
        return table

    def rows() -> Iterator[Row]:
        for line, cells in table.rows():
            yield line, [*cells, *("; ".join(_units(table, line, cells, each)) for each in spread.values())]

    rest = table.without({at for columns in spread.values() for at in columns})
    return table.derived([*rest.header, *spread], rows)


def _columns_of(attribute: Attribute, free: Mapping[int, str]) -> Spread:
    codes, found = ValueCodes(attribute), dict[int, str | None]()
    own = {name_key(name).removesuffix("s") for name in (attribute.id, attribute.label)}
    for at, heading in free.items():
        key = name_key(heading)
        if (code := codes.known(heading)) is not None:
            found[at] = codes.vocabulary[code]
        elif key[-1:].isdigit() and key.rstrip("0123456789").removesuffix("s") in own:
            found[at] = None
    return found


def _units(table: Table, line: int, cells: list[str], spread: Spread) -> Iterator[str]:
    for at, id_ in spread.items():
        if id_ is None:
            yield from [cells[at]] * (cells[at].casefold() not in (*LEFT_OUT, "none"))
        elif (count := _count(cells[at])) is None:
            raise table.error("write a count, yes or no.", line, at)
        elif count:
            yield f"{count} × {id_}"


def _count(cell: str) -> int | None:
    word = cell.casefold().removesuffix(".0").removesuffix(",0")
    if word.isascii() and word.isdigit() and len(word) <= 6:
        return int(word)
    return 1 if word in YES else 0 if word in NO or word in BLANKS else None
