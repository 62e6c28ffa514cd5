"""Advice on the demo PC, on the same parts without scores, and on a small shop's own list."""

import itertools
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import pickwell
from harness.build_grid import BUDGETS, PURPOSES, Judge, only, row_by_row, without_scores
from pickwell.base.errors import InvalidInputError
from pickwell.base.resources import resource_folder
from pickwell.recommend.standalone import StandaloneEngine

GAMES = PURPOSES["games"]
SMALL_SHOP = Path(__file__).parents[1] / "cases" / "products" / "small-shop.xlsx"


@pytest.fixture(scope="module")
def pc():
    return pickwell.load(resource_folder("seed") / "pc")


@pytest.fixture(scope="module")
def unscored(pc):
    return StandaloneEngine(without_scores(pc.product))


@pytest.fixture(scope="module")
def small_shop():
    with pytest.warns(UserWarning, match="Software"):
        return pickwell.load(SMALL_SHOP)


@pytest.fixture(scope="module")
def judge(pc):
    return Judge(pc.product)


def popular(engine, selections, budget=None):
    return engine.complete(selections, goal="popular", budget=budget)


def part(engine, build, attribute):
    (values,) = (a.values for a in engine.product.attributes if a.id == attribute)
    return next(value for value in values if value.id == only(build.selections[attribute]))


def believing(engine, node, weights):
    """With the same weights in every row of one node of the prior."""
    prior = engine.product.documents["prior.toml"]
    section = re.search(rf"\[nodes\.{node}\]\n(?:.+\n)+", prior)[0]
    changed = re.sub(r"= \[[\d., ]+\]", f"= {weights}", section)
    documents = {**engine.product.documents, "prior.toml": prior.replace(section, changed)}
    return StandaloneEngine(replace(engine.product, documents=documents))


@pytest.mark.parametrize(("budget", "score"), [(150_000, 53), (250_000, 70)])
def test_a_budget_for_games_buys_a_fast_card(pc, unscored, budget, score):
    for engine, goal in itertools.product((pc, unscored), ("popular", "fastest")):
        build = engine.complete(GAMES, goal=goal, budget=budget)
        assert part(pc, build, "video_card").properties["score"] >= score
        assert part(pc, build, "drive").properties["kind"] == "NVMe SSD"
        assert not [note for note in build.notes if note.severity == "warning"]


@pytest.mark.parametrize("budget", [120_000, 150_000])
def test_fans_and_kits_without_specs_do_not_cost_a_shop_its_power_headroom(small_shop, budget):
    assert not [note for note in popular(small_shop, GAMES, budget).notes if note.severity == "warning"]


def test_a_music_pc_gets_no_video_card_and_says_why_money_is_left(pc):
    for goal in ("popular", "fastest"):
        build = pc.complete(PURPOSES["music"], goal=goal, budget=400_000)
        assert build.selections["video_card"] == "none"
        assert pc.product.show_price(400_000 - build.price) in build.budget_note
    assert popular(pc, GAMES, 150_000).budget_note is None


def test_builds_come_near_the_best_that_cp_sat_finds(pc, unscored, judge):
    for name, budget in (("games", 90_000), ("video", 180_000), ("music", 120_000)):
        for engine, least in ((pc, 0.9), (unscored, 0.8)):
            parts = popular(engine, PURPOSES[name], budget).selections
            best = judge.best(PURPOSES[name], budget, parts)
            assert least * best <= judge.goodness(PURPOSES[name], parts) <= 1.001 * best


@pytest.mark.parametrize("purpose", PURPOSES.values(), ids=PURPOSES)
def test_a_larger_budget_never_gives_a_worse_build(pc, judge, purpose):
    goodness = [judge.goodness(purpose, popular(pc, purpose, budget).selections) for budget in BUDGETS]
    assert goodness == sorted(goodness)


@pytest.mark.parametrize(("name", "budget"), [("games", 120_000), ("3D", 300_000), ("photo", None)])
def test_row_by_row_in_any_order_gives_the_build_of_one_click(pc, small_shop, name, budget):
    for engine in (pc, small_shop):
        order = np.random.default_rng(len(name)).permutation([a.id for a in engine.product.attributes])
        parts = popular(engine, PURPOSES[name], budget).selections
        assert parts.items() <= row_by_row(engine, PURPOSES[name], budget, order.tolist()).items()


def test_no_build_has_a_part_for_which_a_cheaper_one_is_no_worse(pc):
    valued = {
        "video_card": ["score", "vram_gb"],
        "cpu": ["games_score"],
        "drive": ["capacity_gb", "read_mb_s", "quality"],
        "power_supply": ["quality"],
        "case": ["quality"],
    }
    parts = pc.product.parts()
    for budget in (80_000, 130_000, 220_000):
        first, *_ = builds = pc.recommend_configurations(GAMES, budget=budget, n=5).configurations
        assert first.selections == popular(pc, GAMES, budget).selections
        for build, (attribute, specs) in itertools.product(builds, valued.items()):
            own = part(pc, build, attribute)
            for other in parts[attribute]:
                if other.price < own.price and all(other.properties[s] >= own.properties[s] for s in specs):
                    swapped = pc.check(build.selections | {attribute: other.id}, attributes=[])
                    assert not swapped.consistent or swapped.notes, (budget, own.id, other.id)


