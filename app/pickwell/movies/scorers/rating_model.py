"""Predicted ratings from a Bayesian factor model.

A rating is the film's mean, plus the viewer's taste times the film's traits, plus noise. Some traits
are known, and the rest are latent factors. Variational Bayes (Lim and Teh, 2007) learns the means and
factors, starting from the prior: with no ratings, the model is the prior, as if infinitely many
artificial profiles had been sampled from it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from pickwell.movies.algebra import TINY, principal_axes, ridge, solve_with_diagonal
from pickwell.movies.genesis.informed import GENEROSITY_SPREAD, NOISE_VARIANCE, USUAL_STARS, Prior
from pickwell.movies.ratings import Floats, History, Predictor, Ratings, Selection

RATINGS_AT_ONCE, FILMS_AT_ONCE = 5_000, 5_000
SPREAD_WORTH = 10
FACTORS, FACTOR_VARIANCE = 16, 0.005
INFORMED_MEAN_WORTH, UNINFORMED_MEAN_WORTH = 20, 5
"""How many ratings a film's expected mean counts as."""
FACT_PENALTY = 200
AUDIENCE_TRAITS, AUDIENCE_SPREAD = 24, 0.22
MEAN_SPREAD = 0.2
FIRST_ROUNDS, LAST_ROUNDS = 4, 2
FIRST_RATINGS = 1_000_000
"""The first rounds only find the factors' directions, for which a sample of the users is enough."""


@dataclass(frozen=True)
class RatingModel(Predictor):
    means: Floats
    traits: Floats
    """The first is the same for all films: its weight is the viewer's generosity."""

    def predict(self, history: History, films: Selection) -> Floats:
        return self.for_taste(self.taste(history), films)

    def for_taste(self, taste: Floats, films: Selection) -> Floats:
        return np.asarray(self.means[films] + self.traits[films] @ taste)

    def taste(self, history: History) -> Floats:
        rated = history.rated()
        return ridge(self.traits.take(rated.films, 0), rated.stars - self.means[rated.films], NOISE_VARIANCE)

    @classmethod
    def informed(cls, ratings: Ratings, prior: Prior) -> Self:
        """The default predictor. Who sees a film, and how many, are traits as well as its content."""
        if not ratings.user_count:
            return cls(prior.stars, prior.traits)
        audience = _audience_traits(ratings, AUDIENCE_TRAITS)
        seen = np.log1p(ratings.per_film())
        reach = (seen - seen[ratings.films].mean()) / 2
        traits = np.column_stack([prior.traits, audience * AUDIENCE_SPREAD, reach / 10])
        facts = np.column_stack([prior.facts, audience, reach])
        return cls(*_learn(ratings.rated(), prior.stars, traits, facts, INFORMED_MEAN_WORTH))

    @classmethod
    def latent(cls, ratings: Ratings) -> Self:
        """Biases and latent factors alone, with no prior knowledge of any film."""
        stars = np.full(ratings.film_count, USUAL_STARS, np.float32)
        generosity = np.full((ratings.film_count, 1), GENEROSITY_SPREAD, np.float32)
        return cls(*_learn(ratings.rated(), stars, generosity, generosity[:, :0], UNINFORMED_MEAN_WORTH))


def _audience_traits(ratings: Ratings, count: int) -> Floats:
    """Films that the same people see lie close together. Little seen films lie near the origin."""
    seen, audience = ratings.matrix(), ratings.per_film()
    activity = np.diff(seen.indptr).astype(np.float32)
    by_user = diags_array((activity + 10) ** -0.5) @ seen
    axes, _ = principal_axes((by_user @ diags_array((audience + 3) ** -0.5)).tocsr(), count + 1)
    # The first axis only says that a film was seen.
    traits = by_user.T @ axes[:, 1:] / (audience[:, None] + 3)
    length = np.sqrt(audience @ np.square(traits).sum(axis=1) / audience.sum())
    # A handful of users says little about audiences.
    return np.asarray(traits / max(length, TINY**0.5) * ratings.user_count / (ratings.user_count + 100))


