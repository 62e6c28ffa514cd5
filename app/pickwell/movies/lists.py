"""Lists of films for one viewer: scored, filtered, paged and explained."""

import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pickwell.errors import InvalidInputError
from pickwell.movies import reasons
from pickwell.movies.algebra import sum_rows
from pickwell.movies.films import Film
from pickwell.movies.model import PredictorName, RankerName
from pickwell.movies.ratings import History, Mask
from pickwell.movies.scorers.content_based import StatedProfile, Taste
from pickwell.movies.snapshot import Snapshot
from pickwell.recommend.ranking import rank
from pickwell.recommend.scorer import Scores

STATED_TASTE_WEIGHT = 3.0
PICK_BONUS = 0.7
FEW_RATINGS, SHORT_LIST = 10, 50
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
        stars = snapshot.scale.stars(np.array(list(ratings.values())))
        return cls(History.of(positions, stars), excluded=positions)


@dataclass(frozen=True, slots=True)
class Wanted:
    """Which films may be listed, and how many."""

    n: int = 10
    genres: tuple[str, ...] = ()
    year_from: int | None = None
    year_to: int | None = None
    keywords: str = ""
    cursor: str | None = None


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    title: str
    name: str
    year: int | None
    genres: tuple[str, ...]
    director: str
    score: float
    predicted_rating: float
    reason: str


@dataclass(frozen=True, slots=True)
class Page:
    items: list[Item]
    fallback: bool
    """The list is not what was asked for, for want of evidence. Each reason says what it is."""
    next_cursor: str | None


@dataclass(frozen=True)
class Lists:
    snapshot: Snapshot
    profile: Profile
    picks: Mapping[int, str] = field(default_factory=dict)

    def top(self, wanted: Wanted, algorithm: RankerName = "auto") -> Page:
        model, history, taste = self.snapshot.model, self.profile.history, self.profile.taste
        if not len(history) and not (taste and algorithm == "content"):
            algorithm = "auto"
        quick = algorithm == "auto" and self._common_films_suffice(wanted)
        scores = model.blend.score_common(history) if quick else model.ranker(algorithm).score(history)
        fallback = not len(history) and not taste
        fit = StatedProfile(model.content).score(taste) if taste else None
        if fit is not None:
            scores = scores + fit * (STATED_TASTE_WEIGHT if algorithm == "auto" else 1)
        if self.picks and algorithm == "auto":
            scores[list(self.picks)] += np.nanmax(scores) - np.nanmin(scores) + 1 if fallback else PICK_BONUS

        def explain(films: NDArray[np.int32]) -> list[str]:
            return reasons.personal(self.snapshot, history, films, algorithm, fit, self.picks)

        return self._page(scores, wanted, explain, fallback)

    def _common_films_suffice(self, wanted: Wanted) -> bool:
        """A few ratings do not lift a little seen film to the top of an unfiltered list."""
        profile, sessions = self.profile, self.snapshot.model.blend.signals.sessions
        return (
            wanted == Wanted(wanted.n)
            and not profile.taste
            and len(profile.history) <= FEW_RATINGS
            and wanted.n + len(profile.excluded) <= SHORT_LIST
            and (not self.picks or bool(sessions.rows_of(np.array(list(self.picks)))[1].all()))
        )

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
            scores, wanted, lambda found: [reasons.likeness(films[film], films[at]) for at in found], fallback
        )

    def also_liked(self, film: int, wanted: Wanted) -> Page:
        """Rests on real people only. Without enough of them, it falls back on similar films."""
        fans, cosines = self.snapshot.model.real_fans.with_film(film)
        cosines[fans < FEWEST_FANS] = cosines[film] = np.nan
        if np.isnan(cosines).all():
            return self.similar(film, wanted, fallback=True)
        liked = self.snapshot.films[film]
        return self._page(
            cosines, wanted, lambda found: [reasons.fans(liked, fans[at]) for at in found], False
        )

    def editors_picks(self, wanted: Wanted) -> Page:
        scores = np.full(len(self.snapshot.films), np.nan, np.float32)
        scores[list(self.picks)] = np.arange(len(self.picks), 0, -1)
        return self._page(scores, wanted, lambda found: [reasons.pick(self.picks[at]) for at in found], False)

    def predict(self, films: Sequence[int], algorithm: PredictorName = "auto") -> list[float]:
        predictor = self.snapshot.model.predictor(
            algorithm if self.profile.history.explicit.any() else "auto"
        )
        stars = predictor.predict(self.profile.history, np.array(films, np.int32))
        return list(self.snapshot.scale.rating(stars).round(DIGITS).tolist())

    def _page(
        self,
        scores: Scores,
        wanted: Wanted,
        explain: Callable[[NDArray[np.int32]], list[str]],
        fallback: bool,
    ) -> Page:
        snapshot, earlier = self.snapshot, _keys_in(wanted.cursor)
        shown = [snapshot.by_key[key] for key in earlier if key in snapshot.by_key]
        excluded = [*self.profile.excluded, *shown]
        ranked = rank(scores, wanted.n + 1, exclude=excluded, allowed=self._allowed(wanted))
        films = ranked[: wanted.n].astype(np.int32)
        positions = films.tolist()
        details = zip(positions, scores[films].tolist(), self.predict(positions), explain(films), strict=True)
        items = [_item(snapshot.films[at], score, rating, reason) for at, score, rating, reason in details]
        keys = [*earlier, *(snapshot.keys[at] for at in positions)]
        return Page(items, fallback, _cursor_of(keys) if len(ranked) > wanted.n else None)

    def _allowed(self, wanted: Wanted) -> Mask | None:
        snapshot, content = self.snapshot, self.snapshot.model.content
        tests: list[Mask] = []
        if wanted.genres:
            tests.append(content.share_of_genres(snapshot.genres(wanted.genres, "genres")) > 0)
        if wanted.year_from is not None:
            tests.append(content.dated & (content.years >= wanted.year_from))
        if wanted.year_to is not None:
            tests.append(content.dated & (content.years <= wanted.year_to))
        if wanted.keywords.strip():
            tests.append(content.with_all_words(wanted.keywords))
            # A title may be half typed, or all stop words.
            tests[-1][list(snapshot.titles.typed(wanted.keywords))] = True
        return np.logical_and.reduce(tests) if tests else None


def _item(film: Film, score: float, rating: float, reason: str) -> Item:
    return Item(
        film.id, film.title, film.name, film.year, film.genres, film.director, round(score, 6), rating, reason
    )


def _cursor_of(keys: Sequence[int]) -> str:
    """A cursor names the films shown so far, so that none comes twice even if the order changes meanwhile."""
    return base64.urlsafe_b64encode(np.array(keys, "<u4").tobytes()).decode()


def _keys_in(cursor: str | None) -> list[int]:
    try:
        return list(np.frombuffer(base64.b64decode(cursor or "", b"-_", validate=True), "<u4").tolist())
    except ValueError:
        raise InvalidInputError("Send the cursor just as the last page gave it.", field="cursor") from None
