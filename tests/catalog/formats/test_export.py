from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pickwell.base.errors import FileError
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.export import export_product
from pickwell.catalog.model import Attribute, Product, Table, Value
from tests.catalog.samples import part, write_workbook

TARGETS = pytest.mark.parametrize("target", ["out.xlsx", "out"])


def round_trip(product, path):
    export_product(product, path)
    return read_product(path)


@TARGETS
@pytest.mark.parametrize("name", ["pc", "bike"])
def test_the_demo_products_come_back_unchanged(tmp_path, target, name):
    product = read_product(resource_folder("seed") / name)
    assert round_trip(product, tmp_path / target) == product


@TARGETS
def test_tables_unpriced_answers_and_odd_documents_come_back(tmp_path, target):
    values = (
        Value("-1", "", None),
        Value('a "b"', "x\x7f\n", 150, {"f": 0.1, "l": ("a",), "y": True}, 1, 2, "s"),
    )
    product = Product(
        "Car",
        (Attribute("x[0]", "X", "Options", values), Attribute("é.y", "Y", "Options", values[:1])),
        ("Options",),
        tables=(Table("t 1", ("x[0]", "é.y"), ((1, 0),), allowed=False), Table("u", ("é.y",), ())),
        documents={"help/a.md": "", "help/b.md": "\n\n \t_x0041_\x01\n" + "long " * 8000 + "\nfile\n\n"},
    )
    assert round_trip(product, tmp_path / target) == product


@TARGETS
def test_a_shops_partial_catalogue_comes_back(tmp_path, small, target):
    sheets = {
        "cpu": [["sku", "name", "price"], ["c", "C", None]],
        "board": [["sku", "name", "price"], [1, "B", 2]],
    }
    product = read_product(write_workbook(tmp_path / "shop.xlsx", sheets), small)
    assert round_trip(product, tmp_path / target) == product


WORDS = st.sampled_from(
    ["007", "1,800", "2.0", "=A1", "-x", "yes", "a, b", "a/b", "1e5", "'q", 'i"', "日本", "a|b"]
)
COLUMNS = st.sampled_from(
    [
        WORDS,
        st.booleans(),
        st.integers(-(10**17), 10**17),
        st.decimals(-(10**6), 10**6, places=3).map(float),
        st.lists(WORDS.filter(lambda word: "|" not in word), unique=True, max_size=2).map(tuple),
    ]
)


@TARGETS
@settings(max_examples=40)
@given(st.data())
def test_any_parts_come_back(tmp_path_factory, target, data):
    columns = {name: data.draw(COLUMNS) | st.none() for name in ("a", "model", "length_mm")}
    parts = tuple(
        Value(
            sku,
            data.draw(WORDS),
            data.draw(st.none() | st.integers(0, 10**12)),
            {name: data.draw(specs) for name, specs in columns.items()},
            shop_id=data.draw(st.none() | WORDS),
        )
        for sku in data.draw(st.lists(WORDS, min_size=1, max_size=3, unique=True))
    )
    currency = data.draw(st.sampled_from(["EUR", "JPY", "KWD"]))
    product = Product("P", (Attribute("p", "P", "G", parts, "p"),), ("G",), currency=currency)
    assert round_trip(product, tmp_path_factory.mktemp("any") / target) == product


def edited(product, path, edit):
    export_product(product, path)
    workbook = openpyxl.load_workbook(path)
    edit(workbook)
    workbook.save(path)
    return read_product(path)


def test_edits_in_a_spreadsheet_program_are_taken_over(tmp_path, small):
    def edit(workbook):
        workbook["cpu"]["C3"] = 89.95
        workbook["Pickwell settings"]["B2"] = "Renamed"

    product = edited(small, tmp_path / "a.xlsx", edit)
    assert (part(product, "cpu", "c2").price, product.label) == (8995, "Renamed")
    assert product.documents == small.documents


def test_a_fault_in_an_edited_rule_names_its_row(tmp_path, small):
    rows = []

    def edit(workbook):
        cell = next(cell for cell in workbook["Pickwell files"]["B"] if "cpu.socket in" in (cell.value or ""))
        cell.value = 'require = "cpu.sock in board.sockets"'
        rows.append(cell.row)

    with pytest.raises(FileError, match="sheet Pickwell files") as caught:
        edited(small, tmp_path / "a.xlsx", edit)
    assert [caught.value.line] == rows


def test_a_workbook_cannot_name_files_outside_the_product(tmp_path, small):
    with pytest.raises(FileError, match="is not product.toml, prior.toml or a file in help/"):  # noqa: RUF043
        edited(
            small, tmp_path / "a.xlsx", lambda book: book["Pickwell files"].append(["help/../../x.md", "x"])
        )


@TARGETS
def test_nothing_is_overwritten(tmp_path, small, target):
    export_product(small, tmp_path / target)
    with pytest.raises(FileError, match="exists"):
        export_product(replace(small, label="Other"), tmp_path / target)
    assert read_product(tmp_path / target) == small
    assert [path.name for path in tmp_path.iterdir()] == [target]
