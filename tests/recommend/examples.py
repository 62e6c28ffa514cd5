"""Small products and sales for the recommenders' tests."""

import numpy as np

from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import Questions
from pickwell.recommend.value_layout import ValueLayout


def profiles_of(rows, sizes):
    layout = ValueLayout(
        [f"a{n}" for n in range(len(sizes))], [[str(v) for v in range(size)] for size in sizes]
    )
    return Profiles.of(layout, batch_of(layout, rows))


def batch_of(layout, rows):
    return ConfigurationBatch(layout.attribute_ids, layout.value_ids, np.array(rows, dtype=np.int32))


def scores_for(scorer, layout, selections, attribute):
    questions = Questions(np.array([selections], dtype=np.int32), [np.array([attribute])])
    return scorer.score(questions)[0, layout.span(attribute)]


def chained_rows(count, seed, attributes=8, values=4, loyalty=0.8):
    """Each attribute repeats the one before it, or else is drawn uniformly."""
    random = np.random.default_rng(seed)
    rows = random.integers(0, values, (count, attributes))
    for column in range(1, attributes):
        loyal = random.random(count) < loyalty
        rows[loyal, column] = rows[loyal, column - 1]
    return rows
