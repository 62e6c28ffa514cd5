"""Advice on a wholesaler's list, which has few specs, no scores and some parts sold out."""

from pathlib import Path

import pytest

import pickwell

LIST = Path(__file__).parents[1] / "catalog" / "formats" / "wholesaler.csv"
SOLD_OUT = {"1004", "2003", "3007", "4009", "5007", "6008", "7004", "9004"}


@pytest.fixture(scope="module", params=["with specs", "names alone"])
def shop(request, tmp_path_factory):
    path = LIST
    if request.param == "names alone":
        path = tmp_path_factory.mktemp("list") / LIST.name
        rows = (";".join(line.split(";")[:5]) for line in LIST.read_text("utf-8").splitlines())
        path.write_text("\n".join(rows), "utf-8")
    with pytest.warns(UserWarning, match="no category is named Software"):
        return pickwell.load(path)


@pytest.mark.parametrize(
    ("budget", "cpu", "card"),
    [(600, "Ryzen 5", "B580"), (1200, "7500F", "9070 XT"), (2500, "800X3D", "RTX 5080")],
)
def test_a_gaming_pc_is_one_that_reviews_would_pick(shop, budget, cpu, card):
    build = shop.recommend_configurations({"computer_type": "games"}, budget=100 * budget).configurations[0]
    assert cpu in build.labels["cpu"]
    assert card in build.labels["video_card"]
    assert "Lexar" in build.labels["drive"]
    assert (build.selections["cooler"] == "none") == (budget == 600)
    assert SOLD_OUT.isdisjoint(map(str, build.selections.values()))


def test_a_short_list_of_monitors_does_not_make_advice_add_one(shop):
    build = shop.complete({"graphics": "video"}, goal="popular", budget=250_000)
    assert build.selections["monitor"] in ("none", {})


def test_names_keep_a_processor_off_another_sockets_board(shop):
    boards = shop.check({"cpu": "1015"}).attributes["motherboard"].valid
    assert set(boards) == {"2010", "2011", "2012"}


def test_a_script_can_read_what_the_import_left_out(shop):
    assert any("Software is left out" in note for note in shop.import_notes)
