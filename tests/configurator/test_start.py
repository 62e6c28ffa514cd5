"""The build that the page starts from, with `avoid_notes`."""

import random

import pytest

import pickwell
from harness.build_grid import PURPOSES
from pickwell.base.resources import resource_folder

GAMES = PURPOSES["games"]


@pytest.fixture(scope="module")
def pc():
    return pickwell.load(resource_folder("seed") / "pc")


def start(engine, selections, **more):
    reply = engine.check(selections, avoid_notes=True, **more)
    return {id_: state.default for id_, state in reply.attributes.items()}, reply


@pytest.mark.parametrize("purpose", PURPOSES.values(), ids=PURPOSES)
def test_no_purpose_opens_with_a_note(pc, purpose):
    assert start(pc, purpose)[1].notes == []


def test_nothing_cheaper_is_without_notes(pc):
    parts, reply = start(pc, GAMES)
    assert (parts["video_card"], parts["computer_type"]) == ("gigabyte-rtx-5050", "games")
    assert pc.check(GAMES).notes
    _, short = start(pc, GAMES, budget=reply.price - 1)
    assert short.price < reply.price
    assert len(short.notes) == 1


def test_a_warning_about_the_shoppers_own_part_stays_and_buys_no_second_one(pc):
    parts, reply = start(pc, GAMES | {"monitor": {"dell-s2425h": 1}})
    assert (parts["monitor"], [note.rule for note in reply.notes]) == ({"dell-s2425h": 1}, ["games_monitor"])


def test_a_default_gives_way_to_a_warning_about_a_choice_and_the_measures_stay():
    blind = pickwell.load(resource_folder("seed") / "blind")
    for selections, fabric in (({}, "linen"), ({"room": "bedroom"}, "clay")):
        parts, reply = start(blind, selections)
        assert (parts["fabric"], parts["width"], parts["drop"], reply.notes) == (fabric, 1000, 1400, [])


@pytest.mark.parametrize("budget", [None, 90_000])
def test_a_value_is_priced_as_the_build_that_choosing_it_gives(pc, budget):
    rng, (_, before) = random.Random(1), start(pc, GAMES, budget=budget, details="all")
    for id_ in ("graphics", "cpu", "video_card", "memory", "monitor"):
        for value in rng.sample(before.attributes[id_].valid, 3):
            detail, (_, after) = (
                before.attributes[id_].details[value],
                start(pc, GAMES | {id_: value}, budget=budget),
            )
            assert (detail.price, detail.price_difference) == (after.price, after.price - before.price)
