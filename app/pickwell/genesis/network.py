"""A discrete Bayesian belief net as numpy tables."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Node:
    id: str
    states: tuple[str, ...]
    parents: tuple[int, ...]
    """Positions in the network."""
    table: Floats
    """P(state | parents), with an axis for each parent and then one for the states."""

    @property
    def rows(self) -> Floats:
        """A row for each combination of the parents' states, the last parent changing fastest."""
        return self.table.reshape(-1, len(self.states))

    def with_rows(self, weights: Floats) -> Self:
        return replace(self, table=(weights / weights.sum(axis=1, keepdims=True)).reshape(self.table.shape))


Network = tuple[Node, ...]


def softened(network: Network, share: float) -> Network:
    """Mixed with a uniform share, so that nothing is impossible."""
    return tuple(node.with_rows((1 - share) * node.rows + share / len(node.states)) for node in network)


def to_pgmpy(network: Network) -> "DiscreteBayesianNetwork":
    """The same net as a checked pgmpy model, for owners to query; see docs/python.md."""
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork()
    model.add_nodes_from(node.id for node in network)
    for node in network:
        parents = [network[parent] for parent in node.parents]
        model.add_edges_from((parent.id, node.id) for parent in parents)
        model.add_cpds(
            TabularCPD(
                node.id,
                len(node.states),
                node.rows.T,
                evidence=[parent.id for parent in parents],
                evidence_card=[len(parent.states) for parent in parents],
                state_names={member.id: list(member.states) for member in (node, *parents)},
            )
        )
    model.check_model()
    return model
