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
        self._shares = np.concatenate([*(tie.shares for tie in beliefs.ties), []])
        self._tied = [(attribute, tie) for attribute, tie in enumerate(beliefs.ties) if tie.node != NO_NODE]

    def score(self, questions: Questions) -> Floats:
        network, cases, evidence = self._beliefs.network, len(questions.selections), {}
        for attribute, tie in self._tied:
            if ((codes := questions.selections[:, attribute]) != OPEN).any():
                states = np.arange(len(network[tie.node].states))[:, None]
                evidence[tie.node] = ((states == tie.states[codes]) | (codes == OPEN)).astype(np.float64)
        posteriors = self._inference.posteriors(evidence, cases)
        scores = np.tile(self._shares, (cases, 1))
        for attribute, tie in self._tied:
            scores[:, self._layout.span(attribute)] *= posteriors[tie.node][tie.states].T
        return self._layout.shares(scores)
