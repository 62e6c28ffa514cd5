"""Products, their versions and their check."""

from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, TypeVar

from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.base.progress import silent
from pickwell.catalog.cart import ITEMS
from pickwell.catalog.formats.checks import VAT_DECIMALS, is_cart_link
from pickwell.catalog.pricing import without_shop_id
from pickwell.shop.admin.service import Admin
from pickwell.shop.admin.sessions import Sessions
from pickwell.shop.admin.tasks import Tasks
from pickwell.shop.products.service import DEFAULT_PRODUCT, LiveProduct, Products
from pickwell.shop.products.storage import Version
from pickwell.shop.recommendations.service import Recommendations
from pickwell.shop.storefront import DEMO_PRODUCTS, Storefront
from pickwell.web.auth import PREVIEW_COOKIE
from pickwell.web.replies import XLSX, attachment, file_reply
from pickwell.web.routes.admin.jobs import JobReply, begin
from pickwell.web.routes.shop_page import configurator
from pickwell.web.services import service

EXPORTED_IN_PLACE = 1_000
"""Up to this many values and table rows, a workbook is written sooner than a process starts."""

router = APIRouter()

ProductName = Annotated[str, Path(examples=[DEFAULT_PRODUCT])]
Written = TypeVar("Written")


class AdminProduct(BaseModel):
    id: str
    label: str
    version: int
    hidden: bool
    is_home: bool = Field(description="Whether `/` opens it.")
    is_demo: bool
    attributes: int
    parts: int
    parts_without_shop_id: int = Field(description="Paid options count too.")
    real_profiles: int
    currency: str
    decimals: int
    vat_percent: float
    cart_link: str | None


class AdminProducts(BaseModel):
    products: list[AdminProduct]


class ProductHistory(AdminProduct):
    versions: list[Version]


class DefinitionText(BaseModel):
    text: str = Field(description="A product.toml without the settings, stock and shop ids.")


class Rollback(BaseModel, extra="forbid"):
    version: int = Field(examples=[1])


class Visibility(BaseModel, extra="forbid"):
    hidden: bool = Field(examples=[False])


class ProductSettings(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(
        extra="forbid",
        str_strip_whitespace=True,
        json_schema_extra={"examples": [{"cart_link": "https://shop.example/cart/{items}"}]},
    )

    label: str = Field("", min_length=1, max_length=limits.ID_CHARACTERS, description="The page's title.")
    vat_percent: float = Field(0, ge=0, le=100, description="The VAT that the prices include.")
    cart_link: str | None = Field(None, max_length=limits.QUERY_CHARACTERS, description="Null removes it.")


def _written(
    request: Request, task: Callable[..., Written], live: LiveProduct, *, with_parts: bool = True
) -> Written:
    values = sum(len(a.values) for a in live.product.attributes if with_parts or a.category is None)
    if values + sum(len(table.rows) for table in live.product.tables) <= EXPORTED_IN_PLACE:
        return task(silent, name=live.name)
    return service(request, Admin).run(task, name=live.name)


def _overview(request: Request, live: LiveProduct) -> AdminProduct:
    storefront = service(request, Storefront)
    home = storefront.home()
    return AdminProduct(
        id=live.name,
        label=live.product.label,
        version=live.version,
        hidden=live.name in storefront.site.hidden,
        is_home=home is not None and home.name == live.name,
        is_demo=live.name in DEMO_PRODUCTS and live.name in storefront.demos(),
        attributes=len(live.product.attributes),
        parts=sum(map(len, live.product.parts().values())),
        parts_without_shop_id=len(without_shop_id(live.product)),
        real_profiles=service(request, Recommendations).counts(live.name).real,
        currency=live.product.currency,
        decimals=live.product.decimals,
        vat_percent=float(live.product.vat_percent),
        cart_link=live.product.cart_link,
    )


@router.get("/admin/products", summary="Every product, in figures")
def list_products(request: Request) -> AdminProducts:
    return AdminProducts(products=[_overview(request, live) for live in service(request, Products).all()])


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
    live = service(request, Products).get(product)
    workbook = _written(request, service(request, Tasks).workbook, live)
    return Response(workbook, headers=attachment(f"{live.name}.xlsx"), media_type=XLSX)


@router.get("/admin/products/{product}/definition", summary="The rules and questions, as text to edit")
def read_definition(request: Request, product: ProductName) -> DefinitionText:
    """Upload it again with `kind=definition`."""
    live = service(request, Products).get(product)
    return DefinitionText(text=_written(request, service(request, Tasks).definition, live, with_parts=False))


@router.get("/admin/products/{product}/page", include_in_schema=False)
def preview_page(request: Request, product: ProductName) -> Response:
    """The owner's way to a hidden product, as the session cookie is sent to /admin alone."""
    reply = configurator(request, service(request, Products).get(product))
    reply.headers["Cache-Control"] = "no-store"
    # The page's script asks the public routes.
    reply.set_cookie(
        PREVIEW_COOKIE, service(request, Sessions).preview_pass(), httponly=True, samesite="strict"
    )
    return reply


@router.put("/admin/products/{product}/visibility", status_code=204, summary="Hide or show a product")
def set_visibility(request: Request, product: ProductName, body: Visibility) -> None:
    """A hidden product is in no list, and without a token every route answers 404 for it."""
    service(request, Storefront).set_hidden(product, body.hidden)


@router.delete("/admin/products/{product}", status_code=204, summary="Delete a product; its orders stay")
def delete_product(request: Request, product: Annotated[str, Path(examples=["trial"])]) -> None:
    service(request, Storefront).delete_product(product)


@router.post("/admin/products/{product}/check", status_code=202, summary="Look for faults in a product")
def check(request: Request, product: ProductName) -> JobReply:
    return begin(request, service(request, Tasks).check, name=service(request, Products).get(product).name)


@router.post(
    "/admin/products/{product}/rollback", status_code=202, summary="Make an earlier version live again"
)
def roll_back(request: Request, product: ProductName, body: Rollback) -> JobReply:
    service(request, Products).require_version(product, body.version)
    return begin(request, service(request, Tasks).roll_back, name=product, version=body.version)


@router.patch("/admin/products/{product}", status_code=202, summary="Change the title, VAT or cart link")
def change_settings(request: Request, product: ProductName, body: ProductSettings) -> JobReply:
    name, settings = service(request, Products).get(product).name, body.model_dump(exclude_unset=True)
    if body.cart_link is not None and not is_cart_link(body.cart_link):
        message = f"Write a web address with {ITEMS} where the parts go."
        raise InvalidInputError(message, field="cart_link", value=body.cart_link)
    if not body.label.isprintable():
        raise InvalidInputError("A title is one line of text.", field="label")
    if "vat_percent" in settings:
        settings["vat_percent"] = Decimal(f"{round(body.vat_percent, VAT_DECIMALS):g}")
    return begin(request, service(request, Tasks).change_settings, name=name, settings=settings)
