"""Products, their versions and their check."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel, Field

from pickwell import limits
from pickwell.admin import tasks
from pickwell.admin.service import Admin
from pickwell.catalog.formats.checks import is_cart_link
from pickwell.catalog.service import DEFAULT_PRODUCT, LiveProduct, Products
from pickwell.errors import InvalidInputError
from pickwell.orders.cart import ITEMS
from pickwell.recommend.service import Recommendations
from pickwell.storage.products import Version
from pickwell.web.routes.admin.downloads import XLSX, attachment, file_reply
from pickwell.web.routes.admin.jobs import JobReply, begin
from pickwell.web.services import service

router = APIRouter()

ProductName = Annotated[str, Path(examples=[DEFAULT_PRODUCT])]


class AdminProduct(BaseModel):
    id: str
    label: str
    version: int
    attributes: int
    parts: int
    parts_without_shop_id: int
    real_profiles: int
    cart_link: str | None


class AdminProducts(BaseModel):
    products: list[AdminProduct]


class ProductHistory(AdminProduct):
    versions: list[Version]


class Rollback(BaseModel):
    version: int = Field(examples=[1])


class CartLink(BaseModel):
    cart_link: str | None = Field(
        max_length=limits.QUERY_CHARACTERS, examples=["https://shop.example/cart/{items}"]
    )


def _overview(request: Request, live: LiveProduct) -> AdminProduct:
    parts = [part for category in live.product.parts().values() for part in category]
    return AdminProduct(
        id=live.name,
        label=live.product.label,
        version=live.version,
        attributes=len(live.product.attributes),
        parts=len(parts),
        parts_without_shop_id=sum(not part.shop_id for part in parts),
        real_profiles=service(request, Recommendations).counts(live.name).real,
        cart_link=live.product.cart_link,
    )


@router.get("/admin/products", summary="Every product, in figures")
def list_products(request: Request) -> AdminProducts:
    products = service(request, Products)
    return AdminProducts(products=[_overview(request, products.get(name)) for name in products.names()])


@router.get("/admin/products/{product}", summary="A product with its versions, newest first")
def read_history(request: Request, product: ProductName) -> ProductHistory:
    products = service(request, Products)
    return ProductHistory(
        **dict(_overview(request, products.get(product))), versions=products.versions(product)
    )


@router.get(
    "/admin/products/{product}/workbook",
    summary="The product as a workbook, to edit and upload again",
    response_class=Response,
    responses=file_reply(XLSX),
)
def download_workbook(request: Request, product: ProductName) -> Response:
    name = service(request, Products).get(product).name
    workbook = service(request, Admin).run("workbook", partial(tasks.workbook, name=name))
    return Response(workbook, headers=attachment(f"{name}.xlsx"), media_type=XLSX)


@router.post("/admin/products/{product}/check", status_code=202, summary="Look for faults in a product")
def check(request: Request, product: ProductName) -> JobReply:
    return begin(request, tasks.check, name=service(request, Products).get(product).name)


@router.post(
    "/admin/products/{product}/rollback", status_code=202, summary="Make an earlier version live again"
)
def roll_back(request: Request, product: ProductName, body: Rollback) -> JobReply:
    service(request, Products).require_version(product, body.version)
    return begin(request, tasks.roll_back, name=product, version=body.version)


@router.put("/admin/products/{product}/cart-link", status_code=202, summary="Set or remove the cart link")
def set_cart_link(request: Request, product: ProductName, body: CartLink) -> JobReply:
    name, link = service(request, Products).get(product).name, body.cart_link
    if link is not None and not is_cart_link(link):
        message = f"Write a web address with {ITEMS} where the parts go."
        raise InvalidInputError(message, field="cart_link", value=link)
    return begin(request, tasks.set_cart_link, name=name, link=link)
