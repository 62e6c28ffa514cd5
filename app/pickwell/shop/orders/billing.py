"""Whether a build can be ordered, and for how much."""

from collections.abc import Mapping

import numpy as np

from pickwell.base import limits
from pickwell.base.errors import ConflictError, InvalidInputError
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import NONE_ID, Selection
from pickwell.catalog.pricing import Bill, selections_of
from pickwell.catalog.stock import Entry, places
from pickwell.catalog.wording import listing
from pickwell.configurator.asked import Asked
from pickwell.shop.orders.model import Order, total_of, units_of
from pickwell.shop.products.service import LiveProduct

HIGHEST_TOTAL = limits.PRICE_MINOR_UNITS * limits.ATTRIBUTES


def bill_for(
    live: LiveProduct,
    selections: Mapping[str, Selection],
    expected_price: int | None = None,
    quantity: int = 1,
) -> Bill:
    """Of one build. Refuses one that is incomplete, breaks a rule, lacks stock or has another price."""
    build, missing = Asked(live.configurator, live.index, selections).as_ordered()
    if missing:
        message = f"The build is not complete. Choose a value for {listing(missing)}."
        raise InvalidInputError(message, field="selections", missing=missing)
    bill = _checked_bill(live, build, selections, quantity, "This build cannot be ordered.")
    if ((total := total_of(bill, quantity)) or 0) > HIGHEST_TOTAL:
        raise InvalidInputError(
            f"An order costs at most {live.product.show_price(HIGHEST_TOTAL)}.", field="quantity"
        )
    if expected_price not in (None, total):
        now = "not known" if total is None else live.product.show_price(total)
        raise ConflictError(f"The price has changed: it is now {now}.", field="expected_price", price=total)
    return bill


def bill_today(live: LiveProduct | None, order: Order) -> Bill:
    """What an earlier order would cost now. Refuses one that can no longer be built as it was placed."""
    refusal = "This order cannot be confirmed."
    if live is None:
        raise _refusal(refusal, ["Its product has been deleted."])
    index = live.index
    if not index.variables.is_plain:
        return bill_for(live, selections_of(order.lines), quantity=order.quantity)
    build, faults = np.full(len(index.attribute_ids), OPEN, dtype=np.int32), []
    for line in order.lines:
        attribute = index.attribute_positions.get(line.attribute)
        if attribute is not None and line.value in index.value_positions[attribute]:
            build[attribute] = index.value_positions[attribute][line.value]
        elif attribute is not None or line.is_sold:
            faults.append(f"{line.attribute_label} ({line.label}) is no longer on offer.")
    for position, offered in enumerate(live.product.attributes):
        if offered.id not in order.selections:
            if offered.values[0].id == NONE_ID:
                build[position] = 0
            elif offered.category is not None:
                faults.append(f"It lacks {offered.label}, which every build now needs.")
    if faults:
        raise _refusal(refusal, faults)
    if OPEN in build:
        # Questions that were added since may have any answer that fits.
        if (completed := live.configurator.cheapest(build)) is None:
            raise _refusal(refusal, [live.configurator.refusal(build, None, None).message])
        build = completed
    return _checked_bill(live, build, {}, order.quantity, refusal)


def _checked_bill(
    live: LiveProduct, build: Choices, asked: Mapping[str, Selection], quantity: int, refusal: str
) -> Bill:
    if faults := live.configurator.faults(build):
        raise _refusal(refusal, [fault.message for fault in faults])
    bill = live.configurator.bill(build, asked, live.product)
    needed = units_of(bill.lines, quantity)
    offered = (
        (part, live.product.attributes[first].values[at])
        for part, (first, *_), at in places(live.product, live.index, dict.fromkeys(needed, Entry()))
    )
    if short := [
        f"It takes {needed[part]:,} of {value.label}, and the shop has {value.stock:,}."
        for part, value in offered
        if value.stock is not None and value.stock < needed[part]
    ]:
        raise ConflictError(
            " ".join([f"There is not enough stock for {quantity:,}.", *short[:3]]),
            field="quantity",
            faults=short,
        )
    return bill


def _refusal(headline: str, faults: list[str]) -> ConflictError:
    return ConflictError(" ".join([headline, *faults[:3]]), faults=faults)
