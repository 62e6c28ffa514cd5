"""Help: search and browse by topic, and read an article or spec sheet."""

import asyncio
from collections import defaultdict
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from pickwell.base import limits
from pickwell.base.errors import SHOWN_CHARACTERS, InvalidInputError
from pickwell.catalog.index import Choices
from pickwell.catalog.model import NONE_ID
from pickwell.help.library import Library
from pickwell.help.replies import HelpDocument, HelpResults, search
from pickwell.shop.help import Help, document
from pickwell.shop.products.live import LiveProduct
from pickwell.shop.products.service import DEFAULT_PRODUCT
from pickwell.web.auth import visible_product
from pickwell.web.replies import JsonReply
from pickwell.web.services import service

router = APIRouter(tags=["Help"])

Selected = Annotated[
    tuple[str, ...],
    Query(
        max_length=limits.ATTRIBUTES,
        description="A selection as `attribute:value`, repeated. Help about the selections comes first.",
        examples=[["computer_type:games"]],
    ),
]


@router.get("/help", response_model=HelpResults, summary="Search the help, or browse it by topic")
async def search_help(
    request: Request,
    product: str = DEFAULT_PRODUCT,
    q: Annotated[
        str,
        Query(
            max_length=limits.QUERY_CHARACTERS,
            description="Free text, or the `query` of a topic. Empty gives the top topics.",
            examples=["how much ram for games"],
        ),
    ] = "",
    selected: Selected = (),
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)] = 100,
    offset: Annotated[int, Query(ge=0, le=limits.TABLE_ROWS)] = 0,
) -> Response:
    live = await visible_product(request, product)
    choices = _choices(live, selected)
    return JsonReply(search(await library_of(request, live), q, choices, limit, offset))


# A path, since a SKU may hold a slash.
@router.get("/help/{id:path}", response_model=HelpDocument, summary="Read an article or a spec sheet")
async def read_help(
    request: Request,
    id: Annotated[
        str,
        Path(
            description="An article's id, `part:ATTRIBUTE:SKU` or `attribute:ATTRIBUTE`.",
            examples=["how-much-memory"],
        ),
    ],
    product: str = DEFAULT_PRODUCT,
    selected: Selected = (),
) -> Response:
    live = await visible_product(request, product)
    choices = _choices(live, selected)
    return JsonReply(await run_in_threadpool(document, await library_of(request, live), live, id, choices))


async def library_of(request: Request, live: LiveProduct) -> Library:
    library = service(request, Help).library(live)
    # Shielded, since other requests wait for the same index.
    return library.result() if library.done() else await asyncio.shield(asyncio.wrap_future(library))


def _choices(live: LiveProduct, selected: tuple[str, ...]) -> Choices:
    """Each value of a quantity counts as one unit. Texts are the shopper's own, and count for nothing."""
    selections: dict[str, object] = {}
    units: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for text in selected:
        id_, colon, value = text.partition(":")
        if not colon:
            message = "Write a selection as attribute:value."
            raise InvalidInputError(message, field="selected", value=text[:SHOWN_CHARACTERS])
        kind = live.product.attributes[live.index.attribute(id_, "selected")].kind
        if kind == "quantity" and value != NONE_ID:
            units[id_][value] = 1
        elif kind != "text":
            is_number = kind == "number" and value.removeprefix("-").replace(".", "", 1).isdecimal()
            selections[id_] = float(value) if is_number else value
    return live.index.encode(selections | units, "selected")
