"""The PC's beliefs on lists that are not the demo's: short, patchy, and with no tiers or scores."""

import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from pickwell.base.resources import resource_folder
from pickwell.catalog.facets import Facets
from pickwell.catalog.formats import read_product
from pickwell.configurator.configurator import Configurator
from pickwell.genesis.editing import with_probabilities
from pickwell.genesis.prior_file import read_prior
from pickwell.genesis.seeding import profiles_for
from pickwell.recommend.standalone import StandaloneEngine
from pickwell.shop.admin.beliefs import meanings

GAMES = ("computer_type", [[5, 5, 85, 5]])
LAVISH = ("spending", [[0, 0, 0, 1]] * 3)
THRIFTY = ("spending", [[1, 0, 0, 0]] * 3)


@cache
def demo():
    return read_product(resource_folder("seed") / "pc")


@cache
def small_shop():
    return read_product(Path(__file__).parents[1] / "cases" / "products" / "small-shop.xlsx", demo())


def patchy_list(seed):
    """A few of the demo's parts of each kind, with a fifth of the remaining specs missing."""
    rng = random.Random(seed)

    def patchy(part):
        lacks = [name for name in part.properties if "tier" in name or "score" in name or rng.random() < 0.2]
        return replace(part, properties={**part.properties, **dict.fromkeys(lacks)})

    kept = {
        category: [patchy(part) for part in rng.sample(parts, min(len(parts), rng.randint(3, 6)))]
        for category, parts in demo().parts().items()
    }
    kept["service"] = demo().parts()["service"]
    attributes = (
        replace(a, values=(*(v for v in a.values if v.id == "none"), *kept[a.category])) if a.category else a
        for a in demo().attributes
    )
    return replace(demo(), attributes=tuple(attributes))


def recommended(product, attribute, **selections):
    reply = StandaloneEngine(product).recommend_values(selections, attributes=[attribute])
    return reply.attributes[attribute]


def test_a_belief_in_games_is_what_the_small_shop_recommends():
    best = recommended(with_probabilities(small_shop(), *GAMES), "computer_type")[0]
    assert (best.value, best.score) == ("games", pytest.approx(0.85, abs=0.05))


def test_lavish_shoppers_get_the_small_shops_dearest_card_and_processor():
    lavish = with_probabilities(small_shop(), *LAVISH)
    assert "RTX 4090" in recommended(lavish, "video_card")[0].label
    assert "7800X3D" in recommended(lavish, "cpu")[0].label


def test_a_card_that_cannot_be_checked_does_not_lose_to_no_card():
    # The shop gives no card's thickness, so only a PC without one has every rule checked.
    cards = recommended(small_shop(), "video_card", cpu="00102", graphics="video")
    assert sum(card.score for card in cards if card.value == "none") < 0.1


def test_three_cards_fill_four_states():
    cards = meanings(Facets(small_shop()).product, read_prior(small_shop()))["video_card"]
    assert [(state.labels[0].split()[0], state.same_as) for state in cards] == [
        ("None", None),
        ("MSI", None),
        ("MSI", "entry"),
        ("Sapphire", None),
        ("ASUS", None),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_beliefs_hold_on_a_patchy_list(seed):
    product = patchy_list(seed)

    def sampled(belief):
        configurator = Configurator(with_probabilities(product, *belief))
        return configurator, profiles_for(configurator, 300, seed)

    def mean_price(belief):
        configurator, builds = sampled(belief)
        return np.mean([configurator.price(build) for build in builds])

    assert np.mean(sampled(GAMES)[1][:, 0] == 2) == pytest.approx(0.85, abs=0.02)
    assert mean_price(LAVISH) > 1.4 * mean_price(THRIFTY)


def test_opendb_without_prices_gives_todays_parts_and_a_card_for_a_gamers_processor(opendb_product):
    parts = {
        category: {part.id: part for part in group} for category, group in opendb_product.parts().items()
    }
    configurator = Configurator(opendb_product)
    for build in profiles_for(configurator, 200, seed=1):
        chosen = {
            a.id: a.values[value] for a, value in zip(configurator.product.attributes, build, strict=True)
        }
        assert chosen["drive"].properties["kind"] == "SSD"
        assert [note for note in configurator.describe(build).notes if note.severity == "warning"] == []
        assert chosen["cpu"].properties["windows_11"]
    cpu = next(id_ for id_, part in parts["cpu"].items() if "9800X3D" in part.label)
    best = recommended(opendb_product, "video_card", cpu=cpu)[0]
    assert parts["video_card"][best.value].properties["vram_gb"] >= 8
