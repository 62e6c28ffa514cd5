"""The inbox that other servers post to, and the admin's list of them."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from pickwell.base import limits
from pickwell.news.peers.buddies import Buddies, Peer
from pickwell.news.peers.inbox import Inbox
from pickwell.news.peers.messages import INBOX_PATH, Signed
from pickwell.web.auth import require_admin
from pickwell.web.request_limits import body_limit
from pickwell.web.services import service
from pickwell.web.users import CurrentSource

router = APIRouter()

_ADMIN = [Depends(require_admin)]
_EXAMPLE = {"key": "O2onvM62pC1i…", "payload": '{"to": "…", "body": {"kind": "join", …}}', "signature": "…"}
_LETTER = {
    "required": True,
    "content": {"application/json": {"schema": Signed.model_json_schema(), "example": _EXAMPLE}},
}


class InvitationText(BaseModel, extra="forbid"):
    invitation: str = Field(max_length=limits.COMMENT_CHARACTERS, examples=["pickwell1_eyJ1cmwiOi…"])


@dataclass
class Peers:
    items: list[Peer]


@router.post(
    INBOX_PATH,
    status_code=204,
    summary="Take a peer's signed message",
    openapi_extra={"requestBody": _LETTER},
)
@body_limit(limits.PEER_MESSAGE_BYTES)
async def inbox(request: Request, source: CurrentSource) -> None:
    """For other Pickwell servers only, which sign each message afresh."""
    data = await request.body()
    await run_in_threadpool(service(request, Inbox).receive, data, source)


@router.post("/admin/news/invitations", status_code=201, dependencies=_ADMIN, summary="Invite another server")
def invite(request: Request) -> InvitationText:
    """Good for one server and one week."""
    return InvitationText(invitation=service(request, Buddies).invite())


@router.post(
    "/admin/news/peers", status_code=201, dependencies=_ADMIN, summary="Accept another server's invitation"
)
def join(request: Request, given: InvitationText) -> Peer:
    return service(request, Buddies).join(given.invitation)


@router.get("/admin/news/peers", dependencies=_ADMIN, summary="List the known servers")
def list_peers(request: Request) -> Peers:
    return Peers(service(request, Buddies).peers())


@router.delete(
    "/admin/news/peers/{id}", status_code=204, dependencies=_ADMIN, summary="Remove and refuse a peer"
)
def remove_peer(
    request: Request, peer: Annotated[str, Path(alias="id", max_length=limits.ID_CHARACTERS)]
) -> None:
    service(request, Buddies).remove(peer)
