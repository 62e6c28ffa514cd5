"""The `[charges]` of product.toml, and their price grids."""

import re
from collections.abc import Collection
from decimal import Decimal
from itertools import pairwise
from typing import Any

from pickwell.base import limits
from pickwell.catalog.formats.answers import is_number, refuse_grouped, refuse_thousands
from pickwell.catalog.formats.definition import ChargeSection, Origin
from pickwell.catalog.model import Charge, Grid, Heading, as_number
from pickwell.catalog.wording import label_for, quoted

NOT_OFFERED = "-"
PRICE_TAG = re.compile(r" *(-?[0-9]{1,12}\.[0-9]{1,2}) *")


def read_charge(
    id_: str, section: ChargeSection, decimals: int, whole: Collection[str], origin: Origin
) -> Charge:
    """`whole` names the measures that have whole steps."""
    key = ["charges", id_]
    if section.formula is None and not section.grid:
        raise origin.error(key, "give a 'formula' or a 'grid'.")
    if bool(section.grid) != (section.down is not None) or (section.across and not section.grid):
        raise origin.error(key, "a 'grid' goes with 'down' and, if it has columns, 'across'.")
    if section.formula and decimals and (tag := PRICE_TAG.fullmatch(section.formula)):
        minor = round(Decimal(tag[1]) * 10**decimals)
        raise origin.error([*key, "formula"], f'a formula counts in minor units, so write "{minor}".')
    grid = _grid(id_, section, decimals, whole, origin) if section.grid else None
    return Charge(id_, section.label or label_for(id_), section.formula, section.when, grid)


def _grid(id_: str, section: ChargeSection, decimals: int, whole: Collection[str], origin: Origin) -> Grid:
    key, first = ["charges", id_, "grid"], int(section.across is not None)
    if not 0 < sum(len(line) - 1 for line in section.grid[first:]) <= limits.GRID_PRICES:
        raise origin.error(key, f"a grid has 1 to {limits.GRID_PRICES:,} prices.")
    columns: tuple[Heading, ...] = ()
    rows, prices = list[Any](), []
    for number, line in enumerate(section.grid):
        try:
            if number < first:
                for heading in line if section.across in whole else ():
                    refuse_thousands(heading)
                columns = _headings(_without_corner(line))
                continue
            if len(line) != 1 + (count := len(columns) or 1):
                raise ValueError(f"a row has its heading and {count} {'prices' if count > 1 else 'price'}.")
            if section.down in whole:
                refuse_thousands(line[0])
            rows.append(line[0])
            _headings(rows[-2:] if is_number(line[0]) else rows)
            prices.append(tuple(_price(cell, decimals) for cell in line[1:]))
        except ValueError as error:
            raise origin.error([*key, number], str(error)) from error
    return Grid(section.down or "", section.across, _headings(rows), columns, tuple(prices))


def _without_corner(line: list[Any]) -> list[Any]:
    """A copy from a spreadsheet has a cell above the rows' headings: empty, or such as "drop/width"."""
    has_corner = len(line) > 1 and isinstance(line[0], str) and (not line[0] or is_number(line[1]))
    return line[has_corner:]


def _headings(cells: list[Any]) -> tuple[Heading, ...]:
    if cells and all(isinstance(cell, str) for cell in cells) and len(set(cells)) == len(cells):
        return tuple(cells)
    if cells and all(map(is_number, cells)) and all(one < other for one, other in pairwise(cells)):
        return tuple(map(as_number, cells))
    raise ValueError("headings are rising numbers, or different texts.")


def _price(cell: Any, decimals: int) -> int | None:
    if cell == NOT_OFFERED:
        return None
    refuse_grouped(cell, decimals)
    if isinstance(cell, str):
        raise ValueError(
            f'{quoted(cell)} is no price. Write a number as 1299.50, without quotes, or "{NOT_OFFERED}".'
        )
    if not is_number(cell) or abs(minor := cell * 10**decimals) > limits.PRICE_MINOR_UNITS or minor % 1:
        raise ValueError(f'a price is a number with at most {decimals} decimals, or "{NOT_OFFERED}".')
    return int(minor)
