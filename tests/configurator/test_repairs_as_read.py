"""Conflicts and repairs on the demos, as a shopper reads them."""

import pytest

import pickwell
from harness import real_products
from pickwell.base.resources import resource_folder

ROAD_BIKE = {
    "riding": "road",
    "height": "160",
    "frame": "road-aluminium",
    "wheels": "road-rim",
    "tyres": "race-28",
    "gears": "road-2x9",
    "brakes": "rim",
    "handlebar": "drop",
    "rack": "none",
}


@pytest.fixture(scope="module")
def pc():
    return pickwell.load(resource_folder("seed") / "pc")


@pytest.fixture(scope="module")
def bike():
    return pickwell.load(resource_folder("seed") / "bike")


@pytest.fixture(scope="module")
def games_pc(pc):
    return pc.complete({"computer_type": "games"}, goal="popular", budget=150_000)


def test_a_fact_changes_only_if_nothing_else_helps_and_then_to_the_nearest_answer(bike):
    tall = {"riding": "road", "height": "190"}
    [last_resort] = bike.repair(tall, keep={"frame": "race-carbon"}).repairs
    assert (last_resort.changes, "“Your height”" in last_resort.note) == ({"height": "180"}, True)
    repairs = bike.repair(tall | {"frame": "race-carbon"}).repairs
    assert [(list(repair.changes), repair.note) for repair in repairs] == [(["frame"], None)]


def test_a_lower_budget_changes_parts_and_not_the_purpose(pc, games_pc):
    reply = pc.repair(games_pc.selections, budget=120_000)
    assert reply.repairs
    assert not any("computer_type" in repair.changes for repair in reply.repairs)
    for conflict in reply.conflicts:
        assert pc.product.show_price(games_pc.price) in conflict.message


def test_needs_give_way_to_a_budget_that_no_parts_could_meet(pc):
    least = pc.check({"min_ram": "32"}).price
    assert pc.check({"min_ram": "64"}).price > least
    assert [repair.changes for repair in pc.repair({"min_ram": "128"}, budget=least).repairs] == [
        {"min_ram": "32"}
    ]


def test_conflicts_name_no_part_that_the_shopper_chose_against_and_repeat_nothing(bike):
    conflicts = bike.repair(ROAD_BIKE, keep={"riding": "touring"}).conflicts
    messages = [reason.message for conflict in conflicts for reason in conflict.reasons]
    assert len(messages) == len(set(messages)) == len(conflicts) == 5
    others = [v.label for a in bike.product.attributes for v in a.values if a.id in ("frame", "brakes")]
    named = {label for label in others for message in messages if label in message}
    assert named == {"Aluminium road frame", "Rim brakes"}


@pytest.mark.parametrize(
    ("selections", "keep", "changes"),
    [
        (
            {"memory": "crucial-pro-32gb-ddr5"},
            {"motherboard": "msi-b550-tomahawk"},
            {"memory": {"crucial-pro-32gb-ddr5": 0, "ripjaws-v-32gb-ddr4": 1}},
        ),
        (
            {"memory": {"vengeance-lpx-16gb-ddr4": 2}},
            {"motherboard": "msi-a520m-a-pro"},
            {"memory": {"vengeance-lpx-16gb-ddr4": 1}},
        ),
        ({"cpu": "ryzen-7-9800x3d"}, {"motherboard": "msi-b550-tomahawk"}, {"cpu": "ryzen-7-5700x"}),
        (
            {"video_card": "asus-tuf-rtx-5090"},
            {"case": "fractal-terra"},
            {"video_card": "nvidia-rtx-5090-fe"},
        ),
        ({"speakers": "none"}, {"music": "play"}, {"speakers": "logitech-z150"}),
        ({"speakers": "none"}, {"music": "create"}, {"speakers": "presonus-eris-3-5"}),
    ],
)
def test_a_part_gives_way_to_its_nearest_match_that_brings_no_warning(pc, selections, keep, changes):
    assert [repair.changes for repair in pc.repair(selections, keep=keep).repairs] == [changes]


def test_a_lower_budget_gets_the_fastest_card_that_it_allows(pc, games_pc):
    cards = {value.id: value for a in pc.product.attributes if a.id == "video_card" for value in a.values[1:]}
    room = 120_000 - games_pc.price + cards[games_pc.selections["video_card"]].price
    fastest = max((c for c in cards.values() if c.price <= room), key=lambda card: card.properties["score"])
    assert pc.repair(games_pc.selections, budget=120_000).repairs[0].changes == {"video_card": fastest.id}


def test_a_measure_and_a_text_shrink_no_further_than_they_must(tmp_path):
    blind = pickwell.load(resource_folder("seed") / "blind")
    for goal, width in (("nearest", 1800), ("cheapest", 400)):
        [repair] = blind.repair({"width": 2800}, keep={"fabric": "fern"}, goal=goal).repairs
        assert repair.changes == {"width": width}
    trophy = pickwell.load(real_products.trophy(tmp_path))
    [repair] = trophy.repair({"plaque": "Champion of the world"}, keep={"cup": "small"}).repairs
    assert repair.changes == {"plaque": "Champion of"}
