"""Help: search and browse by topic, and read an article or spec sheet."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from pickwell import limits
from pickwell.catalog.service import DEFAULT_PRODUCT
from pickwell.errors import SHOWN_CHARACTERS, InvalidInputError
from pickwell.help.answers import HelpDocument, HelpResults
from pickwell.help.service import Help
from pickwell.web.replies import JsonReply
from pickwell.web.services import service

router = APIRouter(tags=["Help"])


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
    selected: Annotated[
        tuple[str, ...],
        Query(
            max_length=limits.ATTRIBUTES,
            description="A selection as `attribute:value`, repeated. Help about the selections ranks higher.",
            examples=[["computer_type:games"]],
        ),
    ] = (),
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)] = 100,
    offset: Annotated[int, Query(ge=0, le=limits.TABLE_ROWS)] = 0,
) -> Response:
    help_ = service(request, Help)
    search = partial(help_.search, product, q, dict(map(_selection, selected)), limit, offset)
    return JsonReply(search() if help_.is_indexed(product) else await run_in_threadpool(search))


# A path, since a SKU may hold a slash.
@router.get("/help/{id:path}", response_model=HelpDocument, summary="Read an article or a spec sheet")
def read_help(
    request: Request,
    id: Annotated[
        str,
        Path(
            description="An article's id, `part:ATTRIBUTE:SKU` or `attribute:ATTRIBUTE`.",
            examples=["how-much-memory"],
        ),
    ],
    product: str = DEFAULT_PRODUCT,
) -> Response:
    return JsonReply(service(request, Help).document(product, id))


def _selection(text: str) -> tuple[str, str]:
    attribute, colon, value = text.partition(":")
    if not colon:
        raise InvalidInputError(
            "Write a selection as attribute:value.", field="selected", value=text[:SHOWN_CHARACTERS]
        )
    return attribute, value
