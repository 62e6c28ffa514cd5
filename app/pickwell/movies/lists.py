"""Lists of films for one viewer: scored, ordered and explained."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Self, cast, get_args

import numpy as np

from pickwell.core.ranking import Scores, rank
from pickwell.movies import reasons
from pickwell.movies.algebra import TINY, sum_rows
from pickwell.movies.filters import Eligible, Wanted
from pickwell.movies.model import PredictorName, RankerName
from pickwell.movies.ratings import Floats, History, Indices
from pickwell.movies.scorers.blend import Pool
from pickwell.movies.scorers.content_based import StatedProfile, Taste
from pickwell.movies.snapshot import Snapshot

STATED_TASTE_WEIGHT = 3.0
PICK_BONUS = 0.7
FEW_RATINGS, SHORT_LIST = 10, 50
CANDIDATES = 10_000
"""Of a much larger catalogue, only this many are scored: the most seen, and those with shared words."""
WORDS_PROMISE = 6.0
FEWEST_FANS = 2
"""With one fan, a list of what else was liked would be that person's profile."""
WORDS_LIKENESS, COMPANY_LIKENESS, POPULARITY_LIKENESS = 2.0, 1.0, 0.04
DIGITS = 4


@dataclass(frozen=True)
class Profile:
    history: History = field(default_factory=lambda: History.of([], []))
    taste: Taste = field(default_factory=Taste)
    excluded: Sequence[int] = ()
    """Seen and hidden films."""

    @classmethod
    def of_ratings(cls, snapshot: Snapshot, ratings: Mapping[str, float]) -> Self:
        positions = [snapshot.position(film_id, "ratings") for film_id in ratings]
        for film_id, rating in ratings.items():
            snapshot.scale.check(rating, f"ratings.{film_id}")
        stars = [snapshot.scale.stars(rating) for rating in ratings.values()]
        return cls(History.of(positions, stars), excluded=positions)


@dataclass(slots=True)
class Item:
    id: str
    title: str
    name: str
    year: int | None
    genres: tuple[str, ...]
    director: str
    actors: tuple[str, ...]
    score: float
    predicted_rating: float
    reason: str


@dataclass(frozen=True, slots=True)
class Page:
    items: list[Item]
    fallback: bool
    """The list is not what was asked for, for want of evidence. Each reason says what it is."""
    next_cursor: str | None
    ruled_out: int
    """Of an empty first page: how many films would be on it, but are seen, hidden or of an avoided genre."""


