import numpy as np
import pytest
from pgmpy.inference import VariableElimination

from pickwell.catalog.index import OPEN
from pickwell.genesis.editing import with_learned, with_probabilities, with_rows_from
from pickwell.genesis.network import to_pgmpy
from pickwell.genesis.prior_file import read_network, read_prior, stated_network
from pickwell.genesis.updating import updated
from tests.genesis.desks import desk

HOME, WORK = range(2)
PINE, BIRCH, OAK = WIRE, TUBE, CAST = range(3)


def learned(orders):
    product = desk()
    choices, counts = np.array(list(orders), np.int32), np.array(list(orders.values()), float)
    return updated(read_network(product), read_prior(product), choices, counts)


def test_a_row_that_orders_show_whole_gets_their_counts_plus_ten_imagined_ones():
    legs = learned({(WORK, BIRCH, CAST, 0): 30, (HOME, OAK, CAST, 0): 5})[3]
    np.testing.assert_allclose(legs.rows[1], [(10 / 3) / 15, (20 / 3 + 5) / 15], atol=0.01)
    # "unsold" stands for the oak top too, and takes a few of its orders.
    np.testing.assert_allclose(legs.rows[0], [8 / 40, 32 / 40], atol=0.001)


def test_a_hidden_trait_follows_what_it_explains():
    network = learned({(HOME, OAK, CAST, 0): 800, (WORK, BIRCH, TUBE, 0): 200})
    assert network[0].rows[0, 1] > 0.7
    joint = VariableElimination(to_pgmpy(network)).query(["use", "legs"], show_progress=False)
    assert joint.get_value(use="home", legs="high") == pytest.approx(0.8, abs=0.03)


def test_orders_that_lack_attributes_count_and_leave_the_rest_alone():
    before, after = read_network(desk()), learned({(HOME, OPEN, OPEN, OPEN): 500})
    use = VariableElimination(to_pgmpy(after)).query(["use"], show_progress=False)
    assert use.get_value(use="home") > 0.95
    for old, new in zip(before[2:], after[2:], strict=True):
        np.testing.assert_allclose(new.rows, old.rows)


def test_what_was_learned_stands_apart_from_what_the_owner_states():
    def rows(network):
        return [node.rows.tolist() for node in network]

    network = learned({(HOME, OAK, CAST, 0): 30, (WORK, BIRCH, TUBE, 0): 20})
    taught = with_learned(desk(), network)
    for read, expected in zip(read_network(taught), network, strict=True):
        np.testing.assert_allclose(read.rows, expected.rows, atol=1e-3)
    assert rows(stated_network(taught)) == rows(read_network(desk()))

    _, high, unsold = read_network(taught)[3].rows.tolist()
    edited = with_probabilities(with_probabilities(taught, "taste", [[1, 1]]), "legs", [[1, 3], high, unsold])
    rolled_back = with_rows_from(with_rows_from(desk(), edited, "taste"), edited, "legs")
    for product in (edited, rolled_back):
        stated, now = rows(stated_network(product)), rows(read_network(product))
        assert (stated[0], now[0]) == ([[0.5, 0.5]], [[0.5, 0.5]])
        assert (stated[3][:2], now[3][:2]) == ([[0.25, 0.75], [1 / 3, 2 / 3]], [[0.25, 0.75], high])
