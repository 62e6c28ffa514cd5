"""Chooses the first stage's settings by predicting each stored profile from the others."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.index import OPEN
from pickwell.recommend.auto.model import (
    NEAR_MISSES,
    WIDEST,
    Model,
    Prediction,
    Settings,
    default_settings,
    find_matches,
    modelled,
)
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import Questions
from pickwell.recommend.value_layout import Codes, Floats

FEWEST_PROFILES = 8
MOST_ROWS = 30_000
BATCH = 48
BATCH_CELLS = 4_000_000
"""Very wide products get smaller batches, to bound the memory."""
MOST_STEPS = 400
WORK = 400_000_000
"""Array cells that a fit may touch. Very wide products get fewer steps, not more time."""
LEARNING_RATE = 0.06
TINY = 1e-30
SHARED_SPREAD = 1.0
OWN_SPREAD = {"mismatch_cost": 1.0, "pair_power": 0.4}
OTHER_OWN_SPREAD = 0.3
"""Standard deviations of the priors: of a setting around its default, and of one attribute's around that."""


def fit_settings(profiles: Profiles, effort: float = 1, seed: int = 0) -> Settings:
    """Maximises the held-out likelihood with Adam. Few orders leave the settings near their defaults."""
    settings = default_settings(len(profiles.layout.sizes))
    # Rows stand in the order of their hashes, so the first ones are a fair sample.
    profiles = profiles.keeping(np.arange(len(profiles)) < MOST_ROWS)
    if profiles.total >= FEWEST_PROFILES and len(present := modelled(profiles)):
        for name, fitted in _fit(profiles.narrowed(present), effort, np.random.default_rng(seed)).items():
            settings[name][...] = fitted.mean()
            if len(profiles.layout.sizes) <= WIDEST:
                settings[name][np.ix_(*[present] * fitted.ndim)] = fitted
    return settings


