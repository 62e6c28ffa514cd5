"""One list of all parts, with a column or headings for the categories."""

from decimal import Decimal

import pytest

from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_import, read_product
from pickwell.tables.text import Stated
from tests.catalog.samples import part, write_workbook

HEADER = ["Category", "SKU", "Name", "Price", "Socket", "VRAM"]
ROWS = [
    ["Processors", "c1", "Fast", "100", "AM5", ""],
    ["Video cards", "v1", "Card", "300", "", "8 GB"],
    ["PROCESSORS", "c2", "Slow", "50", "AM4", ""],
    ["", "c3", "Slower", "40", "AM4", ""],
    ["Mainboards", "", "", "", "", ""],
    ["", "m1", "Board", "80", "AM4", ""],
]
CPUS, CARD, BOARD = [row[1:] for row in ROWS if row[1].startswith("c")], ROWS[1][1:], ROWS[-1][1:]
SHEETS = {
    "cpu": [HEADER[1:5], *(row[1:5] for row in ROWS if row[1].startswith("c"))],
    "card": [["SKU", "Name", "Price", "VRAM"], ["v1", "Card", 300, "8 GB"]],
    "board": [HEADER[1:5], ROWS[-1][1:5]],
}


@pytest.fixture(params=["csv", "xlsx"])
def load(request, tmp_path, small):
    def load(rows, **stated):
        path = tmp_path / f"list.{request.param}"
        if request.param == "csv":
            path.write_text("\n".join(map(";".join, rows)))
        else:
            write_workbook(path, {"Sheet1": rows})
        return read_import(path, small, stated=Stated(**stated))

    return load


def test_it_gives_the_product_that_sheets_would(load, tmp_path, small):
    by_sheets = read_product(write_workbook(tmp_path / "sheets.xlsx", SHEETS), small)
    assert load([HEADER, *ROWS]).product == by_sheets


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER[1:], ["PROCESSORS"], *CPUS, ["", "Video cards"], CARD, [], ["Mainboards"], BOARD],
        [
            ["Price list"],
            ["Processors"],
            HEADER[1:],
            *CPUS,
            ["Video cards"],
            HEADER[1:],
            CARD,
            ["Mainboards"],
            BOARD,
        ],
        [HEADER[1:], ["Processors"], *CPUS, ["Video cards"], ["New this week"], CARD, ["Mainboards"], BOARD],
    ],
)
def test_heading_rows_serve_as_the_column_does(load, rows):
    assert load(rows).product == load([HEADER, *ROWS]).product


def test_a_heading_that_is_no_category_gives_its_parts_to_no_other(load):
    rows = [HEADER[1:], ["Processors"], *CPUS, ["Cables"], ["k1", "USB", "5"], ["Mainboards"], BOARD]
    imported = load([["Net prices"], *rows], vat_percent=Decimal(20))
    assert [(cpu.id, cpu.price) for cpu in imported.product.parts()["cpu"]] == [
        ("c1", 12000),
        ("c2", 6000),
        ("c3", 4800),
    ]
    assert "Sheet Cables is left out" in " ".join(imported.notes)
    with pytest.raises(
        FileError, match="line 5: the heading 'Intel' may be a category, or part of 'Processors'"
    ):
        load([HEADER[1:], ["Processors"], ["AMD"], CPUS[0], ["Intel"], CPUS[1]])


@pytest.mark.parametrize("is_title", [True, False])
def test_a_remark_on_vat_holds_for_every_category(load, is_title):
    remark = ["All prices excl. VAT"]
    product = load(
        [remark, HEADER, *ROWS] if is_title else [HEADER, *ROWS, remark], vat_percent=Decimal(20)
    ).product
    assert (part(product, "cpu", "c1").price, part(product, "card", "v1").price) == (12000, 36000)


def test_an_unknown_category_is_left_out_until_it_is_assigned(load):
    rows = [HEADER, *ROWS, ["Odds", "c9", "Old", "5", "", ""]]
    assert "Sheet Odds is left out" in " ".join(load(rows).notes)
    assert part(load(rows, sheets=(("Odds", "cpu"),)).product, "cpu", "c9").price == 500


def test_a_fault_is_placed_in_the_file(load):
    with pytest.raises(FileError, match="line 8, column Price"):
        load([HEADER, *ROWS, ["Processors", "c9", "Old", "cheap", "", ""]])
    with pytest.raises(FileError, match="line 2, column Category: the row has no category"):
        load([HEADER, ROWS[3], *ROWS])


def test_a_list_without_categories_is_refused(load):
    with pytest.raises(FileError, match=r"needs a column Category|named after a category"):
        load([["SKU", "Name", "Price"], ["c1", "Fast", "1"]])


def test_such_a_list_beside_the_categories_sheets_is_not_sold(tmp_path, small):
    old = [HEADER[:4], ["Processors", "c9", "Old", 5]]
    product = read_product(write_workbook(tmp_path / "shop.xlsx", SHEETS | {"Discontinued": old}), small)
    assert [cpu.id for cpu in product.parts()["cpu"]] == ["c1", "c2", "c3"]
