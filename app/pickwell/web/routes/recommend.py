"""Recommended values and complete builds."""

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from pickwell.base import limits
from pickwell.help.needs.reading import read_needs
from pickwell.help.needs.wishes import SelectionsReply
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
from pickwell.shop.products.service import DEFAULT_PRODUCT
from pickwell.shop.recommendations.service import Recommendations
from pickwell.web.auth import visible_product
from pickwell.web.lean_route import LeanRoute
from pickwell.web.replies import JsonReply
from pickwell.web.routes.configurator import Selected, answer, with_example
from pickwell.web.routes.help import library_of
from pickwell.web.services import service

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


class SelectionsRequest(BaseModel):
    model_config = ConfigDict(extra="forbid") | with_example(text="quiet PC for Blender under 1,500")

    product: str = DEFAULT_PRODUCT
    text: str = Field(max_length=limits.QUERY_CHARACTERS)


@router.post("/selections", summary="Read a need in plain words", response_model=SelectionsReply)
async def selections(request: Request, body: SelectionsRequest) -> Response:
    """The requirements, parts and budget that the text asks for, and the words that were not understood."""
    live = await visible_product(request, body.product)
    engine = service(request, Recommendations).engine(body.product)
    library = await library_of(request, live)
    return JsonReply(await run_in_threadpool(read_needs, library, live.product, body.text, engine.check))


@router.post("/values", summary="Recommend values for attributes", response_model=ValuesReply)
async def values(request: Request, body: ValuesRequest) -> Response:
    """Valid values, best first. An attribute's scores over all its valid values sum to one."""
    return await answer(request, Engine.recommend_values, body, inline=False)


@router.post("/configurations", summary="Recommend complete builds", response_model=ConfigurationsReply)
async def configurations(request: Request, body: ConfigurationsRequest) -> Response:
    """Distinct builds that keep the selections, are in stock and fit the budget, best first."""
    return await answer(request, Engine.recommend_configurations, body, inline=False)
