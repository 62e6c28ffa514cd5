"""The shop as a whole: its name and looks, and what visitors see."""

from dataclasses import asdict, replace
from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError
from pickwell.base.settings import Origin
from pickwell.shop.pictures import Pictures, picture_address
from pickwell.shop.products.service import Products
from pickwell.shop.storefront import Site, Storefront
from pickwell.web.services import context_of, service

router = APIRouter()


class ShopChanges(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(
        extra="forbid", str_strip_whitespace=True, json_schema_extra={"examples": [{"colour": "#0b6e4f"}]}
    )

    name: str = Field(
        "", max_length=limits.ID_CHARACTERS, description="In place of Pickwell's, on every page."
    )
    colour: str | None = Field(None, pattern="^#[0-9a-f]{6}$", description="Null is Pickwell's own.")
    logo: str | None = Field(None, description="The id that `POST /admin/pictures` gave. Null is none.")
    home: str = Field("", description="The product that `/` opens. If it was hidden, it no longer is.")
    demos: bool = Field(True, description="False hides the demo products, but for the home product.")
    films: bool = True
    news: bool = True
    origins: list[Annotated[Origin, Field(max_length=limits.ID_CHARACTERS)]] = Field(
        [], max_length=limits.FILTERS, description="The sites that may embed the configurator."
    )


class Shop(BaseModel):
    name: str
    colour: str | None
    logo: str | None
    home: str | None = Field(description="Null while no product is open.")
    demos: bool
    films: bool
    news: bool
    origins: list[str]
    server_origins: list[str] = Field(description="Those of PICKWELL_ALLOWED_ORIGINS.")


@router.get("/admin/shop", summary="The shop's name and looks, and what visitors see")
def read_shop(request: Request) -> Shop:
    storefront = service(request, Storefront)
    site, home = storefront.site, storefront.home()
    demos = set(storefront.demos()) - site.hidden
    return Shop(
        **asdict(site) | {"home": home and home.name},
        demos=bool(demos - {site.home}),
        server_origins=context_of(request).settings.allowed_origins,
    )


@router.patch("/admin/shop", summary="Change the shop's name or looks, or what visitors see")
def change_shop(request: Request, body: ShopChanges) -> Shop:
    storefront, changes = service(request, Storefront), body.model_dump(exclude_unset=True)
    if not body.name.isprintable():
        raise InvalidInputError("A name is one line of text.", field="name")
    if body.logo is not None:
        if not service(request, Pictures).has(body.logo):
            raise InvalidInputError("There is no picture with this id.", field="logo")
        changes["logo"] = picture_address(body.logo, "thumbnail")
    if "home" in changes:
        service(request, Products).require(body.home)
    demos = set(storefront.demos()) if changes.pop("demos", None) is not None else set()

    def edit(site: Site) -> Site:
        site = replace(site, **changes)
        hidden = site.hidden - demos if body.demos else site.hidden | (demos - {site.home})
        return replace(site, hidden=hidden - {body.home})

    storefront.change(edit)
    return read_shop(request)
