from collections import Counter
from dataclasses import replace
from itertools import product as combinations

import numpy as np
import pytest
from scipy.stats import chisquare

from harness.paper_sampling import PaperProcedure
from pickwell.base.errors import ConflictError
from pickwell.catalog.index import OPEN
from pickwell.catalog.model import Rule
from pickwell.configurator.configurator import Configurator
from pickwell.genesis import sampler
from pickwell.genesis.prior_file import read_prior
from tests.genesis.desks import desk

DESKS = [
    (use, top, legs, lamp)
    for use, top, legs, lamp in combinations(range(2), range(3), range(3), range(2))
    if lamp <= top <= legs and top >= use
]


def brute_force(choices, attribute):
    fitting = [
        d for d in DESKS if all(chosen in (OPEN, value) for chosen, value in zip(choices, d, strict=True))
    ]
    return np.isin(np.arange((2, 3, 3, 2)[attribute]), [build[attribute] for build in fitting])


def sample(product, count, seed=0):
    return sampler.sample_profiles(Configurator(product), read_prior(product), count, seed)


@pytest.mark.parametrize(("refusals", "short_list"), [(1, 128), (16, 128), (3, 2)])
def test_samples_follow_the_exact_distribution_of_the_papers_procedure(refusals, short_list, monkeypatch):
    monkeypatch.setattr(sampler, "SHORT_LIST", short_list)
    monkeypatch.setattr(sampler, "REFUSALS_BEFORE_ASKING", refusals)
    exact = PaperProcedure(read_prior(desk()), brute_force).distribution()
    count = 60_000
    seen = Counter(map(tuple, sample(desk(), count).tolist()))
    assert seen.keys() == exact.keys()
    assert (
        chisquare([seen[build] for build in exact], [count * share for share in exact.values()]).pvalue > 0.01
    )


def test_the_same_seed_gives_the_same_profiles():
    assert np.array_equal(sample(desk(), 300, seed=4), sample(desk(), 300, seed=4))
    assert not np.array_equal(sample(desk(), 300, seed=4), sample(desk(), 300, seed=5))


def test_without_a_net_cheap_parts_are_preferred_and_answers_are_uniform():
    use, top, *_ = sample(replace(desk(prior=None), rules=()), 10_000).T
    assert np.mean(use) == pytest.approx(0.5, abs=0.02)
    pine, birch, oak = np.bincount(top)
    assert pine > birch > oak > 0


def test_a_net_that_rules_out_the_whole_catalogue_still_gives_profiles():
    prior = '[nodes.top]\nby = "tier"\nstates = ["low", "high", "unsold"]\nweights = [0, 0, 1]'
    builds = sample(desk(prior), 100).tolist()
    assert len(builds) == 100
    assert set(map(tuple, builds)) <= set(DESKS)


def test_a_product_with_no_valid_build_is_named_as_the_cause():
    with pytest.raises(ConflictError, match="no complete build"):
        sample(replace(desk(), rules=(Rule("never", "top.size > 9", "Never."),)), 10)
