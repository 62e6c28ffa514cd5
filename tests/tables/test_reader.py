import unicodedata
import zipfile
from datetime import datetime

import openpyxl
import pytest
import xlsxwriter

from pickwell.base import limits
from pickwell.base.errors import FileError
from pickwell.tables import text
from pickwell.tables.reader import read_table, read_tables
from tests.catalog.samples import write_workbook

KNOWN = ("sku", "name", "price")
CLEAN = 'sku,name,price\n007,"Café, big",1299.50\nB-2,Two,12.5\n'
EXPECTED = (["007", "B-2"], ["Café, big", "Two"], [129950, 1250])
EUROPEAN = "SKU;Name;Price\n007;Café, big;1.299,50 €\nB-2;Two;12,5\n"


def contents(source):
    table = read_table(source, KNOWN, "list")
    skus, names, prices = table.columns(*map(table.require, KNOWN))
    return skus.cells, names.cells, prices.money("EUR", 2)


ORDINARY = {
    "clean": CLEAN.encode(),
    "semicolons and decimal commas": EUROPEAN.encode(),
    "tabs": EUROPEAN.replace(";", "\t").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": EUROPEAN.encode("cp1252"),
    "utf-16": EUROPEAN.replace(";", "\t").encode("utf-16"),
    "windows line ends": CLEAN.replace("\n", "\r\n").encode(),
    "old mac line ends": CLEAN.replace("\n", "\r").encode(),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN).encode(),
    "title": f"Price list, week 12, all prices, in euro\nName;ACME\n\n{EUROPEAN}".encode(),
    "separator line": f"sep=;\n{EUROPEAN}".encode(),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n").encode(),
    "spaces": b'sku , name , price\n 007 , "Caf\xc3\xa9,\xc2\xa0big", 1299.50\nB-2,Two ,12.5',
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "repeated header": CLEAN.replace("B-2", "sku,name,price\nB-2").encode(),
    "text formula": CLEAN.replace("007", '="007"').encode(),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_files_read_as_the_clean_one(name):
    assert contents(ORDINARY[name]) == EXPECTED


def test_a_late_accent_decides_the_encoding(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 16)
    for encoding in ("cp1252", "utf-8"):
        assert contents(CLEAN.encode(encoding)) == EXPECTED


def test_lines_count_titles_blanks_and_breaks_in_cells():
    table = read_table(b'Title\n\nsku,name\na,"two\nlines"\n\nb\n', KNOWN)
    assert list(table.rows()) == [(4, ["a", "two\nlines"]), (7, ["b", ""])]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "list: the file is empty"),
        (b"sku,name,cost\n", "list, line 1: there is no column 'price'. The header has: sku, name, cost."),
        (b"sku,name,price\na,b,12,5\n", "line 2: the row has 4 cells, but the header has 3."),
        (b"sku,name,price,\na,b,12,5\n", "line 2: the row has 4 cells"),
        (b'sku,name,price\na,b,1\nc,"d,2\ne,f,3\n', "line 3: a quotation mark"),
        (b"sku,name,price,price\n", "column price: two columns have this name."),
        (b"%PDF-1.7", "this is a PDF"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected"),
        (b"PK\x03\x04 cut short", "not a readable xlsx"),
        (b"sku,name,price" + b",x" * limits.TABLE_COLUMNS, "more than 2,000 columns"),
    ],
    ids=range(10),
)
def test_faults_name_their_place_and_cause(data, message):
    with pytest.raises(FileError) as caught:
        contents(data)
    assert message in caught.value.message


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_ROWS", 2)
    with pytest.raises(FileError, match="more than 2 rows"):
        contents(CLEAN.encode() + b"c,Three,3")
    with pytest.raises(FileError, match="more than 4 lines"):
        contents(CLEAN.encode() + b"\n" * 10)


def test_a_workbook_keeps_its_numbers_dates_and_row_numbers(tmp_path):
    rows = [[], ["Prices"], [None, "SKU", "Price", "Day"], [None, 12345, 1.234, datetime(2024, 2, 1, 9, 30)]]  # noqa: DTZ001
    table = read_table(write_workbook(tmp_path / "a.xlsx", {"Notes": [["hello"]], "List": rows}), KNOWN)
    skus, prices, days = table.columns(*map(table.require, ("sku", "price", "day")))
    assert (table.file, skus.lines, skus.cells) == ("a.xlsx, sheet List", [4], ["12345"])
    assert prices.money("EUR", 2) == [123]
    assert days.dates()[0].isoformat() == "2024-02-01T09:30:00+00:00"


def test_a_spreadsheet_error_is_not_an_empty_cell(tmp_path):
    with pytest.raises(FileError, match="line 2, column price: '#N/A' is not a price"):
        contents(write_workbook(tmp_path / "a.xlsx", {"List": [KNOWN, ["a", "b", "#N/A"]]}))


def test_a_code_keeps_the_zeros_that_its_cell_shows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet, padded = book.add_worksheet(), book.add_format({"num_format": "00000"})
        sheet.write_row(0, 0, KNOWN)
        sheet.write_row(1, 0, [101, "A", 12], padded)
        sheet.write_row(2, 0, [102, "B", 7], book.add_format({"num_format": "0.00"}))
    assert contents(tmp_path / "a.xlsx") == (["00101", "102"], ["A", "B"], [1200, 700])


def test_a_header_of_two_rows_with_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for cells, name in {"A1:A2": "SKU", "B1:B2": "Name", "C1:D1": "Price", "E1:F1": "Size"}.items():
            sheet.merge_range(cells, name)
        sheet.write_row("C2", ["net", "gross", "Length", "Depth"])
        sheet.write_row("A3", ["a", "A", 100, 121, 9, 6])
    table = read_table(tmp_path / "a.xlsx", KNOWN)
    assert table.header == ("SKU", "Name", "Price net", "Price gross", "Length", "Depth")
    assert list(table.rows()) == [(3, ["a", "A", "100", "121", "9", "6"])]


def test_hidden_sheets_are_skipped(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", {"Shown": [KNOWN], "Hidden": [KNOWN]})
    workbook = openpyxl.load_workbook(path)
    workbook["Hidden"].sheet_state = "hidden"
    workbook.save(path)
    assert [table.sheet for table in read_tables(path, KNOWN)] == ["Shown"]


def rewritten(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member] = change(members.get(member, b""))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.fixture
def workbook(tmp_path):
    """With shared texts, as Excel writes them."""
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([KNOWN, *[["a", "b", 1]] * 100]):
            sheet.write_row(line, 0, row)
    return tmp_path / "a.xlsx"
