"""The fitted model behind the scorer protocol."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pickwell.recommend.auto.matches import find_matches
from pickwell.recommend.auto.model import Model, Prediction
from pickwell.recommend.auto.new_parts import Loans
from pickwell.recommend.auto.settings import Settings, settings_for
from pickwell.recommend.kernels import Rows
from pickwell.recommend.layout import Floats
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import Questions


class AutoScorer:
    """The model sees only the attributes that the profiles have; the others get even scores."""

    def __init__(self, profiles: Profiles, settings: Settings, loans: Loans | None = None) -> None:
        layout, present = profiles.layout, profiles.present
        self._present, self._loans = present, loans
        self._model = Model(profiles.narrowed(present), settings_for(settings, present))
        self._is_narrowed = len(present) < len(layout.sizes)
        self._places = np.full(len(layout.sizes), -1)
        self._places[present] = np.arange(len(present))
        self._values = np.flatnonzero(layout.spread(self._places) >= 0)
        self._even = 1 / layout.spread(layout.sizes)

    def score(self, questions: Questions) -> Floats:
        loans = self._loans
        selections = questions.selections if loans is None else loans.with_stand_ins(questions.selections)
        if self._is_narrowed:
            targets = [places[places >= 0] for places in map(self._places.take, questions.targets)]
            scores: Floats = np.repeat(self._even[None], len(selections), axis=0)
            scores[:, self._values] = self._predict(selections.take(self._present, axis=1), targets)
        else:
            scores = self._predict(selections, questions.targets)
        return scores if loans is None else loans.lent(scores)

    def _predict(self, selections: NDArray[np.int32], targets: Sequence[Rows]) -> Floats:
        return Prediction(self._model, find_matches(self._model.profiles, selections, targets)).probabilities
