"""Subscriptions, one by one and as OPML."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from pickwell.base import limits
from pickwell.news.feeds.addresses import URL_CHARACTERS
from pickwell.news.feeds.subscriptions import Imported, Subscription, Subscriptions
from pickwell.web.auth import OptionalCaller, address_of
from pickwell.web.request_limits import body_limit
from pickwell.web.services import service
from pickwell.web.users import CurrentUser

router = APIRouter()

OPML = "text/x-opml"
_EXAMPLE = (
    '<opml version="2.0"><body><outline text="Example" xmlUrl="https://example.org/feed"/></body></opml>'
)
_OPML_CONTENT = {"content": {OPML: {"schema": {"type": "string"}, "example": _EXAMPLE}}}


class NewFeed(BaseModel, extra="forbid"):
    url: str = Field(
        max_length=URL_CHARACTERS,
        description="Of an RSS, Atom or JSON feed, or of a page that links to one.",
        examples=["https://example.org/feed"],
    )


@dataclass
class Feeds:
    items: list[Subscription]


@router.get("/news/feeds", summary="List the user's feeds")
def list_feeds(request: Request, user: CurrentUser) -> Feeds:
    return Feeds(service(request, Subscriptions).of(user))


@router.post("/news/feeds", status_code=201, summary="Subscribe to a feed")
def subscribe(request: Request, user: CurrentUser, caller: OptionalCaller, feed: NewFeed) -> Subscription:
    """Fetches it before answering. Repeat the call to refresh a feed ahead of its time."""
    return service(request, Subscriptions).add(user, feed.url, None if caller else address_of(request))


@router.delete("/news/feeds/{id}", status_code=204, summary="Unsubscribe from a feed")
def unsubscribe(
    request: Request,
    user: CurrentUser,
    feed: Annotated[str, Path(alias="id", max_length=limits.ID_CHARACTERS)],
) -> None:
    service(request, Subscriptions).remove(user, feed)


@router.post(
    "/news/opml",
    summary="Import subscriptions",
    openapi_extra={"requestBody": _OPML_CONTENT | {"required": True}},
)
@body_limit(limits.OPML_BYTES)
async def import_opml(request: Request, user: CurrentUser) -> Imported:
    """The body is the OPML file itself. The new feeds are fetched in the background."""
    data = await request.body()
    return await run_in_threadpool(service(request, Subscriptions).import_opml, user, data)


@router.get(
    "/news/opml", summary="Export subscriptions", response_class=Response, responses={200: _OPML_CONTENT}
)
def export_opml(request: Request, user: CurrentUser) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="subscriptions.opml"'}
    return Response(service(request, Subscriptions).export_opml(user), headers=headers, media_type=OPML)
