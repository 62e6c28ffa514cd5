"""The default ranker: signals that a viewer will see and like each film, and their weighted sum.

It orders films; it does not predict ratings.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from pickwell.core.ranking import artificial_share, rank
from pickwell.movies.algebra import TINY, project_on_three, sum_rows
from pickwell.movies.content import Content
from pickwell.movies.genesis.informed import FILMS_SEEN, Prior
from pickwell.movies.ratings import EVERY_FILM, Floats, History, Indices, Ratings, Selection
from pickwell.movies.scale import LIKED_STARS, MIDDLE_STARS
from pickwell.movies.scorers.audiences import Audiences
from pickwell.movies.scorers.rating_model import RatingModel
from pickwell.movies.scorers.sessions import Sessions
from pickwell.movies.scorers.trend import present_year, recent_likes

# Each signal has six weights, which `SignalBlend._weights` mixes. In order: for a viewer who likes nothing;
# for a short history; for a long one; added while real users are few; and for a short and a long history
# where ratings are dated. `python -m benchmarks.movie_weights` fits those for short and long histories.
WEIGHTS = {
    "sharp_ease": (0, -0.2, 0.39, 0, -0.1, 0.2),
    "smooth_ease": (0, 0.52, 0.03, 0, 0.23, 0.09),
    "lookalikes": (0, 0.66, -0.04, 0, 0.02, -0.03),
    "session_ease": (0, 0.26, 2.07, 0, 0.09, 0.66),
    "words": (0, 0.15, 0.53, 0.2, 0.3, 0.93),
    "genres": (0, 1.55, 2.01, 1.0, 1.97, 2.72),
    "era": (0, 0.13, 0.17, 0.6, 0.2, 0.52),
    "too_recent": (0, -0.09, -1.34, -0.15, 0.2, 1.18),
    "taste": (4, 0.62, 0.54, 0.5, 1.43, 1.41),
    "mainstream": (0, 0.08, 0.21, 0, 0.08, 0.5),
    "generosity": (0, -0.25, -0.17, 0, -0.54, 0.62),
    # Not fitted. It costs no accuracy, and keeps the sequel of a hated film off the list.
    "disliked_words": (-2, -2, 0, 0, -2, 0),
    "popularity": (1, -0.01, -0.53, 0, -0.02, -0.39),
    "mean_rating": (1.5, 0.22, 0.06, 0, 0.37, 0.83),
    "quality": (0, 0.21, 0.16, 0, 0.57, 0.42),
    "liked_now": (0, 0, 0, 0, 0.32, 0.25),
    "liked_lately": (0, 0, 0, 0, 0.35, 0.41),
    "age": (0, 0, 0, 0, -0.18, -0.54),
}
NAMES = tuple(WEIGHTS)
_SETS = np.array(list(WEIGHTS.values()), np.float32)
SHORT_HISTORY = 5
HALF_LONG = 5
"""This many films beyond a short history, the weights are halfway to those of a long one."""
PRIOR_WORTH = 20
"""How many real viewers the prior counts as."""
COMMON_FILMS = 1600
EASE_PENALTIES = (150, 2000)
FLOORS = np.array([[0.1], [0.03], [0.02], [0.1]], np.float32)
"""The first signals enter as logarithms, so no evidence must count as a little."""
LEADERS = 30
YEAR_BLUR = 3
TREND_HALF_LIVES = (0.04, 0.3)
OLD_FILM_YEARS = 30
RISING_WORTH = 10
"""In choosing the common films, a fresh like counts as this many viewings."""


@dataclass(frozen=True)
class Pool:
    """The films to be scored, with what the signals need of them laid out side by side."""

    films: Selection
    common: Selection
    """Which of them are the common films. Every pool holds those."""
    coordinates: Floats
    ease_gains: Floats
    postings: csr_array
    posted: Selection
    """The pool's columns of `postings`."""
    genres: Floats
    year_slots: Indices
    traits: Floats
    fixed: Floats


