"""The catalogue, and one film with its average rating and comments."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from pickwell.base import limits
from pickwell.movies.records import Catalogue, Comment, FilmDetails, Records
from pickwell.web.replies import JsonReply
from pickwell.web.routes.movies.schemas import Before, FilmInPath, Limit
from pickwell.web.services import service
from pickwell.web.users import OptionalUser

router = APIRouter()


@dataclass(frozen=True)
class Comments:
    comments: list[Comment]


@router.get(
    "/catalogue/movies", response_model=Catalogue, summary="The rating scale, genres and films by title"
)
def movie_catalogue(
    request: Request,
    title: Annotated[str, Query(max_length=limits.QUERY_CHARACTERS, examples=["alien"])] = "",
    offset: Annotated[int, Query(ge=0, le=limits.FILMS)] = 0,
    limit: Limit = 20,
    cursor: Annotated[str | None, Query(description="The `next_cursor` of the page before.")] = None,
) -> Response:
    return JsonReply(service(request, Records).catalogue(title, offset, limit, cursor))


@router.get("/movies/{id:path}/comments", response_model=Comments, summary="A film's comments, newest first")
def movie_comments(
    request: Request,
    film: FilmInPath,
    user: OptionalUser,
    before: Before = None,
    limit: Limit = 20,
) -> Response:
    return JsonReply(Comments(service(request, Records).comments(user, film, before, limit)))


@router.get("/movies/{id:path}", response_model=FilmDetails, summary="A film, with its average rating")
def movie_details(request: Request, film: FilmInPath, user: OptionalUser) -> Response:
    return JsonReply(service(request, Records).details(user, film))
