"""An order as programs get it, from the routes and in webhooks."""

from datetime import date, datetime
from typing import Self

from pydantic import BaseModel, Field

from pickwell.catalog.model import Selection
from pickwell.catalog.pricing import Line
from pickwell.shop.orders.model import Customer, Order, Status


class OrderReply(BaseModel):
    id: str
    reference: str = Field(description="The start of the id, for people to quote.")
    status: Status
    placed_at: datetime
    valid_until: date = Field(description="The last day of its quote.")
    product: str
    version: int
    currency: str
    quantity: int
    unit_price: int | None = Field(description="Of one build. The lines add up to it.")
    price: int | None
    price_excl_vat: int | None
    vat: int | None
    vat_percent: float
    selections: dict[str, Selection]
    owned: dict[str, list[str]] = Field(description="By attribute, the parts that the buyer had already.")
    lines: list[Line]
    customer: Customer | None

    @classmethod
    def of(cls, order: Order, *, personal: bool = True) -> Self:
        reply = cls.model_validate(order, from_attributes=True)
        return reply if personal else reply.model_copy(update={"customer": None})