@dataclass(frozen=True)
class Signals:
    content: Content
    predictor: RatingModel
    audiences: Audiences
    ease_gains: Floats
    sessions: Sessions
    popularity: Floats
    """The logarithm of the audience, real and expected, over that of a usual viewing."""
    quality: Floats
    timing: Floats
    """A row for each of the last three signals."""
    usual_genres: Floats
    years: Floats
    year_slots: Indices
    year_lift: Floats
    """Years by years: how much a film of one year suggests films of the other."""

    @classmethod
    def fit(cls, real: Ratings, artificial: Ratings, content: Content, prior: Prior) -> Self:
        everyone = real.followed_by(artificial)
        together = PRIOR_WORTH * artificial_share(float(real.user_count), PRIOR_WORTH)
        weights = np.ones(everyone.user_count, np.float32)
        weights[real.user_count :] = together / max(artificial.user_count, 1)
        audience = real.per_film() + PRIOR_WORTH * FILMS_SEEN * np.exp(prior.fame)
        shares = audience / audience.sum()
        popularity = np.log(audience + 0.5)
        interest = _interest(everyone.stars)
        audiences = Audiences.fit(everyone, interest, weights, shares, EASE_PENALTIES)
        years, slots = np.unique(content.years, return_inverse=True)
        blur = np.exp(-np.abs(years[:, None] - years) / YEAR_BLUR)
        now, lately = (recent_likes(real, half_life) for half_life in TREND_HALF_LIVES)
        ages = np.maximum(present_year(real) - content.years, 0)
        return cls(
            content,
            RatingModel.informed(real, prior),
            audiences,
            audiences.ease_gains(),
            Sessions.fit(everyone, interest, weights, rank(audience + RISING_WORTH * now, COMMON_FILMS)),
            popularity - shares @ popularity,
            prior.stars,
            np.log([now + 0.5, lately + 0.5, ages + 1], dtype=np.float32),
            shares @ content.main_genres,
            years.astype(np.float32),
            slots,
            (blur / (np.bincount(slots, shares) @ blur + 1e-4)).astype(np.float32),
        )

    def of(self, history: History, taste: Floats, pool: Pool) -> Floats:
        """A row for each of `NAMES`, and a column for each film of the pool. `taste` is the predictor's."""
        rows = np.zeros((len(NAMES), len(pool.year_slots)), np.float32)
        rows[-len(pool.fixed) :] = pool.fixed
        films, count = history.films, len(history)
        if not count:
            return rows
        interest = _interest(history.stars)
        self._similarity_signals(rows[:5], pool, films, interest)

        genres = interest @ (self.content.main_genres.take(films, 0) - self.usual_genres) / (count + 5)
        np.dot(pool.genres, genres, rows[5])
        slots = self.year_slots[films]
        rows[6] = np.log((self.year_lift.take(slots, 0).sum(0) + 3) / (count + 3))[pool.year_slots]
        rows[7] = np.log1p(np.maximum(self.years - self.years[slots.max()], 0))[pool.year_slots]
        np.dot(pool.traits, taste, rows[8])
        rows[9] = pool.fixed[0] * (self.popularity[films].sum() / (count + 1))
        # Whoever rates everything highly also likes lesser films.
        rows[10] = pool.fixed[1] * taste[0]
        if history.stars.min() < MIDDLE_STARS:
            np.maximum(self._shared_words(pool, films, MIDDLE_STARS - history.stars), 0, out=rows[11])
        return rows

    def _similarity_signals(self, rows: Floats, pool: Pool, films: Indices, interest: Floats) -> None:
        """Fills in the first five signals, each relative to its leading unseen common films."""
        lookalikes = self.audiences.lookalikes(films, np.minimum(interest * 1.5, 1))
        directions = np.concatenate(
            [self.audiences.ease(films, interest), lookalikes[None]], dtype=np.float32
        )
        project_on_three(pool.coordinates, directions, rows)
        rows[:2] *= pool.ease_gains
        seen, found = self.sessions.rows_of(films)
        rows[3, pool.common] = interest[found] @ self.sessions.regression.take(seen, 0)
        rows[4] = self._shared_words(pool, films, interest)
        np.maximum(rows, 0, out=rows)
        leaders = rows[:, pool.common].copy()
        leaders[:, seen] = 0
        count = min(LEADERS, leaders.shape[1])
        leaders.partition(-count)
        rows *= count / (leaders[:, -count:].sum(1, keepdims=True) + count * TINY**0.5)
        rows[:4] += FLOORS
        np.log(rows[:4], out=rows[:4])
        np.minimum(rows[4], 2, out=rows[4])

    def _shared_words(self, pool: Pool, films: Indices, weights: Floats) -> Floats:
        return sum_rows(pool.postings, *self.content.telling_terms_of(films, weights))[pool.posted]

    @cached_property
    def all_films(self) -> Pool:
        return self._pool(EVERY_FILM, self.sessions.common, self.content.postings, EVERY_FILM)

    @cached_property
    def common_films(self) -> Pool:
        common = self.sessions.common
        return self._pool(common, EVERY_FILM, self.content.terms[common].T.tocsr(), EVERY_FILM)

    def pool_with(self, films: Indices) -> Pool:
        common = self.sessions.common
        chosen = np.concatenate([common, np.sort(films[~self.sessions.rows_of(films)[1]])])
        return self._pool(chosen, slice(len(common)), self.content.postings, chosen)

    def _pool(self, films: Selection, common: Selection, postings: csr_array, posted: Selection) -> Pool:
        return Pool(
            films,
            common,
            self.audiences.coordinates[films],
            np.ascontiguousarray(self.ease_gains[:, films]),
            postings,
            posted,
            self.content.main_genres[films],
            self.year_slots[films],
            self.predictor.traits[films],
            np.vstack(
                [
                    self.popularity[films],
                    self.predictor.means[films],
                    self.quality[films],
                    self.timing[:, films],
                ]
            ),
        )


