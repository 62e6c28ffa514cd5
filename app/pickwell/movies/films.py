"""A film, and what is known about it before anybody here has rated it."""

from dataclasses import dataclass, field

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


def votes_for_fame(fame: float) -> float:
    """Fame runs from 1 to 10, and each step doubles the audience."""
    return float(VOTES_AT_FAME_ZERO * 2**fame)
