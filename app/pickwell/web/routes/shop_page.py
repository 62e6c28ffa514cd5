"""The configurator page. Its script gets everything else from the public API."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from pickwell.base.errors import ForbiddenError
from pickwell.base.resources import resource_folder
from pickwell.shop.products.service import DEFAULT_PRODUCT, Products
from pickwell.web.replies import page
from pickwell.web.services import context_of, service

router = APIRouter(include_in_schema=False)

_STATIC = resource_folder("frontend") / "static"
# Named in the page, so that a browser fetches them at once and not import by import.
MODULES = [
    path.relative_to(_STATIC).as_posix()
    for folder in ("configurator", "shared")
    for path in sorted((_STATIC / folder).glob("*.js"))
]


@router.get("/")
async def configurator_page(
    request: Request,
    product: str = DEFAULT_PRODUCT,
    embed: str | None = None,
    checkout: Literal["cart", "order"] = "cart",
) -> Response:
    products = service(request, Products)
    live = products.get(product)
    if embed is not None and embed not in context_of(request).settings.allowed_origins:
        raise ForbiddenError("To embed the configurator, add your site to PICKWELL_ALLOWED_ORIGINS.")
    # A host page may take the build itself, but no build has items unless something has a shop id.
    shop_ids = (value.shop_id for attribute in live.product.attributes for value in attribute.values)
    hands_off = checkout == "cart" and (live.product.cart_link or (embed and any(shop_ids)))
    return page(
        request,
        "configurator/page.html",
        name=live.name,
        product=live.product,
        others={name: products.get(name).product.label for name in products.names() if name != live.name},
        host=embed,
        checkout="cart" if hands_off else "order",
        modules=MODULES,
    )
