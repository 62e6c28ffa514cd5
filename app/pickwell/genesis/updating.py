"""Updates a net's probabilities from real orders, by expectation maximisation.

An order shows no hidden trait, and may lack attributes. Each round draws what is missing from the net so far,
and pgmpy's Bayesian estimator adds these completed orders to the stated beliefs. pgmpy's own EM would drop
every order that lacks an attribute.
"""

from dataclasses import replace

import numpy as np

from pickwell.base.progress import Progress, silent
from pickwell.catalog.index import OPEN, Choices
from pickwell.genesis.inference import Inference
from pickwell.genesis.network import Floats, Network, softened, to_pgmpy
from pickwell.genesis.prior import NO_NODE, Prior, States
from pickwell.genesis.sampler import BATCH_CELLS

ROW_WORTH = 10
"""Each row of the stated net counts as so many orders."""
ROUNDS = 6
CASES = 20_000
DOUBT = 0.002
"""The net has zeros, and a real shopper may have chosen what it rules out."""
LEAST_CHANGE = 0.01


def updated(
    network: Network, prior: Prior, orders: Choices, weights: Floats, progress: Progress = silent
) -> Network:
    """`prior` ties `network` to the attributes. `weights` tells how many orders each row stands for."""
    rng = np.random.default_rng(0)
    # Evenly spaced through the weights, so each order is completed about as often as its share asks.
    total = weights.sum()
    cases = orders[np.searchsorted(weights.cumsum(), (np.arange(CASES) + 0.5) * total / CASES)]
    seen = {
        tie.node: np.where(values == OPEN, OPEN, tie.states[values])
        for tie, values in zip(prior.ties, cases.T, strict=True)
        if tie.node != NO_NODE and (values != OPEN).any()
    }
    informed = _with_ancestors(prior.network, set(seen))
    learned = network
    for done in range(ROUNDS):
        completed = _completed(softened(learned, DOUBT) + prior.network[len(network) :], seen, rng)
        estimate = _estimate(network, completed, total / CASES)
        learned = tuple(estimate[at] if at in informed else node for at, node in enumerate(network))
        progress((done + 1) / ROUNDS)
    nodes = []
    for old, new in zip(network, learned, strict=True):
        has_moved = (np.abs(new.rows - old.rows) >= LEAST_CHANGE).any(axis=1, keepdims=True)
        nodes.append(old.with_rows(np.where(has_moved, new.rows.round(4), old.rows)))
    return tuple(nodes)


def _with_ancestors(network: Network, nodes: set[int]) -> set[int]:
    """Orders say nothing about any other node."""
    while more := {parent for node in nodes for parent in network[node].parents} - nodes:
        nodes = nodes | more
    return nodes


def _completed(network: Network, seen: dict[int, States], rng: np.random.Generator) -> States:
    """Each node's state in each case."""
    inference, batches = Inference(network), []
    size = max(1, BATCH_CELLS // inference.cells)
    for start in range(0, CASES, size):
        evidence = {}
        for node, states in seen.items():
            batch = states[start : start + size]
            evidence[node] = 1.0 * (
                (np.arange(len(network[node].states))[:, None] == batch) | (batch == OPEN)
            )
        batches.append(inference.sample(evidence, min(size, CASES - start), rng)[0])
    return np.concatenate(batches, axis=1)


def _estimate(network: Network, completed: States, weight: float) -> Network:
    import pandas as pd
    from pgmpy.parameter_estimator import DiscreteBayesianEstimator

    # The estimator takes a node's parents in the order of their names.
    by_name = [sorted(range(len(n.parents)), key=lambda axis: network[n.parents[axis]].id) for n in network]
    imagined = {
        node.id: ROW_WORTH * node.table.transpose(len(axes), *axes).reshape(len(node.states), -1)
        for node, axes in zip(network, by_name, strict=True)
    }
    estimator = DiscreteBayesianEstimator(
        state_names={node.id: list(range(len(node.states))) for node in network},
        prior_type="dirichlet",
        pseudo_counts=imagined,
    )
    table = pd.DataFrame({node.id: completed[position] for position, node in enumerate(network)})
    estimator.fit(to_pgmpy(network), table, sample_weight=np.full(len(table), weight))
    return tuple(
        replace(node, table=np.moveaxis(cpd.values, 0, -1).transpose(*np.argsort(axes), len(axes)))
        for node, axes, cpd in zip(network, by_name, estimator.parameters_, strict=True)
    )