def _interest(stars: Floats) -> Floats:
    """Even a disliked film tells what someone watches, so its weight is small but positive."""
    return np.asarray((stars / LIKED_STARS) ** 1.5, np.float32)


@dataclass(frozen=True)
class SignalBlend:
    signals: Signals
    artificial_share: float
    dated_share: float
    """Of the real ratings. At zero, time plays no part in the weights."""

    def score(self, history: History) -> Floats:
        """The logarithm, up to a constant, of the chance that a film is the next one to be liked."""
        return self.score_pool(history, self.signals.predictor.taste(history), self.signals.all_films)

    def score_pool(self, history: History, taste: Floats, pool: Pool) -> Floats:
        """As `score`, with NaN for the films outside the pool."""
        scores = np.full(len(self.signals.quality), np.nan, np.float32)
        scores[pool.films] = self._weights(history) @ self.signals.of(history, taste, pool)
        return scores

    def _weights(self, history: History) -> Floats:
        # Someone who has only disliked films must not be offered more of their kind.
        fond = min(max(float(history.stars.max(initial=0)) - MIDDLE_STARS + 1, 0), 1)
        beyond = max(len(history) - SHORT_HISTORY, 0)
        long = beyond / (beyond + HALF_LONG)
        timely = self.dated_share * (1 - self.artificial_share) * self._recency(history)
        short, long, undated = fond * (1 - long), fond * long, 1 - timely
        few = fond * self.artificial_share
        mix = np.array(
            [1 - fond, short * undated, long * undated, few, short * timely, long * timely], np.float32
        )
        return np.asarray(_SETS @ mix)

    def _recency(self, history: History) -> float:
        """Near 0 for a history of old films, whose viewer the dated weights would send to today's hits."""
        if not self.dated_share or not len(history):
            return 0
        usual_age = float(np.expm1(self.signals.timing[-1, history.films]).mean())
        return 1 / (1 + (usual_age / OLD_FILM_YEARS) ** 4)
