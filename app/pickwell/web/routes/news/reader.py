"""Sharing, keywords, the email digest, and the reader's own data."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from pickwell.base import limits
from pickwell.base.errors import NotFoundError
from pickwell.base.mail import ADDRESS_CHARACTERS
from pickwell.news.digests import Digests, DigestStatus
from pickwell.news.own_data import OwnData, OwnNewsData
from pickwell.news.readers import Choices, Preferences
from pickwell.web.own_data import add_own_data_routes
from pickwell.web.replies import page
from pickwell.web.services import service
from pickwell.web.users import CurrentSource, CurrentUser

router = APIRouter()

Keyword = Annotated[str, Field(max_length=limits.ID_CHARACTERS)]
Token = Annotated[str, Query(max_length=limits.ID_CHARACTERS)]


class ChangedChoices(BaseModel, extra="forbid"):
    sharing: bool | None = Field(
        None,
        description="Whether later likes reach others. False also takes earlier ones back.",
    )
    keywords: list[Keyword] | None = Field(
        None, max_length=limits.KEYWORDS_PER_READER, examples=[["solar power"]]
    )


class WantedDigest(BaseModel, extra="forbid"):
    email: str = Field(max_length=ADDRESS_CHARACTERS, examples=["reader@example.org"])
    every_days: int = Field(1, ge=1, le=7)


@router.get("/news/reader", summary="Get the user's sharing and keywords")
def get_choices(request: Request, user: CurrentUser) -> Choices:
    return service(request, Preferences).of(user)


@router.patch("/news/reader", summary="Change the user's sharing or keywords")
def change_choices(
    request: Request, user: CurrentUser, source: CurrentSource, changed: ChangedChoices
) -> Choices:
    return service(request, Preferences).change(user, changed.sharing, changed.keywords, source)


@router.get("/news/digest", summary="Get the user's email digest")
def get_digest(request: Request, user: CurrentUser) -> DigestStatus:
    return service(request, Digests).status(user)


@router.put("/news/digest", summary="Ask for the email digest")
def request_digest(
    request: Request, user: CurrentUser, source: CurrentSource, wanted: WantedDigest
) -> DigestStatus:
    """A new address is sent a link to confirm, and nothing else until then."""
    return service(request, Digests).request(user, wanted.email, wanted.every_days, source)


@router.delete("/news/digest", status_code=204, summary="Stop the email digest")
def cancel_digest(request: Request, user: CurrentUser) -> None:
    service(request, Digests).cancel(user)


add_own_data_routes(
    router,
    "news",
    OwnNewsData,
    lambda request, user: service(request, OwnData).export(user),
    lambda request, user: service(request, OwnData).forget(user),
)


@router.api_route("/news/digest/{action}", methods=["GET", "POST"], include_in_schema=False)
def follow_link(request: Request, action: Literal["confirm", "unsubscribe"], token: Token = "") -> Response:
    """A GET only shows the button, since mail scanners open every link."""
    digests = service(request, Digests)
    try:
        if request.method == "GET":
            digests.check_link(token)
        else:
            (digests.confirm if action == "confirm" else digests.unsubscribe)(token)
    except NotFoundError as error:
        return page(request, "news/digest.html", error.status, state=f"{action} failed")
    return page(request, "news/digest.html", state=action if request.method == "GET" else f"{action} done")
