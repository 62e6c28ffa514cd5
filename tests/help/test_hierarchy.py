from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pickwell.help.hierarchy import Hierarchy

TERMS = 6
TAGS = st.lists(st.lists(st.integers(0, TERMS - 1), unique=True), max_size=25)


@given(TAGS)
def test_subsumption_equals_the_definition_of_sanderson_and_croft(tags):
    def given_that(x, y):
        having = [document for document in tags if y in document]
        return Fraction(sum(x in document for document in having), len(having) or 1)

    hierarchy = Hierarchy(tags, TERMS, len(tags))
    for y in range(TERMS):
        subsuming = {x for x in range(TERMS) if Fraction(4, 5) <= given_that(x, y) > given_that(y, x)}
        assert set(hierarchy.broader(y)) == subsuming


@given(TAGS, st.lists(st.integers(0, TERMS - 1), unique=True, max_size=2))
def test_a_cluster_has_all_its_terms_and_narrowing_keeps_a_part_of_it(tags, terms):
    hierarchy = Hierarchy(tags, TERMS, len(tags))
    cluster = np.flatnonzero(hierarchy.cluster(terms))
    assert cluster.tolist() == [row for row, document in enumerate(tags) if set(terms) <= set(document)]
    for term, count in hierarchy.narrower(terms, hierarchy.census(cluster, cluster[:0])):
        assert 0 < count == sum(term in tags[row] for row in cluster) < len(cluster)


def test_four_of_five_articles_are_enough_but_three_of_four_are_not():
    assert Hierarchy([[0, 1]] * 4 + [[1]] + [[0]] * 2, 2, 7).broader(1) == [0]
    assert Hierarchy([[0, 1]] * 3 + [[1]] + [[0]] * 2, 2, 6).broader(1) == []


def test_sheets_do_not_shape_the_hierarchy():
    assert Hierarchy([[0, 1], [0], [1], [1], [1]], 2, articles=2).broader(1) == [0]
