"""API keys."""

from datetime import datetime

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from pickwell.base.access import Access
from pickwell.web.services import service

router = APIRouter()


class Key(BaseModel):
    id: str
    client: str
    created_at: datetime
    revoked_at: datetime | None


class Keys(BaseModel):
    keys: list[Key]


class KeyRequest(BaseModel, extra="forbid"):
    client: str = Field(description="Keys of one client share its users.", examples=["Web shop"])


class NewKey(Key):
    secret: str = Field(description="Shown this once; only its hash is stored.")


@router.get("/admin/keys", summary="API keys, without their secrets")
def list_keys(request: Request) -> Keys:
    return Keys(keys=[Key(**vars(key)) for key in service(request, Access).keys()])  # noqa: SIM118


@router.post("/admin/keys", status_code=201, summary="Create an API key")
def create_key(request: Request, body: KeyRequest) -> NewKey:
    key, secret = service(request, Access).create_key(body.client)
    return NewKey(**vars(key), secret=secret)


@router.delete("/admin/keys/{id}", status_code=204, summary="Revoke an API key")
def revoke_key(request: Request, id: str) -> None:
    service(request, Access).revoke_key(id)
