"""Check, repair and complete a set of selections."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request

from pickwell.catalog.index import Choices, ProductIndex
from pickwell.configurator.check import Question, check, difference
from pickwell.configurator.deadline import Deadline
from pickwell.shop.products.service import Products
from pickwell.shop.recommendations.service import Recommendations
from pickwell.web.lean_route import LeanRoute
from pickwell.web.replies import JsonReply
from pickwell.web.routes.configurator.schemas import (
    SHORT_LIST,
    CheckReply,
    CheckRequest,
    CompleteReply,
    CompleteRequest,
    RepairReply,
    RepairRequest,
)
from pickwell.web.searching import run_search
from pickwell.web.services import service

router = APIRouter(prefix="/configurator", tags=["Configurator"], route_class=LeanRoute)


@router.post("/check", response_model=CheckReply, summary="Tell which values still fit")
async def check_selections(request: Request, body: CheckRequest) -> JsonReply:
    """A value is valid if an orderable build has it together with the selections on all other attributes."""
    live = service(request, Products).get(body.product)
    index = live.index
    shown = (
        None if body.attributes is None else [index.attribute(id_, "attributes") for id_ in body.attributes]
    )
    question = Question(
        index.encode(body.selections), body.budget, shown, body.lists, _details(index, body, shown)
    )
    reply = await run_search(request, lambda deadline: check(live.configurator, index, question, deadline))
    reply["version"] = live.version
    return JsonReply(reply)


@router.post("/repair", response_model=RepairReply, summary="Explain a conflict and offer ways out")
async def repair_selections(request: Request, body: RepairRequest) -> JsonReply:
    """Up to three minimal sets of changes to `selections` that make room for `keep`, fewest first."""
    live = service(request, Products).get(body.product)
    index, configurator = live.index, live.configurator
    choices, keep = index.encode(body.selections), index.encode(body.keep, "keep")

    def search(deadline: Deadline) -> dict[str, Any]:
        before = configurator.cheapest(choices, deadline=deadline)
        price_before = None if before is None else configurator.price(before)
        diagnosis = configurator.repair(choices, keep, budget=body.budget, deadline=deadline)
        repairs = [
            {
                "changes": {
                    index.attribute_ids[a]: index.value_ids[a][repair.build[a]] for a in repair.changed
                },
                "price": (price := configurator.price(repair.build)),
                "price_difference": difference(price, price_before),
            }
            for repair in diagnosis.repairs
        ]
        return {"conflicts": diagnosis.conflicts, "repairs": repairs, "undecided": deadline.has_passed}

    return JsonReply({"version": live.version, **await run_search(request, search)})


@router.post("/complete", response_model=CompleteReply, summary="Finish a build")
async def complete_selections(request: Request, body: CompleteRequest) -> JsonReply:
    """The cheapest, most popular or fastest orderable build with these selections. 409 if there is none."""
    live = service(request, Products).get(body.product)
    choices, configurator, budget = live.index.encode(body.selections), live.configurator, body.budget

    def search(deadline: Deadline) -> dict[str, Any]:
        build: Choices | None
        if body.goal == "popular":
            build = service(request, Recommendations).popular_build(live, choices, budget, deadline)
        else:
            complete = configurator.fastest if body.goal == "fastest" else configurator.cheapest
            build = complete(choices, budget=budget, deadline=deadline)
        if build is None:
            raise configurator.refusal(choices, budget, deadline)
        description = asdict(configurator.describe(build))
        return {"selections": live.index.decode(build), "undecided": deadline.has_passed, **description}

    # The other goals do work that no deadline counts: scoring orders, or setting up a second network.
    reply = await run_search(request, search, inline=body.goal == "cheapest")
    return JsonReply({"version": live.version, **reply})


def _details(index: ProductIndex, body: CheckRequest, shown: list[int] | None) -> dict[int, Sequence[int]]:
    if body.details == "all":
        attributes = range(len(index.value_ids)) if shown is None else shown
        return {a: range(count) for a in attributes if (count := len(index.value_ids[a])) <= SHORT_LIST}
    details: dict[int, Sequence[int]] = {}
    for attribute_id, value_ids in (body.details or {}).items():
        attribute = index.attribute(attribute_id, "details")
        details[attribute] = [index.value(attribute, value_id, "details") for value_id in value_ids]
    return details
