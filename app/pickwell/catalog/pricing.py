"""What a build costs, line by line. Pages, quotes, orders and carts all show this one sum."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Annotated, Literal

from pydantic import Field

from pickwell.base.results import Result
from pickwell.catalog.lowering import times
from pickwell.catalog.model import NONE, NONE_ID, Attribute, AttributeKind, Product, Selection, Value
from pickwell.catalog.properties import AMOUNT
from pickwell.catalog.rulebook import Rulebook
from pickwell.catalog.stock import attributes_by_owner


class Line(Result):
    attribute: Annotated[str, Field(description="The id of an attribute or a charge.")]
    attribute_label: str
    value: Annotated[str, Field(description="A value's id, a number in digits, or empty.")]
    label: str
    price: Annotated[int | None, Field(description="Of the whole line.")]
    category: str | None
    """Set for a part; `None` for an answer to a requirement and for a part that was left out."""
    shop_id: str | None
    kind: AttributeKind | Literal["charge", "unanswered"] = "choice"
    quantity: int = 1
    unit_price: Annotated[int | None, Field(description="Given for the kind `quantity`.")] = None
    number: int | float | None = None
    text: Annotated[str | None, Field(description="What the shopper wrote.")] = None
    owned: Annotated[bool, Field(description="The shopper has it already.")] = False

    @property
    def is_sold(self) -> bool:
        """A part, or an option or charge that is not free, as against a plain answer."""
        return not self.owned and (self.category is not None or self.price != 0 or self.shop_id is not None)

    @property
    def is_stated(self) -> bool:
        """Not sold, but worth showing: an answer, a measure, a text or an owned part."""
        return not self.is_sold and (bool(self.text) if self.kind == "text" else self.value != NONE_ID)

    @property
    def name(self) -> str:
        """An option is named with its attribute, as "Left" alone says little."""
        label = times(self.quantity or 1, self.label)
        return label if self.category or self.kind == "charge" else f"{self.attribute_label} ({label})"

    @property
    def price_of_one(self) -> int | None:
        return self.unit_price if self.kind == "quantity" else self.price


@dataclass(frozen=True, slots=True)
class Bill:
    lines: tuple[Line, ...]
    """One for each attribute, or for each value that a quantity has; then each charge that is not 0."""
    price: int | None
    """`None` if a line has no price."""
    price_excl_vat: int | None


def _line_for(attribute: Attribute, value: Value, quantity: int = 1) -> Line:
    category = None if value.id == NONE_ID else attribute.category
    line = Line(attribute.id, attribute.label, value.id, value.label, value.price, category, value.shop_id)
    if attribute.quantity:
        line.kind, line.quantity, line.unit_price = "quantity", quantity, value.price
        line.price = value.price and value.price * quantity
    return line


def without_shop_id(product: Product) -> list[Line]:
    """The parts and paid options that cannot go to a web shop's cart."""
    attributes = (product.attributes[first] for first, *_ in attributes_by_owner(product).values())
    lines = (_line_for(a, value) for a in attributes for value in a.values if not value.shop_id)
    return [line for line in lines if line.is_sold]


def price_build(
    product: Product,
    build: Sequence[int],
    rulebook: Rulebook,
    asked: Mapping[str, object] | None = None,
    owned: Collection[tuple[str, str]] = (),
) -> Bill:
    """`product` is as written. Texts come from the `asked` selections, and `owned` has attributes and ids."""
    lines = [*_attribute_lines(product, rulebook, build, asked or {})]
    for line in lines if owned else ():
        line.owned = (line.attribute, line.value) in owned
    for compiled in rulebook.charges:
        if (amount := compiled.of(build)) != 0:
            charge, price = compiled.charge, int(amount) if isfinite(amount) else None
            lines.append(Line(charge.id, charge.label, "", charge.label, price, None, None, "charge"))
    prices = [line.price for line in lines if line.price is not None]
    if len(prices) < len(lines):
        return Bill(tuple(lines), None, None)
    # Rounded once, on the total, so that net and VAT add up to what the shopper saw.
    return Bill(tuple(lines), sum(prices), product.without_vat(sum(prices)))


def _attribute_lines(
    product: Product, rulebook: Rulebook, build: Sequence[int], asked: Mapping[str, object]
) -> Iterator[Line]:
    variables = rulebook.variables
    for position, attribute in enumerate(product.attributes):
        if attribute.quantity:
            units = variables.units(position, build).items()
            lines = [_line_for(attribute, attribute.values[value], count) for value, count in units]
            yield from lines or [_line_for(attribute, NONE, 0)]
            continue
        variable = variables.of[position][0]
        value = (attribute.values or rulebook.product.attributes[variable].values)[build[variable]]
        line = _line_for(attribute, value)
        if attribute.number:
            number = value.properties.get(AMOUNT)
            line.kind, line.number = "number", number if isinstance(number, int | float) else None
        elif attribute.max_length is not None:
            line.kind, line.value, line.text = "text", "", str(asked.get(attribute.id, "")).strip()
        yield line


def labels_of(lines: Iterable[Line]) -> dict[str, str]:
    """By attribute or charge: its lines in a few words, which hold no shopper's text."""
    labels: dict[str, list[str]] = {}
    for line in lines:
        labels.setdefault(line.attribute, []).append(times(line.quantity or 1, line.label))
    return {id_: ", ".join(words) for id_, words in labels.items()}


def selections_of(lines: Iterable[Line]) -> dict[str, Selection]:
    """What to send to get these lines again."""
    selections: dict[str, Selection] = {}
    counts: dict[str, dict[str, int]] = {}
    for line in lines:
        if line.kind == "quantity":
            selections[line.attribute] = units = counts.setdefault(line.attribute, {})
            units.update({line.value: line.quantity} if line.quantity else {})
        elif line.kind == "text":
            selections[line.attribute] = line.text or ""
        elif line.kind in ("choice", "number"):
            selections[line.attribute] = line.value if line.number is None else line.number
    return selections
