from dataclasses import replace

import numpy as np
import pytest

from pickwell.genesis.inference import eliminate
from pickwell.genesis.network import to_pgmpy
from pickwell.genesis.prior_file import read_prior
from pickwell.recommend.network import structure as structures
from pickwell.recommend.network.observations import Observations
from pickwell.recommend.network.scorer import NetworkScorer
from pickwell.recommend.network.structure import search_structure
from tests.recommend.examples import chained_rows, profiles_of, scores_for
from tests.recommend.shop import desktop

CHAIN = {frozenset((n, n + 1)) for n in range(4)}


def links(structure):
    return {frozenset((child, parent)) for child, parents in enumerate(structure) for parent in parents}


@pytest.fixture(scope="module")
def orders():
    return profiles_of(chained_rows(3000, seed=0, attributes=5), [4] * 5)


def test_search_drops_a_wrong_edge_and_finds_the_true_ones(orders):
    found = links(search_structure(Observations.of(orders), [(), (), (), (), (0,)]))
    assert found >= CHAIN
    assert frozenset((0, 4)) not in found


def test_the_start_is_the_prior_network_or_else_the_best_tree():
    cases = Observations.of(profiles_of(chained_rows(500, seed=0, attributes=4, values=2), [2, 3, 3, 2]))
    assert structures.starting_structure(cases, read_prior(desktop())) == [(), (0,), (), ()]
    tree = structures.starting_structure(cases, read_prior(desktop(prior=None)))
    assert links(tree) == CHAIN - {frozenset((3, 4))}


def test_the_weakest_edges_go_until_inference_is_cheap(orders, monkeypatch):
    monkeypatch.setattr(structures, "INFERENCE_CELLS", 70)
    cases = Observations.of(orders)
    pruned = structures.affordable(cases, [tuple(range(child)) for child in range(5)])
    assert sum(bucket.cells for bucket in eliminate(cases.network(pruned))) <= 70
    assert links(pruned) == CHAIN


def test_served_scores_equal_pgmpy_and_the_generating_odds(orders):
    from pgmpy.inference import VariableElimination

    beliefs = Observations.of(orders).fitted([(), (0,), (1,), (2,), (3,)])
    scorer = NetworkScorer(orders.layout, beliefs)
    assert scores_for(scorer, orders.layout, (-1, 2, -1, -1, -1), 2)[2] == pytest.approx(0.85, abs=0.03)

    named = tuple(replace(node, states=tuple("0123")) for node in beliefs.network)
    evidence = {"0": str(beliefs.ties[0].states[3]), "4": str(beliefs.ties[4].states[1])}
    oracle = VariableElimination(to_pgmpy(named)).query(["2"], evidence, show_progress=False).values
    served = scores_for(scorer, orders.layout, (3, -1, -1, -1, 1), 2)
    assert np.allclose(served, oracle[beliefs.ties[2].states])
