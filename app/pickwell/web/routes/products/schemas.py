"""Requests and replies of the product routes."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from pickwell.base import limits
from pickwell.catalog.model import AttributeKind, Property, Selection, Spec
from pickwell.catalog.value_search import Facet
from pickwell.recommend.engine import Among, AttributeIds, AvoidNotes, Budget, Goal, Selections

State = Literal["selected", "default", "valid", "undecided", "incompatible"]
Text = Annotated[str, Field(max_length=limits.QUERY_CHARACTERS)]


class ProductSummary(BaseModel):
    id: str
    label: str
    description: str


class ProductList(BaseModel):
    products: list[ProductSummary]


class ValueReply(BaseModel):
    id: str
    label: str
    price: int | None = Field(description="Minor units, VAT included; null when unknown.")
    properties: dict[str, Property]
    in_stock: bool
    lead_days: int | None
    image: str | None = Field(description="A path on this server, or an https address.")
    thumbnail: str | None


class AttributeReply(BaseModel):
    id: str
    label: str
    group: str
    settable: bool = Field(description="False for a computed attribute.")
    description: str = ""
    help: str | None
    category: str | None = None
    about_shopper: bool = Field(False, description="A fact or need, and not a thing to buy.")
    kind: AttributeKind = "choice"
    min: int | float | None = Field(None, description="Of a number, or of a quantity's units in all.")
    max: int | float | None = None
    max_each: int | None = Field(None, description="Of one value of a quantity. 1 makes tick boxes.")
    step: int | float | None = None
    unit: str | None = None
    conversions: dict[str, float] | None = Field(
        None, description="Other units for a number, in lower case, each with its size in `unit`."
    )
    max_length: int | None = None
    optional: bool | None = Field(
        None, description="Whether a number, a text or a choice with `show_if` may stay empty."
    )
    show_if: str | None = None
    default: Selection | None = None
    specs: list[Spec] = []
    value_count: int = 0
    values: list[ValueReply] | None = Field(None, description="Left out of long lists, which are paged.")


class ComputedReply(BaseModel):
    id: str
    label: str
    unit: str
    limit: str | None
    help: str | None


class ProductReply(ProductSummary):
    version: int
    currency: str
    decimals: int
    vat_percent: float
    price_note: str
    credit: str
    groups: list[str]
    performance: str | None
    goals: list[Goal] = Field(description="Those of `/configurator/complete` that can be judged.")
    has_cart: bool
    has_pictures: bool
    left_out: list[str] = Field(
        description="Attributes not worth showing: with nothing to choose, or of no effect for want of specs."
    )
    legend: dict[str, str] = Field(description="The colour of each state of a value.")
    attributes: list[AttributeReply]
    computed: list[ComputedReply]
    charges: dict[str, str] = Field(description="The label of each.")


class Match(BaseModel):
    q: Text = Field("", description="Words that must all be in the name, key specs or other texts.")
    filter: list[Text] = Field(
        [], max_length=limits.FILTERS, description="Such as `capacity_gb>=32` or `type=DDR4|DDR5`."
    )


class Search(Match):
    sort: Text | None = Field(None, description="`price`, `label` or a property; `-price` reverses.")
    offset: int = Field(0, ge=0, le=limits.VALUES_PER_ATTRIBUTE)
    limit: int = Field(limits.PAGE_SIZE, ge=1, le=limits.PAGE_SIZE)


class ValuePage(BaseModel):
    total: int = Field(description="How many values match, on all pages.")
    values: list[ValueReply]
    facets: list[Facet]


class OptionsRequest(Search):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"selections": {"computer_type": "games"}, "limit": 5}]},
    )

    limit: int = Field(50, ge=1, le=limits.PAGE_SIZE)
    selections: Selections = {}
    budget: Budget = None
    among: Among = None
    owned: AttributeIds = None
    fitting_only: bool = False
    avoid_notes: AvoidNotes = False


class OptionReply(ValueReply):
    state: State
    confirmed: bool = Field(description="Whether it fits with every rule checked.")
    build_price: int | None = Field(description="The cheapest complete build with it, budget aside.")
    price_difference: int | None = Field(description="Against the cheapest build with the selections.")
    quantities: list[list[int]] | None = Field(None, description="For a quantity, as in a check's details.")


class OptionPage(BaseModel):
    total: int
    values: list[OptionReply]
    facets: list[Facet]
