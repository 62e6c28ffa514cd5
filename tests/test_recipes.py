"""The manual's recipes, as printed: each is sound, costs what its worked example says, and exports whole."""

import json
import re
from pathlib import Path

import pytest

import pickwell
from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.export import export_product
from pickwell.configurator.audit import check_product

PAGE = (Path(__file__).parents[1] / "docs" / "product-format.md").read_text(encoding="utf-8")
RECIPES = {re.search(r"```toml (\w+)/", text)[1]: text for text in PAGE.split("\n## ")[1].split("\n### ")[1:]}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    for name, text in re.findall(r"^```\w+ (\S+)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize("name", ["server", "blind", "camper", "gift"])
def test_a_recipe_costs_what_its_example_says_and_has_no_fault(folders, name):
    selections, euros = re.search(r"`(\{.*\})` costs[^*]*\*\*€([\d,.]+)\*\*", RECIPES[name]).groups()
    state = pickwell.load(folders / name).check(json.loads(selections))
    assert (state.consistent, state.price) == (True, int(re.sub("[,.]", "", euros)))
    assert check_product(read_product(folders / name)) == []


@pytest.mark.parametrize(
    ("name", "selections", "reason"),
    [
        ("server", {"memory": {"D128": 7}}, "stock"),
        ("server", {"board": "single", "memory": {"D32": 9}}, "8 slots, too few for 9 modules"),
        ("blind", {"width": 1601, "drop": 1501}, "not offered"),
        ("camper", {"accessories": {"awning": 1, "solar": 1, "battery": 1, "rack": 1}}, "weigh 76 kg"),
        ("gift", {"pen": "slim", "engraving": "Thirteen here"}, "Slim pen has room for 12 characters"),
    ],
)
def test_a_recipe_refuses_what_it_should_and_says_why(folders, name, selections, reason):
    (conflict,) = pickwell.load(folders / name).repair(selections).conflicts
    assert reason in conflict.message


def test_a_pen_without_engraving_has_no_lettering_and_a_lone_item_no_discount(folders):
    assert pickwell.load(folders / "gift").check({"pen": "slim"}).price == 2900
    assert pickwell.load(folders / "camper").check({"accessories": {"solar": 1}}).price == 5_270_000


@pytest.mark.parametrize("target", ["out.xlsx", "out"])
@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_comes_back_from_an_export(folders, tmp_path, name, target):
    export_product(product := read_product(folders / name), tmp_path / target)
    assert read_product(tmp_path / target) == product
