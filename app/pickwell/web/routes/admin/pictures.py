"""Uploading pictures, and giving them to parts and values."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError, NotFoundError
from pickwell.catalog.model import NONE_ID
from pickwell.shop.admin.parts_table import Category, categories_of, find_parts
from pickwell.shop.admin.picture_matching import Placing
from pickwell.shop.admin.tasks import Tasks
from pickwell.shop.pictures import Pictures, addresses, picture_address
from pickwell.shop.products.service import Products
from pickwell.web.request_limits import body_limit
from pickwell.web.routes.admin.jobs import JobReply, begin
from pickwell.web.routes.admin.products import ProductName
from pickwell.web.services import service

router = APIRouter()

_FILE = {"schema": {"type": "string", "format": "binary"}}


class StoredPicture(BaseModel):
    id: str
    image: str
    thumbnail: str


class PicturedValue(BaseModel):
    category: str
    sku: str
    label: str
    source: str | None = Field(description="The file or address that it names.")
    image: str | None
    thumbnail: str | None


class PicturePage(BaseModel):
    total: int
    values: list[PicturedValue]
    categories: list[Category]


class PictureEdit(BaseModel, extra="forbid"):
    picture: str | None = Field(description="The id of a stored picture. Null takes a picture away.")
    filename: str = Field("", max_length=limits.QUERY_CHARACTERS, description="What exports call it.")
    category: str | None = None
    sku: str | None = Field(None, description="Left out, it is the part that `filename` is named after.")


_EXAMPLE = [{"picture": "the id of a stored picture", "filename": "ryzen-5-7600.jpg"}]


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


@router.get("/admin/products/{product}/pictures", summary="Search the parts and values, with their pictures")
def list_pictures(
    request: Request,
    product: ProductName,
    q: Annotated[str, Query(max_length=limits.QUERY_CHARACTERS)] = "",
    category: str | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)] = 50,
) -> PicturePage:
    offer = service(request, Products).get(product).product
    found = find_parts(offer, q, category, None, None, free=True)
    values = [
        PicturedValue(
            category=name,
            sku=value.id,
            label=value.label,
            source=value.image.source if value.image else None,
            **addresses(value.image),
        )
        for name, value in found[offset : offset + limit]
    ]
    return PicturePage(total=len(found), values=values, categories=list(categories_of(offer, free=True)))


@router.patch(
    "/admin/products/{product}/pictures", status_code=202, summary="Give stored pictures to parts and values"
)
def place_pictures(
    request: Request, product: ProductName, body: Annotated[list[PictureEdit], Body(examples=[_EXAMPLE])]
) -> JobReply:
    """All or nothing, as one new version."""
    live = service(request, Products).get(product)
    for edit in body:
        if edit.sku is not None and live.value((edit.category or "", edit.sku)).id == NONE_ID:
            raise InvalidInputError(f"{NONE_ID!r} stands for leaving the part out.", field="sku")
        if edit.picture is not None and not service(request, Pictures).has(edit.picture):
            raise NotFoundError("There is no such picture. Upload it first.", field="picture")
    placings = [Placing(**dict(edit)) for edit in body]
    return begin(request, service(request, Tasks).place_pictures, name=live.name, placings=placings)
