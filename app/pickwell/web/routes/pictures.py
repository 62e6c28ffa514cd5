"""Stored pictures, for anyone who has the address."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from pickwell.core.pictures import Size
from pickwell.shop.pictures import Pictures
from pickwell.web.replies import file_reply
from pickwell.web.services import service

WEBP = "image/webp"

router = APIRouter(tags=["Products"])


@router.get(
    "/pictures/{id}/{size}.webp", summary="A picture", response_class=Response, responses=file_reply(WEBP)
)
def read_picture(request: Request, id: str, size: Annotated[Size, Path(examples=["thumbnail"])]) -> Response:
    """A changed picture gets another address, so browsers and proxies may keep this one for good."""
    content = service(request, Pictures).read(id, size)
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "ETag": f'"{id}"'}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=WEBP)
