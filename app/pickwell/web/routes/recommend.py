"""Recommended values and complete builds."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from pickwell.base import limits
from pickwell.recommend.engine import (
    AttributeIds,
    BuildCount,
    ConfigurationsReply,
    Engine,
    Neighbours,
    ValueCount,
    ValuesReply,
)
from pickwell.recommend.questions import DEFAULT_NEIGHBOURS, Algorithm
from pickwell.web.lean_route import LeanRoute
from pickwell.web.routes.configurator import Selected, answer, with_example

router = APIRouter(prefix="/recommend", tags=["Recommendations"], route_class=LeanRoute)


class RecommendRequest(Selected):
    algorithm: Algorithm = "auto"
    k: Neighbours = Field(DEFAULT_NEIGHBOURS, description="Neighbours, for the three voters.")


class ValuesRequest(RecommendRequest):
    model_config = with_example(selections={"computer_type": "games"}, attributes=["video_card"], limit=3)

    attributes: AttributeIds = Field(None, description="By default, all that are not selected.")
    limit: ValueCount = Field(limits.PAGE_SIZE, description="The most values to list for each attribute.")


class ConfigurationsRequest(RecommendRequest):
    model_config = with_example(selections={"computer_type": "games"}, budget=150_000, n=3)

    n: BuildCount = 3


@router.post("/values", summary="Recommend values for attributes", response_model=ValuesReply)
async def values(request: Request, body: ValuesRequest) -> Response:
    """Valid values, best first. An attribute's scores over all its valid values sum to one."""
    return await answer(request, Engine.recommend_values, body, inline=False)


@router.post("/configurations", summary="Recommend complete builds", response_model=ConfigurationsReply)
async def configurations(request: Request, body: ConfigurationsRequest) -> Response:
    """Distinct builds that keep the selections, are in stock and fit the budget, best first."""
    return await answer(request, Engine.recommend_configurations, body, inline=False)
