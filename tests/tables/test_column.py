from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pickwell.base.errors import FileError
from pickwell.tables.column import Column


def column(*cells):
    return Column("list.csv", "x", range(2, len(cells) + 2), cells)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.299,50 €", "€ 1,299.50", "EUR 1 299,5", "1'299.50", "1.2995e3"], [129950] * 5),
        (["1,800", "12.50"], [180000, 1250]),
        (["1.800", "12,50"], [180000, 1250]),
        (["1,800", "12,50"], [180, 1250]),
        (["1,800", "1,000,000"], [180000, 100000000]),
        (["1.299,-", "99 euro"], [129900, 9900]),
        (["", "-", "n/a", "0"], [None, None, None, 0]),
        (["0.125", "12.3449", "１２"], [13, 1234, 1200]),
    ],
)
def test_prices(cells, expected):
    assert column(*cells).money("EUR", 2) == expected


def test_other_currencies():
    assert column("1,800", "¥500").money("JPY", 0) == [1800, 500]
    assert column("99 kr").money("SEK", 2) == column("$99").money("CAD", 2) == [9900]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["5", "1,800"], "'1,800' is ambiguous. Write 1800 or 1.8, whichever is meant."),
        (["12,5", "1,800", "12.5"], "is ambiguous"),
        (["12.50", "1.299"], "is ambiguous"),
        (["5", "$12"], "is not a price in EUR"),
        (["5", "-12"], "is negative"),
        (["5", "about 12"], "is not a price"),
        (["5", "12k"], "is not a price"),
        (["5", "1,23,4"], "is not a price"),
        (["5", "inf"], "is not a price"),
        (["5", "1e15"], "above the highest price, 10,000,000,000"),
    ],
)
def test_doubtful_prices_are_refused_with_their_place(cells, cause):
    with pytest.raises(FileError) as caught:
        column(*cells).money("EUR", 2)
    assert caught.value.message.startswith("list.csv, line 3, column x: ")
    assert cause in caught.value.message


@given(st.lists(st.integers(0, 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", "'.", "\0.", "\0,"]))
def test_any_habit_gives_the_price_back(prices, habit):
    cells = [
        f"{Decimal(p).scaleb(-2):,}".translate(str.maketrans(",.", habit)).replace("\0", "") for p in prices
    ]
    assert column(*cells).money("EUR", 2) == prices


def test_whole_numbers():
    assert column("1,200", "3", "4 pcs", "").integers(["pcs"]) == [1200, 3, 4, None]
    assert column("12.0", "3.000").integers() == [12, 3]
    with pytest.raises(FileError, match="ambiguous"):
        column("1,000").integers()
    with pytest.raises(FileError, match="not a whole number"):
        column("2.5").integers()


def test_yes_and_no():
    assert column("Yes", "FALSE", "1", "nee", "").flags() == [True, False, True, False, None]
    with pytest.raises(FileError, match="neither yes nor no"):
        column("maybe").flags()


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01 14:30"],
        ["2024-02-01T15:30:00+01:00"],
        ["2024-02-01 15:30:00 +0100"],
        ["2024/02/01 14:30"],
        ["01.02.2024 14:30"],
        ["01/02/2024 14:30", "31/01/2024"],
        ["2/1/24 2:30 PM", "1/31/24"],
        ["1 Feb 2024 14:30"],
        ["February 1, 2024 2:30pm"],
        ["45323.604166667"],
        ["1706797800"],
    ],
)
def test_dates(cells):
    assert column(*cells).dates()[0].isoformat() == "2024-02-01T14:30:00+00:00"


def test_doubtful_dates_are_refused():
    with pytest.raises(FileError, match="Write 2024-02-01 or 2024-01-02"):
        column("01/02/2024").dates()
    for cell in ("March", "12", "31/02/2024", "May 2024"):
        with pytest.raises(FileError, match="is not a date"):
            column(cell).dates()


PIECES = [
    "0",
    "1",
    "99",
    "2024",
    "000",
    ".",
    ",",
    "-",
    "+",
    "/",
    ":",
    " ",
    "e",
    "€",
    "Jan",
    "T",
    "Z",
    "²",
    "pm",
]


@settings(max_examples=400)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=1, max_size=2))
def test_any_cells_are_read_or_refused(cells):
    found = column(*cells)
    for read in (found.numbers, found.integers, found.dates, found.flags, lambda: found.money("EUR", 2)):
        try:
            assert len(read()) == len(cells)
        except FileError as error:
            assert error.line in (2, 3)
