"""What a check, a repair and a completion answer."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from pickwell.base.results import Result
from pickwell.catalog.model import Property
from pickwell.configurator.conflicts import Conflict
from pickwell.configurator.notes import Note

Price = Annotated[int | None, Field(description="Minor units, VAT included; null when unknown.")]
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


class Counts(Result):
    valid: int
    incompatible: int
    undecided: int


class AttributeState(Result):
    """Has either the three lists or `counts`, and `details` if they were asked for."""

    selected: str | None
    default: Annotated[str | None, Field(description="The value in the cheapest completion.")]
    valid: Sequence[str] = ()
    incompatible: Sequence[str] = ()
    undecided: Sequence[str] = ()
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


class CompleteReply(Described):
    selections: dict[str, str]
    assumed: Annotated[
        dict[str, str], Field(description="Facts that the shopper has not given, with answers that fit.")
    ]
    why: Annotated[dict[str, str], Field(description="By attribute: why the build has its part.")]
    budget_note: Annotated[str | None, Field(description="Why part of the budget is left.")]
    undecided: Annotated[bool, Field(description="The deadline passed, so a better build may exist.")]


class RepairOption(Result):
    changes: dict[str, str]
    price: Price
    price_difference: Annotated[
        int | None,
        Field(description="The cheapest completion after, less the one before, whatever the budget."),
    ]


class RepairReply(Result):
    version: int
    conflicts: list[Conflict]
    repairs: list[RepairOption]
    undecided: Annotated[
        bool, Field(description="The deadline passed, so there may be more or better repairs.")
    ]
