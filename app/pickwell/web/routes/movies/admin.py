"""What the admin does with films: adding, picking and moderating."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Request
from pydantic import ConfigDict, Field

from pickwell.base import limits
from pickwell.movies.films import Film, named
from pickwell.movies.records import FilmComment, FilmPick, Records
from pickwell.movies.service import Movies
from pickwell.movies.viewers import Viewers
from pickwell.web.auth import require_admin
from pickwell.web.routes.movies.schemas import Before, FilmInPath, Genres, Limit, Name, Strict, Words, Year
from pickwell.web.services import service

DONE = HTTPStatus.NO_CONTENT

router = APIRouter(prefix="/admin/movies", dependencies=[Depends(require_admin)])


class NewFilm(Strict):
    id: Name
    title: str = Field(min_length=1, max_length=limits.QUERY_CHARACTERS)
    year: Year | None = None
    genres: Genres = ()
    director: Words = ""
    actors: tuple[Name, ...] = Field((), max_length=limits.PAGE_SIZE)
    plot: str = Field("", max_length=limits.COMMENT_CHARACTERS)
    average: float | None = Field(None, ge=0, le=10, description="Its mean rating elsewhere, out of 10.")
    votes: int | None = Field(None, ge=0, le=10**12, description="How many people rated it there.")

    def film(self) -> Film:
        (name, *others), year = named(self.title, self.year)
        return Film(name=name, year=year, other_titles=tuple(others), **self.model_dump(exclude={"year"}))


class NewFilms(Strict):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"films": [{"id": "moon-2009", "title": "Moon", "year": 2009, "genres": ["Sci-Fi"]}]}
            ]
        }
    )

    films: list[NewFilm] = Field(min_length=1)
    wait: bool = Field(
        True, description="False answers once they are stored; they then count from the next retraining."
    )


class Pick(Strict):
    note: Words = Field("", examples=["The best haunted house is in space."])


@dataclass(frozen=True)
class FilmPicks:
    picks: list[FilmPick]


@dataclass(frozen=True)
class FilmComments:
    comments: list[FilmComment]


@router.get("/picks", summary="All the editor's picks, newest first")
def all_picks(request: Request) -> FilmPicks:
    return FilmPicks(service(request, Records).all_picks())


@router.get("/comments", summary="The comments on all films, newest first")
def all_comments(request: Request, before: Before = None, limit: Limit = 20) -> FilmComments:
    return FilmComments(service(request, Records).all_comments(before, limit))


@router.post("", status_code=DONE, summary="Add or change films; answers once they can be recommended")
def add_movies(request: Request, body: NewFilms) -> None:
    service(request, Movies).add_films([film.film() for film in body.films], wait=body.wait)


@router.put("/{id:path}/pick", status_code=DONE, summary="Make a film an editor's pick")
def pick_movie(request: Request, film: FilmInPath, body: Pick) -> None:
    service(request, Movies).pick(film, body.note)


@router.delete("/{id:path}/pick", status_code=DONE, summary="End an editor's pick")
def unpick_movie(request: Request, film: FilmInPath) -> None:
    service(request, Movies).pick(film, None)


@router.delete("/comments/{comment}", status_code=DONE, summary="Remove anybody's comment")
def remove_comment(request: Request, comment: Annotated[int, Path(ge=0, lt=2**63, examples=[1])]) -> None:
    service(request, Viewers).remove_comment(comment)
