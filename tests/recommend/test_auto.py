from dataclasses import replace

import numpy as np
import pytest

from pickwell.core.metrics import calibration_error
from pickwell.recommend.auto.fitting import fit_settings, gradient
from pickwell.recommend.auto.model import (
    DEFAULTS,
    IdScorer,
    Model,
    Prediction,
    default_settings,
    find_matches,
)
from pickwell.recommend.questions import Questions
from tests.recommend.examples import chained_rows, profiles_of


@pytest.mark.parametrize("name", DEFAULTS)
def test_gradient_equals_finite_differences(name):
    random = np.random.default_rng(0)
    profiles = profiles_of(chained_rows(150, seed=0, attributes=5), [4] * 5)
    profiles = replace(profiles, broken=profiles.keys[::3])
    sales = chained_rows(40, seed=1, attributes=5)
    hidden = random.random(sales.shape) < 0.4
    queries = np.where(hidden, -1, sales).astype(np.int32)
    matches = find_matches(profiles, queries, [np.flatnonzero(row) for row in hidden])
    truth, settings = sales + profiles.layout.starts, default_settings(5)
    direction = 0.01 * (0.5 + random.random(settings[name].shape))

    def likelihood(sign):
        moved = Prediction(Model(profiles, {**settings, name: settings[name] + sign * direction}), matches)
        return np.log(np.take_along_axis(moved.probabilities, truth, axis=1))[hidden].sum()

    slope = gradient(Prediction(Model(profiles, settings), matches), truth, hidden.astype(float))[name]
    assert np.sum(slope * direction) == pytest.approx((likelihood(1) - likelihood(-1)) / 2, rel=0.02)


def test_fitting_finds_which_selection_matters_and_is_calibrated():
    def sales(count, seed):
        """The last attribute follows the first in 80% of sales, and nothing else matters."""
        noise = np.random.default_rng(seed).integers(0, 4, (count, 10))
        pair = chained_rows(count, seed + 100, attributes=2)
        return np.column_stack([pair[:, 0], noise, pair[:, 1]]).astype(np.int32)

    profiles, tests = profiles_of(sales(1000, 0), [4] * 12), sales(1500, 1)
    questions = Questions(np.where(np.arange(12) == 11, -1, tests).astype(np.int32), [np.array([11])] * 1500)
    scores = IdScorer(profiles, fit_settings(profiles)).score(questions)[:, -4:]
    right = scores.argmax(axis=1) == tests[:, 11]
    unfitted = IdScorer(profiles, default_settings(12)).score(questions)[:, -4:]
    assert right.mean() > np.mean(tests[:, 0] == tests[:, 11]) - 0.01
    assert calibration_error(unfitted.max(axis=1), unfitted.argmax(axis=1) == tests[:, 11]) > 0.1
    assert calibration_error(scores.max(axis=1), right) < 0.05
