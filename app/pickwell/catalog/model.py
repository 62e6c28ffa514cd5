"""A product as plain, immutable data. Every import format ends here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from typing import Literal

Property = str | int | float | bool | tuple[str, ...] | None
"""One spec of a part. `None` means that the spec is missing, never zero or false."""

Selection = str | int | float | dict[str, int]
"""A value's id, a number, a text, or a count for each of some ids."""
Heading = str | int | float

Severity = Literal["error", "warning"]
AttributeKind = Literal["choice", "quantity", "number", "text"]

NONE_ID = "none"
"""The value of an optional attribute that leaves the part out."""
LEAST_GAIN_PERCENT = 1.0


@dataclass(frozen=True, slots=True)
class Image:
    source: str
    """An https address, or a file's name within images/."""
    id: str | None = None
    """A hash of the file's content. `None` for an address, and while the file is missing."""

    @property
    def is_address(self) -> bool:
        return self.source.startswith("https://")


@dataclass(frozen=True, slots=True)
class Listed:
    """A price as a list gave it, in minor units."""

    amount: Decimal
    is_net: bool = False


@dataclass(frozen=True, slots=True)
class PriceTerms:
    regular: Listed | None
    sale: Listed | None = None
    starts: date | None = None
    ends: date | None = None
    """The sale's last day."""


@dataclass(frozen=True, slots=True)
class Value:
    """One choice for an attribute: a part, or an answer to a requirement."""

    id: str
    label: str
    price: int | None = None
    """Minor units, VAT included. `None` is unknown; requirements and "none" cost 0."""
    properties: Mapping[str, Property] = field(default_factory=dict)
    stock: int | None = None
    """Units on hand. `None` means that the shop does not track it."""
    lead_days: int | None = None
    shop_id: str | None = None
    image: Image | None = None
    terms: PriceTerms | None = None
    """What `price` follows from, if it may change with the day or the VAT rate."""
    stock_pool: str | None = None
    """Values with the same pool draw on the same units, and each has the pool's `stock`."""
    spare_stock: int | None = None
    """Set while the web shop does not sell by its count, which is then kept here."""

    @property
    def in_stock(self) -> bool:
        return self.stock is None or self.stock > 0


NONE = Value(NONE_ID, "None", 0)


@dataclass(frozen=True, slots=True)
class Spec:
    """A property that is shown beside each option."""

    property: str
    label: str
    unit: str = ""


@dataclass(frozen=True, slots=True)
class Quantity:
    """How many units an attribute takes in all, and of one value. At least one upper limit is given."""

    least: int = 0
    most: int | None = None
    most_each: int | None = None


