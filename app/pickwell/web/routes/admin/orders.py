"""Finding, changing and exporting orders, and what follows them: messages and ratings."""

from dataclasses import asdict
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from pickwell.base import limits
from pickwell.base.errors import ConflictError
from pickwell.shop.orders.billing import bill_today
from pickwell.shop.orders.export import order_rows
from pickwell.shop.orders.messages import Channel, Message, State
from pickwell.shop.orders.model import QUOTE_DAYS, Order, Status, total_of
from pickwell.shop.orders.outbox import Outbox
from pickwell.shop.orders.rating_storage import CommentState, Rating
from pickwell.shop.orders.ratings import Ratings
from pickwell.shop.orders.replies import OrderReply
from pickwell.shop.orders.seller import Seller, SellerDetails
from pickwell.shop.orders.service import Orders
from pickwell.shop.orders.storage import OrderFilter
from pickwell.shop.products.service import Products
from pickwell.tables.writer import csv_chunks
from pickwell.web.replies import CSV, attachment, file_reply
from pickwell.web.routes.order_page import PDF, quote_reply
from pickwell.web.routes.orders import (
    CheckedOrder,
    EmailText,
    LongText,
    ShortText,
    Today,
    cancel_order,
    confirm_order,
)
from pickwell.web.services import context_of, service

router = APIRouter()

Offset = Annotated[int, Query(ge=0, lt=2**31)]
Limit = Annotated[int, Query(ge=1, le=limits.PAGE_SIZE)]


class OrderPage(BaseModel):
    total: int
    counts: dict[Status, int] = Field(description="For each status, whichever was asked for.")
    orders: list[CheckedOrder]


class MessagePage(BaseModel):
    counts: dict[State, int] = Field(description="Of all messages.")
    channels: dict[Channel, bool] = Field(description="Which of them this server is set up for.")
    has_public_url: bool = Field(description="Without it, emails have no links.")
    messages: list[Message]


class RetryRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{}]})

    id: int | None = Field(None, ge=1, lt=2**63, description="By default, all that wait or have failed.")


class Retried(BaseModel):
    count: int


class RatingPage(BaseModel):
    total: int = Field(description="Of all ratings.")
    counts: dict[CommentState, int] = Field(description="Of all comments.")
    ratings: list[Rating]


class Verdict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"comment": "Quiet and quick.", "state": "approved"}]}
    )

    comment: LongText = Field(description="As you read it. 409 if the buyer has changed it since.")
    state: Literal["approved", "rejected"]


class SellerForm(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"name": "Example Computers"}]})

    name: ShortText = ""
    address: LongText = ""
    vat_number: ShortText = ""
    email: EmailText = ""
    phone: ShortText = ""
    terms: LongText = Field("", description="Such as payment and delivery. Ends quotes and buyers' emails.")
    quote_days: int = Field(
        QUOTE_DAYS, ge=1, le=366, description="How long the quote of a new order is valid."
    )
    emails_buyers: bool = True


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
        live = service(request, Products).find(order.product)
        reply.today = Today(currency=live.product.currency if live else order.currency)
        try:
            reply.today.price = total_of(bill_today(live, order), order.quantity)
        except ConflictError as refusal:
            reply.today.refusal = refusal.message
    return reply


@router.get("/admin/orders", summary="Orders, newest first")
def list_orders(request: Request, wanted: Wanted, offset: Offset = 0, limit: Limit = 50) -> OrderPage:
    orders, counts = service(request, Orders).page(wanted, offset, limit)
    return OrderPage(
        total=counts[wanted.status] if wanted.status else sum(counts.values()),
        counts=counts,
        orders=[_checked(request, order) for order in orders],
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


@router.get(
    "/admin/orders/{id}/quote.pdf",
    summary="An order's quote",
    response_class=Response,
    responses=file_reply(PDF),
)
def download_quote(request: Request, id: str) -> Response:
    return quote_reply(request, id, personal=True)


@router.get("/admin/messages", summary="Emails and webhooks about orders, newest first")
def list_messages(
    request: Request,
    state: State | None = None,
    order: str | None = None,
    offset: Offset = 0,
    limit: Limit = 50,
) -> MessagePage:
    outbox, has_public_url = service(request, Outbox), bool(context_of(request).settings.public_url)
    messages, counts = outbox.page(state, order, offset, limit)
    return MessagePage(
        counts=counts, channels=outbox.channels, has_public_url=has_public_url, messages=messages
    )


@router.post("/admin/messages/retry", summary="Try messages again now")
def retry_messages(request: Request, body: RetryRequest) -> Retried:
    """One that was withheld is sent only if `id` names it."""
    states: list[State] = ["waiting", "failed", "withheld"] if body.id else ["waiting", "failed"]
    return Retried(count=service(request, Outbox).retry(states, body.id))


@router.get("/admin/ratings", summary="Buyers' ratings, newest first")
def list_ratings(
    request: Request, state: CommentState | None = None, offset: Offset = 0, limit: Limit = 50
) -> RatingPage:
    ratings, counts = service(request, Ratings).page(state, offset, limit)
    return RatingPage(
        total=counts.total(), counts={each: counts[each] for each in get_args(CommentState)}, ratings=ratings
    )


@router.put("/admin/orders/{id}/comment", summary="Show a buyer's comment to shoppers, or hide it")
def moderate_comment(request: Request, id: str, body: Verdict) -> Rating:
    return service(request, Ratings).moderate(id, body.comment, body.state)


@router.get("/admin/seller", summary="The seller's details")
def read_seller(request: Request) -> SellerForm:
    return SellerForm(**asdict(service(request, SellerDetails).get()))


@router.put("/admin/seller", summary="State the seller's details")
def set_seller(request: Request, body: SellerForm) -> SellerForm:
    service(request, SellerDetails).set(Seller(**body.model_dump()))
    return body
