"""What a product offers."""

import gzip
from typing import Annotated
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
from fastapi import APIRouter, Body, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from numpy.typing import NDArray

from pickwell.base import limits
from pickwell.catalog.value_search import Facet
from pickwell.configurator.asked import Asked
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.options import Option, list_options
from pickwell.shop.products.live import LiveProduct
from pickwell.shop.products.service import DEFAULT_PRODUCT
from pickwell.shop.storefront import Storefront
from pickwell.web.auth import visible_product
from pickwell.web.replies import JsonReply
from pickwell.web.routes.products.description import describe, describe_value
from pickwell.web.routes.products.schemas import (
    Match,
    OptionPage,
    OptionsRequest,
    ProductList,
    ProductReply,
    Search,
    ValuePage,
    ValueReply,
)
from pickwell.web.searching import run_search
from pickwell.web.services import service

SEARCHED_INLINE = 500
"""A longer list is searched in a thread, so that other requests need not wait."""

ProductName = Annotated[str, Path(examples=[DEFAULT_PRODUCT])]
AttributeId = Annotated[str, Path(examples=["memory"])]
ValueIds = Annotated[
    dict[str, Annotated[list[str], Body(max_length=limits.PAGE_SIZE)]],
    Body(examples=[{"cpu": ["ryzen-5-7600"]}]),
]

router = APIRouter(prefix="/products", tags=["Products"])

# Plain and compressed, for as long as the snapshot lives.
_descriptions: WeakKeyDictionary[LiveProduct, tuple[bytes, bytes]] = WeakKeyDictionary()


@router.get("", response_model=ProductList, summary="All products that are not hidden")
async def list_products(request: Request) -> Response:
    listed = sorted((live.name, live.product) for live in service(request, Storefront).open_products())
    return JsonReply(
        {"products": [{"id": name, "label": p.label, "description": p.description} for name, p in listed]}
    )


@router.get("/{product}", response_model=ProductReply, summary="A product's attributes and colours")
async def describe_product(request: Request, product: ProductName) -> Response:
    live = await visible_product(request, product)
    if live not in _descriptions:
        _descriptions[live] = await run_in_threadpool(_encoded, live)
    plain, packed = _descriptions[live]
    headers = {"Vary": "Accept-Encoding"}
    if "gzip" in map(str.strip, request.headers.get("accept-encoding", "").split(",")):
        return Response(
            packed, headers=headers | {"Content-Encoding": "gzip"}, media_type=JsonReply.media_type
        )
    return Response(plain, headers=headers, media_type=JsonReply.media_type)


@router.get(
    "/{product}/attributes/{attribute}", response_model=ValuePage, summary="Search an attribute's values"
)
async def list_values(
    request: Request, product: ProductName, attribute: AttributeId, search: Annotated[Search, Query()]
) -> Response:
    live = await visible_product(request, product)
    position = live.index.attribute(attribute)
    found, facets = await _find(live, position, search)
    shown = [
        describe_value(live, position, value) for value in found[search.offset :][: search.limit].tolist()
    ]
    return JsonReply({"total": len(found), "values": shown, "facets": facets})


@router.get(
    "/{product}/attributes/{attribute}/ids",
    response_model=list[str],
    summary="All that a search finds, for `among`",
)
async def list_ids(
    request: Request, product: ProductName, attribute: AttributeId, search: Annotated[Match, Query()]
) -> Response:
    live = await visible_product(request, product)
    position = live.index.attribute(attribute)
    found, _ = await _find(live, position, Search(q=search.q, filter=search.filter))
    return JsonReply([live.index.value_ids[position][value] for value in found.tolist()])


@router.post(
    "/{product}/attributes/{attribute}/options",
    response_model=OptionPage,
    summary="Search an attribute's values, those that fit the selections first",
)
async def list_fitting_values(
    request: Request, product: ProductName, attribute: AttributeId, body: OptionsRequest
) -> Response:
    live = await visible_product(request, product)
    position = live.index.attribute(attribute)
    found, facets = await _find(live, position, body)
    page = slice(body.offset, body.offset + body.limit)

    def search(deadline: Deadline) -> tuple[int, dict[int, Option]]:
        asked = Asked(
            live.configurator, live.index, body.selections, body.budget, body.among, body.owned, deadline
        )
        return list_options(asked, position, found, page, body.fitting_only, not body.sort, body.avoid_notes)

    total, options = await run_search(
        request, search, inline=not (body.among or body.owned or body.avoid_notes)
    )
    shown = [describe_value(live, position, value) | vars(option) for value, option in options.items()]
    return JsonReply({"total": total, "values": shown, "facets": facets})


@router.post("/{product}/values", response_model=dict[str, list[ValueReply]], summary="Look values up by id")
async def look_up_values(request: Request, product: ProductName, ids: ValueIds) -> Response:
    """Ids that the product no longer has are left out, which shows what changed since a link was made."""
    live = await visible_product(request, product)
    found = {}
    for position, attribute in enumerate(live.product.attributes):
        if attribute.id in ids:
            known = live.index.value_positions[position]
            found[attribute.id] = [
                describe_value(live, position, known[id_]) for id_ in ids[attribute.id] if id_ in known
            ]
    return JsonReply(found)


@router.post(
    "/{product}/retired",
    response_model=dict[str, dict[str, str]],
    summary="Name values that are no longer sold",
)
async def name_retired_values(request: Request, product: ProductName, ids: ValueIds) -> Response:
    """The labels, by attribute and id, of those that were among the last 10,000 values to be removed."""
    wanted = {attribute: set(values) for attribute, values in ids.items()}
    labels: dict[str, dict[str, str]] = {}
    for attribute, id_, label in (await visible_product(request, product)).retired:
        if id_ in wanted.get(attribute, ()):
            labels.setdefault(attribute, {})[id_] = label
    return JsonReply(labels)


def _encoded(live: LiveProduct) -> tuple[bytes, bytes]:
    plain = msgspec.json.encode(describe(live))
    return plain, gzip.compress(plain, 4)


async def _find(live: LiveProduct, position: int, search: Search) -> tuple[NDArray[np.intp], list[Facet]]:
    def find() -> tuple[NDArray[np.intp], list[Facet]]:
        values = live.searches[position]
        return values.find(search.q, search.filter, search.sort), values.facets

    is_long = len(live.product.attributes[position].values) > SEARCHED_INLINE
    return await run_in_threadpool(find) if is_long else find()
