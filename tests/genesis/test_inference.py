import numpy as np
import pytest
from pgmpy.inference import VariableElimination

from pickwell.genesis.inference import Inference
from pickwell.genesis.network import Node, to_pgmpy


def random_network(rng, size=8):
    nodes = []
    for position in range(size):
        parents = tuple(rng.permutation(position)[: rng.integers(4)].tolist())
        states = tuple(f"s{state}" for state in range(rng.integers(2, 5)))
        table = rng.dirichlet(np.ones(len(states)), [len(nodes[parent].states) for parent in parents])
        nodes.append(Node(f"n{position}", states, parents, table))
    return tuple(nodes)


def observe(network, observed, cases):
    return {
        node: np.repeat(np.eye(len(network[node].states))[:, [state]], cases, axis=1)
        for node, state in observed.items()
    }


@pytest.mark.parametrize("seed", range(8))
def test_posteriors_equal_those_of_pgmpy(seed):
    rng = np.random.default_rng(seed)
    network = random_network(rng)
    observed = {int(node): int(rng.integers(2)) for node in rng.permutation(len(network))[: seed % 4]}
    ours = Inference(network).posteriors(observe(network, observed, 1), 1)
    oracle = VariableElimination(to_pgmpy(network))
    evidence = {f"n{node}": f"s{state}" for node, state in observed.items()}
    for position, node in enumerate(network):
        if position not in observed:
            expected = oracle.query([node.id], evidence, show_progress=False).values
            np.testing.assert_allclose(ours[position][:, 0], expected)


def test_joint_samples_follow_the_joint_posterior():
    rng = np.random.default_rng(11)
    network, cases = random_network(rng), 40_000
    states, possible = Inference(network).sample(observe(network, {7: 1}, cases), cases, rng)
    expected = VariableElimination(to_pgmpy(network)).query(["n0", "n4"], {"n7": "s1"}, show_progress=False)
    expected = expected.values if expected.variables == ["n0", "n4"] else expected.values.T
    seen = np.zeros(expected.shape)
    np.add.at(seen, (states[0], states[4]), 1 / cases)
    assert possible.all()
    assert (states[7] == 1).all()
    np.testing.assert_allclose(seen, expected, atol=0.01)


def test_impossible_evidence_is_flagged_for_its_own_case_only():
    copy = (Node("a", ("x", "y"), (), np.array([0.5, 0.5])), Node("b", ("x", "y"), (0,), np.eye(2)))
    evidence = {0: np.array([[1.0, 1.0], [0, 0]]), 1: np.eye(2)}
    assert Inference(copy).sample(evidence, 2, np.random.default_rng(0))[1].tolist() == [True, False]
    assert Inference(copy).posteriors(evidence, 2)[1].tolist() == [[1, 0], [0, 0]]
