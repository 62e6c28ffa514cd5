"""What the film routes accept."""

from typing import Annotated, Any

from fastapi import Path, Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from pickwell.base import limits
from pickwell.movies.films import FIRST_YEAR, LAST_YEAR
from pickwell.movies.filters import Wanted
from pickwell.movies.scorers.content_based import Taste

EXAMPLE_FILM = "alien-1979"
EXAMPLE_RATINGS: dict[str, Any] = {EXAMPLE_FILM: 5, "the-matrix-1999": 4.5, "notting-hill-1999": 2}

FilmInPath = Annotated[str, Path(alias="id", examples=[EXAMPLE_FILM])]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)]
Before = Annotated[int | None, Query(ge=0, lt=2**63, description="The id of the last comment so far.")]
Name = Annotated[str, StringConstraints(min_length=1, max_length=limits.ID_CHARACTERS)]
Words = Annotated[str, StringConstraints(max_length=limits.QUERY_CHARACTERS)]
Genres = Annotated[tuple[Name, ...], Field(max_length=limits.FILTERS)]
Year = Annotated[int, Field(ge=FIRST_YEAR, le=LAST_YEAR)]
Rating = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class Strict(BaseModel):
    """A mistyped filter must not pass unnoticed."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class StatedTaste(Strict):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"genres": ["Sci-Fi"], "avoided_genres": ["Horror"], "keywords": "robot"}]
        }
    )

    genres: Genres = ()
    avoided_genres: Genres = Field((), description="Films of these genres are never recommended.")
    keywords: Words = ""

    def taste(self) -> Taste:
        return Taste(self.genres, self.avoided_genres, self.keywords)


def _in_full(year: int) -> int:
    if 0 < year < 1000:
        raise ValueError(f"Write the year with four digits, such as 1990, not {year}")
    return year


YearBound = Annotated[int, Field(ge=0, le=9999), AfterValidator(_in_full)]


class Filters(BaseModel):
    n: int = Field(10, ge=1, le=limits.PAGE_SIZE)
    genres: Genres = Field((), description="Only films with at least one of these.")
    year_from: YearBound | None = Field(None, examples=[1970])
    year_to: YearBound | None = Field(None, examples=[2020])
    keywords: Words = Field(
        "", description="Only films with all these words in title, people, genres or plot."
    )
    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")

    def wanted(self) -> Wanted:
        return Wanted(self.n, self.genres, self.year_from, self.year_to, self.keywords, self.cursor)
