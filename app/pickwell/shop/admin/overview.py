"""How the shop is doing, from the orders placed here. Imported sales have no prices, and do not count."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import zip_longest
from typing import Literal

from sqlalchemy import ColumnElement, Connection, func, select

from pickwell.base.context import Service
from pickwell.catalog.model import currency_decimals
from pickwell.catalog.stock import Part, values_by_part
from pickwell.shop.admin.parts_table import FEW_UNITS
from pickwell.shop.orders.model import units_of
from pickwell.shop.orders.storage import OrderFilter, count_orders, orders, sold_lines
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.shop.storefront import Storefront

LISTED = 10
SOON_DAYS = 14
PACE_DAYS = 30
DAILY_UP_TO, WEEKLY_UP_TO = 45, 200

Step = Literal["day", "week", "month"]


@dataclass
class Period:
    start: date
    orders: int = 0
    """Confirmed ones, by the day on which they were placed."""
    revenue: dict[str, int] = field(default_factory=dict)
    """By currency, in minor units with VAT."""


@dataclass
class Seller:
    product: str
    sku: str
    label: str
    kind: str
    units: int = 0


@dataclass(frozen=True)
class Shortage:
    product: str
    sku: str
    label: str
    stock: int
    days_left: int | None
    """At the pace of the last 30 days; null if none was sold in them."""


@dataclass(frozen=True)
class Advice:
    """Of the confirmed orders whose shopper was shown a recommendation."""

    orders: int
    recommended_parts: int
    taken_parts: int


@dataclass(frozen=True)
class Figures:
    step: Step
    periods: list[Period]
    decimals: dict[str, int]
    pending: int
    """Whenever they were placed."""
    unpriced: int
    """Confirmed orders that add nothing to the revenue, as their price was on request."""
    best_sellers: list[Seller]
    shortages: list[Shortage]
    shortage_count: int
    advice: Advice


class Overview(Service):
    _products: Products
    _storefront: Storefront

    def figures(self, product: str | None, days: int, zone: tzinfo) -> Figures:
        """The last `days`, today included, as they fall in the owner's time zone."""
        today, confirmed = datetime.now(zone).date(), OrderFilter(product, "confirmed").conditions()

        def midnight(day: date) -> datetime:
            return datetime.combine(day, time(), zone)

        def sold_in(days: int) -> list[ColumnElement[bool]]:
            start = midnight(today - timedelta(days - 1))
            return [*confirmed, orders.c.placed_at >= start]

        step, periods = _periods(today, days)
        offered = [self._products.get(product)] if product else self._storefront.open_products()
        with self.database.read() as connection:
            unpriced = _fill(connection, periods, [midnight(p.start) for p in periods], confirmed)
            sellers = _sellers(connection, sold_in(days))
            recent = sellers if days == PACE_DAYS else _sellers(connection, sold_in(PACE_DAYS))
            advice = _advice(connection, sold_in(days))
            pending = count_orders(connection, OrderFilter(product))["pending"]
        shortages = [shortage for live in offered for shortage in _shortages(live, recent)]
        shortages.sort(key=lambda s: (s.days_left is None, s.days_left, s.stock == 0, s.stock))
        currencies = [
            *(c for p in periods for c in p.revenue),
            *(live.product.currency for live in offered[:1]),
        ]
        return Figures(
            step,
            periods,
            {currency: currency_decimals(currency) for currency in currencies},
            pending,
            unpriced,
            sorted(sellers.values(), key=lambda seller: (-seller.units, seller.label))[:LISTED],
            shortages[:LISTED],
            len(shortages),
            advice,
        )


def _periods(today: date, days: int) -> tuple[Step, list[Period]]:
    step: Step = "day" if days <= DAILY_UP_TO else "week" if days <= WEEKLY_UP_TO else "month"
    first, *later = (today - timedelta(back) for back in reversed(range(days)))
    starts = (day for day in later if {"day": True, "week": day.weekday() == 0, "month": day.day == 1}[step])
    return step, [Period(start) for start in (first, *starts)]


def _fill(
    connection: Connection, periods: list[Period], starts: list[datetime], sold: list[ColumnElement[bool]]
) -> int:
    """Returns how many orders had no price."""
    unpriced, columns = 0, orders.c
    totals = select(columns.currency, func.count(), func.count(columns.price), func.sum(columns.price))
    totals = totals.where(*sold).group_by(columns.currency).order_by(func.min(columns.placed_at))
    for period, start, end in zip_longest(periods, starts, starts[1:]):
        within = [columns.placed_at >= start, *([columns.placed_at < end] if end else [])]
        for currency, count, priced, revenue in connection.execute(totals.where(*within)):
            period.orders += count
            period.revenue[currency] = int(revenue or 0)
            unpriced += count - priced
    return unpriced


def _sellers(connection: Connection, sold: list[ColumnElement[bool]]) -> dict[tuple[str, Part], Seller]:
    sellers: dict[tuple[str, Part], Seller] = {}
    for product, line, builds in sold_lines(connection, sold):
        for part, units in units_of([line], builds).items() if line.is_sold else ():
            sellers.setdefault((product, part), Seller(product, line.value, line.label, line.attribute_label))
            sellers[product, part].units += units
    return sellers


def _advice(connection: Connection, sold: list[ColumnElement[bool]]) -> Advice:
    shown, taken = orders.c.recommended_parts, orders.c.taken_parts
    totals = select(func.count(), func.sum(shown), func.sum(taken)).where(*sold, shown > 0)
    return Advice(*(total or 0 for total in connection.execute(totals).one()))


def _shortages(live: LiveProduct, recent: dict[tuple[str, Part], Seller]) -> list[Shortage]:
    found = []
    for part, value in values_by_part(live.product):
        if (stock := value.stock) is not None:
            seller = recent.get((live.name, part))
            days_left = stock * PACE_DAYS // seller.units if seller else None
            if stock <= FEW_UNITS or (days_left is not None and days_left <= SOON_DAYS):
                found.append(Shortage(live.name, value.id, value.label, stock, days_left))
    return found
