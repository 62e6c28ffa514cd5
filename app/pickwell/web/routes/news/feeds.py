"""Subscriptions, one by one and as OPML."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from pickwell.base import limits
from pickwell.news.feeds.addresses import URL_CHARACTERS
from pickwell.news.feeds.subscriptions import Imported, Subscription, Subscriptions
from pickwell.web.request_limits import body_limit
from pickwell.web.services import service
from pickwell.web.users import CurrentSource, CurrentUser

router = APIRouter()

OPML = "text/x-opml"
_EXAMPLE = (
    '<opml version="2.0"><body><outline text="Example" xmlUrl="https://example.org/feed"/></body></opml>'
)
_OPML_CONTENT = {"content": {OPML: {"schema": {"type": "string"}, "example": _EXAMPLE}}}
_SHARED = "Whether its articles may be recommended to other readers, and go to peers when they are liked."

FeedId = Annotated[str, Path(alias="id", max_length=limits.ID_CHARACTERS)]


class NewFeed(BaseModel, extra="forbid"):
    url: str = Field(
        max_length=URL_CHARACTERS,
        description="Of an RSS, Atom or JSON feed, or of a page that links to one.",
        examples=["https://example.org/feed"],
    )
    shared: bool = Field(False, description=f"{_SHARED} Left out, a subscription that exists stays as it is.")
    watch: bool = Field(False, description="Follow a web page itself: each change of its text is an article.")


class ChangedFeed(BaseModel, extra="forbid"):
    shared: bool | None = Field(None, description=_SHARED, examples=[True])
    folder: str | None = Field(None, max_length=limits.ID_CHARACTERS, description="Empty for none.")


@dataclass
class Feeds:
    items: list[Subscription]


@router.get("/news/feeds", summary="List the user's feeds")
def list_feeds(request: Request, user: CurrentUser) -> Feeds:
    return Feeds(service(request, Subscriptions).of(user))


@router.post("/news/feeds", status_code=201, summary="Subscribe to a feed")
def subscribe(request: Request, user: CurrentUser, source: CurrentSource, feed: NewFeed) -> Subscription:
    """Fetches it before answering. Repeat the call to refresh a feed ahead of its time."""
    shared = feed.shared if "shared" in feed.model_fields_set else None
    return service(request, Subscriptions).add(user, feed.url, shared, source, watch=feed.watch)


@router.patch("/news/feeds/{id}", summary="Share a feed, or put it in a folder")
def change_feed(
    request: Request, user: CurrentUser, source: CurrentSource, feed: FeedId, changed: ChangedFeed
) -> Subscription:
    return service(request, Subscriptions).change(user, feed, changed.shared, changed.folder, source)


@router.delete("/news/feeds/{id}", status_code=204, summary="Unsubscribe from a feed")
def unsubscribe(request: Request, user: CurrentUser, feed: FeedId) -> None:
    service(request, Subscriptions).remove(user, feed)


@router.post(
    "/news/opml",
    summary="Import subscriptions",
    openapi_extra={"requestBody": _OPML_CONTENT | {"required": True}},
)
@body_limit(limits.OPML_BYTES)
async def import_opml(request: Request, user: CurrentUser, source: CurrentSource) -> Imported:
    """The body is the OPML file itself. The new feeds are fetched in the background."""
    data = await request.body()
    return await run_in_threadpool(service(request, Subscriptions).import_opml, user, data, source)


@router.get(
    "/news/opml", summary="Export subscriptions", response_class=Response, responses={200: _OPML_CONTENT}
)
def export_opml(request: Request, user: CurrentUser) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="subscriptions.opml"'}
    return Response(service(request, Subscriptions).export_opml(user), headers=headers, media_type=OPML)
