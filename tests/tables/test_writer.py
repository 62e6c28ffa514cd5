import csv
import io
from decimal import Decimal

import openpyxl
import pytest

from pickwell.tables.reader import read_table
from pickwell.tables.writer import csv_bytes, workbook_bytes

RISKY = [
    "=1+1",
    "+1+1",
    "-1+1",
    "@SUM(A1)",
    "'=1",
    '="007"',
    "{=1+1}",
    "http://a.example",
    "<r>x</r>",
    "_x0041_",
]
ROWS = [["text", "number"], *([text, -1.125] for text in RISKY)]


def test_no_csv_cell_starts_a_formula():
    rows = list(csv.reader(io.StringIO(csv_bytes([*ROWS, ["\t=1", -1]]).decode("utf-8-sig"))))
    assert not [text for text, _ in rows if text.lstrip()[0] in "=+-@"]
    assert [number for _, number in rows[-2:]] == ["-1.1250", "-1"]


def test_no_workbook_cell_is_a_formula_or_link():
    sheet = openpyxl.load_workbook(io.BytesIO(workbook_bytes({"Sheet": ROWS}))).active
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"]} == {("s", None)}


@pytest.mark.parametrize("write", [csv_bytes, lambda rows: workbook_bytes({"Sheet": rows})])
def test_what_is_written_reads_back(write):
    texts, numbers = read_table(write(ROWS), ROWS[0]).columns(0, 1)
    assert texts.cells == RISKY
    assert set(numbers.numbers()) == {Decimal("-1.125")}
