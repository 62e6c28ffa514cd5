"""A film, and what is known about it before anybody here has rated it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

FIRST_YEAR, LAST_YEAR = 1800, 2200
OVERALL_LIST = "top"
VOTES_AT_FAME_ZERO = 150


@dataclass(frozen=True, slots=True)
class Film:
    id: str
    title: str
    """As the file spelt it: `Matrix, The (1999)`."""
    name: str
    """As people say it: `The Matrix`."""
    year: int | None = None
    genres: tuple[str, ...] = ()
    director: str = ""
    plot: str = ""
    average: float | None = None
    """Its mean rating elsewhere, from 1 to 10."""
    votes: float | None = None
    """How many people rated it there, which stands for its fame."""
    ranks: dict[str, int] = field(default_factory=dict)
    """Its place, from 1, in each named list of the best films."""
    other_titles: tuple[str, ...] = ()
    imdb_id: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.other_titles


def with_genres_alike(films: Sequence[Film], others: Sequence[Film] = ()) -> list[Film]:
    """Each genre once, in the letter case that it first has among the others, or else among these."""
    usual: dict[str, str] = {}
    spelt = {
        genres: tuple(dict.fromkeys(usual.setdefault(genre.casefold(), genre) for genre in genres))
        for genres in dict.fromkeys(film.genres for film in (*others, *films))
    }
    return [
        film if spelt[film.genres] == film.genres else replace(film, genres=spelt[film.genres])
        for film in films
    ]


def votes_for_fame(fame: float) -> float:
    """Fame runs from 0 to 10, and each step doubles the audience."""
    return float(VOTES_AT_FAME_ZERO * 2**fame)
