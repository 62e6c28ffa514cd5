"""The probability of each value given the selections.

The profiles that share every selection vote, and a guess is added that is worth a few votes. The guess
multiplies three opinions: near misses, pairs of values, and plain popularity. docs/recommendations.md
has the formula.
"""

import numpy as np

from pickwell.recommend.auto.kernels import sum_rows, vote_near
from pickwell.recommend.auto.matches import Matches
from pickwell.recommend.auto.settings import Settings
from pickwell.recommend.kernels import Rows
from pickwell.recommend.layout import Floats
from pickwell.recommend.profiles import Profiles


class Model:
    """Settings applied to a set of profiles: all that does not depend on the query."""

    def __init__(self, profiles: Profiles, settings: Settings) -> None:
        self.profiles = profiles
        layout, paired = profiles.layout, profiles.pairs.values
        popularity = profiles.popularity.astype(np.float32)
        self.log_popularity = np.log(popularity)
        self.popularity_logits = layout.spread(settings["popularity_power"]) * self.log_popularity
        self.near_floor = layout.spread(np.exp(settings["log_near_floor"])) * popularity
        self.near_power = layout.spread(settings["near_power"])
        self.outdated_exact = float(np.exp(settings["log_outdated_exact"]))
        self.least_guess_votes = np.exp(settings["log_guess_votes"])
        self.guess_growth = float(settings["guess_growth"])
        self.count_power = np.float32(settings["count_power"])
        self.log_outdated_near = np.float32(settings["log_outdated_near"])
        self.mismatch_costs = np.array(settings["mismatch_cost"], dtype=np.float32, order="C")
        selections = np.maximum(np.arange(len(layout.sizes) + 1), 1)
        self.dampings = (selections ** -float(settings["pair_damping"])).astype(np.float32)

        smoothing = np.exp(settings["log_pair_smoothing"]) * profiles.unit * popularity[paired]
        self.ratios = 1 + profiles.pairs.table.astype(np.float32) / smoothing
        self.lifts = np.log(self.ratios)
        self.paired_attributes = owners = layout.attribute_of[paired]
        self.pair_powers = settings["pair_power"][owners].take(owners, axis=1)
        self.pair_terms = np.ascontiguousarray(self.pair_powers * self.lifts, dtype=np.float32)


class Prediction:
    """One pass over a batch of queries, for their open attributes. The steps stay, for the gradient."""

    def __init__(self, model: Model, matches: Matches) -> None:
        self.model = model
        layout = model.profiles.layout
        self.selected = layout.flat(matches.queries).astype(np.int32)
        self.near_votes = self._near_votes(matches.near) + model.near_floor
        self.log_near = np.log(self.near_votes)
        logits = model.near_power * self.log_near + model.popularity_logits
        self.pair_logits = self._pair_logits()
        logits[:, model.profiles.pairs.values] += self.pair_logits
        self.guess = layout.softmax(logits)

        self.outdated_votes = model.outdated_exact * matches.exact[:, 1]
        votes = matches.exact[:, 0] + self.outdated_votes
        self.voters = layout.totals(votes)
        self.guess_votes = model.least_guess_votes * (1 + self.voters) ** model.guess_growth
        self.probabilities = layout.shares(votes + layout.spread(self.guess_votes) * self.guess)

    def _near_votes(self, near: Rows) -> Floats:
        """A near miss counts for less the more its differences bear on the attribute predicted."""
        model, profiles = self.model, self.model.profiles
        absent = profiles.layout.values
        self.near_values = profiles.flat(np.maximum(near, 0).ravel()).reshape(*near.shape, -1)
        self.near_values[near < 0] = absent
        self.log_counts = np.log(profiles.weights.take(near) / profiles.unit, dtype=np.float32)
        self.outdated = profiles.outdated.take(near)
        own = np.add(
            model.count_power * self.log_counts, model.log_outdated_near * self.outdated, dtype=np.float32
        )
        self.near_weights = np.empty(self.near_values.shape, dtype=np.float32)
        votes = np.zeros((len(near), absent + 1), dtype=np.float32)
        vote_near(self.near_values, self.selected, own, model.mismatch_costs, self.near_weights, votes)
        return votes[:, :-1]

    def _pair_logits(self) -> Floats:
        """Naive Bayes, with a power for each pair of attributes and damped as selections add up."""
        self.slots = self.model.profiles.pairs.slots.take(self.selected)
        self.pair_counts = np.maximum((self.slots >= 0).sum(axis=1, keepdims=True), 1)
        self.damping = self.model.dampings.take(self.pair_counts)
        sums = np.zeros((len(self.slots), len(self.model.pair_terms)), dtype=np.float32)
        sum_rows(self.model.pair_terms, self.slots, sums)
        sums *= self.damping
        return sums
