"""Whether a build can be ordered, and for how much."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from pickwell.base import limits
from pickwell.base.errors import ConflictError, InvalidInputError
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.lowering import times
from pickwell.catalog.model import NONE_ID, Attribute, Selection
from pickwell.catalog.pricing import Bill, Line
from pickwell.catalog.stock import Entry, places, pooled_units
from pickwell.catalog.wording import listing
from pickwell.configurator.asked import Asked
from pickwell.configurator.restrictions import Restrictions
from pickwell.recommend.batch import cell_of
from pickwell.shop.orders.model import Order, total_of, units_of
from pickwell.shop.products.service import LiveProduct

HIGHEST_TOTAL = limits.PRICE_MINOR_UNITS * limits.ATTRIBUTES

Owned = Sequence[str] | Mapping[str, Collection[str]]
"""The attributes whose selected parts the shopper has, or for each attribute the ids of those parts."""


def bill_for(
    live: LiveProduct,
    selections: Mapping[str, Selection],
    expected_price: int | None = None,
    quantity: int = 1,
    owned: Owned = (),
) -> Bill:
    """Of one build. Refuses one that is incomplete, breaks a rule, lacks stock or has another price."""
    # No answer to these matters, so any stands in, and none is recorded as the buyer's.
    unasked = {a.id: a.values[0].id for a in live.product.attributes if a.id in live.gaps.left_out}
    unasked = {id_: value for id_, value in unasked.items() if id_ not in selections}
    asked, build, missing = _with_sole_values(live, {**unasked, **selections}, owned)
    usual = {a.id: a.default for a in live.product.attributes if a.about_shopper and a.default is not None}
    unanswered: list[str] = []
    if defaults := {id_: usual[id_] for id_ in missing if id_ in usual}:
        asked, build, missing = _with_sole_values(live, {**asked.selections, **defaults}, owned)
        if not missing:
            build, unanswered = _with_fitting_facts(asked, build, [*defaults])
            # An answer that nobody gave must not set the price.
            missing = [id_ for id_ in unanswered if may_set_price(live, id_)]
    if missing:
        message = f"The build is not complete. Choose a value for {listing(missing)}."
        raise InvalidInputError(message, field="selections", missing=missing)
    bill = _checked_bill(live, asked, build, quantity, "This build cannot be ordered.")
    lines = (line for line in bill.lines if line.is_sold or line.attribute not in unasked)
    bill = replace(
        bill, lines=tuple(_not_given(line) if line.attribute in unanswered else line for line in lines)
    )
    if owned and not any(line.is_sold for line in bill.lines):
        raise ConflictError("You have every part of this build, so there is nothing to order.", field="owned")
    if ((total := total_of(bill, quantity)) or 0) > HIGHEST_TOTAL:
        highest = live.product.show_price(HIGHEST_TOTAL)
        raise InvalidInputError(f"An order costs at most {highest}.", field="quantity")
    if expected_price not in (None, total):
        now = "not known" if total is None else live.product.show_price(total)
        raise ConflictError(f"The price has changed: it is now {now}.", field="expected_price", price=total)
    return bill


def bill_today(live: LiveProduct | None, order: Order) -> Bill:
    """What an earlier order would cost now. Refuses one that can no longer be built as it was placed."""
    refusal = "This order cannot be confirmed."
    if live is None:
        raise _refusal(refusal, ["Its product has been deleted."])
    offered = {attribute.id: attribute for attribute in live.product.attributes}
    selections = {
        id_: _as_taken(offered[id_], old) for id_, old in order.selections.items() if id_ in offered
    }
    if faults := [*_no_longer_offered(live, order.lines, selections)]:
        raise _refusal(refusal, faults)
    optional = (a.id for a in offered.values() if a.starts_with_none and not a.show_if)
    owned = {id_: ids for id_, ids in order.owned.items() if id_ in offered and offered[id_].category}
    asked = _asked(live, {**dict.fromkeys(optional, NONE_ID), **selections}, owned)
    build, missing = asked.as_ordered()
    if needed := [offered[id_].label for id_ in missing if not _is_question(offered[id_])]:
        raise _refusal(refusal, [f"It lacks {label}, which every build now needs." for label in needed])
    if missing:
        # Questions that were added since may have any answer that fits.
        choices = _opened(asked, build, missing)
        if (completed := asked.whole.cheapest(choices)) is None:
            raise _refusal(refusal, [asked.whole.refusal(choices, None, None).message])
        build = completed
    return _checked_bill(live, asked, build, order.quantity, refusal)


def _asked(live: LiveProduct, selections: Mapping[str, Selection], owned: Owned) -> Asked:
    index, theirs = live.index, {id_: selections[id_] for id_ in owned if id_ in selections}
    for id_, ids in owned.items() if isinstance(owned, Mapping) else ():
        if isinstance(selection := theirs.get(id_), dict):
            theirs[id_] = {value: count for value, count in selection.items() if value in ids} or NONE_ID
        elif selection is not None and selection not in ids:
            raise InvalidInputError(f"The owned part of {id_} is not the one selected.", field="owned")
    restrictions = Restrictions.read(index, None, owned, index.pins(theirs))
    return Asked(live.configurator.restricted(restrictions), index, selections)


def _with_sole_values(
    live: LiveProduct, selections: Mapping[str, Selection], owned: Owned
) -> tuple[Asked, Choices, list[str]]:
    """The build and what it lacks, once each attribute that leaves no choice has its value."""
    while True:
        asked = _asked(live, selections, owned)
        build, missing = asked.as_ordered()
        lacking = (live.product.attributes[live.index.attribute(id_)] for id_ in missing)
        offers = {a.id: [v.id for v in a.values if not (a.show_if and v.id == NONE_ID)] for a in lacking}
        if not (
            sole := {id_: ids[0] for id_, ids in offers.items() if len(ids) == 1 and id_ not in selections}
        ):
            return asked, build, missing
        selections = {**selections, **sole}


def _opened(asked: Asked, build: Choices, attribute_ids: Sequence[str]) -> Choices:
    choices = build.copy()
    for id_ in attribute_ids:
        choices[list(asked.index.variables.of[asked.index.attribute(id_)])] = OPEN
    return choices


def _with_fitting_facts(asked: Asked, build: Choices, defaulted: Sequence[str]) -> tuple[Choices, list[str]]:
    """The build with other answers in place of the defaults that do not fit it, and those facts."""
    configurator, unfit = asked.whole, list(defaulted)
    if not configurator.faults(build) or not configurator.is_valid(_opened(asked, build, unfit)):
        return build, []
    for id_ in defaulted:
        if configurator.is_valid(_opened(asked, build, fewer := [other for other in unfit if other != id_])):
            unfit = fewer
    fitting = configurator.cheapest(_opened(asked, build, unfit))
    return build if fitting is None else fitting, unfit


def may_set_price(live: LiveProduct, attribute_id: str) -> bool:
    values = live.product.attributes[live.index.attribute(attribute_id)].values
    return bool(live.product.charges) or any(value.price != 0 for value in values)


def _not_given(line: Line) -> Line:
    return Line(line.attribute, line.attribute_label, NONE_ID, "Not given", 0, None, None, "unanswered")


def _is_question(attribute: Attribute) -> bool:
    return attribute.about_shopper or (attribute.kind == "choice" and attribute.category is None)


def _as_taken(attribute: Attribute, selection: Selection) -> Selection:
    """An attribute that has lost its `max` takes one unit by its id."""
    return cell_of(selection) if attribute.kind == "choice" and isinstance(selection, dict) else selection


def _no_longer_offered(
    live: LiveProduct, lines: Sequence[Line], selections: Mapping[str, Selection]
) -> Iterator[str]:
    for line in lines:
        is_gone = line.is_sold
        if (selection := selections.get(line.attribute)) is not None:
            own = (
                {line.value: selection[line.value]}
                if isinstance(selection, dict) and selection
                else selection
            )
            try:
                live.index.pins({line.attribute: own})
                is_gone = False
            except InvalidInputError:
                is_gone = True
        if is_gone and line.kind != "charge":
            yield f"{line.attribute_label} ({times(line.quantity or 1, line.label)}) is no longer on offer."


def _checked_bill(live: LiveProduct, asked: Asked, build: Choices, quantity: int, refusal: str) -> Bill:
    if faults := asked.whole.faults(build):
        raise _refusal(refusal, [fault.message for fault in faults])
    bill = asked.whole.bill(build, asked.selections, live.product)
    needed = units_of(bill.lines, quantity)
    values = {
        part: live.product.attributes[first].values[at]
        for part, (first, *_), at in places(live.product, live.index, dict.fromkeys(needed, Entry()))
    }
    units = pooled_units(needed, {part: value.stock_pool for part, value in values.items()})
    if short := [
        f"It takes {units[part]:,} of {value.label}{' and its variations' * (units[part] > needed[part])}, "
        f"and the shop has {value.stock:,}."
        for part, value in values.items()
        if value.stock is not None and value.stock < units[part]
    ]:
        raise _refusal("There is not enough stock for this order.", short, field="quantity")
    return bill


def _refusal(headline: str, faults: list[str], **details: object) -> ConflictError:
    return ConflictError(" ".join([headline, *faults[:3]]), faults=faults, **details)
