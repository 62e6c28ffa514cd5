"""`import pickwell`: the answers of the routes, with no database or server."""

import subprocess
import sys

import msgspec
import pytest

import pickwell
from harness.build_grid import only
from pickwell.base.resources import resource_folder

SEED = resource_folder("seed")
ROAD = {"riding": "road"}


@pytest.fixture(scope="module")
def pc():
    return pickwell.load(str(SEED / "pc"))


@pytest.fixture
def bike():
    return pickwell.load(SEED / "bike")


@pytest.mark.parametrize("database_kind", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("route", "method", "arguments"),
    [
        ("/configurator/check", "check", {"budget": 150_000, "details": "all"}),
        ("/configurator/check", "check", {"lists": False, "attributes": ["cpu"]}),
        ("/configurator/repair", "repair", {"keep": {"video_card": "none"}}),
        ("/configurator/complete", "complete", {"goal": "popular"}),
        ("/recommend/values", "recommend_values", {"attributes": ["video_card"], "limit": 3}),
        ("/recommend/configurations", "recommend_configurations", {"budget": 150_000, "n": 2}),
    ],
)
def test_a_script_gets_what_a_client_gets(pc, client, route, method, arguments):
    selections = {"computer_type": "games"}
    reply = client.post(route, json={"selections": selections, **arguments})
    result = getattr(pc, method)(selections, **arguments)
    assert msgspec.json.decode(msgspec.json.encode(result)) == reply.json()


def test_it_loads_no_database_or_server_library():
    script = f"""
import sys, pickwell
pickwell.load({str(SEED / "bike")!r}).recommend_configurations()
print(sorted({{"sqlalchemy", "fastapi", "uvicorn", "pgmpy"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_recommendations_carry_labels_and_notes(pc):
    labels = {a.id: {value.id: value.label for value in a.values} for a in pc.product.attributes}
    for entry in pc.recommend_values(attributes=["cpu"]).attributes["cpu"]:
        assert entry.label == labels["cpu"][entry.value]
    warned = {"computer_type": "games", "cpu": "ryzen-3-3200g"}
    (build,) = pc.recommend_configurations(warned, n=1).configurations
    chosen = {attribute: only(selection) for attribute, selection in build.selections.items()}
    assert build.labels == {
        attribute: labels[attribute].get(id_, "None") for attribute, id_ in chosen.items()
    }
    assert build.notes
    assert build.notes == pc.check(build.selections).notes


def test_changing_a_result_does_not_change_the_next(pc):
    first = pc.check()
    before = msgspec.json.encode(first)
    first.attributes["cpu"].valid.clear()
    first.computed.clear()
    assert msgspec.json.encode(pc.check()) == before


def test_learning_from_rows_and_from_a_file(bike, tmp_path):
    def frames():
        return bike.recommend_values(ROAD, attributes=["frame"]).attributes["frame"]

    rare = frames()[-1].value
    rows = [{**ROAD, "frame": rare}] * 30
    assert (bike.learn(rows), bike.learn(iter(rows)), bike.learn([])) == (30, 30, 0)
    assert (frames()[0].value, frames()[0].evidence.matching_orders) == (rare, 60)

    file = tmp_path / "sales.csv"
    file.write_text(f"Order;Riding;Frame\n1;road;{rare}\n2;road;{rare}\n")
    assert (bike.learn(file), bike.learn(str(file))) == (2, 0)
    assert frames()[0].evidence.matching_orders == 62


@pytest.mark.parametrize(
    ("method", "arguments", "field"),
    [
        ("check", {"budget": -1}, "budget"),
        ("check", {"selections": {"cpu": 5}}, "selections.cpu"),
        ("check", {"bugdet": 5}, "bugdet"),
        ("complete", {"goal": "best"}, "goal"),
        ("recommend_values", {"algorithm": "magic"}, "algorithm"),
        ("recommend_values", {"attributes": "cpu"}, "attributes"),
        ("recommend_configurations", {"n": 0}, "n"),
    ],
)
def test_a_bad_argument_is_named(pc, method, arguments, field):
    with pytest.raises(pickwell.InvalidInputError) as raised:
        getattr(pc, method)(**arguments)
    assert raised.value.details["field"] == field


def test_a_bad_positional_argument_and_a_missing_file_are_named(pc, tmp_path):
    with pytest.raises(pickwell.InvalidInputError, match="The field “selections” must be"):
        pc.check("games")
    with pytest.raises(pickwell.FileError, match="no such file"):
        pickwell.load(tmp_path / "missing.xlsx")