def test_a_part_says_what_it_buys_and_what_the_next_would_add(pc):
    chosen = GAMES | {"cpu": "ryzen-7-7800x3d", "power_supply": "corsair-rm850x"}
    build = popular(pc, chosen, 165_000)
    assert build.selections["video_card"] == "sapphire-rx-9070-xt"
    # Scores of 53, 59 and 62, at 599, 679 and 829.
    assert build.why["video_card"] == (
        "For €80.00 more than Sapphire PULSE Radeon RX 9070 16GB, it gives 11% faster graphics; "
        "ASUS PRIME GeForce RTX 5070 Ti 16GB OC would give 5% faster graphics for €150.00 more."
    )
    assert build.why.keys() == build.selections.keys() - chosen.keys()
    first, second, *_ = pc.recommend_values(chosen, budget=165_000).attributes["video_card"]
    assert (first.why, second.why) == (build.why["video_card"], "")


@pytest.mark.parametrize("goal", ["cheapest", "popular", "fastest"])
def test_no_fact_is_selected_for_the_shopper(goal):
    bike = pickwell.load(resource_folder("seed") / "bike")
    build = bike.complete({"riding": "road"}, goal=goal, budget=200_000)
    assert build.assumed.keys() == {"height", "max_weight"}
    assert not build.assumed.keys() & build.selections.keys()
    assert bike.check(build.selections | build.assumed).price == build.price


def test_beliefs_stand_in_for_purpose_and_budget(small_shop):
    assert (
        popular(believing(small_shop, "computer_type", [85, 5, 5, 5]), {}).selections["video_card"] == "none"
    )
    gamers = believing(small_shop, "computer_type", [5, 5, 85, 5])
    assert popular(gamers, {}).selections["video_card"] != "none"
    first = gamers.recommend_values().attributes["computer_type"][0]
    assert (first.value, first.score) == ("games", pytest.approx(0.85, abs=0.1))

    thrifty, lavish = (believing(small_shop, "spending", w) for w in ([1, 0, 0, 0], [0, 0, 0, 1]))
    assert popular(thrifty, GAMES).price < popular(lavish, GAMES).price
    assert lavish.recommend_values().attributes["video_card"][0].value != "none"


def test_a_firm_belief_is_taken_for_granted(pc):
    musicians = believing(pc, "music", [5, 5, 90])
    home = PURPOSES["home"]
    assert popular(musicians, home, 150_000).selections["sound_card"] != "none"
    assert musicians.recommend_values(home, budget=150_000).attributes["music"][0].value == "create"
    assert popular(musicians, home | {"music": "no"}, 150_000).selections["sound_card"] == "none"


def test_a_dear_leading_part_lifts_the_class_of_the_others(pc):
    prices = [
        part(pc, popular(pc, GAMES | {"video_card": card}), "cpu").price
        for card in ("msi-rtx-5060", "nvidia-rtx-5090-fe")
    ]
    assert prices[0] < prices[1]


def test_orders_near_the_budget_take_over_and_others_do_not(pc):
    shop = StandaloneEngine(pc.product)
    sold = popular(pc, GAMES | {"video_card": "msi-rtx-5060", "case": "fractal-north"}, 110_000)
    shop.learn([sold.selections | sold.assumed] * 200)
    assert popular(shop, GAMES, 115_000).selections == sold.selections
    assert shop.recommend_values(GAMES, budget=115_000).attributes["case"][0].value == "fractal-north"
    assert popular(shop, GAMES, 250_000).selections == popular(pc, GAMES, 250_000).selections


def test_the_budget_is_evidence_for_a_product_without_merits(pc):
    shop = StandaloneEngine(replace(pc.product, merits=(), purposes=()))
    cheap, dear = (popular(pc, GAMES, budget) for budget in (100_000, 250_000))
    shop.learn([cheap.selections | cheap.assumed] * 150 + [dear.selections | dear.assumed] * 50)
    for budget, build in ((None, cheap), (260_000, dear)):
        assert popular(shop, GAMES, budget).selections == build.selections
        first = shop.recommend_values(GAMES, budget=budget).attributes["video_card"][0]
        assert first.value == build.selections["video_card"]


def test_fastest_is_refused_where_only_prices_could_judge_it(small_shop):
    assert small_shop.complete(GAMES, goal="fastest").selections["video_card"] == "00403"
    bare = StandaloneEngine(replace(small_shop.product, merits=(), purposes=()))
    with pytest.raises(InvalidInputError, match="none is the fastest"):
        bare.complete(GAMES, goal="fastest")


def test_opendb_without_prices_gives_a_balanced_build(opendb_product):
    opendb = StandaloneEngine(opendb_product)
    cpu = next(value.id for value in opendb_product.parts()["cpu"] if "9800X3D" in value.label)
    build = popular(opendb, {"cpu": cpu})
    assert not build.notes
    assert 45 <= part(opendb, build, "video_card").properties["score"] <= 80
    assert part(opendb, build, "drive").properties["connection"] == "M.2"
    assert 32 <= part(opendb, build, "memory").properties["capacity_gb"] <= 64
    assert "€" not in "".join(build.why.values())
