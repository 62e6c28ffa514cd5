"""The six beliefs of Paper III, section 4.1, as they show in the demo product's profiles."""

import numpy as np
import pandas as pd
import pytest

from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.catalog.model import NONE
from pickwell.configurator.configurator import Configurator
from pickwell.genesis.network import to_pgmpy
from pickwell.genesis.prior_file import read_prior
from pickwell.genesis.seeding import profiles_for


def sampled(name, count):
    product = read_product(resource_folder("seed") / name)
    configurator = Configurator(product)
    return configurator, profiles_for(configurator, count, seed=77)


@pytest.fixture(scope="module")
def pcs():
    """A column for each attribute, and one for each of its properties, such as `cpu_tier`."""
    configurator, builds = sampled("pc", 4_000)
    columns = {}
    variables = configurator.variables
    for at, attribute in enumerate(configurator.written.attributes):
        units = [variables.units(at, build) for build in builds.tolist()]
        # A quantity shows its first part, and the price of all its units.
        listed = (*attribute.values, NONE) if attribute.quantity else attribute.values
        chosen = [next(iter(held), -1) for held in units]
        values = pd.DataFrame([{"price": v.price, **v.properties} for v in listed])
        columns[attribute.id] = np.array([value.id for value in listed])[chosen]
        columns |= {f"{attribute.id}_{name}": values[name].to_numpy()[chosen] for name in values}
        columns[f"{attribute.id}_price"] = [sum(listed[v].price * n for v, n in u.items()) for u in units]
        columns[f"{attribute.id}_listed"] = np.full(len(builds), values.price.mean())
    return pd.DataFrame(columns)


@pytest.mark.parametrize("name", ["pc", "bike"])
def test_pgmpy_accepts_the_net_and_every_profile_keeps_every_rule(name):
    configurator, builds = sampled(name, 500)
    assert to_pgmpy(read_prior(configurator.product).network).check_model()
    for rule in configurator.rulebook.rules:
        if rule.rule.severity == "error":
            assert all(rule.check(build) == 1 for build in builds.tolist()), rule.rule.id


@pytest.mark.parametrize("part", ["cpu", "video_card", "memory", "drive", "motherboard", "case", "monitor"])
def test_cheap_parts_are_preferred(pcs, part):
    assert pcs[f"{part}_price"].mean() < 0.8 * pcs[f"{part}_listed"].mean()


@pytest.mark.parametrize("need", ["graphics", "music"])
def test_gamers_usually_need_graphics_and_music(pcs, need):
    share = (pcs[need] != "no").groupby(pcs.computer_type == "games").mean()
    assert share[True] > max(0.5, share[False] + 0.2)


@pytest.mark.parametrize(
    ("need", "part"),
    [("graphics", "video_card"), ("graphics", "monitor"), ("music", "sound_card"), ("music", "speakers")],
)
def test_an_interest_calls_for_good_parts(pcs, need, part):
    good = pcs[f"{part}_tier"].isin(["mid", "high", "flagship"]).groupby(pcs[need] != "no").mean()
    assert good[True] > good[False] + 0.15


@pytest.mark.parametrize("figure", ["memory_capacity_gb", "min_storage_gb", "drive_capacity_gb", "cpu_score"])
def test_both_interests_call_for_memory_storage_and_performance(pcs, figure):
    means = pcs[figure].groupby((pcs.graphics != "no") & (pcs.music != "no")).mean()
    assert means[True] > 1.15 * means[False]


def test_the_types_of_computer_are_equally_likely(pcs):
    assert pcs.computer_type.value_counts(normalize=True).between(0.245, 0.255).all()


def test_no_office_pc_has_a_high_end_card(pcs):
    office = pcs[pcs.computer_type.isin(["standard", "business"]) & pcs.graphics.isin(["no", "photo"])]
    assert len(office) > 1_000
    assert not office.video_card_tier.isin(["high", "flagship"]).any()


def test_no_high_end_card_is_paired_with_a_weak_processor(pcs):
    assert set(pcs[pcs.video_card_tier == "flagship"].cpu_tier) == {"high", "flagship"}
    assert "entry" not in set(pcs[pcs.video_card_tier == "high"].cpu_tier)
