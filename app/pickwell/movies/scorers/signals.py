"""The evidence that a viewer will see and like each film, one row for each kind."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pickwell.genesis.movies.informed import FILMS_SEEN, Prior
from pickwell.movies.algebra import TINY, sum_rows
from pickwell.movies.content import Content
from pickwell.movies.ratings import Floats, History, Indices, Ratings
from pickwell.movies.scale import LIKED_STARS
from pickwell.movies.scorers.ease import Ease
from pickwell.movies.scorers.lookalikes import Lookalikes
from pickwell.movies.scorers.rating_model import RatingModel
from pickwell.movies.scorers.sessions import Sessions
from pickwell.recommend.fading import artificial_share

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
    "popularity",
    "mean_rating",
    "quality",
)
PRIOR_WORTH = 20
"""How many real viewers the prior counts as."""
EASE_PENALTIES = (150, 2000)
FLOORS = np.array([[0.1], [0.03], [0.02], [0.1]], np.float32)
"""The first signals enter as logarithms, so no evidence must count as a little."""
LEADERS = 30
YEAR_BLUR = 3


@dataclass(frozen=True)
class Signals:
    content: Content
    predictor: RatingModel
    ease: Ease
    lookalikes: Lookalikes
    sessions: Sessions
    popularity: Floats
    """The logarithm of the audience, real and expected."""
    quality: Floats
    usual_genres: Floats
    year_slots: Indices
    year_lift: Floats
    """Years by years: how much a film of one year suggests films of the other."""

    @classmethod
    def fit(cls, real: Ratings, artificial: Ratings, content: Content, prior: Prior) -> Self:
        everyone = real.followed_by(artificial)
        together = PRIOR_WORTH * artificial_share(float(real.user_count), PRIOR_WORTH)
        weights = np.ones(everyone.user_count, np.float32)
        weights[real.user_count :] = together / max(artificial.user_count, 1)
        # A row's weight enters EASE squared.
        valued = everyone.matrix(_interest(everyone.stars) * np.sqrt(weights)[everyone.users])
        audience = real.per_film() + PRIOR_WORTH * FILMS_SEEN * np.exp(prior.fame)
        shares = audience / audience.sum()
        popularity = np.log(audience + 0.5)
        years, slots = np.unique(content.years, return_inverse=True)
        blur = np.exp(-np.abs(years[:, None] - years) / YEAR_BLUR)
        return cls(
            content,
            RatingModel.informed(real, prior),
            Ease.fit(valued, EASE_PENALTIES),
            Lookalikes.fit(everyone, weights, shares),
            Sessions.fit(everyone, weights),
            popularity - shares @ popularity,
            prior.stars,
            shares @ content.genres,
            slots.astype(np.int32),
            (blur / (np.bincount(slots, shares) @ blur + 1e-4)).astype(np.float32),
        )

    def of(self, history: History) -> Floats:
        """A row for each of `NAMES`, and a column for each film."""
        rows = np.zeros((len(NAMES), len(self.quality)), np.float32)
        rows[-3:] = self.popularity, self.predictor.means, self.quality
        if not len(history):
            return rows
        content, films, interest = self.content, history.films, _interest(history.stars)
        rows[:2] = self.ease.scores(films, interest)
        rows[2] = self.lookalikes.votes(films, np.minimum(interest * 1.5, 1))
        rows[3] = self.sessions.regress(films, interest)
        rows[4] = content.match_films(films, interest)
        _relative_to_leaders(rows[:5], films)
        np.log(rows[: len(FLOORS)] + FLOORS, out=rows[: len(FLOORS)])
        np.minimum(rows[4], 2, out=rows[4])

        genres = sum_rows(content.genres, films, interest) - interest.sum() * self.usual_genres
        rows[5] = content.genres @ (genres / (len(films) + 5))
        slots = self.year_slots[films]
        rows[6] = np.log((self.year_lift[slots].sum(axis=0) + 3) / (len(films) + 3)).take(self.year_slots)
        rows[7] = np.log1p(np.maximum(content.years - content.years[films].max(), 0).astype(np.float32))
        taste = self.predictor.taste(history)
        rows[8] = self.predictor.traits @ taste
        rows[9] = self.popularity * (self.popularity[films].sum() / (len(films) + 1))
        # Whoever rates everything highly also likes lesser films.
        rows[10] = self.predictor.means * taste[0]
        return rows


def _interest(stars: Floats) -> Floats:
    """Even a disliked film tells what someone watches, so its weight is small but positive."""
    return np.asarray((stars / LIKED_STARS) ** 1.5, np.float32)


def _relative_to_leaders(rows: Floats, seen: Indices) -> None:
    """Scales each row so that its best unseen films average one, whatever the history's length."""
    rows[:, seen] = 0
    np.maximum(rows, 0, out=rows)
    count = min(LEADERS, rows.shape[1])
    rows /= np.partition(rows, -count, axis=1)[:, -count:].mean(axis=1, keepdims=True) + TINY
