"""Advice on a product whose price is mostly charges, and which asks some questions only at times."""

import pytest

import pickwell
from harness import real_products
from pickwell.catalog.formats import read_product
from pickwell.recommend.recommender import ProductFacts

TABLE = """
label = "Table"
[attributes.length]
type = "number"
min = 100
max = 300
step = 50
default = 200
[attributes.wood]
values = [
  { id = "pine", label = "Pine", per_m = 100, hardness = 1 },
  { id = "oak", label = "Oak", per_m = 150, hardness = 3 },
  { id = "ebony", label = "Ebony", per_m = 2000, hardness = 4 },
]
[attributes.finish]
values = [{ id = "oil" }, { id = "paint", price = 20 }]
[attributes.colour]
show_if = 'finish == "paint"'
default = "sage"
values = ["white", "sage"]
[attributes.stripe]
show_if = 'finish == "paint"'
optional = true
default = "gold"
values = [{ id = "gold", price = 1 }]
[attributes.extras]
max_each = 1
values = [{ id = "leaf", price = 60 }, { id = "kit", price = 10 }]
[attributes.leaf_length]
show_if = '"leaf" in extras'
type = "number"
min = 30
max = 60
step = 10
default = 40
[charges.top]
formula = "length * wood.per_m"
[merits.wear]
measure = "wood.hardness"
better = "hardness {this} instead of {other}"
[purposes.any]
weights = { wear = 1 }
"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return pickwell.load(real_products.write(tmp_path_factory.mktemp("table"), TABLE))


@pytest.mark.parametrize("budget", [None, 50_000, 200_000])
def test_no_option_is_bought_for_the_default_of_the_question_that_it_shows(table, budget):
    chosen = table.complete(goal="popular", budget=budget).selections
    assert (chosen["finish"], chosen["extras"]) == ("oil", {})


def test_a_question_that_is_shown_takes_its_default(table):
    chosen = table.complete({"finish": "paint", "extras": {"leaf": 1}}, goal="popular", budget=200_000)
    assert [chosen.selections[id_] for id_ in ("colour", "stripe", "leaf_length")] == ["sage", "gold", 40]


def test_without_a_budget_a_wood_that_only_a_charge_prices_is_still_worth_its_money(table):
    assert table.complete(goal="popular").selections["wood"] == "oak"


def test_a_reason_quotes_what_the_charges_add_at_the_shoppers_own_size(table):
    # Three metres at 100, 150 and 2,000.
    assert table.complete({"length": 300}, goal="popular", budget=100_000).why["wood"] == (
        "For €150.00 more than Pine, it gives hardness 3 instead of 1; "
        "Ebony would give hardness 4 instead of 3 for €5,550.00 more."
    )


def test_a_discount_on_a_thousand_boxes_is_not_worked_out_for_each(tmp_path):
    boxes = ", ".join(f'{{ id = "b{n}", price = 10 }}' for n in range(1_000))
    definition = (
        f'[attributes.extras]\nmax_each = 1\nvalues = [{boxes}]\n[charges.off]\nformula = "-price / 10"'
    )
    assert not ProductFacts(read_product(real_products.write(tmp_path, definition))).surcharges.any()


def test_artificial_shoppers_mind_a_price_that_is_a_charge(tmp_path):
    plain = pickwell.load(real_products.write(tmp_path, TABLE[: TABLE.index("[merits")]))
    woods = {entry.value: entry.score for entry in plain.recommend_values().attributes["wood"]}
    assert woods["pine"] > 0.4 > 0.1 > woods["ebony"]


def test_a_box_that_a_rule_ticks_is_not_called_the_cheapest(tmp_path):
    rule = """rules.kit = { require = '"kit" in extras', message = "Oil needs care." }\n"""
    assert pickwell.load(real_products.write(tmp_path, rule + TABLE)).complete(goal="popular").why[
        "extras"
    ] == ("kit: Your other choices call for it.")
