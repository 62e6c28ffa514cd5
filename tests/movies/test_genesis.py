"""Artificial viewers: the paper's schemes and the informed prior."""

import numpy as np
import pytest

from pickwell.movies.content import Content
from pickwell.movies.genesis.informed import Prior
from pickwell.movies.genesis.schemes import Raters, list_shares, plot_clusters, rank_factors, with_odds_times
from pickwell.movies.scale import HALF_STARS, Scale
from tests.movies import samples
from tests.movies.samples import HALF, film

PAPER_SCALE = Scale(0, 5)


def sample(scheme, films=None, count=300, scale=PAPER_SCALE, weights=None):
    films = films or samples.films()
    raters = Raters(films, scale, Prior.of(films, Content.of(films)), weights or {}, clusters=4)
    return scale.rating(raters.sample(scheme, count, np.random.default_rng(0))).round(4)


def test_constant_viewers_give_one_score_of_their_own():
    ratings = sample("constant")
    assert (np.ptp(ratings, axis=1) == 0).all()
    assert set(ratings[:, 0]) == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("scale", "steps"), [(PAPER_SCALE, np.arange(6)), (HALF_STARS, np.arange(1, 11) / 2)]
)
def test_random_viewers_use_the_scales_steps_within_their_own_range(scale, steps):
    ratings = sample("random", scale=scale)
    assert set(ratings.ravel()) == set(steps)
    assert ratings.max(axis=1).min() <= 2
    assert ratings.min(axis=1).max() >= 3


def test_rank_factors_follow_equation_five():
    films = [film(0, ranks={"top": 7, "men": 30}), film(1, ranks={"top": 2}), film(2), film(3)]
    # Places: men 1, 2.5, 2.5, 2.5 and top 2, 1, 3, 3. Each factor is 2 * (1 - (men + top + 1) / 10).
    assert rank_factors(films, "men") == pytest.approx([1.2, 1.1, 0.7, 0.7])
    assert with_odds_times(np.array([0.5, 1, 0]), np.array([3, 0.1, 9])) == pytest.approx([0.75, 1, 0])


def test_two_lists_share_the_viewers_by_equation_eight():
    ranks = [(10, 20, 13), (5, 5, 5), (1, 2, 40)]  # The second divides by zero; the third leaves [0, 1].
    films = [
        film(at, ranks=dict(zip(("male", "female", "top"), row, strict=True))) for at, row in enumerate(ranks)
    ]
    assert list_shares(films, {}) == pytest.approx({"male": 0.7, "female": 0.3})


def test_any_number_of_lists_count_by_their_weights():
    films = [film(at, ranks={name: 1}) for at, name in enumerate("abc")] + [film(at) for at in range(3, 9)]
    assert list_shares(films, {}) == pytest.approx(dict.fromkeys("abc", 1 / 3))
    means = sample("constant_ranks", films, 3000, weights={"a": 1, "b": 6, "c": 3}).mean(axis=0)
    assert means[1] > means[2] > means[0] > means[3]


def test_soft_clusters_tell_the_plots_apart():
    memberships = plot_clusters([*samples.films(), film("no plot")], 2)
    assert memberships.sum(axis=1) == pytest.approx(1)
    assert memberships[-1] == pytest.approx(0.5)
    leading = memberships.argmax(axis=1)
    assert set(leading[:HALF]) == {leading[0]}
    assert set(leading[HALF:-1]) == {1 - leading[0]}


def test_casts_alone_make_clusters():
    leading = plot_clusters([film(at, actors=(f"Ann {at % 2}",)) for at in range(6)], 2).argmax(axis=1)
    assert leading.tolist() == [leading[0], 1 - leading[0]] * 3


def test_cluster_viewers_rate_films_of_one_theme_alike():
    ratings = sample("constant_clusters")
    agreement = np.corrcoef((ratings - ratings.mean(axis=1, keepdims=True)).T)
    assert agreement[:HALF, :HALF].mean() > 0.2 > -0.2 > agreement[:HALF, HALF:].mean()


def test_the_informed_prior_doubts_few_votes_and_fills_gaps_from_content():
    known = [
        film(at, genres=(genre,), average=average, votes=5000)
        for at, (genre, average) in enumerate([("Drama", 8), ("Horror", 4)] * 10)
    ]
    more = [
        film("a", genres=("Drama",)),
        film("b", genres=("Horror",)),
        film("c", genres=("Horror",), average=8, votes=3),
    ]
    drama, horror, doubtful = Prior.of(known + more, Content.of(known + more)).stars[-3:]
    assert drama > doubtful + 0.5 > horror + 0.5


def test_informed_viewers_see_famous_films_and_prefer_good_ones():
    films = [film(at, average=4 + at % 2 * 4, votes=100_000 if at < 50 else 1000) for at in range(400)]
    content = Content.of(films)
    first, again, other = (
        Prior.of(films, content).sample(content, 150, np.random.default_rng(s)) for s in (0, 0, 1)
    )
    assert first.user_count == 150
    assert first.per_film()[:50].mean() > 5 * first.per_film()[50:].mean()
    assert first.stars[first.films % 2 == 1].mean() > first.stars[first.films % 2 == 0].mean() + 1
    assert np.array_equal(first.stars, again.stars)
    assert not np.array_equal(first.stars, other.stars)
