"""The state of every value for some selections, with the cheapest completion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

from pickwell.catalog.index import OPEN, Choices, ProductIndex
from pickwell.configurator.configurator import Configurator, ValidValues
from pickwell.configurator.deadline import GRACE_WORK, Deadline, DeadlineError
from pickwell.configurator.kernels.exploring import INCOMPATIBLE, UNDECIDED, VALID
from pickwell.configurator.notes import Description
from pickwell.configurator.replies import AttributeState, CheckReply, Counts, Detail, State

STATES: dict[int, State] = {VALID: "valid", INCOMPATIBLE: "incompatible", UNDECIDED: "undecided"}
REMEMBERED_VALUES = 64

_ONLY = {verdict: bytes(code == verdict for code in range(256)) for verdict in STATES}


@dataclass(frozen=True)
class Question:
    choices: Choices
    budget: int | None = None
    attributes: Sequence[int] | None = None
    lists: bool = True
    details: Mapping[int, Sequence[int]] | None = None


def check(
    configurator: Configurator, index: ProductIndex, question: Question, deadline: Deadline, version: int
) -> CheckReply:
    """Past the deadline it says what is undecided, and does not raise."""
    choices, budget = question.choices, question.budget
    shown = None if question.attributes is None else sorted({*question.attributes, *(question.details or ())})
    found = configurator.valid_values(choices, shown, budget=budget, deadline=deadline)
    consistent: bool | None
    try:
        allowance = Deadline(GRACE_WORK) if deadline.has_passed else deadline
        build = configurator.cheapest(choices, budget=budget, deadline=allowance)
        consistent = build is not None
    except DeadlineError:
        build, consistent = None, _has_witness(found, choices) or None
    if build is None:
        description = Description(None, None, dict.fromkeys(configurator.rulebook.formulas), [])
    else:
        description = configurator.describe(build)
    attributes = _attributes(index, question, shown, found, build)
    if question.details:
        details = _details(configurator, index, question, found, description.price, deadline)
        for attribute_id, values in details.items():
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
    )


def _has_witness(found: ValidValues, choices: Choices) -> bool:
    return any(
        found.valid[attribute].any() if value == OPEN else found.valid[attribute][value]
        for attribute, value in enumerate(choices.tolist())
    )


def _attributes(
    index: ProductIndex,
    question: Question,
    shown: list[int] | None,
    found: ValidValues,
    build: Choices | None,
) -> dict[str, AttributeState]:
    verdicts, starts = found.verdicts.tobytes(), found.starts
    selected, defaults = question.choices.tolist(), None if build is None else build.tolist()
    attributes = {}
    for attribute in range(len(selected)) if shown is None else shown:
        ids, own = index.value_ids[attribute], verdicts[starts[attribute] : starts[attribute + 1]]
        state = attributes[index.attribute_ids[attribute]] = AttributeState(
            selected=None if selected[attribute] == OPEN else ids[selected[attribute]],
            default=None if defaults is None else ids[defaults[attribute]],
        )
        if not question.lists:
            state.counts = Counts(**{name: own.count(verdict) for verdict, name in STATES.items()})
        elif len(own) <= REMEMBERED_VALUES:
            valid, incompatible, undecided = _remembered_lists(ids, own)
            state.valid, state.incompatible, state.undecided = [*valid], [*incompatible], [*undecided]
        else:
            state.valid, state.incompatible, state.undecided = _lists(ids, own)
    return attributes


def _lists(ids: tuple[str, ...], verdicts: bytes) -> list[list[str]]:
    return [
        list(compress(ids, verdicts.translate(_ONLY[verdict]))) if verdict in verdicts else []
        for verdict in STATES
    ]


# An attribute with few values is split in the same few ways again and again.
_remembered_lists = lru_cache(maxsize=4096)(_lists)


def _details(
    configurator: Configurator,
    index: ProductIndex,
    question: Question,
    found: ValidValues,
    current_price: int | None,
    deadline: Deadline,
) -> dict[str, dict[str, Detail]]:
    choices, asked = question.choices, question.details or {}
    confirmed = configurator.confirmed_values(
        choices, asked, budget=question.budget, deadline=deadline, known=found
    )
    prices = configurator.build_prices(choices, asked, deadline=deadline)
    return {
        index.attribute_ids[attribute]: {
            index.value_ids[attribute][value]: Detail(
                state=STATES[found.verdicts[found.starts[attribute] + value]],
                confirmed=bool(confirmed[attribute][value]),
                price=price,
                price_difference=difference(price, current_price),
            )
            for value, price in zip(values, prices[attribute], strict=True)
        }
        for attribute, values in asked.items()
    }


def difference(price: int | None, earlier_price: int | None) -> int | None:
    return None if price is None or earlier_price is None else price - earlier_price
