"""Recommendations and predictions."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import ConfigDict, Field

from pickwell.base import limits
from pickwell.movies.lists import Lists, Page
from pickwell.movies.model import PredictorName, RankerName
from pickwell.movies.viewers import Viewers
from pickwell.web.replies import JsonReply
from pickwell.web.routes.movies.schemas import (
    EXAMPLE_RATINGS,
    FilmInPath,
    Filters,
    Name,
    Rating,
    StatedTaste,
    Strict,
)
from pickwell.web.services import service
from pickwell.web.users import OptionalUser

router = APIRouter()

FiltersInQuery = Annotated[Filters, Query()]


class Opinions(Strict):
    ratings: dict[Name, Rating] | None = Field(
        None, description="By film id, on the catalogue's scale. Without them, the user's own count."
    )


class ListRequest(Opinions, Filters):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"ratings": EXAMPLE_RATINGS, "n": 5}]}
    )

    taste: StatedTaste | None = None
    algorithm: RankerName = "auto"

    def lists(self, request: Request, user: str | None) -> Lists:
        return service(request, Viewers).lists(user, self.ratings, self.taste.taste() if self.taste else None)


class SearchRequest(ListRequest):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"q": "time travel", "ratings": EXAMPLE_RATINGS}]}
    )

    q: str = Field(min_length=1, max_length=limits.QUERY_CHARACTERS)


class PredictionRequest(Opinions):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"ratings": EXAMPLE_RATINGS, "items": ["aliens-1986", "grease-1978"]}]
        }
    )

    items: list[Name]
    algorithm: PredictorName = "auto"


@dataclass(frozen=True)
class Predictions:
    predictions: dict[str, float]
    fallback: Annotated[bool, Field(description="No rating is known, so these are for an average viewer.")]


@router.post("/recommend/movies", response_model=Page, summary="Recommend films")
def recommend_movies(request: Request, user: OptionalUser, body: ListRequest | None = None) -> Response:
    body = body or ListRequest.model_validate({})
    return JsonReply(body.lists(request, user).top(body.wanted(), body.algorithm))


@router.post("/recommend/movies/search", response_model=Page, summary="Search films, ordered by taste")
def search_movies(request: Request, user: OptionalUser, body: SearchRequest) -> Response:
    wanted = replace(body.wanted(), keywords=f"{body.q} {body.keywords}")
    return JsonReply(body.lists(request, user).top(wanted, body.algorithm))


@router.post("/recommend/movies/predictions", response_model=Predictions, summary="Predict ratings")
def predict_ratings(request: Request, user: OptionalUser, body: PredictionRequest) -> Response:
    lists = service(request, Viewers).lists(user, body.ratings)
    ratings = lists.predict([lists.snapshot.position(film, "items") for film in body.items], body.algorithm)
    fallback = not lists.profile.history.explicit.any()
    return JsonReply(Predictions(dict(zip(body.items, ratings, strict=True)), fallback))


@router.get("/recommend/movies/picks", response_model=Page, summary="The editor's picks")
def editors_picks(request: Request, user: OptionalUser, filters: FiltersInQuery) -> Response:
    return JsonReply(service(request, Viewers).lists(user).editors_picks(filters.wanted()))


@router.get("/movies/{id:path}/similar", response_model=Page, summary="Similar films")
def similar_movies(
    request: Request, film: FilmInPath, user: OptionalUser, filters: FiltersInQuery
) -> Response:
    lists = service(request, Viewers).lists(user)
    position = lists.snapshot.find(film)
    return JsonReply(lists.similar(position, filters.wanted()))


@router.get("/movies/{id:path}/also-liked", response_model=Page, summary="People who liked this also liked")
def also_liked(request: Request, film: FilmInPath, user: OptionalUser, filters: FiltersInQuery) -> Response:
    lists = service(request, Viewers).lists(user)
    position = lists.snapshot.find(film)
    return JsonReply(lists.also_liked(position, filters.wanted()))