@dataclass(frozen=True, slots=True)
class Number:
    lowest: Decimal
    highest: Decimal
    step: Decimal = Decimal(1)
    unit: str = ""

    @property
    def count(self) -> int:
        return int((self.highest - self.lowest) // self.step) + 1

    def at(self, position: int) -> int | float:
        return as_number(self.lowest + position * self.step)


@dataclass(frozen=True, slots=True)
class Attribute:
    """Something that the shopper sets. Values stand in file order, with "none" first."""

    id: str
    label: str
    group: str
    values: tuple[Value, ...]
    """Empty for a number or a text. A quantity has "none" only if its list has no parts."""
    category: str | None = None
    """The parts table behind the values, which attributes may share. `None` for a list of answers."""
    specs: tuple[Spec, ...] = ()
    description: str = ""
    help: str | None = None
    about_shopper: bool = False
    """A fact or need, such as height or purpose, which only the shopper can state."""
    quantity: Quantity | None = None
    number: Number | None = None
    max_length: int | None = None
    """Set for a text."""
    show_if: str | None = None
    """While this is false, the attribute is empty: a choice then takes the value "none"."""
    optional: bool = False
    """Whether a number, a text, or a choice with `show_if` may be empty while it is shown."""
    default: Selection | None = None
    optional_unless_free: bool = False
    """Whether its parts get "none" beside them if each has to be paid for, as with a shop's services."""

    @property
    def kind(self) -> AttributeKind:
        if self.quantity:
            return "quantity"
        return "number" if self.number else "choice" if self.max_length is None else "text"

    @property
    def starts_with_none(self) -> bool:
        return bool(self.values) and self.values[0].id == NONE_ID

    @property
    def most_units(self) -> int:
        if self.quantity is None:
            return 1
        most, each = self.quantity.most, self.quantity.most_each
        every = None if each is None else each * len(self.values)
        return min(limit for limit in (most, every) if limit is not None)

    @property
    def most_of_one(self) -> int:
        return min(self.most_units, (self.quantity and self.quantity.most_each) or self.most_units)

    @property
    def may_be_left_out(self) -> bool:
        return self.optional or self.show_if is not None


@dataclass(frozen=True, slots=True)
class Grid:
    """Prices by one or two expressions. A numeric heading covers everything up to it."""

    down: str
    across: str | None
    rows: tuple[Heading, ...]
    columns: tuple[Heading, ...]
    prices: tuple[tuple[int | None, ...], ...]
    """Minor units, row by row. `None` is not offered."""


@dataclass(frozen=True, slots=True)
class Charge:
    """A line of the price, in minor units. Negative is a discount."""

    id: str
    label: str
    formula: str | None = None
    """May read the grid's price as `grid`. Without a formula, that price is the charge."""
    when: str | None = None
    grid: Grid | None = None


@dataclass(frozen=True, slots=True)
class Computed:
    """A figure that follows from a complete build."""

    id: str
    label: str
    formula: str
    unit: str = ""
    """The unit "money" marks minor units of the product's currency."""
    limit: str | None = None
    """Another computed attribute, against which the page draws this one as a bar."""
    help: str | None = None


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    require: str
    message: str
    """Shown when the rule fails. `{expression}` stands for a figure of the build."""
    severity: Severity = "error"
    label: str = ""
    """What the rule checks, without figures, for "not checked" notes."""
    help: str | None = None


@dataclass(frozen=True, slots=True)
class Table:
    """A constraint given as combinations of value indices, as XCSP files do."""

    id: str
    scope: tuple[str, ...]
    rows: tuple[tuple[int, ...], ...]
    allowed: bool = True


@dataclass(frozen=True, slots=True)
class Merit:
    """One way in which a part can be better than another."""

    id: str
    measures: tuple[str, ...]
    """Formulas over one attribute, on one scale. A part gets the first that its specs allow."""
    better: str
    """What a better part gives, with `{percent}`, `{this}` and `{other}` for figures."""
    base: float = 0.0
    """Added to the measure: what a build achieves without the part."""


@dataclass(frozen=True, slots=True)
class Purpose:
    """How much each merit matters, and how much of it is enough, to shoppers whose answers meet `when`."""

    id: str
    when: str
    weights: Mapping[str, float]
    enough: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Product:
    label: str
    attributes: tuple[Attribute, ...]
    groups: tuple[str, ...] = ()
    computed: tuple[Computed, ...] = ()
    rules: tuple[Rule, ...] = ()
    tables: tuple[Table, ...] = ()
    charges: tuple[Charge, ...] = ()
    description: str = ""
    currency: str = "EUR"
    vat_percent: Decimal = Decimal(0)
    performance: str | None = None
    """The computed attribute that the goal `fastest` maximises, where there are no purposes to go by."""
    merits: tuple[Merit, ...] = ()
    purposes: tuple[Purpose, ...] = ()
    least_gain_percent: float = LEAST_GAIN_PERCENT
    """Advice spends a further tenth of the budget only if the build gets this much better."""
    usual_prices: Mapping[str, str] = field(default_factory=dict)
    """By attribute, a formula in major units. It keeps advice in proportion where parts have no price."""
    price_note: str = ""
    credit: str = ""
    cart_link: str | None = None
    documents: Mapping[str, str] = field(default_factory=dict)
    """Text files that other features read, by path in the folder: `prior.toml` and `help/*`."""
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """What else a shop's workbook may call a category ("cpu") or a column ("cpu.peak_w")."""
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Other ways of writing a text spec, which the readers replace: "Micro-ATX" for "mATX"."""
    from_names: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    """By column ("drive.kind"), what an empty cell becomes if the part's name has one of some phrases."""
    keywords: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """A search for one of these also finds the values that have its words: "AMD" finds "Radeon"."""
    published: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By category, the columns that are public only because the product declares them."""

    def without_vat(self, price: int) -> int:
        net = Decimal(price) * 100 / (100 + self.vat_percent)
        return int(net.to_integral_value(ROUND_HALF_UP))

    @property
    def decimals(self) -> int:
        """Digits of the currency's minor unit: 2 for EUR, 0 for JPY."""
        return currency_decimals(self.currency)

    def show_price(self, price: int) -> str:
        """Minor units as they read in a sentence, and on the page: "€1,299.50", "SEK 12.00"."""
        return f"{'-' * (price < 0)}{_currency_prefix(self.currency)}{self.major_units(abs(price)):,}"

    def major_units(self, price: int) -> Decimal:
        return Decimal(price).scaleb(-self.decimals)

    def parts(self) -> dict[str, tuple[Value, ...]]:
        """The parts of each category, without "none"."""
        return {
            attribute.category: attribute.values[attribute.starts_with_none :]
            for attribute in self.attributes
            if attribute.category is not None
        }


def as_number(number: Decimal | float) -> int | float:
    return int(number) if number % 1 == 0 else float(number)


@cache
def currency_decimals(currency: str) -> int:
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency)


@cache
def _currency_prefix(currency: str) -> str:
    from babel.numbers import get_currency_symbol

    symbol = get_currency_symbol(currency, "en")
    return f"{symbol} " if symbol[-1].isalpha() else symbol
