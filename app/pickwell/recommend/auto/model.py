"""The first stage of `auto`: the probability of each value given the selections, from ids alone.

The profiles that share every selection vote, and a guess is added that is worth a few votes. The guess
multiplies three opinions: near misses, pairs of values, and plain popularity. docs/recommendations.md
has the formula.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pickwell.core.ranking import rank
from pickwell.recommend import kernels
from pickwell.recommend.auto.kernels import add_votes, make_guess, vote_near
from pickwell.recommend.kernels import Rows, Weights
from pickwell.recommend.profiles import Profiles, thin
from pickwell.recommend.questions import Questions
from pickwell.recommend.value_layout import Floats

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
NEAR_MISSES = 48
WIDEST = 500
"""Of more attributes, only so many are modelled, the most varied, and all share one set of settings."""


def default_settings(attributes: int) -> dict[str, Floats]:
    width = attributes if attributes <= WIDEST else 1
    return {name: np.full((width,) * axes, value, np.float32) for name, (value, axes) in DEFAULTS.items()}


def settings_for(settings: Settings, attributes: Rows) -> dict[str, Floats]:
    places = attributes % len(settings["near_power"])
    return {name: array[np.ix_(*[places] * array.ndim)] for name, array in settings.items()}


def modelled(profiles: Profiles) -> Rows:
    if len(profiles.present) <= WIDEST:
        return profiles.present
    variety = -profiles.layout.totals(profiles.popularity**2)
    return np.sort(rank(variety, WIDEST, allowed=profiles.attribute_counts > 0))


class IdScorer:
    """The model sees only the attributes that the profiles have; the others are scored by popularity."""

    def __init__(self, profiles: Profiles, settings: Settings) -> None:
        layout, present = profiles.layout, modelled(profiles)
        self._present = present
        self._model = Model(profiles.narrowed(present), settings_for(settings, present))
        self._is_narrowed = len(present) < len(layout.sizes)
        self._places = np.full(len(layout.sizes), -1)
        self._places[present] = np.arange(len(present))
        self._values = np.flatnonzero(layout.spread(self._places) >= 0)
        self._popularity = profiles.popularity

    def score(self, questions: Questions) -> Floats:
        if not self._is_narrowed:
            return self._predict(questions.selections, questions.targets)
        targets = [places[places >= 0] for places in map(self._places.take, questions.targets)]
        scores: Floats = np.repeat(self._popularity[None], len(targets), axis=0)
        scores[:, self._values] = self._predict(questions.selections.take(self._present, axis=1), targets)
        return scores

    def _predict(self, selections: NDArray[np.int32], targets: Sequence[Rows]) -> Floats:
        return Prediction(self._model, find_matches(self._model.profiles, selections, targets)).probabilities


@dataclass(frozen=True, slots=True, eq=False)
class Matches:
    """The first axis of every array runs over the queries."""

    queries: NDArray[np.int32]
    exact: Weights
    """Votes, on the flat axis, of the profiles that share every selection: current ones, then outdated."""
    near: Rows
    """The closest other profiles, or -1."""


def find_matches(profiles: Profiles, queries: NDArray[np.int32], targets: Sequence[Rows]) -> Matches:
    """`targets` lists, for each query, the attributes whose votes are needed."""
    exact = np.zeros((len(queries), 2, profiles.layout.values))
    near = np.full((len(queries), NEAR_MISSES), -1)
    found = np.empty(len(profiles), dtype=np.int64)
    for position, (query, attributes) in enumerate(zip(queries, targets, strict=True)):
        count = kernels.split_matches(profiles.mismatches(query), found, near[position])
        rows, weights = thin(found[:count], profiles.weights)
        if profiles.any_outdated:
            outdated = profiles.outdated[rows]
            exact[position, 1] = profiles.tally(rows[outdated], weights[outdated], attributes)
            rows, weights = rows[~outdated], weights[~outdated]
        exact[position, 0] = profiles.tally(rows, weights, attributes)
    return Matches(queries, np.divide(exact, profiles.unit, out=exact), near)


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
        self.least_guess_votes = np.exp(settings["log_guess_votes"], dtype=np.float32)
        self.guess_growth = float(settings["guess_growth"])
        self.log_counts = np.log(profiles.weights / profiles.unit, dtype=np.float32)
        self.near_logits = np.float32(settings["count_power"]) * self.log_counts
        self.near_logits[profiles.outdated] += settings["log_outdated_near"]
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
        self.model, self.matches = model, matches
        profiles, near, count = model.profiles, matches.near, len(matches.near)
        layout = profiles.layout
        self.selected = layout.flat(matches.queries).astype(np.int32)

        # A near miss counts for less the more its differences bear on the attribute predicted.
        self.near_values = profiles.flat(near.ravel()).reshape(*near.shape, -1)
        self.near_weights = np.empty(self.near_values.shape, dtype=np.float32)
        votes = np.zeros((count, layout.values + 1), dtype=np.float32)
        vote_near(
            near,
            self.near_values,
            self.selected,
            model.near_logits,
            model.mismatch_costs,
            self.near_weights,
            votes,
        )
        self.near_votes = votes[:, :-1] + model.near_floor
        self.log_near = np.log(self.near_votes)

        # Naive Bayes, with a power for each pair of attributes and damped as selections add up.
        self.guess = np.add(model.near_power * self.log_near, model.popularity_logits, dtype=np.float32)
        self.pair_logits = np.zeros((count, len(model.pair_terms)), dtype=np.float32)
        make_guess(
            layout.bounds,
            profiles.pairs.slots,
            self.selected,
            model.pair_terms,
            model.dampings,
            self.pair_logits,
            self.guess,
        )

        self.probabilities = np.empty(self.guess.shape)
        add_votes(
            layout.bounds,
            matches.exact,
            model.outdated_exact,
            self.guess,
            model.least_guess_votes,
            model.guess_growth,
            self.probabilities,
        )
