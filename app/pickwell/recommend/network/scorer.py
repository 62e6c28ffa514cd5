"""A belief net behind the scorer protocol."""

import numpy as np

from pickwell.catalog.index import OPEN
from pickwell.genesis.inference import Inference
from pickwell.genesis.prior import NO_NODE, Prior
from pickwell.recommend.questions import Questions
from pickwell.recommend.value_layout import Floats, ValueLayout


class NetworkScorer:
    def __init__(self, layout: ValueLayout, beliefs: Prior) -> None:
        self._layout, self._beliefs = layout, beliefs
        self._inference = Inference(beliefs.network)
        self._shares = np.concatenate([*(tie.shares for tie in beliefs.ties), []])
        self._tied = [(attribute, tie) for attribute, tie in enumerate(beliefs.ties) if tie.node != NO_NODE]
        starts = np.cumsum([0, *(len(node.states) for node in beliefs.network)])
        self._rows = np.full(layout.values, starts[-1])
        """For each value, its state among those of all nodes. One without a node gets the row after them."""
        for attribute, tie in self._tied:
            self._rows[layout.span(attribute)] = starts[tie.node] + tie.states

    def score(self, questions: Questions) -> Floats:
        network, cases, evidence = self._beliefs.network, len(questions.selections), {}
        is_given = (questions.selections != OPEN).any(axis=0).tolist()
        for attribute, tie in self._tied:
            if is_given[attribute]:
                codes, states = questions.selections[:, attribute], np.arange(len(network[tie.node].states))
                evidence[tie.node] = ((states[:, None] == tie.states[codes]) | (codes == OPEN)).astype(
                    np.float64
                )
        posteriors = np.concatenate([*self._inference.posteriors(evidence, cases), np.ones((1, cases))])
        return self._layout.shares(self._shares * posteriors.T.take(self._rows, axis=1))
