"""What every scorer of products, films and news promises.

Each is put in a small world with two kinds of candidate, and asked by a fan of the first.
"""

import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from typing import get_args

import numpy as np
import pytest

from harness.feeds import COCOA, COPPER
from pickwell.catalog.index import OPEN
from pickwell.core.ranking import rank
from pickwell.movies.model import RankerName, Trainer
from pickwell.movies.ratings import History
from pickwell.movies.scale import WHOLE_STARS
from pickwell.movies.scorers.content_based import StatedProfile, Taste
from pickwell.movies.settings import MovieSettings
from pickwell.news.agents.learners import LEARNERS, LIKED, PASSED_OVER
from pickwell.news.agents.library import Library, terms_of
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import ALGORITHMS, Questions
from pickwell.recommend.recommender import ProductFacts, Recommender
from tests.movies import samples
from tests.recommend.shop import GAMES, OFFICE, desktop


@dataclass
class World:
    score: Callable
    query: object
    empty_query: object
    """Of somebody who has said nothing."""
    shape: tuple[int, ...]
    open: range
    """The candidates that may be recommended."""
    wanted: set[int]


def products(name, trained):
    recommender = Recommender.empty(ProductFacts(desktop()))
    layout = recommender.facts.layout
    if trained:
        sales = ConfigurationBatch.from_selections([GAMES] * 30 + [OFFICE] * 50)
        recommender = recommender.with_orders(Profiles.of(layout, sales))
    gamer, anybody = (Questions.about(np.int32([use, *[OPEN] * 3]), np.array([1])) for use in (1, OPEN))
    cpus = range(layout.values)[layout.span(1)]
    return World(recommender.scorer(name).score, gamer, anybody, (1, layout.values), cpus, {cpus[1]})


@cache
def film_model(users):
    return Trainer(samples.films(), WHOLE_STARS, MovieSettings()).train(samples.ratings(users), 200)


def films(name, trained):
    model, half = film_model(200 * trained), samples.HALF
    if name == "stated":
        asked = StatedProfile(model.content).score, Taste(("Sci-Fi",)), Taste()
    else:
        fan = History.of([0, 1, 2, 2 * half - 2, 2 * half - 1], [5, 4, 5, 1, 2])
        asked = model.ranker(name).score, fan, History.of([], [])
    return World(*asked, (2 * half,), range(3, 2 * half - 2), set(samples.SPACE))


def news(name, trained):
    library = Library()
    library.add([terms_of(*story) for story in (*COCOA, *COPPER)])
    model = LEARNERS[name](library)
    if trained:
        model.learn([0], LIKED)
        model.learn([5], PASSED_OVER)
    # The reader is in the model, and the query names the candidates.
    return World(model.score, np.arange(6), np.arange(6), (6,), range(1, 5), {1, 2})


NAMES = {products: ALGORITHMS, films: (*get_args(RankerName), "stated"), news: LEARNERS}
SCORERS = {f"{kind.__name__}-{name}": partial(kind, name) for kind, names in NAMES.items() for name in names}


@pytest.fixture(params=SCORERS)
def make(request):
    return SCORERS[request.param]


@pytest.mark.parametrize("trained", [True, False])
def test_every_candidate_gets_a_finite_score_with_or_without_evidence(make, trained):
    world = make(trained)
    for query in (world.query, world.empty_query):
        scores = world.score(query)
        assert (scores.shape, scores.dtype.kind) == (world.shape, "f")
        assert np.isfinite(scores.ravel()[world.open]).all()


def test_a_fans_own_kind_is_ranked_first(make):
    world = make(True)
    scores = world.score(world.query).ravel()[world.open]
    assert {world.open[at] for at in rank(scores, min(len(world.wanted), 8))} <= world.wanted
    assert np.ptp(scores) > 0


def test_scoring_changes_nothing_and_the_scores_are_the_callers_own(make):
    world = make(True)
    asked = pickle.dumps(world.query)
    scores = world.score(world.query)
    expected = scores.copy()
    scores[:] = -1
    world.score(world.empty_query)
    assert pickle.dumps(world.query) == asked
    with ThreadPoolExecutor(4) as threads:
        for again in threads.map(world.score, [world.query] * 8):
            np.testing.assert_array_equal(again, expected)
