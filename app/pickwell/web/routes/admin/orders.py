"""Finding, changing and exporting orders."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from pickwell.base import limits
from pickwell.base.errors import ConflictError
from pickwell.shop.orders.export import order_rows
from pickwell.shop.orders.model import Order, Status
from pickwell.shop.orders.service import Orders, bill_today
from pickwell.shop.orders.storage import OrderFilter
from pickwell.shop.products.service import Products
from pickwell.tables.writer import csv_chunks
from pickwell.web.replies import CSV, attachment, file_reply
from pickwell.web.routes.orders import CheckedOrder, OrderReply, Today, cancel_order, confirm_order
from pickwell.web.services import context_of, service

router = APIRouter()


class OrderPage(BaseModel):
    total: int
    counts: dict[Status, int] = Field(description="For each status, whichever was asked for.")
    orders: list[CheckedOrder]


async def _filter(
    product: str | None = None,
    status: Status | None = None,
    q: Annotated[
        str,
        Query(
            max_length=limits.QUERY_CHARACTERS, description="An order's reference, or a customer's details."
        ),
    ] = "",
) -> OrderFilter:
    return OrderFilter(product, status, q)


Wanted = Annotated[OrderFilter, Depends(_filter)]


def _checked(request: Request, order: Order) -> CheckedOrder:
    reply = CheckedOrder.of(order)
    if order.status == "pending":
        live = service(request, Products).get(order.product)
        reply.today = Today(currency=live.product.currency)
        try:
            reply.today.price = bill_today(live, order).price
        except ConflictError as refusal:
            reply.today.refusal = refusal.message
    return reply


@router.get("/admin/orders", summary="Orders, newest first")
def list_orders(
    request: Request,
    wanted: Wanted,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)] = 50,
) -> OrderPage:
    orders = service(request, Orders)
    counts = orders.counts(replace(wanted, status=None))
    return OrderPage(
        total=counts[wanted.status] if wanted.status else sum(counts.values()),
        counts=counts,
        orders=[_checked(request, order) for order in orders.page(wanted, offset, limit)],
    )


@router.get(
    "/admin/orders/export", summary="Orders as CSV", response_class=Response, responses=file_reply(CSV)
)
def export_orders(request: Request, wanted: Wanted) -> Response:
    chunks = csv_chunks(order_rows(context_of(request).database, wanted))
    return StreamingResponse(chunks, headers=attachment("orders.csv"), media_type=CSV)


# The session cookie is sent to /admin alone, so the pages need these two here as well.
router.post("/admin/orders/{id}/confirm", summary="Confirm an order")(confirm_order)
router.post("/admin/orders/{id}/cancel", summary="Cancel an order")(cancel_order)


@router.delete("/admin/orders/{id}/customer", summary="Erase an order's personal details")
def erase_customer(request: Request, id: str) -> OrderReply:
    return OrderReply.of(service(request, Orders).erase_customer(id))