def _fit(profiles: Profiles, effort: float, random: np.random.Generator) -> Settings:
    layout = profiles.layout
    defaults = default_settings(len(layout.sizes))
    # Shoppers can only end at a product that is valid today, so those are the ones to predict.
    chances = profiles.weights * ~profiles.outdated
    if profiles.counts[~profiles.outdated].sum() < FEWEST_PROFILES:
        chances = profiles.weights
    examples = profiles.counts[chances > 0].sum()
    cells = NEAR_MISSES * len(layout.sizes) + 4 * layout.values
    size = min(BATCH, max(BATCH_CELLS // cells, 2))
    step_work = size * cells + profiles.pairs.table.size
    steps = int(max(min(60 + examples / 10, effort * MOST_STEPS, effort**2 * WORK / step_work), 10))
    batches = _held_out_batches(profiles, chances / chances.sum(), examples, size, random)

    shared = {name: _Adam(()) for name in defaults}
    own = {name: _Adam(value.shape) for name, value in defaults.items() if value.ndim}
    settings = dict(defaults)
    for step, (others, codes) in zip(range(steps), batches, strict=False):
        rate = LEARNING_RATE * min(1, 2 * (1 - step / steps))
        for name, slope in _slopes(others, settings, codes, random).items():
            offset = shared[name].climb(slope.sum() - shared[name].value / SHARED_SPREAD**2 / examples, rate)
            if name in own:
                spread = OWN_SPREAD.get(name, OTHER_OWN_SPREAD)
                offset = offset + own[name].climb(
                    slope - own[name].value / spread**2 / examples, rate * spread
                )
            settings[name] = np.asarray(defaults[name] + offset, dtype=np.float32)
    return settings


def _held_out_batches(
    profiles: Profiles, chances: Floats, examples: float, size: int, random: np.random.Generator
) -> Iterator[tuple[Profiles, Codes]]:
    """Batches of sales, each with the profiles that are left when those sales are taken out."""
    held_out = int(np.clip(examples / 10, 1, 10 * size))
    while True:
        rows = random.choice(len(profiles), held_out, p=chances)
        others = profiles.without(rows)
        for start in range(0, held_out, size):
            yield others, profiles.codes(np.resize(np.roll(rows, -start), size))


def _slopes(
    profiles: Profiles, settings: Settings, codes: Codes, random: np.random.Generator
) -> dict[str, Floats]:
    questions, importance = partly_hidden(profiles, codes, random)
    matches = find_matches(profiles, questions.selections, questions.targets)
    truth = np.maximum(codes, 0) + profiles.layout.starts
    return gradient(Prediction(Model(profiles, settings), matches), truth, importance / len(codes))


def partly_hidden(profiles: Profiles, codes: Codes, random: np.random.Generator) -> tuple[Questions, Floats]:
    """Hides a random part of each sale, as if a shopper had got that far, and weighs each hidden cell."""
    known = codes != OPEN
    hidden = known & (random.random(codes.shape) < random.random((len(codes), 1)))
    queries = np.where(hidden | ~profiles.recorded, OPEN, codes).astype(np.int32)
    # Weighted so that every number of selections counts alike.
    importance = hidden / np.maximum(hidden.sum(axis=1, keepdims=True), 1) * known.sum(axis=1, keepdims=True)
    return Questions(queries, [np.flatnonzero(row) for row in hidden]), importance


class _Adam:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.value, self.mean, self.square = (np.zeros(shape, dtype=np.float32) for _ in range(3))
        self.steps = 0

    def climb(self, slope: Floats, rate: float) -> Floats:
        self.steps += 1
        self.mean += 0.1 * (slope - self.mean)
        self.square += 0.01 * (slope * slope - self.square)
        scale = np.sqrt(self.square / (1 - 0.99**self.steps)) + 1e-8
        self.value += rate * self.mean / (1 - 0.9**self.steps) / scale
        return self.value


def gradient(steps: Prediction, truth: NDArray[np.int64], importance: Floats) -> dict[str, Floats]:
    """Of the sum of `importance` times the log-probability of `truth`, both by query and attribute.

    This takes the steps of a prediction backwards. `by_x` is the derivative of that sum by x.
    """
    model, layout = steps.model, steps.model.profiles.layout
    true = np.arange(len(truth))[:, None], truth
    exact, near = steps.matches.exact, steps.matches.near
    outdated_votes = model.outdated_exact * exact[:, 1]
    voters = layout.totals(exact[:, 0] + outdated_votes)
    guess_votes = model.least_guess_votes * (1 + voters) ** model.guess_growth
    slots = model.profiles.pairs.slots.take(steps.selected)
    pair_counts = np.maximum((slots >= 0).sum(axis=1, keepdims=True), 1)

    total = voters + guess_votes
    by_true_votes = importance / (steps.probabilities[true] * total + TINY)
    by_guess = by_true_votes * guess_votes * steps.guess[true]
    by_guess_votes = by_guess - importance * guess_votes / total
    by_voters = by_guess_votes * model.guess_growth / (1 + voters) - importance / total
    by_outdated = by_true_votes * outdated_votes[true] + by_voters * layout.totals(outdated_votes)

    by_logits = -layout.spread(by_guess.astype(np.float32)) * steps.guess
    by_logits[true] += by_guess
    by_near_votes = by_logits * model.near_power / steps.near_votes
    values, selected = steps.near_values, steps.selected[:, None]
    is_open = selected == layout.values
    differs, weights = ((values != selected) & ~is_open).astype(np.float32), steps.near_weights * is_open
    cells = values + np.arange(len(values))[:, None, None] * (layout.values + 1)
    by_weights = np.pad(by_near_votes, ((0, 0), (0, 1))).take(cells) * weights
    by_near = by_weights - weights * by_weights.sum(axis=1, keepdims=True)
    by_own = by_near.sum(axis=2)

    by_pair_logits = by_logits[:, model.profiles.pairs.values]
    chosen = np.zeros((len(truth), len(model.pair_terms) + 1), dtype=np.float32)
    chosen[true[0], slots] = model.dampings.take(pair_counts)
    used = np.flatnonzero(chosen[:, :-1].any(axis=0))
    by_terms = chosen[:, used].T @ by_pair_logits
    owners = np.eye(truth.shape[1], dtype=np.float32)[model.paired_attributes]
    return {
        "mismatch_cost": -differs.reshape(by_own.size, -1).T @ by_near.reshape(by_own.size, -1),
        "pair_power": owners[used].T @ (by_terms * model.lifts[used]) @ owners,
        "near_power": layout.totals((by_logits * steps.log_near).sum(axis=0)),
        "popularity_power": layout.totals(by_logits.sum(axis=0) * model.log_popularity),
        "log_near_floor": layout.totals(by_near_votes.sum(axis=0) * model.near_floor),
        "log_guess_votes": by_guess_votes.sum(axis=0),
        "count_power": np.sum(by_own * model.log_counts.take(near)),
        "log_outdated_near": np.sum(by_own * model.profiles.outdated.take(near)),
        "log_outdated_exact": np.sum(by_outdated),
        "log_pair_smoothing": np.sum(by_terms * model.pair_powers[used] * (1 / model.ratios[used] - 1)),
        "pair_damping": -np.sum(by_pair_logits * steps.pair_logits * np.log(pair_counts)),
        "guess_growth": np.sum(by_guess_votes * np.log1p(voters)),
    }
