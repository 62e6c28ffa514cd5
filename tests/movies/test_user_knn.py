"""User kNN against the equations, written out plainly."""

from math import sqrt
from statistics import correlation, fmean

import numpy as np
import pytest
from scipy.sparse import csr_array

from pickwell.movies.ratings import History
from pickwell.movies.scorers.user_knn import ContentKnn, KnnConfig, UserKnn

FILMS = 12


def knn(users, **config):
    table = [[user.get(film, 0) for film in range(FILMS)] for user in users]
    return UserKnn(csr_array(np.array(table, np.float32).reshape(-1, FILMS)), KnnConfig(**config))


def history(user):
    return History.of(list(user), list(user.values()))


def pearson(active, other):
    pairs = [
        (active[j] - fmean(active.values()), other[j] - fmean(other.values())) for j in active if j in other
    ]
    spread = sqrt(sum(a * a for a, _ in pairs) * sum(b * b for _, b in pairs))
    return sum(a * b for a, b in pairs) / spread if spread > 1e-9 else 0


def with_default_votes(active, other):
    union = [*(active.keys() | other.keys()), *[None] * 10_000]
    return correlation(*([user.get(film, 2.6) for film in union] for user in (active, other)))


def equation_one(active, users, weigh, k):
    weighed = [(round(weigh(active, user), 9), user) for user in users if active.keys() & user.keys()]
    least = min(sorted((weight for weight, _ in weighed), reverse=True)[:k])
    predictions = []
    for film in range(FILMS):
        voters = [(weight, user) for weight, user in weighed if weight >= least and film in user]
        total = sum(abs(weight) for weight, _ in voters)
        shift = sum(weight * (user[film] - fmean(user.values())) for weight, user in voters)
        predictions.append(fmean(active.values()) + (shift / total if total else 0))
    return predictions


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("default_voting", "weigh"), [(False, pearson), (True, with_default_votes)])
def test_predictions_follow_equation_one(seed, default_voting, weigh):
    random = np.random.default_rng(seed)
    active, *users = (
        {int(film): int(random.integers(1, 6)) for film in random.choice(FILMS, 5, replace=False)}
        for _ in range(16)
    )
    scores = knn(users, k=5, default_voting=default_voting).score(history(active))
    assert scores == pytest.approx(equation_one(active, users, weigh, 5), abs=1e-5)


def test_worked_example():
    agreeing, opposed = {0: 5, 1: 1, 2: 4, 3: 2}, {0: 1, 1: 5, 2: 1, 3: 5}
    # Correlations 1 and -1, and deviations 1 and -2: 3 + (1 + 2) / 2.
    assert knn([agreeing, opposed]).score(history({0: 4, 1: 2}))[2] == pytest.approx(4.5)


@pytest.mark.parametrize("users", [[], [{0: 3, 1: 3, 2: 3}], [{5: 1, 2: 5}]])
def test_without_a_correlated_neighbour_it_predicts_the_own_mean(users):
    assert knn(users).score(history({0: 5, 1: 2}))[2] == pytest.approx(3.5)


def test_ties_do_not_depend_on_storage_order():
    users = [{0: 5, 1: 1, 2: 5, 3: 1}, {0: 5, 1: 1, 2: 1, 3: 5}]
    first, second = (knn(order, k=1).score(history({0: 4, 1: 2})) for order in (users, users[::-1]))
    assert first == pytest.approx(second)


def test_the_content_weighted_correlation_follows_its_double_sums():
    features = np.random.default_rng(0).random((FILMS, 3), np.float32)
    active, users = {0: 5, 1: 2, 2: 4}, [{0: 1, 5: 4, 6: 5}, {7: 2, 8: 5}]

    def together(one, other):
        return sum(
            (one[j] - fmean(one.values())) * (other[k] - fmean(other.values())) * (features[j] @ features[k])
            for j in one
            for k in other
        )

    expected = [together(active, u) / sqrt(together(active, active) * together(u, u)) for u in users]
    stars = csr_array(np.array([[user.get(film, 0) for film in range(FILMS)] for user in users], np.float32))
    assert ContentKnn(stars, features).correlations(history(active)) == pytest.approx(expected, abs=1e-4)
