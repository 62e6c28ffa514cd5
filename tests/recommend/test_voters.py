from fractions import Fraction
from math import prod

import numpy as np
import pytest

from pickwell.recommend.voters import MostPopularChoice, NaiveBayesVoter, WeightedMajorityVoter
from tests.recommend.examples import profiles_of, scores_for

# The shopper has chosen 0 for the first two attributes. The last sale shares neither, so with k = 5
# the neighbours are the first five, which share 2, 1, 1, 1 and 2 selections.
SALES = [
    (0, 0, 0, 0),
    (0, 1, 1, 0),
    (0, 1, 1, 0),
    (1, 0, 1, 1),
    (0, 0, 0, 1),
    (1, 1, 2, 1),
]
SIZES = (2, 2, 3, 2)
SHOPPER = (0, 0, -1, -1)
PROFILES = profiles_of(SALES, SIZES)


def shares(*votes):
    return pytest.approx([float(vote / sum(votes)) for vote in votes], abs=1e-9)


def test_weighted_majority_voter_worked_example():
    scores = scores_for(WeightedMajorityVoter(PROFILES, 5), PROFILES.layout, SHOPPER, 2)
    assert scores == shares(2 + 2, 1 + 1 + 1, 0)


def test_naive_bayes_voter_worked_example():
    first = 2 / 5 * (2 + 1) / (2 + 5) * (2 + 1) / (2 + 5)
    second = 3 / 5 * (2 + 1) / (3 + 5) * (1 + 1) / (3 + 5)
    assert scores_for(NaiveBayesVoter(PROFILES, 5), PROFILES.layout, SHOPPER, 2) == shares(first, second, 0)


def test_most_popular_choice_worked_example():
    expected = {
        (0, 0, 0, 0): 2 / 5 * 3 / 5 * (1 + 1) / (1 + 5) * (1 + 1) / (1 + 5),
        (0, 1, 1, 0): 3 / 5 * 3 / 5 * (2 + 1) / (2 + 5) * (0 + 1) / (2 + 5),
        (1, 0, 1, 1): 3 / 5 * 2 / 5 * (0 + 1) / (1 + 5) * (1 + 1) / (1 + 5),
        (0, 0, 0, 1): 2 / 5 * 2 / 5 * (1 + 1) / (1 + 5) * (1 + 1) / (1 + 5),
    }
    rows, logs = MostPopularChoice(PROFILES, 5).configurations(np.array(SHOPPER, dtype=np.int32))
    found = dict(zip(map(tuple, PROFILES.codes(rows).tolist()), np.exp(logs), strict=True))
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("voter", [WeightedMajorityVoter, NaiveBayesVoter])
def test_no_selection_gives_popularity(voter):
    assert scores_for(voter(PROFILES, 1), PROFILES.layout, (-1,) * 4, 2) == shares(2, 3, 1)


def plain_votes(voter, sales, shopper, target, size, k):
    """The paper's formulas, word for word."""
    chosen = [j for j, value in enumerate(shopper) if value >= 0]
    sought = [j for j, value in enumerate(shopper) if value < 0]

    def weight(sale):
        return sum(sale[j] == shopper[j] for j in chosen)

    least = sorted(map(weight, sales), reverse=True)[:k][-1]
    near = [sale for sale in sales if weight(sale) >= least]

    def estimate(group, j):
        return Fraction(sum(sale[j] == shopper[j] for sale in group) + 1, len(group) + k)

    def places(group):
        """For Most Popular Choice, those that tie with the k-th neighbour share the places left."""
        tied = sum(weight(sale) == least for sale in near)
        share = min(Fraction(1), Fraction(k - (len(near) - tied), tied))
        return sum(share if weight(sale) == least else Fraction(1) for sale in group)

    def popularity(sale):
        alike = [other for other in near if all(other[u] == sale[u] for u in sought)]
        prior = prod(places(other for other in near if other[u] == sale[u]) / k for u in sought)
        agreeing = [places(other for other in alike if other[j] == shopper[j]) for j in chosen]
        return prior * prod((count + 1) / (places(alike) + k) for count in agreeing)

    holders = [[sale for sale in near if sale[target] == value] for value in range(size)]
    if voter is WeightedMajorityVoter:
        return [sum(map(weight, group)) if any(map(weight, near)) else len(group) for group in holders]
    if voter is NaiveBayesVoter:
        return [Fraction(len(group), k) * prod(estimate(group, t) for t in chosen) for group in holders]
    return [max(map(popularity, group), default=0) for group in holders]


@pytest.mark.parametrize("voter", [WeightedMajorityVoter, NaiveBayesVoter, MostPopularChoice])
def test_voters_equal_the_plain_formulas_in_any_storage_order(voter):
    random = np.random.default_rng(0)
    for _ in range(60):
        sizes = random.integers(1, 4, 5)
        sales = random.integers(0, sizes, (int(random.integers(1, 30)), 5))
        shopper = np.where(random.random(5) < 0.5, random.integers(0, sizes), -1)
        target, k = int(random.integers(5)), int(random.integers(1, 12))
        shopper[target] = -1
        profiles = profiles_of(random.permutation(sales), sizes)
        expected = plain_votes(voter, sales.tolist(), shopper.tolist(), target, sizes[target], k)
        assert scores_for(voter(profiles, k), profiles.layout, shopper, target) == shares(*expected)
