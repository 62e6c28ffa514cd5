"""Help made from the catalogue: spec sheets for parts, and overviews of attributes without an article."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from pickwell.catalog.formats.specs import UNITS
from pickwell.catalog.model import NONE_ID, Attribute, Product, Property, Spec, Value
from pickwell.catalog.properties import kind_of
from pickwell.catalog.rulebook import show
from pickwell.help.markup import article_link, small_print
from pickwell.tables.numbers import unit_key

LISTED_CHOICES = 30


class Sheet(NamedTuple):
    """Positions, not parts, so that a sheet shows today's stock without being indexed again."""

    attribute: int
    value: int | None
    """`None` for the overview of the attribute."""

    def subject(self, product: Product) -> tuple[Attribute, Value | None]:
        attribute = product.attributes[self.attribute]
        return attribute, None if self.value is None else attribute.values[self.value]


def sheets_of(product: Product, has_articles: bool) -> list[Sheet]:
    """Attributes that share a category share its sheets."""
    attributes = list(enumerate(product.attributes))
    owners = {attribute.category: position for position, attribute in reversed(attributes)}
    return [
        *(
            Sheet(position, None)
            for position, attribute in attributes
            if not (attribute.help and has_articles)
        ),
        *(
            Sheet(position, place)
            for position, attribute in attributes
            if attribute.category is not None and owners[attribute.category] == position
            for place, value in enumerate(attribute.values)
            if value.id != NONE_ID
        ),
    ]


def sheet_id(attribute: Attribute, value: Value | None) -> str:
    return f"attribute:{attribute.id}" if value is None else f"part:{attribute.id}:{value.id}"


def descriptions(value: Value) -> Iterator[str]:
    """The specs that are words, such as a socket or a memory type."""
    for spec in value.properties.values():
        if isinstance(spec, str):
            yield spec
        elif isinstance(spec, tuple):
            yield from spec


def sheet_summary(attribute: Attribute, value: Value | None) -> str:
    if value is None:
        return attribute.description or f"Choices: {len(attribute.values):,}."
    specs = [
        f"{spec.label}: {show(figure)} {spec.unit}".rstrip()
        for spec in attribute.specs
        if (figure := value.properties.get(spec.property)) is not None
    ]
    return " · ".join([attribute.label, *specs])


def sheet_html(product: Product, attribute: Attribute, value: Value | None, guide: str | None) -> str:
    """`guide` is the title of the attribute's article, if it has one."""
    content = _choices(attribute) if value is None else _table(_facts(product, attribute, value))
    if guide and attribute.help:
        content += f"<p>See also: {article_link(attribute.help, guide)}</p>"
    return content + small_print(product.price_note) + small_print(product.credit)


def _facts(product: Product, attribute: Attribute, value: Value) -> list[tuple[str, str]]:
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
    for name in dict.fromkeys([*specs, *value.properties]):
        figure = value.properties.get(name)
        spec = specs.get(name) or _spec_from_name(name, figure)
        facts.append((spec.label, show(figure) if figure is None else f"{show(figure)} {spec.unit}".rstrip()))
    return facts


def _spec_from_name(name: str, figure: Property) -> Spec:
    """`max_memory_gb` reads "Max memory", in GB."""
    label, _, suffix = name.rpartition("_")
    if label and kind_of(figure) == "number" and (units := UNITS.get(unit_key(suffix))):
        return Spec(name, label.replace("_", " ").capitalize(), next(iter(units)))
    return Spec(name, name.replace("_", " ").capitalize())


def _table(facts: Sequence[tuple[str, str]]) -> str:
    rows = (f'<tr><th scope="row">{escape(label)}</th><td>{escape(text)}</td></tr>' for label, text in facts)
    return f"<table><tbody>{''.join(rows)}</tbody></table>"


def _choices(attribute: Attribute) -> str:
    items = [
        article_link(sheet_id(attribute, value), value.label)
        if attribute.category is not None and value.id != NONE_ID
        else escape(value.label)
        for value in attribute.values[:LISTED_CHOICES]
    ]
    if (unlisted := len(attribute.values) - len(items)) > 0:
        items.append(f"… and {unlisted:,} more. Search for one by name.")
    return f"<p>{escape(sheet_summary(attribute, None))}</p><ul><li>{'</li><li>'.join(items)}</li></ul>"
