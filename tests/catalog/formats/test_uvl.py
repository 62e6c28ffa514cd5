import itertools
import re
from pathlib import Path

import pytest

import pickwell
from pickwell.base.errors import FileError
from pickwell.catalog.formats import read_import, read_product
from pickwell.catalog.formats.export import export_product
from pickwell.catalog.formats.prices import read_price_list

MANUAL = (Path(__file__).parents[3] / "docs" / "product-format.md").read_text()
VAN = re.search(r"```uvl\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="model.uvl", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def test_the_manuals_van_is_nested_priced_and_explained(saved):
    van = pickwell.load(saved(VAN))
    assert van.check({}).price == 3_100_000
    assert van.check({"kitchen": {"Hob": 1, "Sink": 1}}).attributes["kitchen"].incompatible == ["Fridge"]
    assert van.check({"van": {"Kitchen": 1}}).price == 3_100_000 + 290_000 + 18_000
    assert van.check({"van": {"Kitchen": 0}}).attributes["kitchen"].valid == []
    [conflict] = van.repair({"engine": "Electric"}, keep={"van": {"Tow bar": 1}}).conflicts
    assert conflict.message.endswith("Electric cannot be combined with Tow bar.")


@pytest.mark.parametrize(
    ("constraint", "holds"),
    [
        ("A | B & !C", lambda a, b, c: a or (b and not c)),
        ("A => B | C", lambda a, b, c: not a or b or c),
        ("A <=> B => C", lambda a, b, c: a == (not b or c)),
        ("A => B => C", lambda a, b, c: (a and not b) or c),
        ("!(A & Root) | !!B", lambda a, b, c: not a or b),
        ("!(A <=> !B) & (Part => C)", lambda a, b, c: a == b and (not a or c)),
    ],
)
def test_constraints_bind_as_the_language_says(saved, constraint, holds):
    tree = "features\n Root\n  optional\n   A\n    mandatory\n     Part\n   B\n   C\n"
    model = pickwell.load(saved(f"{tree}constraints\n {constraint}"))
    for ticks in itertools.product((0, 1), repeat=3):
        assert model.check({"root": dict(zip("ABC", ticks, strict=True))}).consistent == bool(holds(*ticks))


def test_a_file_as_editors_save_it_gives_the_same_product(saved):
    plain = read_product(saved(VAN))
    dressed = "// A van\nnamespace Vans.Small\n\ninclude\n\tBoolean.*\n\n" + VAN.replace(
        "    ", "\t"
    ).replace("Diesel\n", "Boolean Diesel {abstract} // The usual\n\n\t/* Since\n 2020 */\n").replace(
        "{price 6500}", "{\n  Price '6500'\n}"
    )
    for text, encoding in ((dressed.replace("\n", "\r\n"), "utf-8-sig"), (dressed.rstrip(), "utf-16")):
        assert read_product(saved(text, encoding=encoding)) == plain
    assert read_product(saved(VAN.replace(" ", "\xa0"))) == plain
    assert read_product(saved(VAN, "upload")) == plain


def test_it_is_exported_and_read_back_unchanged(saved, tmp_path):
    product = read_product(saved(VAN))
    export_product(product, tmp_path / "folder")
    assert read_product(tmp_path / "folder") == product


def test_a_price_list_names_features_and_its_prices_outlast_the_next_import(saved):
    path = saved("features\n Van\n  or\n   Hob\n   HOB\n   Sink {price 2}\n")
    prices = saved("sku,price\nVan,100\nHob,3\nHOB,4\nSink,5\n", "prices.csv")
    priced = read_price_list(prices, read_product(path)).product
    assert [value.price for a in priced.attributes for value in a.values] == [10_000, 300, 400, 500]
    again = read_import(path, current=priced).product
    assert [value.price for a in again.attributes for value in a.values] == [10_000, 300, 400, 200]


@pytest.mark.parametrize(
    ("old", "new", "cause", "line"),
    [
        ("features\n", "imports\n    parts as p\nfeatures\n", "imports of other models", 1),
        ("Diesel", "Integer Seats", "typed features", 6),
        ("Diesel", "Diesel cardinality [1..3]", "feature cardinalities", 6),
        ('Electric => !"Tow bar"', "sum(price) < 40000", "aggregate functions", 16),
        ('Electric => !"Tow bar"', "Hob.price + Sink.price > 3", "arithmetic", 16),
        ("Electric =>", "Electrik =>", "no feature 'Electrik'. Did you mean 'Electric'", 16),
        ("Electric =>", "Electric => =>", "not valid UVL", 16),
        ("Electric =>", "Electric) =>", "not valid UVL", 16),
        ("Electric =>", "Hob => " * 20, "nests more than 15", 16),
        ("Diesel", "Hob", "'Hob' is there twice", 12),
        ("Diesel", "none", "is not 'none'", 6),
        ("[1..2]", "[4..5]", "nothing to choose", 11),
        ("640.50", "640.505", "'Tow bar': a price is", 9),
        ("31000", "31.000", "Write 31000 or 31.00", 2),
        ("        optional", "       optional", "indented like none above", 8),
        ("        optional", "\t\toptional", "both tabs and spaces", 9),
        ('"Tow bar"', "\u201cTow bar\u201d", "Use straight quotation marks", 9),
        ('"Tow bar"', "Tow bar", "name with spaces or dashes in double quotes", 9),
        ("640.50", "640,50", "Write a number as 1299.50", 9),
        ("{price ", "{price: ", "Write an attribute as {price 10}", 2),
        ("optional", "Optional", "Use lower case", 8),
        ("=>", "->", "Write =>", 16),
        ("alternative", "choice", "not valid UVL: 'choice'", 5),
    ],
)
def test_what_is_not_supported_or_wrong_is_named_with_its_line(saved, old, new, cause, line):
    with pytest.raises(FileError, match=f"line {line}: .*{re.escape(cause)}"):
        read_product(saved(VAN.replace(old, new, 1)))
