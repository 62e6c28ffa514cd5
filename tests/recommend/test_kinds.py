"""Recommendations for products with quantities, tick boxes, numbers, texts and charges."""

import pytest

import pickwell
from harness import real_products
from pickwell.base.resources import resource_folder
from pickwell.configurator import faceted
from pickwell.configurator.deadline import DEFAULT_WORK, Deadline
from pickwell.recommend import builds
from pickwell.recommend.questions import ALGORITHMS

RACK = """
label = "Rack"
[attributes.board]
values = [{ id = "small", price = 100, slots = 2 }, { id = "large", price = 150, slots = 4 }]
[attributes.memory]
parts = "memory"
min = 1
max = 4
[attributes.mice]
max = 5
values = [{ id = "plain", price = 5 }, { id = "fine", price = 30 }]
[rules.slots]
require = "count(memory) <= board.slots"
message = "Too many modules."
[merits.size]
measure = "sum(memory.gb)"
better = "{this} GB instead of {other}"
[purposes.any]
weights = { size = 1 }
"""


@pytest.mark.parametrize("fillers", [0, 100], ids=["counts", "slots"])
def test_advice_buys_the_most_memory_for_the_budget_and_no_mice(tmp_path, fillers):
    rows = [("a", "8 GB", 20, 8), ("b", "32 GB", 70, 32), *((f"x{n}", "Old", 90, 4) for n in range(fillers))]
    rack = pickwell.load(real_products.write(tmp_path, RACK, memory=[("sku", "name", "price", "gb"), *rows]))
    for euros, board, memory in (
        (145, "small", {"a": 2}),
        (245, "small", {"b": 2}),
        (500, "large", {"b": 4}),
    ):
        build = rack.complete(goal="popular", budget=100 * euros)
        assert build.selections == {"board": board, "memory": memory, "mice": {}}
        assert rack.recommend_values(budget=100 * euros).attributes["memory"][0].selection == memory
    named = {"memory": {"a": 1}}
    assert rack.complete(named, goal="fastest", owned=["memory"]).selections["memory"] == {"a": 1}
    assert rack.complete(goal="fastest", among={"memory": ["a"]}).selections["memory"] == {"a": 4}


