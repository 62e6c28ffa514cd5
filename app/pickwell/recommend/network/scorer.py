"""A belief net behind the scorer protocol, with inference in numpy."""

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

    def score(self, questions: Questions) -> Floats:
        network, ties = self._beliefs.network, self._beliefs.ties
        cases, evidence = len(questions.selections), {}
        for tie, codes in zip(ties, questions.selections.T, strict=True):
            if tie.node != NO_NODE and (codes != OPEN).any():
                states = np.arange(len(network[tie.node].states))[:, None]
                evidence[tie.node] = ((states == tie.states[codes]) | (codes == OPEN)).astype(np.float64)
        posteriors = self._inference.posteriors(evidence, cases)
        scores = np.empty((cases, self._layout.values))
        for attribute, tie in enumerate(ties):
            of_state = 1 if tie.node == NO_NODE else posteriors[tie.node][tie.states].T
            scores[:, self._layout.span(attribute)] = of_state * tie.shares
        return self._layout.shares(scores)
