from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pickwell.help.hierarchy import Clusters, Lineage, subsuming

TERMS = 6
TERM = st.integers(0, TERMS - 1)
# Repeated, so that there is often enough evidence.
TAGS = st.lists(st.lists(TERM, unique=True), max_size=15).map(lambda tags: tags * 3)


@given(TAGS)
def test_subsumption_is_that_of_sanderson_and_croft_with_five_articles_and_twice_the_size(tags):
    def count(*terms):
        return sum(set(terms) <= set(document) for document in tags)

    for y in range(TERMS):
        above = {
            x
            for x in range(TERMS)
            if count(x, y) >= 5
            and Fraction(count(x, y), count(y)) >= Fraction(4, 5)
            and count(x) >= 2 * count(y)
        }
        assert set(subsuming(tags, TERMS).get(y, ())) == above


@given(TAGS, st.lists(st.dictionaries(TERM, st.lists(TERM, max_size=2)), max_size=2))
def test_no_term_stands_under_itself_and_a_broader_cluster_holds_the_narrower(tags, known):
    lineage = Lineage(TERMS, (), known, tags)
    clusters = Clusters([lineage.with_ancestors(terms) for terms in tags], TERMS, len(tags))
    for term in range(TERMS):
        assert term not in lineage.ancestors[term]
        below = {term, *(other for other in range(TERMS) if term in lineage.ancestors[other])}
        members = [row for row, document in enumerate(tags) if below & set(document)]
        assert np.flatnonzero(clusters.having([term])).tolist() == members


def test_four_articles_make_no_parent_but_five_do():
    others = [[0]] * 6 + [[2]]
    assert Lineage(3, (), [], [[0, 1]] * 4 + others).ancestors[1] == []
    assert Lineage(3, (), [], [[0, 1]] * 5 + others).ancestors[1] == [0]


def test_a_stated_parent_replaces_a_derived_one_and_no_category_is_subsumed():
    tags = [[0, 1]] * 5 + [[0]] * 6 + [[2]]
    assert Lineage(3, (), [{1: [2]}], tags).ancestors[1] == [2]
    assert Lineage(3, {1}, [], tags).ancestors[1] == []
