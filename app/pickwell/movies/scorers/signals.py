"""The evidence that a viewer will see and like each film, one row for each kind."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from pickwell.core.fading import artificial_share
from pickwell.core.ranking import rank
from pickwell.movies.algebra import TINY
from pickwell.movies.content import Content
from pickwell.movies.genesis.informed import FILMS_SEEN, Prior
from pickwell.movies.kernels import project_on_three, sum_rows
from pickwell.movies.ratings import Floats, History, Indices, Ratings
from pickwell.movies.scale import LIKED_STARS, MIDDLE_STARS
from pickwell.movies.scorers.audiences import Audiences
from pickwell.movies.scorers.predictor import EVERY_FILM, Selection
from pickwell.movies.scorers.rating_model import RatingModel
from pickwell.movies.scorers.sessions import Sessions

NAMES = (
    "sharp_ease",
    "smooth_ease",
    "lookalikes",
    "session_ease",
    "words",
    "genres",
    "era",
    "too_recent",
    "taste",
    "mainstream",
    "generosity",
    "disliked_words",
    "popularity",
    "mean_rating",
    "quality",
)
PRIOR_WORTH = 20
"""How many real viewers the prior counts as."""
COMMON_FILMS = 1600
EASE_PENALTIES = (150, 2000)
FLOORS = np.array([[0.1], [0.03], [0.02], [0.1]], np.float32)
"""The first signals enter as logarithms, so no evidence must count as a little."""
LEADERS = 30
YEAR_BLUR = 3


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
        return cls(
            content,
            RatingModel.informed(real, prior),
            audiences,
            audiences.ease_gains(),
            Sessions.fit(everyone, interest, weights, rank(audience, COMMON_FILMS)),
            popularity - shares @ popularity,
            prior.stars,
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
        self._company(rows[:5], pool, films, interest)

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

    def _company(self, rows: Floats, pool: Pool, films: Indices, interest: Floats) -> None:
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
            np.stack([self.popularity[films], self.predictor.means[films], self.quality[films]]),
        )


def _interest(stars: Floats) -> Floats:
    """Even a disliked film tells what someone watches, so its weight is small but positive."""
    return np.asarray((stars / LIKED_STARS) ** 1.5, np.float32)
