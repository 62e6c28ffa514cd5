"""Imports by upload: a preview first, then applying it."""

from decimal import Decimal
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from pickwell.base import limits
from pickwell.base.errors import ConflictError, InvalidInputError, PickwellError
from pickwell.shop.admin.storage import UploadKind
from pickwell.shop.admin.uploads import Uploads
from pickwell.shop.products.service import DEFAULT_PRODUCT, Products
from pickwell.tables.text import DateOrder, Stated
from pickwell.web.request_limits import body_limit
from pickwell.web.routes.admin.jobs import JobReply, begin
from pickwell.web.services import service

router = APIRouter()

_FILE = {"schema": {"type": "string", "format": "binary"}, "example": "sku,price\nryzen-5-5500,89.00\n"}


@router.post(
    "/admin/uploads",
    status_code=202,
    summary="Preview a product, a price list, past orders, rules, a category or a belief net",
    openapi_extra={"requestBody": {"required": True, "content": {"application/octet-stream": _FILE}}},
)
@body_limit(limits.UPLOAD_BYTES)
async def preview_upload(
    request: Request,
    kind: Annotated[UploadKind, Query(examples=["prices"])],
    product: Annotated[str, Query(max_length=limits.ID_CHARACTERS)] = DEFAULT_PRODUCT,
    template: Annotated[str | None, Query(description="The product that gives a workbook its rules.")] = None,
    filename: Annotated[str, Query(description="What messages call the file.")] = "upload",
    new: Annotated[bool, Query(description="Refuse if there is a product of this name.")] = False,
    currency: Annotated[str | None, Query(pattern="^[A-Z]{3}$", description="Of a product.")] = None,
    vat_percent: Annotated[float | None, Query(ge=0, le=100, description="Of a product.")] = None,
    encoding: Annotated[str | None, Query(description="The code page of a file that is not UTF-8.")] = None,
    dates: Annotated[DateOrder | None, Query(description="The order of day, month and year.")] = None,
    label: Annotated[
        str | None,
        Query(max_length=limits.ID_CHARACTERS, pattern=r"^\P{C}*$", description="Of a product or category."),
    ] = None,
    sheet: Annotated[
        list[str] | None,
        Query(
            description="As `Software:os`. After the colon, `(add)` is a new category, and nothing is none."
        ),
    ] = None,
) -> JobReply:
    """The body is the file itself. The job's result is the preview, with the id of the upload to apply."""
    if new and product in service(request, Products).names():
        advice = "Choose another name, or replace its parts on its own page."
        raise ConflictError(
            f"There is a product named {product} already. {advice}", field="product", value=product
        )
    if kind != "product" and (currency, vat_percent) != (None, None):
        raise InvalidInputError("A currency or VAT rate is stated with a product, not a list.", field="kind")
    vat = None if vat_percent is None else Decimal(f"{vat_percent:g}")
    # No sheet's title has a colon.
    sheets = tuple(assignment.partition(":")[::2] for assignment in sheet or ())
    stated = Stated(encoding, dates, currency, vat, label and label.strip(), sheets)
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InvalidInputError("Send the file itself as the body, not a form.", field="body")
    # Read here, and not as a parameter, so that nothing is taken in before the caller is known.
    if not (content := await request.body()):
        raise InvalidInputError("The file is empty.", field="body")
    uploads = service(request, Uploads)
    upload_id = await run_in_threadpool(uploads.add, kind, product, template, filename, content, stated)
    try:
        return await run_in_threadpool(lambda: begin(request, uploads.preview, upload_id=upload_id))
    except PickwellError:
        await run_in_threadpool(uploads.discard, upload_id)
        raise


@router.post("/admin/uploads/{id}/apply", status_code=202, summary="Apply a previewed upload")
def apply_upload(request: Request, id: str) -> JobReply:
    """All or nothing. The job fails if the product has got another version since the preview."""
    service(request, Uploads).require(id)
    return begin(request, service(request, Uploads).apply, upload_id=id)


@router.delete("/admin/uploads/{id}", status_code=204, summary="Discard a previewed upload")
def discard_upload(request: Request, id: str) -> None:
    """409 while it is being applied."""
    service(request, Uploads).discard(id)
