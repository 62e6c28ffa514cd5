"""The made-to-measure demo."""

import pytest

import pickwell
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_import
from pickwell.configurator.audit import check_product

FOLDER = resource_folder("seed") / "blind"


@pytest.fixture(scope="module")
def blind():
    return pickwell.load(FOLDER)


def test_it_is_short_and_sound_and_has_every_picture():
    imported = read_import(FOLDER)
    assert sum(len(path.read_text("utf-8").splitlines()) for path in FOLDER.glob("*.toml")) < 100
    assert (imported.notes, check_product(imported.product)) == ((), [])


@pytest.mark.parametrize(
    ("selections", "price"),
    [
        ({"width": 400, "drop": 400, "fabric": "voile"}, 2900 + 1900),
        (
            {"width": 1601, "drop": 2000, "fabric": "clay", "control": "motor", "extras": {"channels": 1}},
            5500 + 10246 + 11900 + 3500 + 4500 - 1500,
        ),
    ],
    ids=["the least fabric", "3.202 square metres, and the pack"],
)
def test_worked_prices(blind, selections, price):
    assert blind.check(selections).price == price


def test_the_control_limits_the_drop_and_a_childs_room_has_no_chain(blind):
    state = blind.check({"room": "child", "control": "spring", "width": 2000}).attributes
    assert (state["drop"].ranges, state["control"].incompatible) == ([[400, 1500]], ["chain"])
