"""The configurator page. Its script gets everything else from the public API."""

import re
from collections import Counter
from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Request, Response

from pickwell.base.errors import SHOWN_CHARACTERS, NotFoundError
from pickwell.base.resources import resource_folder
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.shop.storefront import Storefront
from pickwell.web.replies import page
from pickwell.web.reply_headers import FRAMED_BY, OUTSIDE_PICTURES
from pickwell.web.services import context_of, service
from pickwell.web.theme import stylesheet

router = APIRouter(include_in_schema=False)

_STATIC = resource_folder("frontend") / "static"
_IMPORT = re.compile(r'^import [^;]*?"(\.[^"]+)";', re.MULTILINE)


def _with_imports(*names: str) -> list[str]:
    modules = [(_STATIC / "configurator" / name).resolve() for name in names]
    for module in modules:
        imported = ((module.parent / name).resolve() for name in _IMPORT.findall(module.read_text("utf-8")))
        modules.extend(path for path in imported if path not in modules)
    return [module.relative_to(_STATIC.resolve()).as_posix() for module in modules]


# Named in the page, so that a browser fetches them at once and not import by import.
MODULES = _with_imports("main.js", "choice.js")


@router.get("/")
async def configurator_page(
    request: Request,
    product: str | None = None,
    embed: str | None = None,
    checkout: Literal["cart", "order"] = "cart",
) -> Response:
    storefront = service(request, Storefront)
    allowed = [*context_of(request).settings.allowed_origins, *storefront.site.origins]
    if embed is not None and embed not in allowed:
        # Any site may frame this reply, or its owner would see an empty box. It has nothing to click.
        request.scope["state"][FRAMED_BY] = ["*"]
        return page(request, "not_embedded.html", HTTPStatus.FORBIDDEN, origin=embed[:SHOWN_CHARACTERS])
    request.scope["state"][FRAMED_BY] = ["'self'", *allowed]
    if product is not None:
        storefront.require_open(product)
    live = storefront.home() if product is None else service(request, Products).get(product)
    if live is None:
        raise NotFoundError("Nothing is on sale here at the moment.")
    return configurator(request, live, embed, checkout)


def configurator(
    request: Request, live: LiveProduct, embed: str | None = None, checkout: str = "cart"
) -> Response:
    # A host page may take the build itself, but no build has items unless something has a shop id.
    shop_ids = (value.shop_id for attribute in live.product.attributes for value in attribute.values)
    hands_off = checkout == "cart" and (live.product.cart_link or (embed and any(shop_ids)))
    labels = {other.name: other.product.label for other in service(request, Storefront).open_products()}
    uses = Counter(labels.values())
    request.scope["state"][OUTSIDE_PICTURES] = live.has_outside_pictures
    return page(
        request,
        "configurator/page.html",
        name=live.name,
        product=live.product,
        others={
            name: label if uses[label] == 1 else f"{label} ({name})"
            for name, label in labels.items()
            if name != live.name
        },
        is_hidden=live.name not in labels,
        host=embed,
        checkout="cart" if hands_off else "order",
        modules=MODULES,
    )


@router.get("/theme/{colour}.css")
async def theme(colour: Annotated[str, Path(pattern="^[0-9a-f]{6}$")]) -> Response:
    """A file, since pages may have no inline style."""
    headers = {"Cache-Control": "public, max-age=86400"}
    return Response(stylesheet(f"#{colour}"), headers=headers, media_type="text/css")
