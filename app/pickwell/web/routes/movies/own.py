"""What a user enters, and gets back or deletes."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Request, UploadFile
from pydantic import ConfigDict, Field, StringConstraints

from pickwell.base import limits
from pickwell.base.errors import SHOWN_CHARACTERS
from pickwell.movies.events import Event, EventType
from pickwell.movies.matching import UploadReport
from pickwell.movies.records import OwnData, Records
from pickwell.movies.viewers import Viewers
from pickwell.web.own_data import add_own_data_routes
from pickwell.web.request_limits import body_limit
from pickwell.web.routes.movies.schemas import (
    EXAMPLE_FILM,
    FilmInPath,
    Name,
    Rating,
    StatedTaste,
    Strict,
)
from pickwell.web.services import service
from pickwell.web.users import CurrentSource, CurrentUser

DAY_SECONDS = 24 * 3600
DONE = HTTPStatus.NO_CONTENT

router = APIRouter()


class RatingRequest(Strict):
    rating: Rating = Field(description="On the catalogue's scale.", examples=[4])


@dataclass(frozen=True)
class Rated:
    id: str
    rating: float


class CommentRequest(Strict):
    text: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.COMMENT_CHARACTERS),
        Field(examples=["Still frightening."]),
    ]
    author: Annotated[str, StringConstraints(strip_whitespace=True, max_length=SHOWN_CHARACTERS)] = ""


class EventRequest(Strict):
    movie: Name
    type: EventType
    seconds: float = Field(0, ge=0, le=DAY_SECONDS)
    id: Name | None = Field(
        None, description="An event that is sent again counts once. By default, its content."
    )


class EventsRequest(Strict):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"events": [{"id": "order-17", "movie": EXAMPLE_FILM, "type": "bought"}]}]
        }
    )

    events: list[EventRequest] = Field(min_length=1, max_length=limits.PAGE_SIZE)


@dataclass(frozen=True)
class Recorded:
    new: int
    repeated: int


@router.put("/movies/{id:path}/rating", summary="Rate a film")
def rate_movie(
    request: Request, film: FilmInPath, user: CurrentUser, source: CurrentSource, body: RatingRequest
) -> Rated:
    service(request, Viewers).rate(user, film, body.rating, source)
    return Rated(film, body.rating)


@router.delete("/movies/{id:path}/rating", status_code=DONE, summary="Take a rating back")
def unrate_movie(request: Request, film: FilmInPath, user: CurrentUser) -> None:
    service(request, Viewers).rate(user, film, None)


@router.put("/movies/{id:path}/hidden", status_code=DONE, summary="Hide a film from the user's lists")
def hide_movie(request: Request, film: FilmInPath, user: CurrentUser, source: CurrentSource) -> None:
    service(request, Viewers).hide(user, film, True, source)


@router.delete("/movies/{id:path}/hidden", status_code=DONE, summary="Show a hidden film again")
def unhide_movie(request: Request, film: FilmInPath, user: CurrentUser) -> None:
    service(request, Viewers).hide(user, film, False)


@router.put("/movies/{id:path}/comment", status_code=DONE, summary="Write or change the user's comment")
def comment_on_movie(
    request: Request, film: FilmInPath, user: CurrentUser, source: CurrentSource, body: CommentRequest
) -> None:
    service(request, Viewers).comment(user, film, body.text, body.author, source)


@router.delete("/movies/{id:path}/comment", status_code=DONE, summary="Take the user's comment back")
def withdraw_comment(request: Request, film: FilmInPath, user: CurrentUser) -> None:
    service(request, Viewers).comment(user, film, None)


@router.post("/me/movies/events", summary="Record films viewed or bought, and time spent")
def record_events(
    request: Request, user: CurrentUser, source: CurrentSource, body: EventsRequest
) -> Recorded:
    events = [Event(event.movie, event.type, event.seconds, event.id) for event in body.events]
    new = service(request, Viewers).record(user, events, source)
    return Recorded(new, len(events) - new)


@router.delete("/movies/{id:path}/events", status_code=DONE, summary="Take back the user's events on a film")
def forget_events(
    request: Request, film: FilmInPath, user: CurrentUser, type: EventType | None = None
) -> None:
    service(request, Viewers).forget_events(user, film, type)


@router.put("/me/movies/taste", status_code=DONE, summary="State the user's taste")
def state_taste(request: Request, user: CurrentUser, source: CurrentSource, body: StatedTaste) -> None:
    service(request, Viewers).state_taste(user, body.taste(), source)


@router.post("/me/movies/uploads", summary="Add the ratings of a Letterboxd or IMDb export")
@body_limit(limits.UPLOADED_RATINGS_BYTES)
def upload_ratings(
    request: Request, user: CurrentUser, source: CurrentSource, file: UploadFile
) -> UploadReport:
    name = (file.filename or "the upload")[:SHOWN_CHARACTERS]
    return service(request, Viewers).upload(user, file.file.read(), name, source)


add_own_data_routes(
    router,
    "movies",
    OwnData,
    lambda request, user: service(request, Records).own_data(user),
    lambda request, user: service(request, Viewers).forget(user),
)
