"""The fitted model behind the scorer protocol."""

import numpy as np

from pickwell.recommend.auto.matches import find_matches
from pickwell.recommend.auto.model import Prediction, Settings, settings_for
from pickwell.recommend.auto.new_parts import Loans
from pickwell.recommend.layout import Floats
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import Questions


class AutoScorer:
    """The model sees only the attributes that the profiles have; the others get even scores."""

    def __init__(self, profiles: Profiles, settings: Settings, loans: Loans | None = None) -> None:
        layout, present = profiles.layout, profiles.present
        self._present, self._loans = present, loans
        self._profiles, self._settings = profiles.narrowed(present), settings_for(settings, present)
        self._places = np.full(len(layout.sizes), -1)
        self._places[present] = np.arange(len(present))
        self._values = np.flatnonzero(layout.spread(self._places) >= 0)
        self._even = 1 / layout.spread(layout.sizes)

    def score(self, questions: Questions) -> Floats:
        loans = self._loans
        selections = questions.selections if loans is None else loans.with_stand_ins(questions.selections)
        targets = [places[places >= 0] for places in map(self._places.take, questions.targets)]
        matches = find_matches(self._profiles, selections.take(self._present, axis=1), targets)
        scores = np.repeat(self._even[None], len(selections), axis=0)
        scores[:, self._values] = Prediction(self._profiles, self._settings, matches).probabilities
        return scores if loans is None else loans.lent(scores)
