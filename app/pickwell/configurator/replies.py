"""What a check, a repair and a completion answer."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from pickwell.base.results import Result
from pickwell.catalog.model import Property, Selection
from pickwell.catalog.pricing import Line
from pickwell.configurator.conflicts import Conflict
from pickwell.configurator.notes import Note

Price = Annotated[int | None, Field(description="Minor units, VAT included; null when unknown.")]
Lists = bool | Literal["short"]
State = Literal["valid", "incompatible", "undecided"]


class Detail(Result):
    state: State
    confirmed: Annotated[
        bool, Field(description="Valid, and no missing spec keeps its fit from being checked.")
    ]
    price: Annotated[
        int | None, Field(description="Of the cheapest build with this value, whatever the budget.")
    ]
    price_difference: int | None
    quantities: Annotated[
        list[list[int]] | None,
        Field(description="Ranges of counts that fit a named value of a quantity; for another, the lowest."),
    ] = None


class Counts(Result):
    valid: int
    incompatible: int
    undecided: int


class AttributeState(Result):
    """Has the three lists or `counts` or both, and `details` if they were asked for."""

    selected: Selection | None
    default: Annotated[Selection | None, Field(description="In the build to start from.")]
    valid: Sequence[str] = ()
    incompatible: Sequence[str] = ()
    undecided: Sequence[str] = ()
    ranges: Annotated[
        list[list[int | float]] | None,
        Field(description="Of a number, or of a text's length: what is valid, as [lowest, highest]."),
    ] = None
    required: Annotated[Sequence[str], Field(description="The tick boxes that cannot be left out.")] = ()
    hidden: Annotated[bool, Field(description="Its `show_if` is false in the build to start from.")] = False
    counts: Counts | None = None
    details: dict[str, Detail] | None = None


class Described(Result):
    version: int
    price: Price
    price_excl_vat: int | None
    computed: dict[str, Property]
    notes: list[Note]


class CheckReply(Described):
    consistent: Annotated[
        bool | None, Field(description="Null only if the deadline passed before this was known.")
    ]
    undecided: Annotated[
        bool, Field(description="The deadline passed, so values, the default or prices may be missing.")
    ]
    attributes: dict[str, AttributeState]
    lines: Annotated[list[Line] | None, Field(description="What the price is made of, if asked for.")] = None


class CompleteReply(Described):
    selections: dict[str, Selection]
    assumed: Annotated[
        dict[str, Selection],
        Field(description="Facts that the shopper has not given, with answers that fit."),
    ]
    why: Annotated[dict[str, str], Field(description="By attribute: why the build has its part.")]
    budget_note: Annotated[str | None, Field(description="Why part of the budget is left.")]
    undecided: Annotated[bool, Field(description="The deadline passed, so a better build may exist.")]


class RepairOption(Result):
    changes: dict[str, Selection]
    price: Price
    price_difference: Annotated[
        int | None,
        Field(description="The cheapest completion after, less the one before, whatever the budget."),
    ]
    note: Annotated[str | None, Field(description="Given if it changes a fact about the shopper.")] = None


class RepairReply(Result):
    version: int
    conflicts: list[Conflict]
    repairs: list[RepairOption]
    undecided: Annotated[
        bool, Field(description="The deadline passed, so there may be more or better repairs.")
    ]
