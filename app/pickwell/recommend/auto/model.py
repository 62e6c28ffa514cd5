"""The probability of each value given the selections, and its gradient for fitting.

The profiles that share every selection vote, and a guess is added that is worth a few votes. The guess
multiplies three opinions: near misses, pairs of values, and plain popularity. docs/recommendations.md
has the formula.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pickwell.recommend.auto.matches import Matches
from pickwell.recommend.kernels import Rows
from pickwell.recommend.layout import Floats
from pickwell.recommend.profiles import Profiles

Settings = Mapping[str, Floats]

DEFAULTS = {
    # name: (value, axes). One axis runs over the attribute predicted; two over the selected one and that.
    "mismatch_cost": (1.0, 2),
    "pair_power": (0.3, 2),
    "near_power": (0.8, 1),
    "popularity_power": (0.2, 1),
    "log_near_floor": (-2.5, 1),
    "log_guess_votes": (0.5, 1),
    "count_power": (0.2, 0),
    "log_outdated_near": (-0.5, 0),
    "log_outdated_exact": (-1.0, 0),
    "log_pair_smoothing": (1.0, 0),
    "pair_damping": (0.5, 0),
    "guess_growth": (0.2, 0),
}
TINY = 1e-30


def default_settings(attributes: int) -> dict[str, Floats]:
    return {
        name: np.full((attributes,) * axes, value, np.float32) for name, (value, axes) in DEFAULTS.items()
    }


def settings_for(settings: Settings, attributes: Rows) -> dict[str, Floats]:
    return {name: array[np.ix_(*[attributes] * array.ndim)] for name, array in settings.items()}


class Prediction:
    """One pass of the model over a batch of queries. The steps stay as attributes, for `gradient`."""

    def __init__(self, profiles: Profiles, settings: Settings, matches: Matches) -> None:
        self.profiles, self.settings, self.matches = profiles, settings, matches
        layout = profiles.layout
        self.selected = layout.flat(matches.queries)
        self.popularity = profiles.popularity.astype(np.float32)

        self.floor = layout.spread(np.exp(settings["log_near_floor"])) * self.popularity
        self.near_votes = self._near_votes() + self.floor
        self.log_near, self.log_popularity = np.log(self.near_votes), np.log(self.popularity)
        logits = layout.spread(settings["near_power"]) * self.log_near
        logits += layout.spread(settings["popularity_power"]) * self.log_popularity
        logits[:, profiles.pairs.values] += self._pair_logits()
        self.guess = layout.softmax(logits)

        self.outdated_votes = np.exp(settings["log_outdated_exact"]) * matches.exact[:, 1]
        votes = matches.exact[:, 0] + self.outdated_votes
        self.voters = layout.totals(votes)
        self.guess_votes = np.exp(settings["log_guess_votes"]) * (1 + self.voters) ** settings["guess_growth"]
        self.probabilities = layout.shares(votes + layout.spread(self.guess_votes) * self.guess)

    def _near_votes(self) -> Floats:
        """A near miss counts for less the more its differences bear on the attribute predicted."""
        profiles, settings, near = self.profiles, self.settings, self.matches.near
        absent = profiles.layout.values
        values = profiles.flat(np.maximum(near, 0).ravel()).reshape(*near.shape, -1)
        values[near < 0] = absent
        self.values = values
        selected = self.selected[:, None].astype(np.int32)
        self.differs = ((values != selected) & (selected != absent)).astype(np.float32)
        self.log_counts = np.log(profiles.weights[near] / profiles.unit).astype(np.float32)
        self.outdated = profiles.outdated[near]
        own = settings["count_power"] * self.log_counts + settings["log_outdated_near"] * self.outdated
        costs = self.differs.reshape(near.size, -1) @ settings["mismatch_cost"]
        logits = own[..., None] - costs.reshape(values.shape)
        weights = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -40))
        self.near_weights = weights / weights.sum(axis=1, keepdims=True)
        self.cells = (values + (absent + 1) * np.arange(len(near))[:, None, None]).ravel()
        votes = np.bincount(self.cells, self.near_weights.ravel(), len(near) * (absent + 1))
        return np.asarray(votes.reshape(len(near), -1)[:, :-1], dtype=np.float32)

    def _pair_logits(self) -> Floats:
        """Naive Bayes, with a power for each pair of attributes and damped as selections add up."""
        profiles, settings = self.profiles, self.settings
        paired = profiles.pairs.values
        slots = profiles.pairs.slots[self.selected]
        chosen = np.zeros((len(slots), len(paired) + 1), dtype=np.float32)
        chosen[np.arange(len(slots))[:, None], slots] = 1
        used = np.flatnonzero(chosen[:, :-1].any(axis=0))
        self.log_selections = np.log(np.maximum((slots >= 0).sum(axis=1, keepdims=True), 1), dtype=np.float32)
        self.chosen = chosen[:, used] * np.exp(-settings["pair_damping"] * self.log_selections)
        smoothing = np.exp(settings["log_pair_smoothing"]) * profiles.unit * self.popularity[paired]
        self.ratios = 1 + profiles.pairs.table[used].astype(np.float32) / smoothing
        self.lifts = np.log(self.ratios)
        self.sources, self.targets = (profiles.layout.attribute_of[side] for side in (paired[used], paired))
        self.powers = settings["pair_power"][self.sources].take(self.targets, axis=1)
        self.pair_logits: Floats = self.chosen @ (self.powers * self.lifts)
        return self.pair_logits

    def gradient(self, truth: NDArray[np.int64], importance: Floats) -> dict[str, Floats]:
        """Of the sum of `importance` times the log-probability of `truth`, both by query and attribute."""
        layout, settings = self.profiles.layout, self.settings
        queries = np.arange(len(truth))[:, None]
        total = self.voters + self.guess_votes
        by_true_votes = importance / (self.probabilities[queries, truth] * total + TINY)
        by_guess = by_true_votes * self.guess_votes * self.guess[queries, truth]
        by_guess_votes = by_guess - importance * self.guess_votes / total
        by_voters = by_guess_votes * settings["guess_growth"] / (1 + self.voters) - importance / total
        by_outdated = by_true_votes * self.outdated_votes[queries, truth]
        by_outdated += by_voters * layout.totals(self.outdated_votes)

        by_logits = -layout.spread(by_guess.astype(np.float32)) * self.guess
        by_logits[queries, truth] += by_guess
        by_near_votes = by_logits * layout.spread(settings["near_power"]) / self.near_votes
        by_weights = np.pad(by_near_votes, ((0, 0), (0, 1))).ravel()[self.cells].reshape(self.values.shape)
        by_weights *= self.near_weights
        by_near = by_weights - self.near_weights * by_weights.sum(axis=1, keepdims=True)
        by_own = by_near.sum(axis=2)

        by_pair_logits = by_logits[:, self.profiles.pairs.values]
        by_products = self.chosen.T @ by_pair_logits
        attributes = np.eye(truth.shape[1], dtype=np.float32)
        return {
            "mismatch_cost": -self.differs.reshape(by_own.size, -1).T @ by_near.reshape(by_own.size, -1),
            "pair_power": attributes[self.sources].T @ (by_products * self.lifts) @ attributes[self.targets],
            "near_power": layout.totals((by_logits * self.log_near).sum(axis=0)),
            "popularity_power": layout.totals(by_logits.sum(axis=0) * self.log_popularity),
            "log_near_floor": layout.totals(by_near_votes.sum(axis=0) * self.floor),
            "log_guess_votes": by_guess_votes.sum(axis=0),
            "count_power": np.sum(by_own * self.log_counts),
            "log_outdated_near": np.sum(by_own * self.outdated),
            "log_outdated_exact": np.sum(by_outdated),
            "log_pair_smoothing": np.sum(by_products * self.powers * (1 / self.ratios - 1)),
            "pair_damping": -np.sum(by_pair_logits * self.pair_logits * self.log_selections),
            "guess_growth": np.sum(by_guess_votes * np.log1p(self.voters)),
        }
