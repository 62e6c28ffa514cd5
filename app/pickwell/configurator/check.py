"""The state of every value for some selections, with the cheapest completion."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from pickwell.catalog.index import Choices, ProductIndex
from pickwell.catalog.model import NONE_ID, Attribute, Selection
from pickwell.configurator.asked import Asked
from pickwell.configurator.deadline import GRACE_WORK, Deadline, DeadlineError
from pickwell.configurator.interface import Verdicts
from pickwell.configurator.kernels.exploring import INCOMPATIBLE, UNDECIDED, VALID
from pickwell.configurator.notes import Description
from pickwell.configurator.replies import AttributeState, CheckReply, Counts, Detail, Lists, State
from pickwell.configurator.start import starting_build, starting_prices
from pickwell.configurator.survey import Survey, runs

STATES: dict[int, State] = {VALID: "valid", INCOMPATIBLE: "incompatible", UNDECIDED: "undecided"}
REMEMBERED_VALUES = 64

_ONLY = {verdict: bytes(code == verdict for code in range(256)) for verdict in STATES}


def check(
    asked: Asked,
    shown: Sequence[int] | None,
    lists: Lists,
    details: Mapping[int, Sequence[int]],
    lines: bool,
    avoid_notes: bool,
    version: int,
) -> CheckReply:
    """Past the deadline it says what is undecided, and does not raise."""
    configurator, budget, deadline = asked.configurator, asked.budget, asked.deadline
    shown = None if shown is None else sorted({*shown, *details})
    survey = Survey(asked, shown)
    consistent: bool | None
    cheapest = build = None
    try:
        allowance = Deadline(GRACE_WORK) if deadline.has_passed else deadline
        cheapest = build = configurator.cheapest(asked.choices, budget=budget, deadline=allowance)
        consistent = cheapest is not None
        if cheapest is not None:
            build = starting_build(asked, cheapest, avoid_notes)
    except DeadlineError:
        consistent = build is not None or survey.has_witness or None
    if build is None:
        description = Description(None, None, dict.fromkeys(configurator.rulebook.formulas), [])
    else:
        description = configurator.describe(build)
    attributes = _attributes(asked, shown, lists, survey, build)
    for id_ in (
        configurator.rulebook.hidden(build.tolist())
        if build is not None and configurator.rulebook.shown
        else ()
    ):
        if id_ in attributes:
            attributes[id_].hidden = True
    if details:
        is_base = avoid_notes or cheapest is build
        base = description.price if is_base or cheapest is None else configurator.price(cheapest)
        prices = starting_prices(asked, survey, details) if avoid_notes else survey.prices(details)
        for attribute_id, values in _details(asked.index, details, survey, prices, base).items():
            attributes[attribute_id].details = values
    return CheckReply(
        version=version,
        price=description.price,
        price_excl_vat=description.price_excl_vat,
        computed=dict(description.computed),
        notes=list(description.notes),
        consistent=consistent,
        undecided=deadline.has_passed,
        attributes=attributes,
        lines=[*configurator.bill(build, asked.selections).lines] if lines and build is not None else None,
    )


def _attributes(
    asked: Asked, shown: Sequence[int] | None, lists: Lists, survey: Survey, build: Choices | None
) -> dict[str, AttributeState]:
    index = asked.index
    verdicts, starts, variables = survey.found.verdicts.tobytes(), survey.found.starts, index.variables
    selected, defaults = asked.selections, None if build is None else build.tolist()
    attributes = {}
    for attribute in range(len(variables.of)) if shown is None else shown:
        id_, ids = index.attribute_ids[attribute], index.value_ids[attribute]
        if variables.roles[attribute] == "choice":
            variable = variables.of[attribute].start
            own = verdicts[starts[variable] : starts[variable + 1]]
            state = AttributeState(selected.get(id_), None if defaults is None else ids[defaults[variable]])
        else:
            written, found = variables.attributes[attribute], survey.verdicts(attribute)
            default = None if defaults is None else index.selection(attribute, defaults, selected)
            state, own = AttributeState(selected.get(id_), default), found.tobytes()
            if written.quantity:
                state.selected = _as_counts(state.selected)
                if defaults is not None and written.most_of_one == 1:
                    state.required = [ids[value] for value in survey.required(attribute, defaults)]
            else:
                ids = (NONE_ID,) if written.number and written.may_be_left_out else ()
                state.ranges, own = _valid_ranges(written, found[len(ids) :]), own[: len(ids)]
        attributes[id_] = state
        if lists is not True:
            state.counts = Counts(**{name: own.count(verdict) for verdict, name in STATES.items()})
        if lists and len(own) <= REMEMBERED_VALUES:
            valid, incompatible, undecided = _remembered_lists(ids, own)
            state.valid, state.incompatible, state.undecided = [*valid], [*incompatible], [*undecided]
        elif lists is True:
            state.valid, state.incompatible, state.undecided = _lists(ids, own)
    return attributes


def _as_counts(selection: Selection | None) -> dict[str, int]:
    if isinstance(selection, Mapping):
        return {id_: int(count) for id_, count in selection.items()}
    return {selection: 1} if isinstance(selection, str) and selection != NONE_ID else {}


def _valid_ranges(attribute: Attribute, verdicts: Verdicts) -> list[list[int | float]]:
    """Of a number, or of a text's length."""
    at = attribute.number.at if attribute.number else int
    return [[at(first), at(last)] for first, last in runs(np.flatnonzero(verdicts == VALID))]


def _lists(ids: tuple[str, ...], verdicts: bytes) -> list[list[str]]:
    return [
        list(compress(ids, verdicts.translate(_ONLY[verdict]))) if verdict in verdicts else []
        for verdict in STATES
    ]


# An attribute with few values is split in the same few ways again and again.
_remembered_lists = lru_cache(maxsize=4096)(_lists)


def _details(
    index: ProductIndex,
    asked: Mapping[int, Sequence[int]],
    survey: Survey,
    prices: Mapping[int, list[int | None]],
    base: int | None,
) -> dict[str, dict[str, Detail]]:
    confirmed, details = survey.confirmed(asked), {}
    for attribute, values in asked.items():
        ids, verdicts = index.value_ids[attribute], survey.verdicts(attribute).tolist()
        details[index.attribute_ids[attribute]] = found = {
            ids[value]: Detail(STATES[verdicts[value]], is_confirmed, price, difference(price, base))
            for value, is_confirmed, price in zip(
                values, confirmed[attribute], prices[attribute], strict=True
            )
        }
        for value in values if index.variables.attributes[attribute].quantity else ():
            found[ids[value]].quantities = (
                survey.quantities(attribute, value) if verdicts[value] == VALID else []
            )
    return details


def difference(price: int | None, earlier_price: int | None) -> int | None:
    return None if price is None or earlier_price is None else price - earlier_price
