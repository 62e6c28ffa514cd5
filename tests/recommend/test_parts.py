"""The second stage of `auto`, on a long tail in which ids say next to nothing."""

from dataclasses import replace

import numpy as np
import pytest

from pickwell.catalog.model import Attribute, Product, Value
from pickwell.recommend.auto.features import Features
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.recommender import ProductFacts, Recommender
from pickwell.recommend.training import with_artificial, with_sales
from tests.recommend.examples import batch_of, chained_rows, scores_for

SIZE, SOLD = 400, 300
DESCRIBED = {
    "spec": lambda n, kind, side: Value(f"p{n}", f"p{n}", None, {side: f"{side}{kind}"}),
    "list": lambda n, kind, side: Value(f"p{n}", f"p{n}", None, {side: ("any", f"{side}{kind}")}),
    "number": lambda n, kind, side: Value(f"p{n}", f"p{n}", None, {side: 100 * kind + n % 100}),
    "price": lambda n, kind, side: Value(f"p{n}", f"p{n}", 1000 * kind + n % 100),
    "name": lambda n, kind, side: Value(f"p{n}", f"Model {n}x {side}{kind}"),
}


def catalogue(describe):
    """Part n is of kind n % 4."""
    sides = {side: tuple(describe(n, n % 4, side) for n in range(SIZE)) for side in ("left", "right")}
    return Product("Pair", tuple(Attribute(side, side, "All", parts, side) for side, parts in sides.items()))


def learned(product, count=300):
    """Shoppers take a right part of the left one's kind. The last hundred of each side never sell."""
    random, facts = np.random.default_rng(0), ProductFacts(product)
    rows = 4 * random.integers(SOLD // 4, size=(count, 2)) + random.integers(4, size=(count, 1))
    return with_sales(Recommender.empty(facts), batch_of(facts.layout, rows), None)


def right_given(recommender, left):
    return scores_for(recommender.scorer(), recommender.facts.layout, (left, -1), 1)


@pytest.mark.parametrize("known_by", DESCRIBED)
def test_parts_that_never_sold_are_matched_by_what_describes_them(known_by):
    recommender = learned(catalogue(DESCRIBED[known_by]))
    for kind in range(4):
        scores = right_given(recommender, SOLD + 48 + kind)
        assert scores.sum() == pytest.approx(1)
        assert scores[kind::4].sum() > 0.6
        assert scores[SOLD:].argmax() % 4 == kind


def test_the_default_prior_does_not_come_back_for_a_part_that_never_sold():
    recommender = learned(catalogue(DESCRIBED["spec"]))
    blind = batch_of(recommender.facts.layout, np.random.default_rng(1).integers(SIZE, size=(500, 2)))
    assert right_given(with_artificial(recommender, blind), SOLD) == pytest.approx(
        right_given(recommender, SOLD)
    )


def test_values_without_specs_keep_the_first_stage():
    answers = tuple(Value(str(n), str(n)) for n in range(4))
    facts = ProductFacts(Product("Plain", tuple(Attribute(f"a{n}", "", "All", answers) for n in range(3))))
    sales = batch_of(facts.layout, chained_rows(50, seed=0, attributes=3))
    assert with_sales(Recommender.empty(facts), sales, None).parts is None


@pytest.mark.parametrize("sales", [[{"left": "p1"}] * 8, [{"left": "gone"}] * 7 + [{"right": "p0"}]])
def test_parts_that_nothing_describes_and_sales_that_say_little(sales):
    facts = ProductFacts(catalogue(lambda n, *_: Value(f"p{n}", "")))
    recommender = with_sales(Recommender.empty(facts), ConfigurationBatch.from_selections(sales), None)
    assert right_given(recommender, 1).sum() == pytest.approx(1)


def test_a_missing_price_is_estimated_and_so_does_not_show():
    parts = [Value(f"p{n}", "", 1000 * (1 + n % 2), {"class": "ab"[n % 2]}) for n in range(40)]
    parts[:2] = [replace(part, price=None) for part in parts[:2]]
    features = Features.of(Attribute("a", "", "All", tuple(parts), "a"))
    assert features.price_ranks[:2].tolist() == features.price_ranks[2:4].tolist()
    assert np.array_equal(features.rows[:2].toarray(), features.rows[2:4].toarray())
