"""An order as the recommender learns from it."""

from pickwell.recommend.batch import ConfigurationBatch
from pickwell.shop.orders.model import Order
from pickwell.shop.recommendations.snapshot import SalesPiece, pack_sales


def as_sale(order: Order, weight: float = 1.0) -> list[SalesPiece]:
    """One buyer's choice, whatever the quantity."""
    return pack_sales(
        ConfigurationBatch.from_selections([order.selections], [order.placed_at.date()]), weight
    )
