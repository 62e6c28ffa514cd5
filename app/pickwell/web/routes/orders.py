"""Ordering a build, or handing it to a web shop's cart."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

from pickwell.base import limits
from pickwell.catalog.cart import CartItem, cart_for
from pickwell.recommend.engine import Selections
from pickwell.shop.orders.billing import bill_for
from pickwell.shop.orders.model import Customer, total_of
from pickwell.shop.orders.replies import OrderReply
from pickwell.shop.orders.service import Orders, Purchase
from pickwell.shop.products.service import DEFAULT_PRODUCT, Products
from pickwell.shop.storefront import Storefront
from pickwell.web.auth import OptionalCaller, RateLimits, address_of, require_client
from pickwell.web.services import service
from pickwell.web.users import CurrentSource

router = APIRouter(tags=["Orders"])

IdempotencyKey = Annotated[
    str | None,
    Header(
        min_length=1,
        max_length=limits.ID_CHARACTERS,
        description="A random text. A retry with the same one gives the same order.",
    ),
]

ShortText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=limits.ID_CHARACTERS)]
LongText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=limits.COMMENT_CHARACTERS)]
EmailText = Annotated[ShortText, Field(pattern=r"^([^@\s]+@[^@\s]+\.[^@\s]+)?$")]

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

    name: ShortText = ""
    email: EmailText = ""
    phone: ShortText = ""
    address: LongText = ""
    note: LongText = ""
    company: ShortText = ""
    vat_number: ShortText = ""

    @field_validator("name", mode="before")
    @classmethod
    def _is_visible(cls, name: object) -> object:
        if name and isinstance(name, str) and all(c.isspace() or not c.isprintable() for c in name):
            raise ValueError("a name needs more than spaces")
        return name


class BuildRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [EXAMPLE_BUILD]})

    product: str = DEFAULT_PRODUCT
    selections: Selections = Field({}, description="The whole build. Of a quantity, what is not named is 0.")
    owned: list[str] | dict[str, list[str]] = Field(
        [], description="The attributes whose selected parts the shopper has, or for each the ids of those."
    )
    quantity: int = Field(1, ge=1, le=limits.ORDER_QUANTITY, description="How many of this build.")
    expected_price: int | None = Field(
        None, description="The total that the shopper saw. If it is another by now, the build is refused."
    )


class OrderRequest(BuildRequest):
    customer: CustomerDetails | None = None
    recommended: dict[str, Annotated[list[str], Field(max_length=limits.PAGE_SIZE)]] = Field(
        {}, description="By attribute, the values that were shown as recommended, for the owner's overview."
    )


class Today(BaseModel):
    """The order's build in the product as it is now."""

    price: int | None = None
    currency: str
    refusal: str | None = Field(None, description="Why the order cannot be confirmed.")


class CheckedOrder(OrderReply):
    today: Today | None = Field(None, description="For an order that is pending, or was until this request.")


class CartReply(BaseModel):
    product: str
    selections: Selections
    currency: str
    quantity: int
    price: int | None
    items: list[CartItem]
    details: dict[str, str] = Field(description="By label: the measures, texts and free choices.")
    cart_url: str | None = Field(description="Null unless the product has a cart link.")


@router.post("/orders", status_code=201, summary="Order a complete build")
def place_order(
    request: Request,
    response: Response,
    body: OrderRequest,
    caller: OptionalCaller,
    source: CurrentSource,
    idempotency_key: IdempotencyKey = None,
) -> OrderReply:
    """With an API key or the admin token the order is confirmed at once; otherwise the shop confirms it."""
    details = body.customer.model_dump() if body.customer else {}
    customer = Customer(**details) if any(details.values()) else None
    client = caller.client if caller else None
    purchase = Purchase(
        body.product,
        body.selections,
        customer,
        body.expected_price,
        client,
        idempotency_key,
        source,
        body.quantity,
        body.recommended,
        body.owned,
    )
    orders = service(request, Orders)
    order = orders.placed_before(purchase)
    if order is None and caller is None:
        service(request, Storefront).require_open(body.product)
    if order is None:
        if caller is None:
            service(request, RateLimits).orders.count(address_of(request))
        order = orders.place(purchase)
    response.headers["Location"] = f"/orders/{order.id}"
    return OrderReply.of(order)


@router.get("/orders/{id}", summary="An order as it was placed")
def read_order(request: Request, response: Response, id: str, caller: OptionalCaller) -> OrderReply:
    """The customer's details are shown only with an API key or the admin token."""
    response.headers["Cache-Control"] = "no-store"
    return OrderReply.of(service(request, Orders).get(id), personal=caller is not None)


@router.post("/orders/{id}/confirm", summary="Confirm an order", dependencies=[Depends(require_client)])
def confirm_order(request: Request, id: str) -> CheckedOrder:
    """Takes its parts from stock and teaches the recommender. Confirming twice changes nothing.

    409 if a part is gone or the build now breaks a rule. The order keeps its price; `today` has today's.
    """
    order, bill = service(request, Orders).confirm(id)
    reply = CheckedOrder.of(order)
    if bill is not None:
        currency = service(request, Products).get(order.product).product.currency
        reply.today = Today(price=total_of(bill, order.quantity), currency=currency)
    return reply


@router.post("/orders/{id}/cancel", summary="Cancel an order", dependencies=[Depends(require_client)])
def cancel_order(request: Request, id: str) -> OrderReply:
    """If it was confirmed, its parts return to stock and the recommender forgets it."""
    return OrderReply.of(service(request, Orders).cancel(id))


@router.post("/cart", summary="A complete build as a web shop's cart")
def hand_over(request: Request, body: BuildRequest) -> CartReply:
    """Stores nothing. 409 if the build cannot be ordered, or the shop would lose a part of it."""
    service(request, Storefront).require_open(body.product)
    live = service(request, Products).get(body.product)
    bill = bill_for(live, body.selections, body.expected_price, body.quantity, body.owned)
    cart = cart_for(live.product, bill.lines, body.quantity)
    return CartReply(
        product=live.name,
        selections=body.selections,
        currency=live.product.currency,
        quantity=body.quantity,
        price=total_of(bill, body.quantity),
        items=cart.items,
        details=cart.details,
        cart_url=cart.url,
    )
