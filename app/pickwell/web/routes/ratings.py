"""Buyers' ratings of their builds, and the averages that shoppers see."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from pickwell.catalog.stock import attributes_by_owner
from pickwell.configurator.asked import Asked
from pickwell.configurator.deadline import Deadline
from pickwell.recommend.engine import Selections
from pickwell.shop.orders.rating_storage import Average, Rating
from pickwell.shop.orders.ratings import BUILD, Ratings
from pickwell.web.auth import OptionalCaller, RateLimits, address_of, visible_product
from pickwell.web.routes.orders import LongText
from pickwell.web.routes.products import ProductName
from pickwell.web.searching import run_search
from pickwell.web.services import service
from pickwell.web.users import CurrentSource

router = APIRouter(tags=["Orders"])

Shown = Annotated[Average | None, Field(description="Null below five ratings.")]


class RatingRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"rating": 5, "comment": "Quiet and quick."}]}
    )

    rating: int = Field(ge=1, le=5, strict=True)
    comment: LongText | None = Field(None, description="Shoppers see it once the admin has approved it.")


class Comment(BaseModel):
    rating: int
    comment: str
    date: date


class ProductRatings(BaseModel):
    overall: Shown
    values: dict[str, dict[str, Average]] = Field(description="By attribute and id, from five ratings up.")
    rated_builds: int = Field(description="How many builds have an average.")
    comments: list[Comment] = Field(description="The newest that the admin has approved.")


class BuildQuestion(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"selections": {}}]})

    selections: Selections = Field({}, description="What is open is filled in as in the cheapest build.")


class BuildRating(BaseModel):
    rating: Shown


@router.put("/orders/{id}/rating", summary="Rate the build of a confirmed order")
def rate_order(
    request: Request, id: str, body: RatingRequest, caller: OptionalCaller, source: CurrentSource
) -> Rating:
    """Whoever has the order's id may. It replaces an earlier rating and comment."""
    if caller is None:
        service(request, RateLimits).writes.count(address_of(request))
    return service(request, Ratings).rate(id, body.rating, body.comment or "", source)


@router.get("/products/{product}/ratings", summary="What buyers say of a product and its parts")
async def product_ratings(request: Request, product: ProductName) -> ProductRatings:
    offer, opinions = (
        (await visible_product(request, product)).product,
        service(request, Ratings).opinions(product),
    )
    sharing = attributes_by_owner(offer)
    values: dict[str, dict[str, Average]] = {}
    for (owner, id_), average in opinions.averages.items():
        for position in sharing.get(owner, ()):
            values.setdefault(offer.attributes[position].id, {})[id_] = average
    return ProductRatings(
        overall=opinions.overall,
        values=values,
        rated_builds=sum(kind == BUILD for kind, _ in opinions.averages),
        comments=[
            Comment(rating=r.rating, comment=r.comment, date=r.rated_at.date()) for r in opinions.comments
        ],
    )


@router.post("/products/{product}/ratings", summary="What buyers say of one build")
async def build_rating(request: Request, product: ProductName, body: BuildQuestion) -> BuildRating:
    """From the orders with the same parts and paid options."""
    live, opinions = await visible_product(request, product), service(request, Ratings).opinions(product)

    def find(deadline: Deadline) -> Average | None:
        asked = Asked(live.configurator, live.index, body.selections)
        build = asked.configurator.cheapest(asked.choices, deadline=deadline)
        return None if build is None else opinions.of_build(asked.configurator.bill(build, {}).lines)

    return BuildRating(rating=await run_search(request, find))
