"""Help made from the catalogue: spec sheets for parts, and overviews of attributes without an article."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from html import escape

from pickwell.catalog.formats.specs import spec_from_name
from pickwell.catalog.model import NONE_ID, Attribute, Product, Value, as_number
from pickwell.catalog.properties import kind_of, public_properties
from pickwell.catalog.rulebook import show
from pickwell.catalog.wording import counted
from pickwell.help.markup import article_link, small_print

LISTED_CHOICES = 30


class Sheets:
    """Numbers the sheets: overviews, then parts. Attributes of one category share their sheets."""

    def __init__(self, product: Product, has_articles: bool) -> None:
        self.runs: list[tuple[int, int | None]] = []
        """An attribute's position and the place of its first part, or `None` for its overview."""
        self._starts = [0]
        self._parts: dict[int, tuple[int, int]] = {}
        for position, attribute in enumerate(product.attributes):
            if not (attribute.help and has_articles):
                self._add(position, None, 1)
        starts: dict[str, int] = {}
        for position, attribute in enumerate(product.attributes):
            if attribute.category is not None:
                first = int(attribute.values[0].id == NONE_ID)
                if attribute.category not in starts:
                    starts[attribute.category] = len(self)
                    self._add(position, first, len(attribute.values) - first)
                self._parts[position] = (starts[attribute.category], first)

    def __len__(self) -> int:
        return self._starts[-1]

    def number(self, position: int, place: int) -> int | None:
        """`None` for a value that is no part."""
        if position not in self._parts:
            return None
        start, first = self._parts[position]
        return start + place - first if place >= first else None

    def subject(self, number: int) -> tuple[int, int | None]:
        run = bisect_right(self._starts, number) - 1
        position, first = self.runs[run]
        return position, None if first is None else first + number - self._starts[run]

    def _add(self, position: int, first: int | None, count: int) -> None:
        self.runs.append((position, first))
        self._starts.append(len(self) + count)


def sheet_id(attribute: Attribute, value: Value | None) -> str:
    return f"attribute:{attribute.id}" if value is None else f"part:{attribute.id}:{value.id}"


def sheet_summary(attribute: Attribute, value: Value | None) -> str:
    if value is None:
        return attribute.description or _limits(attribute)
    return " · ".join([attribute.label, *_specs(attribute, value)])


def _specs(attribute: Attribute, value: Value) -> list[str]:
    return [
        f"{spec.label}: {show(figure)} {spec.unit}".rstrip()
        for spec in attribute.specs
        if (figure := value.properties.get(spec.property)) is not None
    ]


def _terms(product: Product, value: Value) -> Iterator[str]:
    if value.price:
        yield product.show_price(value.price)
    if value.lead_days:
        yield f"ships in {counted(value.lead_days, 'day')}"


def _limits(attribute: Attribute) -> str:
    if number := attribute.number:
        span = f"{number.at(0):,} to {number.at(number.count - 1):,} {number.unit}".rstrip()
        return f"From {span}, in steps of {as_number(number.step):,}."
    if attribute.max_length is not None:
        return f"Your own text, of up to {attribute.max_length:,} characters."
    choices = f"{counted(len(_offered(attribute)), 'choice')}."
    if quantity := attribute.quantity:
        return f"{choices} Take {quantity.least:,} to {attribute.most_units:,} in all."
    return choices


def _offered(attribute: Attribute) -> Sequence[Value]:
    """Without a "none" that only stands for a hidden question."""
    return attribute.values[
        attribute.starts_with_none and attribute.show_if is not None and not attribute.optional :
    ]


def sheet_html(
    product: Product, attribute: Attribute, value: Value | None, public: frozenset[str], guide: str | None
) -> str:
    """`guide` is the title of the attribute's article, if it has one."""
    content = (
        _choices(product, attribute) if value is None else _table(_facts(product, attribute, value, public))
    )
    if guide and attribute.help:
        content += f"<p>See also: {article_link(attribute.help, guide)}</p>"
    return content + small_print(product.price_note) + small_print(product.credit)


def _facts(
    product: Product, attribute: Attribute, value: Value, public: frozenset[str]
) -> list[tuple[str, str]]:
    facts = [
        ("Category", attribute.label),
        ("SKU", value.id),
        ("Price", "unknown" if value.price is None else product.show_price(value.price)),
    ]
    if value.stock is not None:
        facts.append(("In stock", show(value.in_stock)))
    if value.lead_days is not None:
        facts.append(("Days to delivery", str(value.lead_days)))
    specs = {spec.property: spec for spec in attribute.specs}
    for name in dict.fromkeys([*specs, *public_properties(value, public)]):
        figure = value.properties.get(name)
        spec = specs.get(name) or spec_from_name(name, kind_of(figure) == "number")
        facts.append((spec.label, show(figure) if figure is None else f"{show(figure)} {spec.unit}".rstrip()))
    return facts


def _table(facts: Sequence[tuple[str, str]]) -> str:
    rows = (f'<tr><th scope="row">{escape(label)}</th><td>{escape(text)}</td></tr>' for label, text in facts)
    return f"<table><tbody>{''.join(rows)}</tbody></table>"


def _choices(product: Product, attribute: Attribute) -> str:
    offered = _offered(attribute)
    items = [
        article_link(sheet_id(attribute, value), value.label)
        if attribute.category is not None and value.id != NONE_ID
        else escape(" · ".join([value.label, *_specs(attribute, value), *_terms(product, value)]))
        for value in offered[:LISTED_CHOICES]
    ]
    if (unlisted := len(offered) - len(items)) > 0:
        items.append(f"… and {unlisted:,} more. Search for one by name.")
    listed = f"<ul><li>{'</li><li>'.join(items)}</li></ul>" if items else ""
    return f"<p>{escape(f'{attribute.description} {_limits(attribute)}'.strip())}</p>{listed}"