def test_answers_come_though_the_survey_or_the_deadline_ends_early(tmp_path, monkeypatch):
    server = pickwell.load(real_products.server(tmp_path, 20, 20))
    monkeypatch.setattr(builds, "SURVEY_WORK", 0)
    whole = server.recommend_configurations(n=20, deadline=(deadline := Deadline()))
    assert (len(whole.configurations), whole.undecided) == (20, False)
    half = Deadline((DEFAULT_WORK - deadline.words[0]) // 2)
    cut = server.recommend_configurations(n=20, deadline=half)
    assert cut.undecided and 0 < len(cut.configurations) < 20
    assert all(server.check(build.selections).consistent for build in cut.configurations)

    # The deadline passes while each value is given its count.
    alone, late = faceted.Faceted.alone, Deadline()
    monkeypatch.setattr(faceted, "ROWS_AT_ONCE", 2)
    monkeypatch.setattr(faceted.Faceted, "alone", lambda *asked: late.expire() or alone(*asked))
    values = server.recommend_values(attributes=["memory"], deadline=late)
    every = server.recommend_values(attributes=["memory"]).attributes["memory"]
    assert values.undecided and 0 < len(values.attributes["memory"]) < len(every)


def test_a_measure_is_the_default_or_is_only_assumed(tmp_path):
    blind = pickwell.load(real_products.blind(tmp_path))
    for algorithm in ALGORITHMS:
        for build in blind.recommend_configurations(algorithm=algorithm).configurations:
            assert (build.selections["width"], build.selections["drop"]) == (1000, 1500)
    assert blind.recommend_values().attributes["width"][0].selection == 1000
    assert blind.complete(goal="popular", budget=4_000).assumed.keys() & {"width", "drop"}


def test_boxes_rank_by_their_chance_and_keep_those_that_are_ticked(tmp_path):
    camper = pickwell.load(real_products.camper(tmp_path))
    entries = camper.recommend_values({"accessories": {"ladder": 1}}).attributes["accessories"]
    assert entries[0].selection == {"ladder": 1, "table": 1}
    assert {entry.value for entry in entries} == {"table", "awning", "solar", "battery"}


def test_a_text_is_the_shoppers_own_or_empty(tmp_path):
    trophy = pickwell.load(real_products.trophy(tmp_path))
    assert {build.selections["plaque"] for build in trophy.recommend_configurations().configurations} == {""}
    assert trophy.complete({"plaque": "For Ann"}, goal="popular").selections["plaque"] == "For Ann"
    assert trophy.recommend_values(attributes=["plaque"]).attributes == {"plaque": []}


DESK = """
label = "Desk"
[attributes.top]
values = [{ id = "pine", price = 100 }, { id = "oak", price = 200 }]
[attributes.arms]
max = 3
values = [{ id = "single", price = 50 }, { id = "heavy", price = 119 }]
[attributes.extras]
max_each = 1
values = [{ id = "tray", price = 30 }, { id = "drawer", price = 59 }, { id = "lock", price = 9 }]
[rules.lock]
require = 'if "lock" in extras then "drawer" in extras'
message = "The lock is for the drawer."
[rules.cables]
require = 'if count(arms) == 3 then "tray" in extras'
message = "Three screens have many cables."
severity = "warning"
"""
MORE_IS_BETTER = """
[merits.arms]
measure = "sum(arms.price)"
[merits.extras]
measure = "sum(extras.price)"
[purposes.any]
weights = { arms = 1, extras = 1 }
"""


@pytest.mark.parametrize("merits", ["", MORE_IS_BETTER], ids=["profiles", "advice"])
def test_a_filled_in_quantity_gets_only_what_a_rule_or_warning_needs(tmp_path, merits):
    desk = pickwell.load(real_products.write(tmp_path, DESK + merits))
    for count, ticked, added in ((2, "tray", []), (2, "lock", ["drawer"]), (3, "drawer", ["tray"])):
        arms = {"single": count}
        reply = desk.recommend_configurations({"arms": arms, "extras": {ticked: 1}}, budget=100_000)
        assert reply.configurations
        for build in reply.configurations:
            assert (build.selections["arms"], set(build.selections["extras"])) == (arms, {ticked, *added})


BATTERIES = """
label = "Van"
[attributes.batteries]
max_each = 1
values = [
  { id = "a", price = 100, ah = 100 }, { id = "b", price = 110, ah = 100 },
  { id = "c", price = 120, ah = 100 }, { id = "d", price = 130, ah = 100 },
]
[merits.charge]
measure = "sum(batteries.ah)"
better = "{this} Ah instead of {other}"
[purposes.any]
weights = { charge = 1 }
enough = { charge = 200 }
"""


def test_no_box_is_ticked_beyond_what_is_enough(tmp_path):
    van = pickwell.load(real_products.write(tmp_path, BATTERIES))
    for goal in ("popular", "fastest"):
        assert van.complete(goal=goal, budget=100_000).selections["batteries"] == {"a": 1, "b": 1}


def test_a_budget_that_charges_use_up_is_no_sign_of_dear_options():
    blind = pickwell.load(resource_folder("seed") / "blind")
    # A plain blind of the usual size costs 63 to 100 in charges.
    assert blind.recommend_values(budget=15_000).attributes["control"][0].value == "chain"


def test_a_case_without_specs_gets_a_cooler_that_most_cases_take(tmp_path):
    definition = """
        label = "Box"
        attributes = { case = { parts = "case" }, cooler = { parts = "cooler" } }
        rules.height = { require = "cooler.mm <= case.mm", message = "Too tall." }
        merits.cooling = { measure = "cooler.watts", better = "{percent} cooler" }
        purposes.any.weights = { cooling = 1 }
    """
    cases = [("a", "A", 50, 150), ("b", "B", 50, 155), ("c", "C", 50, 170), ("bare", "Bare", 45, "")]
    coolers = [("low", "Low", 30, 140, 200), ("tall", "Tall", 30, 165, 210)]
    heading = ("sku", "name", "price", "mm")
    box = pickwell.load(
        real_products.write(
            tmp_path, definition, case=[heading, *cases], cooler=[(*heading, "watts"), *coolers]
        )
    )
    assert box.complete(goal="popular", budget=20_000).selections == {"case": "c", "cooler": "tall"}
    assert box.complete({"case": "bare"}, goal="popular", budget=20_000).selections["cooler"] == "low"
