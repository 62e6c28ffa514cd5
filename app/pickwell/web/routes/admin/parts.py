"""The table of parts, and edits in it."""

from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Body, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.catalog.formats.offers import LEAD_DAYS_LIMIT
from pickwell.catalog.model import NONE_ID
from pickwell.catalog.stock import Entry, Part
from pickwell.shop.admin.parts_table import Category, Order, Subset, categories_of, find_parts
from pickwell.shop.admin.tasks import Tasks
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.web.routes.admin.jobs import JobReply, begin
from pickwell.web.routes.admin.products import ProductName
from pickwell.web.services import service

MOST_UNITS = 10**9

router = APIRouter()


class StockEdit(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    category: str
    sku: str
    stock: int | None = Field(None, ge=0, le=MOST_UNITS, description="Null is not counted.")
    shop_id: str | None = Field(None, min_length=1, max_length=limits.ID_CHARACTERS, pattern=r"^\P{C}*$")


class PartEdit(StockEdit):
    price: int | None = Field(None, ge=0, le=limits.PRICE_MINOR_UNITS, description="Null is on request.")
    lead_days: int | None = Field(None, ge=0, le=LEAD_DAYS_LIMIT)


class PartRow(BaseModel):
    category: str
    sku: str
    label: str
    price: int | None
    stock: int | None
    lead_days: int | None
    shop_id: str | None


class PartPage(BaseModel):
    total: int
    parts: list[PartRow]
    categories: list[Category]


_EXAMPLE = {"category": "cpu", "sku": "ryzen-5-7600", "stock": 500}
EditT = TypeVar("EditT")
Edits = Annotated[list[EditT], Body(min_length=1, max_length=limits.PAGE_SIZE, examples=[[_EXAMPLE]])]


@router.get("/admin/products/{product}/parts", summary="Search the parts, with price, stock and shop id")
def list_parts(
    request: Request,
    product: ProductName,
    q: Annotated[str, Query(max_length=limits.QUERY_CHARACTERS, description="Name, SKU or shop id.")] = "",
    category: str | None = None,
    only: Subset | None = None,
    sort: Order | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)] = 50,
) -> PartPage:
    offer = service(request, Products).get(product).product
    found = find_parts(offer, q, category, only, sort)
    rows = [
        PartRow(
            category=name,
            sku=part.id,
            label=part.label,
            price=part.price,
            stock=part.stock,
            lead_days=part.lead_days,
            shop_id=part.shop_id,
        )
        for name, part in found[offset : offset + limit]
    ]
    return PartPage(total=len(found), parts=rows, categories=list(categories_of(offer)))


@router.patch("/admin/products/{product}/inventory", status_code=204, summary="Set stock or shop ids at once")
def edit_inventory(request: Request, product: ProductName, body: Edits[StockEdit]) -> None:
    edits = _by_part(service(request, Products).get(product), body)
    figures = {
        name: {part: new[name] for part, new in edits.items() if name in new} for name in Entry._fields
    }
    service(request, Products).set_inventory(product, figures)


@router.patch("/admin/products/{product}/parts", status_code=202, summary="Edit prices and lead times too")
def edit_parts(request: Request, product: ProductName, body: Edits[PartEdit]) -> JobReply:
    """All or nothing, as one new version."""
    edits = _by_part(service(request, Products).get(product), body)
    return begin(request, service(request, Tasks).edit_parts, name=product, edits=edits)


def _by_part(live: LiveProduct, body: list[StockEdit] | list[PartEdit]) -> dict[Part, dict[str, Any]]:
    edits: dict[Part, dict[str, Any]] = {}
    for edit in body:
        if live.value(part := (edit.category, edit.sku)).id == NONE_ID:
            raise InvalidInputError(f"{NONE_ID!r} stands for leaving the part out.", field="sku")
        edits.setdefault(part, {}).update(edit.model_dump(exclude_unset=True, exclude={"category", "sku"}))
    return edits
