"""Arrow's batches against the row reader, which is the standard library's csv module."""

import random

import pytest

from pickwell.base.errors import FileError, InvalidInputError
from pickwell.tables import batches
from pickwell.tables.reader import read_table

REGULAR = [
    "",
    "1",
    "12",
    "007",
    " x ",
    "é",
    '"a,b;c"',
    '"two\nlines"',
    '"say ""hi"""',
    '="007"',
    "'=1",
    '""',
]
IRREGULAR = ['24"', ' "a,b"', '"open', '"a"b', "a\rb", "nul\0", 'é"', "x,y,z", "x;y;z"]


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(batches, "ARROW_FROM_BYTES", 0)
    monkeypatch.setattr(batches, "CHUNK_BYTES", 400)
    monkeypatch.setattr(batches, "BATCH_CELLS", 24)


def random_file(rng):
    separator, newline = rng.choice(",;\t"), rng.choice(["\n", "\r\n"])
    usual = rng.choice([REGULAR] * 4 + [["", "1", '24"', '="007"']])
    cells = usual * 20 + rng.sample(IRREGULAR, rng.choice([0, 0, 1]))
    tail, odd = (
        rng.choice([[], [], ["", ""]]),
        rng.choice([[[]]] * 9 + [[["short"], ["1", "2", "3", "", "4"]]]),
    )
    rows = [rng.choices(cells, k=3) + tail if rng.random() < 0.9 else rng.choice(odd) for _ in range(80)]
    rows[0], rows[40] = ["1", "2", "3", *tail], ["a", "b", "c", *tail]
    text = "\n".join(map(separator.join, [["A title"], ["a", "b", "c"], *rows])) + rng.choice(["", "\n"])
    return text.replace("\n", newline).encode(rng.choice(["utf-8", "utf-8-sig", "cp1252"]))


def outcome(rows):
    try:
        return list(rows)
    except FileError as error:
        return error.message


def batched_rows(table, *positions):
    for batch in table.batches(*positions):
        for column in batch:
            firsts = [column.lines[column.codes == code][0] for code in range(len(column.distinct.cells))]
            assert firsts == column.distinct.lines
        cells = zip(*(column.map(str, object) for column in batch), strict=True)
        yield from zip(batch[0].lines.tolist(), map(list, cells), strict=True)


def test_batches_hold_the_same_rows_and_meet_the_same_faults(monkeypatch):
    rng, slow, coded = random.Random(4), set(), batches._coded
    monkeypatch.setattr(batches, "_coded", lambda *arguments: slow.add(turn) or coded(*arguments))
    for turn in range(300):
        table = read_table(random_file(rng), ["a", "b", "c"])
        wanted = ((line, [cells[2], cells[0]]) for line, cells in table.rows() if cells[2] or cells[0])
        assert outcome(batched_rows(table, 2, 0)) == outcome(wanted), turn
    assert 5 < len(slow) < 150


def test_more_distinct_cells_than_one_batch_takes(monkeypatch):
    monkeypatch.setattr(batches, "CHUNK_BYTES", 1 << 21)
    monkeypatch.setattr(batches, "BATCH_CELLS", 1 << 20)
    table = read_table(b"a\n" + b"".join(b"%d\n" % number for number in range(70_000)), ["a"])
    assert [n for (column,) in table.batches(0) for n in column.map(int, int)] == list(range(70_000))


def test_a_fault_in_a_cell_or_one_row_too_many_is_named():
    def refuse_x(cell):
        if cell == "x":
            raise InvalidInputError("not x.")

    (column,) = next(read_table(b"a,b\n1,1\n\n1,1\n2,x\n2,x\n", ["a"], "f.csv").batches(1))
    with pytest.raises(FileError, match=r"f\.csv, line 5, column b: not x"):
        column.map(refuse_x, object)
    with pytest.raises(FileError, match="more than 100 rows"):
        list(read_table(b"a\n" + b"1\n" * 101, ["a"], most_rows=100).batches(0))
