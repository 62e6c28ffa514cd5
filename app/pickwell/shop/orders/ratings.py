"""What buyers say of their builds: averages for shoppers, comments for the admin, weights for learning."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import msgspec
from sqlalchemy import Connection

from pickwell.base.access import digest
from pickwell.base.allowances import Source, spend_storage
from pickwell.base.context import Context, Service
from pickwell.base.errors import ConflictError, NotFoundError
from pickwell.catalog.pricing import Line
from pickwell.recommend.evidence import FEWEST_QUOTED
from pickwell.shop.orders import rating_storage as stored
from pickwell.shop.orders.model import Order, units_of
from pickwell.shop.orders.rating_storage import Average, CommentState, Rating, Subject
from pickwell.shop.orders.sales import as_sale
from pickwell.shop.orders.storage import existing_order
from pickwell.shop.recommendations.service import Recommendations

TOPIC = "ratings:"
WEIGHTS = {1: 0.1, 2: 0.4}
"""What an order with this rating counts for in recommendations. Any other counts in full."""
SHOWN_COMMENTS = 20
PRODUCT, BUILD = "*product", "*build"
"""Subjects beside the parts. No category is named like this."""


@dataclass(frozen=True, slots=True)
class Opinions:
    """What shoppers may see of one product's ratings."""

    averages: dict[Subject, Average] = field(default_factory=dict)
    comments: Sequence[Rating] = ()

    @property
    def overall(self) -> Average | None:
        return self.averages.get((PRODUCT, ""))

    def of_build(self, lines: Sequence[Line]) -> Average | None:
        return self.averages.get(_build(lines))


def weight_of(rating: Rating | None) -> float:
    return WEIGHTS.get(rating.rating, 1.0) if rating else 1.0


class Ratings(Service):
    _recommendations: Recommendations

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._opinions: dict[str, Opinions] = {}
        self._loading = threading.Lock()
        context.changes.subscribe(TOPIC, lambda topic: self._load(topic.removeprefix(TOPIC)))

    def start(self) -> None:
        with self.database.read() as connection:
            names = stored.rated_products(connection)
        for name in names:
            self._load(name)

    def opinions(self, product: str) -> Opinions:
        """From memory."""
        return self._opinions.get(product) or Opinions()

    def of_order(self, order_id: str) -> Rating | None:
        with self.database.read() as connection:
            return stored.find_rating(connection, order_id)

    def rate(self, order_id: str, stars: int, comment: str, source: Source = None) -> Rating:
        """Replaces an earlier rating of the order. A comment that has changed waits for the admin again."""
        with self.database.write() as connection:
            order = existing_order(connection, order_id, lock=True)
            if order.status != "confirmed":
                raise ConflictError(f"Only a confirmed order can be rated, and this one is {order.status}.")
            before = stored.find_rating(connection, order_id)
            rating = Rating(
                order_id, order.product, stars, comment, "waiting" if comment else None, datetime.now(UTC)
            )
            if before and before.comment == comment:
                rating = replace(rating, comment_state=before.comment_state)
            is_reweighed = weight_of(rating) != weight_of(before)
            spend_storage(connection, source, 1 + 2 * len(order.lines) * is_reweighed, comment)
            if is_reweighed:
                self._recommendations.withdraw_sales(
                    connection, order.product, as_sale(order, weight_of(before))
                )
                self._recommendations.add_sales(connection, order.product, as_sale(order, weight_of(rating)))
            stored.save_rating(connection, rating)
            self._count(connection, order, 0 if before else 1, stars - (before.rating if before else 0))
        return rating

    def withdraw_sale(self, connection: Connection, order: Order) -> None:
        """Takes a confirmed order out of the recommender, and its rating out of the averages."""
        rating = stored.find_rating(connection, order.id)
        self._recommendations.withdraw_sales(connection, order.product, as_sale(order, weight_of(rating)))
        if rating:
            stored.delete_rating(connection, order.id)
            self._count(connection, order, -1, -rating.rating)

    def erase_comment(self, connection: Connection, order_id: str) -> None:
        if rating := stored.find_rating(connection, order_id):
            self._save(connection, replace(rating, comment="", comment_state=None))

    def moderate(self, order_id: str, comment: str, state: CommentState) -> Rating:
        """`comment` is the text that the admin read, which the buyer may have changed since."""
        with self.database.write() as connection:
            existing_order(connection, order_id, lock=True)
            rating = stored.find_rating(connection, order_id)
            if rating is None or not rating.comment:
                raise NotFoundError("This order has no comment.", field="id")
            if rating.comment != comment:
                raise ConflictError("The buyer has changed this comment. Read it again.", field="comment")
            self._save(connection, rating := replace(rating, comment_state=state))
        return rating

    def page(
        self, state: CommentState | None, offset: int, limit: int
    ) -> tuple[list[Rating], Counter[CommentState | None]]:
        """With the counts of all ratings, by the state of their comment."""
        with self.database.read() as connection:
            ratings = stored.read_ratings(connection, None, state, offset, limit)
            return ratings, stored.count_ratings(connection)

    def _save(self, connection: Connection, rating: Rating) -> None:
        self.context.changes.announce(connection, TOPIC + rating.product)
        stored.save_rating(connection, rating)

    def _count(self, connection: Connection, order: Order, ratings: int, stars: int) -> None:
        self.context.changes.announce(connection, TOPIC + order.product)
        parts = units_of((line for line in order.lines if line.is_sold), 1)
        subjects = [(PRODUCT, ""), _build(order.lines), *parts]
        stored.add_to_totals(connection, order.product, subjects, ratings, stars)

    def _load(self, product: str) -> None:
        with self._loading, self.database.read() as connection:
            self._opinions[product] = Opinions(
                stored.read_averages(connection, product, FEWEST_QUOTED),
                stored.read_ratings(connection, product, "approved", 0, SHOWN_COMMENTS),
            )


def _build(lines: Sequence[Line]) -> Subject:
    """Builds are the same if they sell the same things, in whichever places and for whichever needs."""
    units = units_of([line for line in lines if line.is_sold], 1) or units_of(lines, 1)
    return BUILD, digest(msgspec.json.encode(sorted(units.items())).decode())[:32]
