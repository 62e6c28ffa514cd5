import numpy as np
import pytest

from pickwell.recommend import pairs
from pickwell.recommend.auto.model import NEAR_MISSES, find_matches
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.profiles import Profiles, thin
from tests.recommend.examples import batch_of, chained_rows, profiles_of


def test_packed_comparison_equals_a_plain_one_across_words_and_field_widths():
    random = np.random.default_rng(0)
    sizes = random.choice([1, 2, 3, 4, 7, 8, 255, 256, 700], 60)
    profiles = profiles_of(random.integers(-1, np.minimum(sizes, 3), (150, 60)) * (sizes > 0), sizes)
    extremes = batch_of(profiles.layout, [sizes - 1, sizes // 2])
    profiles = profiles.added(extremes, np.ones(2), np.ones(2))
    rows = profiles.codes(np.arange(len(profiles)))
    assert profiles.layout.words > 3
    assert (sizes - 1).tolist() in rows.tolist()
    for row in [*rows[:30], sizes - 1]:
        query = np.where(random.random(60) < random.random(), row, -1).astype(np.int32)
        expected = ((rows != query) & (query >= 0)).sum(axis=1)
        assert profiles.mismatches(query).tolist() == expected.tolist()
        if (query >= 0).any():
            assert profiles.matching(query).tolist() == np.flatnonzero(expected == 0).tolist()
        near = find_matches(profiles, query[None], [np.arange(60)]).near[0]
        assert (
            near[near >= 0].tolist()
            == [r for r in np.argsort(expected, kind="stable") if expected[r]][:NEAR_MISSES]
        )


def pair_table(profiles):
    table = np.zeros((profiles.layout.values,) * 2)
    table[np.ix_(profiles.pairs.values, profiles.pairs.values)] = profiles.pairs.table
    return table


def test_adding_and_withdrawing_in_steps_equals_counting_once():
    rows = chained_rows(300, seed=1, attributes=5)
    whole = profiles_of(rows[50:], [4] * 5)
    stepwise = Profiles.empty(whole.layout)
    for part, sign in [(rows[200:], 1), (rows[:1], 1), (rows[1:200], 1), (rows[:50], -1)]:
        amounts = np.full(len(part), float(sign))
        stepwise = stepwise.added(batch_of(whole.layout, part), amounts, amounts)
    for name in ("keys", "words", "counts", "weights", "value_counts"):
        assert np.array_equal(getattr(stepwise, name), getattr(whole, name))
    one_hot = np.eye(4)[rows[50:]].reshape(250, 20)
    expected = one_hot.T @ one_hot * (1 - np.eye(20))
    assert np.array_equal(pair_table(stepwise), expected)


def test_pairs_of_very_many_rows_are_estimated_from_a_sample(monkeypatch):
    rows = chained_rows(20_000, seed=2, attributes=10, loyalty=0.4)
    exact = pair_table(profiles_of(rows, [4] * 10))
    monkeypatch.setattr("pickwell.recommend.profiles.PAIRED_ROWS", 10_000)
    sampled = pair_table(profiles_of(rows, [4] * 10))
    assert not np.array_equal(sampled, exact)
    assert sampled == pytest.approx(exact, rel=0.25)


def test_only_the_most_chosen_values_are_paired(monkeypatch):
    monkeypatch.setattr(pairs, "PAIRED_VALUES", 2)
    profiles = profiles_of([(2, 1), (2, 1), (2, 0), (0, 1)], [3, 2])
    assert profiles.pairs.values.tolist() == [2, 4]
    assert profiles.pairs.table.tolist() == [[0, 2], [2, 0]]


def test_a_sale_of_a_discontinued_value_still_counts_for_the_rest():
    layout = profiles_of([(0, 0)], [2, 2]).layout
    sales = [{"a0": "gone", "a1": "1"}, {"a1": "1", "dropped attribute": "x"}]
    profiles = Profiles.of(layout, ConfigurationBatch.from_selections(sales))
    assert profiles.value_counts.tolist() == [0, 0, 0, 2]
    assert sorted(profiles.outdated.tolist()) == [False, True]


def test_thinning_keeps_the_total_and_the_heavy_rows():
    weights = np.ones(1000)
    weights[7] = 1001
    rows, thinned = thin(np.arange(1000), weights, 200)
    assert len(rows) <= 100
    assert thinned.sum() == pytest.approx(2000)
    assert thinned[rows == 7] == pytest.approx(1001, abs=20)
