"""The probability of each value given the selections.

The profiles that share every selection vote, and a guess is added that is worth a few votes. The guess
multiplies three opinions: near misses, pairs of values, and plain popularity. docs/recommendations.md
has the formula.
"""

import numpy as np
from numpy.typing import NDArray

from pickwell.recommend.auto.matches import Matches
from pickwell.recommend.auto.settings import Settings
from pickwell.recommend.layout import Floats
from pickwell.recommend.profiles import Profiles


class Model:
    """Settings applied to a set of profiles: all that does not depend on the query."""

    def __init__(self, profiles: Profiles, settings: Settings) -> None:
        self.profiles, self.settings = profiles, settings
        layout, paired = profiles.layout, profiles.pairs.values
        popularity = profiles.popularity.astype(np.float32)
        self.log_popularity = np.log(popularity)
        self.popularity_logits = layout.spread(settings["popularity_power"]) * self.log_popularity
        self.near_floor = layout.spread(np.exp(settings["log_near_floor"])) * popularity
        self.near_power = layout.spread(settings["near_power"])
        self.outdated_exact = float(np.exp(settings["log_outdated_exact"]))
        self.least_guess_votes = np.exp(settings["log_guess_votes"])

        smoothing = np.exp(settings["log_pair_smoothing"]) * profiles.unit * popularity[paired]
        self.ratios = 1 + profiles.pairs.table.astype(np.float32) / smoothing
        self.lifts = np.log(self.ratios)
        self.paired_attributes = owners = layout.attribute_of[paired]
        self.pair_powers = settings["pair_power"][owners].take(owners, axis=1)
        self.pair_terms = self.pair_powers * self.lifts


class Prediction:
    """One pass over a batch of queries. The steps stay as attributes, for the gradient."""

    def __init__(self, model: Model, matches: Matches) -> None:
        self.model = model
        layout = model.profiles.layout
        selected = layout.flat(matches.queries).astype(np.int32)
        self.near_votes = self._near_votes(matches, selected) + model.near_floor
        self.log_near = np.log(self.near_votes)
        logits = model.near_power * self.log_near + model.popularity_logits
        self.pair_logits = self._pair_logits(selected)
        logits[:, model.profiles.pairs.values] += self.pair_logits
        self.guess = layout.softmax(logits)

        self.outdated_votes = model.outdated_exact * matches.exact[:, 1]
        votes = matches.exact[:, 0] + self.outdated_votes
        self.voters = layout.totals(votes)
        self.guess_votes = model.least_guess_votes * (1 + self.voters) ** model.settings["guess_growth"]
        self.probabilities = layout.shares(votes + layout.spread(self.guess_votes) * self.guess)

    def _near_votes(self, matches: Matches, selected: NDArray[np.int32]) -> Floats:
        """A near miss counts for less the more its differences bear on the attribute predicted."""
        profiles, settings, near = self.model.profiles, self.model.settings, matches.near
        absent = profiles.layout.values
        values = profiles.flat(np.maximum(near, 0).ravel()).reshape(*near.shape, -1)
        values[near < 0] = absent
        self.differs = ((values != selected[:, None]) & (selected[:, None] != absent)).astype(np.float32)
        self.log_counts = np.log(profiles.weights[near] / profiles.unit, dtype=np.float32)
        self.outdated = profiles.outdated[near]
        own = settings["count_power"] * self.log_counts + settings["log_outdated_near"] * self.outdated
        costs = self.differs.reshape(near.size, -1) @ settings["mismatch_cost"]
        logits = own[..., None] - costs.reshape(values.shape)
        logits -= logits.max(axis=1, keepdims=True)
        # The bound keeps exp() away from subnormal numbers, which are slow.
        self.near_weights = np.exp(np.maximum(logits, -40, out=logits), out=logits)
        self.near_weights /= self.near_weights.sum(axis=1, keepdims=True)
        self.cells = (values + np.arange(0, len(near) * (absent + 1), absent + 1)[:, None, None]).ravel()
        votes = np.bincount(self.cells, self.near_weights.ravel(), len(near) * (absent + 1))
        return np.asarray(votes.reshape(len(near), -1)[:, :-1], dtype=np.float32)

    def _pair_logits(self, selected: NDArray[np.int32]) -> Floats:
        """Naive Bayes, with a power for each pair of attributes and damped as selections add up."""
        slots = self.model.profiles.pairs.slots[selected]
        chosen = np.zeros((len(slots), len(self.model.pair_terms) + 1), dtype=np.float32)
        chosen[np.arange(len(slots))[:, None], slots] = 1
        self.used = np.nonzero(chosen[:, :-1].any(axis=0))[0]
        chosen = chosen.take(self.used, axis=1)
        self.log_selections = np.log(np.maximum(chosen.sum(axis=1, keepdims=True), 1))
        self.chosen = chosen * np.exp(-self.model.settings["pair_damping"] * self.log_selections)
        logits: Floats = self.chosen @ self.model.pair_terms.take(self.used, axis=0)
        return logits
