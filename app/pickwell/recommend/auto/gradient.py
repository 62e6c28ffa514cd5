"""Takes the steps of a prediction backwards. `by_x` is the derivative of the objective by x."""

import numpy as np
from numpy.typing import NDArray

from pickwell.recommend.auto.model import Prediction
from pickwell.recommend.layout import Floats

TINY = 1e-30


def gradient(steps: Prediction, truth: NDArray[np.int64], importance: Floats) -> dict[str, Floats]:
    """Of the sum of `importance` times the log-probability of `truth`, both by query and attribute."""
    model, layout = steps.model, steps.model.profiles.layout
    true = np.arange(len(truth))[:, None], truth
    total = steps.voters + steps.guess_votes
    by_true_votes = importance / (steps.probabilities[true] * total + TINY)
    by_guess = by_true_votes * steps.guess_votes * steps.guess[true]
    by_guess_votes = by_guess - importance * steps.guess_votes / total
    by_voters = by_guess_votes * model.guess_growth / (1 + steps.voters) - importance / total
    by_outdated = by_true_votes * steps.outdated_votes[true] + by_voters * layout.totals(steps.outdated_votes)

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
    chosen[true[0], steps.slots] = steps.damping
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
        "count_power": np.sum(by_own * steps.log_counts),
        "log_outdated_near": np.sum(by_own * steps.outdated),
        "log_outdated_exact": np.sum(by_outdated),
        "log_pair_smoothing": np.sum(by_terms * model.pair_powers[used] * (1 / model.ratios[used] - 1)),
        "pair_damping": -np.sum(by_pair_logits * steps.pair_logits * np.log(steps.pair_counts)),
        "guess_growth": np.sum(by_guess_votes * np.log1p(steps.voters)),
    }
