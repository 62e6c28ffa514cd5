"""Uploading pictures."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.shop.pictures import Pictures, picture_address
from pickwell.web.request_limits import body_limit
from pickwell.web.services import service

router = APIRouter()

_FILE = {"schema": {"type": "string", "format": "binary"}}


class StoredPicture(BaseModel):
    id: str
    image: str
    thumbnail: str


@router.post(
    "/admin/pictures",
    status_code=201,
    summary="Store a picture",
    openapi_extra={"requestBody": {"required": True, "content": {"application/octet-stream": _FILE}}},
)
@body_limit(limits.PICTURE_BYTES)
async def add_picture(
    request: Request,
    filename: Annotated[
        str, Query(max_length=limits.ID_CHARACTERS, description="What messages call the file.")
    ] = "upload",
) -> StoredPicture:
    """The body is the file itself: JPEG, PNG, WebP, GIF or AVIF."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InvalidInputError("Send the file itself as the body, not a form.", field="body")
    id_ = await run_in_threadpool(service(request, Pictures).add, filename, await request.body())
    return StoredPicture(
        id=id_, image=picture_address(id_, "large"), thumbnail=picture_address(id_, "thumbnail")
    )
