"""What the shop and the buyer are told about an order."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from textwrap import indent

from pickwell.base.errors import InvalidInputError
from pickwell.base.mail import email_address
from pickwell.catalog.lowering import times
from pickwell.shop.orders.model import Status
from pickwell.shop.orders.statement import Statement

TO_BUYER: dict[Status, tuple[str, str]] = {
    "pending": (
        "We have received your order",
        "Thank you for your order. We will check it, and write again when we have confirmed it.",
    ),
    "confirmed": ("We have confirmed your order", "Thank you for your order, which we have confirmed."),
    "cancelled": (
        "We have cancelled your order",
        "We have cancelled this order, so it will not be delivered.",
    ),
}
ON_THE_PAGE: dict[Status, str] = {
    "pending": "Follow your order, or download the quote:",
    "confirmed": "See your order and, once you have tried it, tell us how well it meets your needs:",
    "cancelled": "See the order:",
}


@dataclass(frozen=True, slots=True)
class Email:
    subject: str
    text: str
    reply_to: str

    @property
    def headers(self) -> dict[str, str]:
        with suppress(InvalidInputError):
            return {"Reply-To": email_address(self.reply_to)}
        return {}


def to_shop(statement: Statement, site: str | None) -> Email:
    order = statement.order
    note = order.customer and order.customer.note
    is_waiting = order.status == "pending"
    text = _paragraphs(
        ["A new order waits for you to confirm it." if is_waiting else "A new order has come in, confirmed."],
        [f"{site}/admin#orders"] if site else [],
        ["Customer", *map(_indented, statement.buyer or ["Not given"])],
        ["The customer's note", _indented(note)] if note else [],
        *_contents(statement, typed=True),
    )
    subject = f"New order {order.reference}: {statement.title}, {statement.money(order.price)}"
    return Email(_one_line(subject), text, order.customer.email if order.customer else "")


def to_buyer(statement: Statement, site: str | None, shop_address: str | None) -> Email:
    """Anybody can give any address, so this holds nothing that the buyer typed, not even a name."""
    order, seller = statement.order, statement.seller
    headline, opening = TO_BUYER[order.status]
    text = _paragraphs(
        [opening],
        [ON_THE_PAGE[order.status], f"{site}/orders/{order.id}/page"] if site else [],
        *_contents(statement, typed=False),
        [seller.terms] if order.status != "cancelled" else [],
        ["If you did not order this, you need do nothing."] if order.status == "pending" else [],
        [seller.name, *seller.contact],
    )
    subject = f"{headline} {order.reference}{f' – {seller.name}' if seller.name else ''}"
    return Email(_one_line(subject), text, seller.email or shop_address or "")


def _contents(statement: Statement, *, typed: bool) -> list[list[str]]:
    items = [f"  {item.heading}: {times(item.units, item.label)}, {item.amount}" for item in statement.items]
    return [
        [f"Order {statement.order.reference} of {statement.placed_on}: {statement.title}", *items],
        [_indented(f"{heading}: {label}") for heading, label in statement.answers(typed=typed)],
        [*(f"{label}: {figure}" for label, figure in statement.totals), statement.product.price_note],
    ]


def _paragraphs(*paragraphs: Iterable[str]) -> str:
    return "\n\n".join(filter(None, ("\n".join(filter(None, lines)) for lines in paragraphs))) + "\n"


def _indented(text: str) -> str:
    return indent(text, "  ")


def _one_line(text: str) -> str:
    return " ".join(text.split())