@dataclass(frozen=True)
class Lists:
    snapshot: Snapshot
    profile: Profile
    picks: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def _learned_taste(self) -> Floats:
        return self.snapshot.model.blend.signals.predictor.taste(self.profile.history)

    def top(self, wanted: Wanted, algorithm: RankerName = "auto") -> Page:
        model, history, taste = self.snapshot.model, self.profile.history, self.profile.taste
        if not len(history) and not (taste and algorithm == "content"):
            algorithm = "auto"
        fallback = not len(history) and not taste
        fit = StatedProfile(model.content).score(taste) if taste else None
        eligible = self._eligible(wanted)
        scores: Scores
        if algorithm == "auto":
            scores = model.blend.score_pool(history, self._learned_taste, self._pool(wanted, eligible, fit))
        else:
            scores = model.ranker(algorithm).score(history)
        if fit is not None:
            scores = scores + np.nan_to_num(fit) * (STATED_TASTE_WEIGHT if algorithm == "auto" else 1)
        if self.picks and algorithm == "auto":
            scores[list(self.picks)] += np.nanmax(scores) - np.nanmin(scores) + 1 if fallback else PICK_BONUS
        explain = partial(reasons.personal, self.snapshot, history, algorithm, fit, self.picks)
        predictor = cast(PredictorName, algorithm if algorithm in get_args(PredictorName) else "auto")
        return self._page(scores, eligible, explain, fallback, predictor)

    def _pool(self, wanted: Wanted, eligible: Eligible, fit: Floats | None) -> Pool:
        """The films that the default ranker has to score for this page."""
        signals, history = self.snapshot.model.blend.signals, self.profile.history
        # A few ratings do not lift a little seen film to the top of an unfiltered list.
        if (
            eligible.allowed is None
            and fit is None
            and len(history) <= FEW_RATINGS
            and wanted.n + len(eligible.excluded) <= SHORT_LIST
            and (not self.picks or signals.sessions.rows_of(np.array(list(self.picks)))[1].all())
        ):
            return signals.common_films
        if len(self.snapshot.films) <= 2 * CANDIDATES:
            return signals.all_films
        content = signals.content
        words = sum_rows(content.postings, *content.telling_terms_of(history.films, history.stars))
        promise = signals.popularity + WORDS_PROMISE / (words.max() + TINY) * words
        if fit is not None:
            promise += STATED_TASTE_WEIGHT * fit
        promise[list(self.picks)] = np.inf
        return signals.pool_with(eligible.best(promise, CANDIDATES))

    def similar(self, film: int, wanted: Wanted, *, fallback: bool = False) -> Page:
        model, content = self.snapshot.model, self.snapshot.model.content
        scores = (
            content.profile @ content.profile[film]
            + WORDS_LIKENESS
            * sum_rows(content.postings, content.telling_terms[film], content.telling_weights[film])
            + COMPANY_LIKENESS * model.real_fans.with_film(film)[1]
            + POPULARITY_LIKENESS * model.blend.signals.popularity
        )
        scores[film] = np.nan
        films = self.snapshot.films
        return self._page(
            scores,
            self._eligible(wanted),
            _each(lambda at: reasons.likeness(films[film], films[at])),
            fallback,
        )

    def also_liked(self, film: int, wanted: Wanted) -> Page:
        """Rests on real people only. Without enough of them, it falls back on similar films."""
        fans, cosines = self.snapshot.model.real_fans.with_film(film)
        cosines[fans < FEWEST_FANS] = cosines[film] = np.nan
        if np.isnan(cosines).all():
            return self.similar(film, wanted, fallback=True)
        liked = self.snapshot.films[film]
        return self._page(cosines, self._eligible(wanted), _each(lambda at: reasons.fans(liked, fans[at])))

    def editors_picks(self, wanted: Wanted) -> Page:
        scores = np.full(len(self.snapshot.films), np.nan, np.float32)
        scores[list(self.picks)] = np.arange(len(self.picks), 0, -1)
        return self._page(scores, self._eligible(wanted), _each(lambda at: reasons.pick(self.picks[at])))

    def predict(self, films: Sequence[int] | Indices, algorithm: PredictorName = "auto") -> list[float]:
        model, history, positions = self.snapshot.model, self.profile.history, np.asarray(films, np.intp)
        if algorithm == "auto" or not history.explicit.any():
            stars = model.blend.signals.predictor.for_taste(self._learned_taste, positions)
        else:
            stars = model.predictor(algorithm).predict(history, positions)
        return list(self.snapshot.scale.rating(stars).round(DIGITS).tolist())

    def _eligible(self, wanted: Wanted) -> Eligible:
        return Eligible.of(self.snapshot, wanted, self.profile.excluded)

    def _page(
        self,
        scores: Scores,
        eligible: Eligible,
        explain: Callable[[Indices], list[str]],
        fallback: bool = False,
        predictor: PredictorName = "auto",
    ) -> Page:
        snapshot, shown_scores = self.snapshot, scores
        if avoided := self.profile.taste.avoided_genres:
            shown_scores = np.where(snapshot.model.content.share_of_genres(avoided) > 0, np.nan, scores)
        ranked = eligible.best(shown_scores, eligible.n + 1)
        ruled_out = 0 if len(ranked) or eligible.shown else len(rank(scores, allowed=eligible.allowed))
        best = ranked[: eligible.n]
        positions = best.tolist()
        films = [snapshot.films[at] for at in positions]
        rounded = scores[best].astype(float).round(6).tolist()
        items = [
            Item(
                film.id,
                film.title,
                film.name,
                film.year,
                film.genres,
                film.director,
                film.actors,
                score,
                rating,
                reason,
            )
            for film, score, rating, reason in zip(
                films, rounded, self.predict(best, predictor), explain(best), strict=True
            )
        ]
        cursor = eligible.cursor_after([snapshot.keys[at] for at in positions])
        return Page(items, fallback, cursor if len(ranked) > len(best) else None, ruled_out)


def _each(reason: Callable[[int], str]) -> Callable[[Indices], list[str]]:
    return lambda films: list(map(reason, films.tolist()))
