"""Requests and replies of the configurator routes."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from pickwell.base import limits
from pickwell.catalog.model import Property
from pickwell.configurator.conflicts import Conflict
from pickwell.configurator.notes import Note
from pickwell.shop.products.service import DEFAULT_PRODUCT

SHORT_LIST = 100

Price = Annotated[int | None, Field(description="Minor units, VAT included; null when unknown.")]
Budget = Annotated[
    int | None,
    Field(ge=0, le=limits.PRICE_MINOR_UNITS * limits.ATTRIBUTES, description="Minor units, VAT included."),
]


def with_example(**example: object) -> ConfigDict:
    return ConfigDict(json_schema_extra=lambda schema: schema.update(examples=[example]))


class Selected(BaseModel):
    """What every configurator and recommender request has."""

    model_config = ConfigDict(extra="forbid")

    product: str = DEFAULT_PRODUCT
    selections: dict[str, str] = Field(default_factory=dict, description="A value id for each attribute id.")
    budget: Budget = None


class CheckRequest(Selected):
    model_config = with_example(selections={"computer_type": "games"}, budget=150_000)

    attributes: list[str] | None = Field(
        None, max_length=limits.ATTRIBUTES, description="Report on these attributes only."
    )
    lists: bool = Field(True, description="False gives `counts` in place of the three lists of values.")
    details: dict[str, Annotated[list[str], Field(max_length=limits.PAGE_SIZE)]] | Literal["all"] | None = (
        Field(
            None,
            description=f"The values to price, by attribute. `all` takes every list of up to {SHORT_LIST}.",
        )
    )


class RepairRequest(Selected):
    model_config = with_example(selections={"speakers": "none"}, keep={"music": "play"})

    keep: dict[str, str] = Field(
        default_factory=dict, description="The new choices, which no repair changes."
    )


class CompleteRequest(Selected):
    model_config = with_example(selections={"computer_type": "games"}, budget=150_000, goal="fastest")

    goal: Literal["cheapest", "popular", "fastest"] = "cheapest"


class Detail(BaseModel):
    state: Literal["valid", "incompatible", "undecided"]
    confirmed: bool = Field(description="Valid, and no missing spec keeps its fit from being checked.")
    price: int | None = Field(description="Of the cheapest build with this value, whatever the budget.")
    price_difference: int | None


class Counts(BaseModel):
    valid: int
    incompatible: int
    undecided: int


class AttributeState(BaseModel):
    selected: str | None
    default: str | None = Field(description="The value in the cheapest completion.")
    valid: list[str] = []
    incompatible: list[str] = []
    undecided: list[str] = []
    counts: Counts | None = None
    details: dict[str, Detail] = {}


class Described(BaseModel):
    version: int
    price: Price
    price_excl_vat: int | None
    computed: dict[str, Property]
    notes: list[Note]


class CheckReply(Described):
    consistent: bool | None = Field(description="Null only if the deadline passed before this was known.")
    undecided: bool = Field(
        description="The deadline passed, so values, the default or prices may be missing."
    )
    attributes: dict[str, AttributeState]


class CompleteReply(Described):
    selections: dict[str, str]
    undecided: bool = Field(description="The deadline passed, so a better build may exist.")


class RepairOption(BaseModel):
    changes: dict[str, str]
    price: Price
    price_difference: int | None = Field(
        description="The cheapest completion after, less the one before, which need not be within the budget."
    )


class RepairReply(BaseModel):
    version: int
    conflicts: list[Conflict]
    repairs: list[RepairOption]
    undecided: bool = Field(description="The deadline passed, so there may be more or better repairs.")
