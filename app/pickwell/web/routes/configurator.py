"""Check, repair and complete a set of selections."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from pickwell.configurator.replies import CheckReply, CompleteReply, Lists, RepairReply
from pickwell.recommend.engine import (
    SHORT_LIST,
    Among,
    AttributeIds,
    AvoidNotes,
    Budget,
    Details,
    Engine,
    Goal,
    RepairGoal,
    Selections,
)
from pickwell.shop.products.service import DEFAULT_PRODUCT
from pickwell.shop.recommendations.service import Recommendations
from pickwell.web.auth import visible_product
from pickwell.web.lean_route import LeanRoute
from pickwell.web.replies import JsonReply
from pickwell.web.searching import run_search
from pickwell.web.services import service

router = APIRouter(prefix="/configurator", tags=["Configurator"], route_class=LeanRoute)


def with_example(**example: object) -> ConfigDict:
    return ConfigDict(json_schema_extra=lambda schema: schema.update(examples=[example]))


class Selected(BaseModel):
    """What every configurator and recommender request has."""

    model_config = ConfigDict(extra="forbid")

    product: str = DEFAULT_PRODUCT
    selections: Selections = Field(
        default_factory=dict, description="By attribute: a value's id, counts by id, a number or a text."
    )
    budget: Budget = None
    among: Among = None
    owned: AttributeIds = Field(None, description="Attributes whose selected parts the shopper has already.")


class CheckRequest(Selected):
    model_config = with_example(selections={"computer_type": "games"}, budget=150_000)

    attributes: AttributeIds = Field(None, description="Report on these attributes only.")
    lists: Lists = Field(
        True,
        description="False gives `counts` in place of the three lists; `short` adds the short lists.",
    )
    lines: bool = Field(False, description="Also give the price line by line.")
    avoid_notes: AvoidNotes = False
    details: Details = Field(
        None, description=f"The values to price, by attribute. `all` takes every list of up to {SHORT_LIST}."
    )


class RepairRequest(Selected):
    model_config = with_example(selections={"speakers": "none"}, keep={"music": "play"})

    keep: Selections = Field(default_factory=dict, description="The new choices, which no repair changes.")
    goal: RepairGoal = Field("nearest", description="What takes the place of a selection that is given up.")


class CompleteRequest(Selected):
    model_config = with_example(selections={"computer_type": "games"}, budget=150_000, goal="fastest")

    goal: Goal = "cheapest"


async def answer(
    request: Request, question: Callable[..., object], body: Selected, *, inline: bool = True
) -> JsonReply:
    """Asks the product's engine a question whose arguments are the body's other fields."""
    arguments: dict[str, Any] = dict(vars(body))
    live = await visible_product(request, arguments.pop("product"))
    engine = service(request, Recommendations).engine(live.name)
    # The first request with some restrictions lays the product out anew.
    inline = inline and not (body.among or body.owned)
    return JsonReply(
        await run_search(
            request, lambda deadline: question(engine, **arguments, deadline=deadline), inline=inline
        )
    )


@router.post("/check", response_model=CheckReply, summary="Tell which values still fit")
async def check_selections(request: Request, body: CheckRequest) -> JsonReply:
    """A value is valid if an orderable build has it together with the selections on all other attributes."""
    return await answer(request, Engine.check, body, inline=not (body.avoid_notes and body.details))


@router.post("/repair", response_model=RepairReply, summary="Explain a conflict and offer ways out")
async def repair_selections(request: Request, body: RepairRequest) -> JsonReply:
    """Up to three minimal sets of changes to `selections` that make room for `keep`, fewest first."""
    return await answer(request, Engine.repair, body)


@router.post("/complete", response_model=CompleteReply, summary="Finish a build")
async def complete_selections(request: Request, body: CompleteRequest) -> JsonReply:
    """The cheapest, most popular or fastest orderable build with these selections. 409 if there is none."""
    # The other goals do work that no deadline counts: scoring orders, or setting up a second network.
    return await answer(request, Engine.complete, body, inline=body.goal == "cheapest")
