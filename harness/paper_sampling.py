"""Section 4.1 of Paper III word for word, on pgmpy's own queries: the oracle and the benchmark's baseline."""

import numpy as np
from pgmpy.inference import VariableElimination

from pickwell.catalog.index import OPEN
from pickwell.genesis.network import to_pgmpy
from pickwell.genesis.prior import NO_NODE


class PaperProcedure:
    def __init__(self, prior, valid_values):
        self.prior, self.valid_values = prior, valid_values
        self.queries = VariableElimination(to_pgmpy(prior.network))

    def weights(self, choices, attribute):
        """The posterior of each of the attribute's values given the choices; 0 for those not allowed."""
        network, ties = self.prior.network, self.prior.ties
        tie = ties[attribute]
        weights = tie.shares * self.valid_values(choices, attribute)
        if tie.node == NO_NODE:
            return weights
        evidence = {
            network[other.node].id: network[other.node].states[other.states[value]]
            for other, value in zip(ties, choices, strict=True)
            if value != OPEN and other.node != NO_NODE
        }
        posterior = self.queries.query([network[tie.node].id], evidence, show_progress=False).values
        return weights * posterior[tie.states]

    def sample(self, rng):
        while True:
            choices = np.full(len(self.prior.ties), OPEN, np.int32)
            for attribute in rng.permutation(len(choices)).tolist():
                weights = self.weights(choices, attribute)
                if not weights.any():
                    break
                choices[attribute] = rng.choice(len(weights), p=weights / weights.sum())
            else:
                return choices

    def distribution(self):
        """The exact probability of each build, over all orders. For small products only."""
        reached = {(OPEN,) * len(self.prior.ties): 1.0}
        for _ in self.prior.ties:
            following = {}
            for choices, probability in reached.items():
                left = [attribute for attribute, value in enumerate(choices) if value == OPEN]
                for attribute in left:
                    weights = self.weights(choices, attribute)
                    for value in np.flatnonzero(weights).tolist():
                        grown = (*choices[:attribute], value, *choices[attribute + 1 :])
                        share = weights[value] / weights.sum() / len(left)
                        following[grown] = following.get(grown, 0) + probability * share
            reached = following
        return {build: probability / sum(reached.values()) for build, probability in reached.items()}
