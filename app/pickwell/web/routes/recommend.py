"""Recommended values and complete builds."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from pickwell.base import limits
from pickwell.configurator.deadline import Deadline
from pickwell.recommend.builds import RecommendedBuild
from pickwell.recommend.questions import DEFAULT_NEIGHBOURS, Algorithm
from pickwell.recommend.values import RecommendedValue
from pickwell.shop.recommendations.service import Recommendations, Shopper
from pickwell.web.lean_route import LeanRoute
from pickwell.web.replies import JsonReply
from pickwell.web.routes.configurator.schemas import Selected, with_example
from pickwell.web.searching import run_search
from pickwell.web.services import service

router = APIRouter(prefix="/recommend", tags=["Recommendations"], route_class=LeanRoute)


class RecommendRequest(Selected):
    algorithm: Algorithm = "auto"
    k: int = Field(
        default=DEFAULT_NEIGHBOURS,
        ge=1,
        le=limits.NEIGHBOURS,
        description="Neighbours, for the three voters.",
    )

    def shopper(self) -> Shopper:
        return Shopper(self.product, self.selections, self.algorithm, self.k, self.budget)


class ValuesRequest(RecommendRequest):
    model_config = with_example(selections={"computer_type": "games"}, attributes=["video_card"], limit=3)

    attributes: list[str] | None = Field(
        default=None, max_length=limits.ATTRIBUTES, description="By default, all that are not selected."
    )
    limit: int = Field(
        default=limits.PAGE_SIZE,
        ge=1,
        le=limits.VALUES_PER_ATTRIBUTE,
        description="The most values to list for each attribute.",
    )


class ValuesReply(BaseModel):
    attributes: dict[str, list[RecommendedValue]]
    undecided: bool = Field(description="The deadline passed, so valid values may be missing.")


class ConfigurationsRequest(RecommendRequest):
    model_config = with_example(selections={"computer_type": "games"}, budget=150_000, n=3)

    n: int = Field(default=3, ge=1, le=limits.CONFIGURATIONS)


class ConfigurationsReply(BaseModel):
    configurations: list[RecommendedBuild]
    undecided: bool = Field(description="The deadline passed, so there may be more or better builds.")


@router.post("/values", summary="Recommend values for attributes", response_model=ValuesReply)
async def values(request: Request, body: ValuesRequest) -> Response:
    """Valid values, best first. An attribute's scores over all its valid values sum to one."""

    def search(deadline: Deadline) -> dict[str, Any]:
        found = service(request, Recommendations).values(
            body.shopper(), body.attributes, body.limit, deadline
        )
        return {"attributes": found, "undecided": deadline.has_passed}

    return JsonReply(await run_search(request, search, inline=False))


@router.post("/configurations", summary="Recommend complete builds", response_model=ConfigurationsReply)
async def configurations(request: Request, body: ConfigurationsRequest) -> Response:
    """Distinct builds that keep the selections, are in stock and fit the budget, best first."""

    def search(deadline: Deadline) -> dict[str, Any]:
        found = service(request, Recommendations).configurations(body.shopper(), body.n, deadline)
        return {"configurations": found, "undecided": deadline.has_passed}

    return JsonReply(await run_search(request, search, inline=False))
