"""Ordering a build, or handing it to a web shop's cart."""

from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request, Response

from pickwell.base import limits
from pickwell.shop.orders.cart import cart_items, cart_url
from pickwell.shop.orders.model import Customer, total_price
from pickwell.shop.orders.service import Orders, Purchase, orderable_lines
from pickwell.shop.products.service import Products
from pickwell.web.auth import OptionalCaller, RateLimits, address_of, require_client
from pickwell.web.routes.orders.schemas import BuildRequest, CartReply, OrderReply, OrderRequest
from pickwell.web.services import service

router = APIRouter(tags=["Orders"])

IdempotencyKey = Annotated[
    str | None,
    Header(
        min_length=1,
        max_length=limits.ID_CHARACTERS,
        description="A random text. A retry with the same one gives the same order.",
    ),
]


@router.post("/orders", status_code=201, summary="Order a complete build")
def place_order(
    request: Request,
    response: Response,
    body: OrderRequest,
    caller: OptionalCaller,
    idempotency_key: IdempotencyKey = None,
) -> OrderReply:
    """With an API key or the admin token the order is confirmed at once; otherwise the shop confirms it."""
    details = body.customer.model_dump() if body.customer else {}
    customer = Customer(**details) if any(details.values()) else None
    client = caller.client if caller else None
    purchase = Purchase(body.product, body.selections, customer, body.expected_price, client, idempotency_key)
    orders = service(request, Orders)
    order = orders.placed_before(purchase)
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
def confirm_order(request: Request, id: str) -> OrderReply:
    """Takes its parts from stock and teaches the recommender. Confirming twice changes nothing."""
    return OrderReply.of(service(request, Orders).confirm(id))


@router.post("/orders/{id}/cancel", summary="Cancel an order", dependencies=[Depends(require_client)])
def cancel_order(request: Request, id: str) -> OrderReply:
    """If it was confirmed, its parts return to stock and the recommender forgets it."""
    return OrderReply.of(service(request, Orders).cancel(id))


@router.post("/cart", summary="A complete build as a web shop's cart")
def hand_over(request: Request, body: BuildRequest) -> CartReply:
    """Stores nothing. 409 if the build cannot be ordered, or has a part without a shop id."""
    live = service(request, Products).get(body.product)
    lines = orderable_lines(live, body.selections)
    items, link = cart_items(lines), live.product.cart_link
    return CartReply(
        product=live.name,
        selections=body.selections,
        currency=live.product.currency,
        price=total_price(lines),
        items=items,
        cart_url=link and cart_url(link, items),
    )
