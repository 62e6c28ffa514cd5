"""The informed prior, the default model of film viewers: built from outside averages, votes and content."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pickwell.movies.algebra import ridge
from pickwell.movies.content import Content
from pickwell.movies.films import Film
from pickwell.movies.ratings import Floats, Ratings
from pickwell.movies.scale import HIGHEST_STARS, LOWEST_STARS

USUAL_AVERAGE = 6.4
USUAL_STARS = 3.5
STARS_PER_POINT = 0.38
DOUBTED_VOTES = 30
FEW_VOTES = 50
IMPUTATION_PENALTY = 3.0
NOISE_VARIANCE = 0.62
"""Of a rating, in stars, once the film and the viewer's taste are known."""

# How far, in stars, viewers differ in their liking for one unit of each trait.
GENEROSITY_SPREAD = 0.45
QUALITY_SPREAD = 0.11
FAME_SPREAD = 0.04
GENRE_SPREAD = 0.2
ERA_SPREAD = 0.13
TOPIC_SPREAD = 0.22

FILMS_SEEN = 40
FILMS_HEARD_OF = 400
FAVOURITES = 2
PULL_OF_FAVOURITES = 9.0
STARS_FOR_LIKENESS = 1.2
VIEWERS_AT_ONCE = 100


@dataclass(frozen=True)
class Prior:
    """Every array has a row for each film."""

    stars: Floats
    """What an average viewer is expected to give."""
    fame: Floats
    """The logarithm of the film's share of all viewings."""
    traits: Floats
    """A viewer's taste is a standard normal weight for each column."""
    facts: Floats
    """What may explain how real viewers depart from `stars`."""

    @classmethod
    def of(cls, films: Sequence[Film], content: Content) -> Self:
        averages = np.array([film.average for film in films], float)
        votes = np.array([film.votes for film in films], float)
        listed = np.array([bool(film.ranks) for film in films], float)
        told = np.log1p([len(film.plot) / 100 for film in films])
        genres = _centred(content.main_genres)
        eras = _centred(content.eras)
        known = np.column_stack([listed, _centred(told), genres, eras, content.topics])

        trust = np.nan_to_num(votes / (votes + DOUBTED_VOTES), nan=1)
        quality = _filled_in(averages - USUAL_AVERAGE, trust, known)
        fame = _filled_in(np.log(votes + FEW_VOTES), np.ones(len(films)), known)
        traits = [
            np.full(len(films), GENEROSITY_SPREAD),
            _centred(quality) * QUALITY_SPREAD,
            _centred(fame) * FAME_SPREAD,
            genres * GENRE_SPREAD,
            eras * ERA_SPREAD,
            content.topics * TOPIC_SPREAD,
        ]
        return cls(
            (USUAL_STARS + STARS_PER_POINT * quality).astype(np.float32),
            (fame - np.log(np.exp(fame).sum())).astype(np.float32),
            np.column_stack(traits).astype(np.float32),
            np.column_stack([quality, _centred(fame) / 2, np.isnan(averages), known]).astype(np.float32),
        )

    def rate_everything(self, count: int, random: np.random.Generator) -> Floats:
        """The stars that each of `count` artificial viewers would give to every film."""
        tastes = random.standard_normal((count, self.traits.shape[1]), np.float32)
        return np.asarray(np.clip(self.stars + tastes @ self.traits.T, LOWEST_STARS, HIGHEST_STARS))

    def sample(self, content: Content, count: int, random: np.random.Generator) -> Ratings:
        """Artificial viewers who have seen famous films that are like their few favourites."""
        film_count = len(self.stars)
        batches = [
            self._sample_batch(content, first, min(VIEWERS_AT_ONCE, count - first), random)
            for first in range(0, count, VIEWERS_AT_ONCE)
        ]
        if not batches:
            return Ratings.of([], [], [], film_count)
        users, films, stars = (np.concatenate(column) for column in zip(*batches, strict=True))
        once = np.unique(users * film_count + films, return_index=True)[1]
        return Ratings.of(users[once], films[once], stars[once], film_count)

    def _sample_batch(
        self, content: Content, first: int, count: int, random: np.random.Generator
    ) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
        # Choosing among the films heard of keeps the cost per viewer the same for any catalogue.
        chances = np.exp(self.fame.astype(float))
        heard_of = random.choice(len(chances), (count, FILMS_HEARD_OF), p=chances / chances.sum())
        favourites = content.profile[heard_of[:, :FAVOURITES]]
        heard_of.sort(axis=1)
        likeness = (content.profile[heard_of] @ favourites.swapaxes(1, 2)).max(axis=2)
        appeal = PULL_OF_FAVOURITES * likeness + random.gumbel(size=likeness.shape)
        # Hearing of a film twice is no second chance, so in a small catalogue taste outweighs fame.
        appeal[:, 1:][np.diff(heard_of) == 0] = -np.inf
        seen = np.argsort(-appeal, axis=1)[:, :FILMS_SEEN]
        films, likeness = (np.take_along_axis(table, seen, axis=1) for table in (heard_of, likeness))
        tastes = random.standard_normal((count, self.traits.shape[1], 1), np.float32)
        stars = (
            self.stars[films]
            + (self.traits[films] @ tastes)[..., 0]
            + STARS_FOR_LIKENESS * (likeness - likeness.mean())
            + random.normal(0, NOISE_VARIANCE**0.5, films.shape)
        )
        users = np.repeat(np.arange(first, first + count), FILMS_SEEN)
        return users, films.ravel(), np.clip(stars, LOWEST_STARS, HIGHEST_STARS).ravel()


def _centred(values: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.asarray(values - values.mean(axis=0))


def _filled_in(
    values: NDArray[np.floating], trust: NDArray[np.floating], known: NDArray[np.floating]
) -> NDArray[np.floating]:
    """Moves doubtful values towards, and replaces missing ones by, a regression on what is known."""
    given = ~np.isnan(values)
    if not given.any():
        return np.zeros(len(values))
    mean, centred = values[given].mean(), known - known[given].mean(axis=0)
    expected = mean + centred @ ridge(centred[given], values[given] - mean, IMPUTATION_PENALTY)
    return np.asarray(np.where(given, expected + trust * (values - expected), expected))
