"""An order as the recommender learns from it."""

from pickwell.catalog.pricing import selections_of
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.shop.orders.model import Order
from pickwell.shop.recommendations.snapshot import SalesPiece, pack_sales


def as_sale(order: Order, weight: float = 1.0) -> list[SalesPiece]:
    """One buyer's choice, whatever the quantity, without what they wrote or had already."""
    bought = selections_of(line for line in order.lines if line.kind != "text" and not line.owned)
    return pack_sales(ConfigurationBatch.from_selections([bought], [order.placed_at.date()]), weight)
