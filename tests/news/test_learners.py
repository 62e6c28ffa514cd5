from collections import Counter
from math import log, sqrt

import numpy as np
import pytest

from harness.feeds import COCOA, COPPER
from pickwell.news.agents.agent import MonitoredUser
from pickwell.news.agents.learners import (
    LEARNERS,
    LIKED,
    PASSED_OVER,
    READ_AT_LENGTH,
    SupportVectorModel,
    VectorSpaceModel,
)
from pickwell.news.agents.library import Library, terms_of


def random_library(documents=30, columns=40):
    random = np.random.default_rng(0)
    texts = [random.integers(columns, size=random.integers(3, 15)).astype(np.int32) for _ in range(documents)]
    library = Library(columns)
    for start in range(0, documents, 7):
        library.add(texts[start : start + 7])
    return library, texts


def stories():
    library = Library()
    library.add([*(terms_of(*story) for story in COCOA + COPPER), terms_of("", "")])
    return library


def test_a_growing_library_keeps_each_row_at_length_one_on_its_own_terms():
    library, texts = random_library()
    rows = library.vectors(range(30)).toarray()
    assert np.linalg.norm(rows, axis=1) == pytest.approx(1, abs=1e-5)
    assert [set(np.flatnonzero(row)) for row in rows] == [set(text) for text in texts]


def test_the_paper_model_follows_its_formulas():
    library, texts = random_library()
    counts = [Counter(text.tolist()) for text in texts]

    def cosine(document, relevant):
        summed = sum((counts[each] for each in relevant), Counter())
        containing = Counter(term for each in relevant for term in counts[each])
        idf = [log((len(relevant) + 1) / max(1, containing[term])) for term in range(40)]
        v, m = ([vector[term] * idf[term] for term in range(40)] for vector in (counts[document], summed))
        return np.dot(v, m) / sqrt(np.dot(v, v) * np.dot(m, m)) if relevant else 0

    model, threshold = VectorSpaceModel(library), 0
    for document in range(20):
        threshold = min(0.5, threshold + 0.5 * (cosine(document, range(document)) - threshold))
        model.learn([document], LIKED)
        assert model.threshold == pytest.approx(threshold, abs=1e-5)
    assert model.score(np.arange(30)) == pytest.approx(
        [cosine(each, range(20)) for each in range(30)], abs=1e-5
    )


def test_the_support_vector_model_reaches_the_optimum_of_its_objective(monkeypatch):
    from scipy.optimize import minimize

    library, _ = random_library()
    rows, liked = library.vectors(range(30)).toarray().astype(float), np.arange(30) % 3 == 0

    def objective(weights):
        shortfall = np.where(liked, 1 - rows @ weights, rows @ weights).clip(0)
        return weights @ weights + shortfall @ shortfall / SupportVectorModel.SLACK

    monkeypatch.setattr(SupportVectorModel, "TOLERANCE", 0)
    monkeypatch.setattr(SupportVectorModel, "MOST_SWEEPS", 200)
    model = SupportVectorModel(library)
    for document in range(30):
        model.learn([document], LIKED if liked[document] else PASSED_OVER)
        model.score(np.arange(1))
    assert model.score(np.arange(30)) == pytest.approx(rows @ minimize(objective, np.zeros(40)).x, abs=0.03)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_selects_nothing_at_first_and_then_the_unseen_of_the_liked_topic(name):
    user = MonitoredUser(LEARNERS[name](stories()))
    assert user.select(range(7)) == {}
    user.remember([0], LIKED)
    user.remember([3])
    assert set(user.select(range(7))) == {1, 2}


def test_reading_at_length_counts_for_less_than_a_like():
    user = MonitoredUser(SupportVectorModel(stories()))
    user.remember([0], LIKED)
    user.remember([3], READ_AT_LENGTH)
    liked, read = user.model.score(np.array([0, 3]))
    assert liked > read > user.model.threshold
    assert user.liked == {0}
