"""Requests and replies of the order routes."""

from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from pickwell.base import limits
from pickwell.shop.orders.cart import CartItem
from pickwell.shop.orders.model import Customer, Line, Order, Status
from pickwell.shop.products.service import DEFAULT_PRODUCT

_Short = Annotated[str, StringConstraints(strip_whitespace=True, max_length=limits.ID_CHARACTERS)]
_Long = Annotated[str, StringConstraints(strip_whitespace=True, max_length=limits.COMMENT_CHARACTERS)]

EXAMPLE_BUILD: dict[str, Any] = {
    "product": "bike",
    "selections": {
        "riding": "commute",
        "height": "170",
        "max_weight": "any",
        "frame": "town-steel",
        "wheels": "town-rim",
        "tyres": "town-35",
        "gears": "town-1x8",
        "brakes": "rim",
        "handlebar": "flat",
        "mudguards": "none",
        "rack": "none",
        "lights": "battery-town",
    },
}


class CustomerDetails(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: _Short = ""
    email: _Short = Field("", pattern=r"^([^@\s]+@[^@\s]+\.[^@\s]+)?$")
    phone: _Short = ""
    address: _Long = ""
    note: _Long = ""


class BuildRequest(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE_BUILD]})

    product: str = DEFAULT_PRODUCT
    selections: dict[str, str] = Field({}, description="A value for every attribute.")


class OrderRequest(BuildRequest):
    customer: CustomerDetails | None = None
    expected_price: int | None = Field(
        None, description="The price that the shopper saw. If it is another by now, the order is refused."
    )


class OrderReply(BaseModel):
    id: str
    reference: str = Field(description="The start of the id, for people to quote.")
    status: Status
    placed_at: datetime
    product: str
    version: int
    currency: str
    price: int | None
    price_excl_vat: int | None
    vat: int | None
    vat_percent: float
    selections: dict[str, str]
    lines: list[Line]
    customer: Customer | None

    @classmethod
    def of(cls, order: Order, *, personal: bool = True) -> Self:
        reply = cls.model_validate(order, from_attributes=True)
        return reply if personal else reply.model_copy(update={"customer": None})


class CartReply(BaseModel):
    product: str
    selections: dict[str, str]
    currency: str
    price: int | None
    items: list[CartItem]
    cart_url: str | None = Field(description="Null unless the product has a cart link.")
