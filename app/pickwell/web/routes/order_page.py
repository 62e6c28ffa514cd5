"""What a buyer gets of an order: its page and its quote."""

from fastapi import APIRouter, Request, Response

from pickwell.base import limits
from pickwell.shop.orders.ratings import Ratings
from pickwell.shop.orders.service import Orders
from pickwell.shop.orders.statement import Statements
from pickwell.web.auth import OptionalCaller, RateLimits, address_of
from pickwell.web.replies import attachment, file_reply, page
from pickwell.web.services import service

PDF = "application/pdf"

router = APIRouter(tags=["Orders"])


@router.get("/orders/{id}/page", include_in_schema=False)
def order_page(request: Request, id: str) -> Response:
    statement = service(request, Statements).of(service(request, Orders).get(id), personal=False)
    rating = service(request, Ratings).of_order(id)
    reply = page(request, "order.html", statement=statement, rating=rating, longest=limits.COMMENT_CHARACTERS)
    reply.headers.update({"Cache-Control": "no-store", "X-Robots-Tag": "noindex"})
    return reply


def quote_reply(request: Request, order_id: str, *, personal: bool) -> Response:
    # The PDF library takes a while to import.
    from pickwell.shop.orders.quote import quote_pdf

    statement = service(request, Statements).of(service(request, Orders).get(order_id), personal=personal)
    headers = attachment(f"quote-{statement.order.reference}.pdf")
    return Response(quote_pdf(statement), headers=headers, media_type=PDF)


@router.get(
    "/orders/{id}/quote.pdf", summary="An order's quote", response_class=Response, responses=file_reply(PDF)
)
def quote(request: Request, id: str, caller: OptionalCaller) -> Response:
    """It names the customer only with an API key or the admin token."""
    if caller is None:
        service(request, RateLimits).quotes.count(address_of(request))
    return quote_reply(request, id, personal=caller is not None)
