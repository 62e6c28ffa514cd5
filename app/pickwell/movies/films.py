"""A film: its names, and what is known about it before anybody here has rated it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

FIRST_YEAR, LAST_YEAR = 1800, 2200
OVERALL_LIST = "top"
VOTES_AT_FAME_ZERO = 150
_ARTICLES = "The|A|An|La|Le|Les|L'|Il|El|Los|Las|Der|Die|Das|Det|De|Den|Un|Une|Una"
_ARTICLE_LAST = re.compile(rf"(.+), ({_ARTICLES})")
_YEAR_LAST = re.compile(r"\s?\((\d{4})(?:[-–]\d{0,4})?\)$")
_OTHER_TITLE_LAST = re.compile(r"(?<=\S) \((?:a\.k\.a\.? ?)?([^()]+)\)$")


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
    actors: tuple[str, ...] = ()
    """The leading ones first."""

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


def split_year(title: str) -> tuple[str, int | None]:
    """Takes the year from a title such as `Heat (1995)`."""
    found = _YEAR_LAST.search(title)
    return (title[: found.start()].strip(), int(found[1])) if found and found.start() else (title, None)


def spellings(title: str) -> list[str]:
    """The title as people say it, then any others that MovieLens has put in brackets behind it."""
    others: list[str] = []
    while found := _OTHER_TITLE_LAST.search(title):
        title, others = title[: found.start()], [found[1], *others]
    return [_article_first(spelling) for spelling in (title, *others)]


def named(title: str, year: int | None) -> tuple[list[str], int | None]:
    """A film's names and year. A title that ends in its year is taken to be in MovieLens's style."""
    bare, year_in_title = split_year(title)
    return spellings(bare) if year_in_title else [_article_first(title)], year or year_in_title


def _article_first(title: str) -> str:
    found = _ARTICLE_LAST.fullmatch(title)
    return f"{found[2]} {found[1]}".replace("L' ", "L'") if found else title