def _learn(
    everyone: Ratings, expected: Floats, known: Floats, facts: Floats, mean_worth: float
) -> tuple[Floats, Floats]:
    """The films' means and traits."""
    if not everyone.user_count:
        return expected, known
    width = FACTORS
    facts = np.column_stack([np.ones(len(facts), np.float32), facts])
    precision = np.array([mean_worth, *[NOISE_VARIANCE / FACTOR_VARIANCE] * width], np.float32)
    means = expected
    factors = np.random.default_rng(0).standard_normal((len(means), width), np.float32) / 30
    doubt = np.zeros_like(factors)
    stretch = np.ones(known.shape[1], np.float32)

    def all_traits() -> Floats:
        usual = np.average(means, weights=counts)
        return np.column_stack([known * stretch, (means - usual) * MEAN_SPREAD, factors])

    sample = everyone.sample(FIRST_RATINGS)
    for ratings in [sample] * FIRST_ROUNDS + [everyone] * LAST_ROUNDS:
        seen, counts = ratings.matrix(), ratings.per_film()
        penalties = np.full((ratings.user_count, known.shape[1] + 1 + width), NOISE_VARIANCE, np.float32)
        penalties[:, -width:] += seen @ doubt
        tastes, errors = _fit_tastes(ratings, means, all_traits(), penalties)
        latent = tastes[:, -width:]
        stretch = _stretched(stretch, tastes[:, : len(stretch)], seen @ np.square(known * stretch))
        variances = NOISE_VARIANCE / (penalties[:, -width:] + seen @ np.square(factors))

        observed = means + ratings.per_film(errors) / np.maximum(counts, 1)
        # The square root of how far each film's observed mean can be trusted.
        trust = np.sqrt(counts * mean_worth / (counts + mean_worth))
        slopes = ridge(facts * trust[:, None], (observed - expected) * trust, FACT_PENALTY)

        departures = np.column_stack([means - expected - facts @ slopes, factors])
        steps = _film_steps(ratings.matrix(errors), latent, variances, departures, precision)
        solved = np.column_stack([means, factors]) + steps
        means, factors = solved[:, 0].copy(), solved[:, 1:]
        # Only variances are tracked, which holds once the factors are turned to be uncorrelated.
        turn = np.linalg.eigh(factors.T @ (factors * counts[:, None]))[1]
        factors = factors @ turn
        spread = np.square(latent @ turn) + variances @ np.square(turn)
        doubt = NOISE_VARIANCE / (precision[1:] + seen.T @ spread)
        # As with the known traits, the data may show that a factor varies more than was expected.
        learned = (1 - doubt * precision[1:] / NOISE_VARIANCE).sum(axis=0)
        found = np.square(factors).sum(axis=0) / (learned + 1)
        precision[1:] = NOISE_VARIANCE / np.maximum(found, FACTOR_VARIANCE)
    return means, all_traits()


def _film_steps(
    errors: csr_array, latent: Floats, variances: Floats, departures: Floats, precision: Floats
) -> Floats:
    """What each film's mean and factors must move by. `departures` are how far they are from the prior."""
    design = np.column_stack([np.ones(len(latent), np.float32), latent])
    size = design.shape[1]
    rows, columns = np.triu_indices(size)
    moments = np.column_stack([design[:, rows] * design[:, columns], variances])
    cell_of = np.empty((size, size), np.intp)
    cell_of[rows, columns] = cell_of[columns, rows] = np.arange(len(rows))
    by_film, steps = errors.T.tocsr(), np.empty_like(departures)
    for start in range(0, len(steps), FILMS_AT_ONCE):
        films = slice(start, start + FILMS_AT_ONCE)
        block = by_film[films]
        right = block @ design
        block.data[:] = 1
        sums = block @ moments
        diagonal = precision + np.pad(sums[:, len(rows) :], ((0, 0), (1, 0)))
        right -= diagonal * departures[films]
        steps[films] = solve_with_diagonal(sums.take(cell_of, 1), diagonal, right)
    return steps


def _stretched(stretch: Floats, tastes: Floats, evidence: Floats) -> Floats:
    """Widens the traits on which real users differ more than the prior expects (MacKay's update)."""
    learned = (evidence / (evidence + NOISE_VARIANCE)).sum(axis=0)
    variances = (np.square(tastes).sum(axis=0) + SPREAD_WORTH) / (learned + SPREAD_WORTH)
    return np.asarray(np.maximum(stretch * np.sqrt(variances), 1))


def _fit_tastes(ratings: Ratings, means: Floats, traits: Floats, penalties: Floats) -> tuple[Floats, Floats]:
    """Each user's taste, and the error that is left in each rating."""
    tastes, errors = np.empty_like(penalties), np.empty_like(ratings.stars)
    starts = ratings.starts()
    for users in _equally_active(np.diff(starts)):
        rows = starts[users, None] + np.arange(starts[users[0] + 1] - starts[users[0]])
        films = ratings.films[rows]
        features, targets = traits[films], ratings.stars[rows] - means[films]
        tastes[users] = ridge(features, targets, penalties[users])
        errors[rows] = targets - (features @ tastes[users, :, None])[..., 0]
    return tastes, errors


def _equally_active(lengths: NDArray[np.integer]) -> Iterator[NDArray[np.intp]]:
    """Groups of users with the same number of ratings, whose systems can be solved in one call."""
    order = np.argsort(lengths, kind="stable")
    for users in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        size = max(RATINGS_AT_ONCE // int(lengths[users[0]]), 1)
        for first in range(0, len(users), size):
            yield users[first : first + size]
