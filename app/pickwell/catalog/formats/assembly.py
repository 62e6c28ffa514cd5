"""Joins a definition and its parts into a checked product."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from pickwell.catalog.formats.answers import read_answers
from pickwell.catalog.formats.charges import read_charge
from pickwell.catalog.formats.checks import check_amounts, check_definition, parse_all
from pickwell.catalog.formats.definition import (
    AttributeSection,
    ColumnType,
    Definition,
    Key,
    Origin,
    TableSection,
)
from pickwell.catalog.formats.headings import EXPORTED
from pickwell.catalog.formats.imported import Imported
from pickwell.catalog.formats.kinds import check_size, with_kind
from pickwell.catalog.formats.parts import PartColumns, price_notes, read_parts
from pickwell.catalog.formats.screening import MISPLACED, untold_notes, without_misplaced
from pickwell.catalog.formats.specs import Reading, unit_of
from pickwell.catalog.formats.spelling import unify_spellings
from pickwell.catalog.formats.usage import Usage, usage_of
from pickwell.catalog.model import (
    NONE_ID,
    Attribute,
    Computed,
    Merit,
    Product,
    Purpose,
    Rule,
    Spec,
    Table,
    Value,
)
from pickwell.catalog.price_terms import keeping_terms
from pickwell.catalog.properties import ABSENT, property_kinds
from pickwell.catalog.rulebook import public_columns
from pickwell.catalog.stock import with_edits
from pickwell.catalog.wording import did_you_mean, label_for, quoted
from pickwell.tables.text import Stated, tidy

DEFAULT_GROUP = "Options"


def from_tables(
    definition: Definition,
    origin: Origin,
    layouts: Mapping[str, Sequence[PartColumns]],
    template: Product | None,
    current: Product | None,
    whole: Definition | None = None,
) -> Imported:
    """A category without a layout has no parts, which only optional attributes allow.

    Where the definition is a piece of a `whole` one, the rules of that tell how the columns are read.
    """
    names = {
        category: [name for layout in group for name in layout.specs] for category, group in layouts.items()
    }
    outline, usage = outline_of(definition, origin, {**definition.columns, **names})
    demands = outline_of(whole, origin, {**whole.columns, **names})[1] if whole else usage
    required = {section.parts for section in definition.attributes.values() if not section.may_be_empty}
    parts, notes = {}, []
    for category, group in layouts.items():
        readings = _readings(definition, category, demands, names[category], declared_strictly=not template)
        parts[category], skipped = read_parts(group, readings, outline)
        notes += skipped
        if template:
            phrases = definition.from_names.get(f"{category}.{MISPLACED}", {})
            on_sale = {part.id for part in current.parts().get(category, ())} if current else set()
            parts[category] = without_misplaced(parts[category], phrases, on_sale, notes)
            notes += untold_notes(parts[category], readings)
        if not parts[category] and category in required:
            raise group[0].table.error("there are no parts below the header.", group[0].table.header_line)
    product = assemble(definition, origin, unify_spellings(parts, outline, usage, template))
    if current:
        product = _keeping_unlisted(product, layouts, current)
    return Imported(product, (*notes, *price_notes(product)))


def with_stated(definition: Definition, stated: Stated) -> Definition:
    settings = {"currency": stated.currency, "vat_percent": stated.vat_percent}
    return structs.replace(definition, **{name: said for name, said in settings.items() if said is not None})


def _keeping_unlisted(
    product: Product, layouts: Mapping[str, Sequence[PartColumns]], current: Product
) -> Product:
    """Stock, lead times, shop ids and pictures often come from elsewhere. Tables without them keep them."""
    earlier, kept = current.parts(), {}
    for category, group in layouts.items():
        fields = set(EXPORTED[3:]).difference(*(layout.offer.fields for layout in group))
        for part in earlier.get(category, ()):
            if figures := {field: known for field in fields if (known := getattr(part, field)) is not None}:
                kept[category, part.id] = figures
    offers = ((category, layout.offer) for category, group in layouts.items() for layout in group)
    restated = {category for category, offer in offers if offer.from_shop or "sale_price" in offer.at}
    return keeping_terms(with_edits(product, kept), current, restated)


def outline_of(
    definition: Definition, origin: Origin, columns: Mapping[str, Iterable[str]]
) -> tuple[Product, Usage]:
    """The product with one blank part per category. Its rules tell how the real parts are to be read."""
    outline = _product(structs.replace(definition, columns={}), origin, blank_parts(columns))
    return outline, usage_of(outline, *parse_all(outline, origin))


def blank_parts(columns: Mapping[str, Iterable[str]]) -> dict[str, list[Value]]:
    return {category: [Value("", "", None, dict.fromkeys(names))] for category, names in columns.items()}


def assemble(definition: Definition, origin: Origin, parts: Mapping[str, Sequence[Value]]) -> Product:
    product = _product(definition, origin, parts)
    parse_all(product, origin)
    check_amounts(product, origin)
    tables = tuple(_table(id_, section, product, origin) for id_, section in definition.tables.items())
    public = public_columns(product) if definition.columns else {}
    published = {
        category: tuple(sorted(_declared(definition, category) - public[category]))
        for category in product.parts()
        if category in definition.columns
    }
    return replace(product, tables=tables, published={c: names for c, names in published.items() if names})


def _declared(definition: Definition, category: str) -> set[str]:
    return set(definition.columns.get(category, ())).difference(definition.private.get(category, ()))


def _readings(
    definition: Definition, category: str, usage: Usage, names: list[str], declared_strictly: bool
) -> dict[str, Reading]:
    declared = definition.columns.get(category, {})
    units = {
        s.property: s.unit for a in definition.attributes.values() if a.parts == category for s in a.specs
    }
    readings, published = {}, _declared(definition, category)
    for name in names:
        stated, demanded = declared.get(name, "any"), usage.types.get((category, name))
        strict = demanded is not None or (declared_strictly and stated != "any")
        type_ = stated if stated != "any" else demanded or "any"
        public = demanded is not None or name in units or name in published
        phrases = definition.from_names.get(f"{category}.{name}")
        readings[name] = Reading(type_, strict, unit_of(name, units.get(name, "")), name, public, phrases)
    return readings


def _product(definition: Definition, origin: Origin, parts: Mapping[str, Sequence[Value]]) -> Product:
    check_definition(definition, origin)
    product = Product(
        label=tidy(definition.label).strip(),
        attributes=(),
        computed=tuple(
            Computed(
                id_,
                section.label or label_for(id_),
                section.formula,
                section.unit,
                section.limit,
                section.help,
            )
            for id_, section in definition.computed.items()
        ),
        rules=tuple(
            Rule(
                id_,
                section.require,
                section.message,
                section.severity,
                section.label or label_for(id_),
                section.help,
            )
            for id_, section in definition.rules.items()
        ),
        description=definition.description,
        currency=definition.currency,
        vat_percent=definition.vat_percent,
        performance=definition.performance,
        merits=tuple(
            Merit(
                id_,
                (section.measure,) if isinstance(section.measure, str) else tuple(section.measure),
                section.better or f"{{percent}} more {label_for(id_).lower()}",
                section.base,
            )
            for id_, section in definition.merits.items()
        ),
        purposes=tuple(
            Purpose(id_, section.when, section.weights, section.enough)
            for id_, section in definition.purposes.items()
        ),
        least_gain_percent=definition.least_gain_percent,
        usual_prices=definition.usual_prices,
        price_note=tidy(definition.price_note).strip(),
        credit=definition.credit,
        cart_link=definition.cart_link,
        aliases={name: tuple(others) for name, others in definition.aliases.items()},
        from_names={
            column: {cell: tuple(phrases) for cell, phrases in cells.items()}
            for column, cells in definition.from_names.items()
        },
        keywords={word: tuple(signs) for word, signs in definition.keywords.items()},
        spellings={text: tuple(others) for text, others in definition.spellings.items()},
    )
    attributes, sizes = [], Counter[str]()
    for id_, section in definition.attributes.items():
        key = ["attributes", id_, "values"]
        values = (
            parts.get(section.parts, ())
            if section.parts
            else read_answers(section.values, product.decimals, key, origin)
        )
        attribute = _attribute(
            id_, section, _with_none(section, values, definition, key, origin), definition.groups
        )
        attributes.append(attribute := with_kind(attribute, section, key[:2], origin))
        check_size(attribute, sizes, key[:2], origin)
        if (quantity := definition.attributes.get(id_.rpartition("[")[0])) and quantity.kind == "quantity":
            raise origin.error(key[:2], "this id is kept for the units of a quantity.")
    groups = dict.fromkeys([*definition.groups, *(attribute.group for attribute in attributes)])
    whole = {a.id for a in attributes if a.number and a.number.step % 1 == 0}
    charges = (read_charge(*entry, product.decimals, whole, origin) for entry in definition.charges.items())
    return replace(product, attributes=tuple(attributes), groups=tuple(groups), charges=tuple(charges))


def _with_none(
    section: AttributeSection, values: Sequence[Value], definition: Definition, key: Key, origin: Origin
) -> Sequence[Value]:
    listed = next((value for value in values if value.id == NONE_ID), None)
    if listed and section.kind == "quantity":
        raise origin.error(key, f"a quantity has no value {NONE_ID!r}: it is empty while it has no units.")
    if listed and section.optional:
        raise origin.error(key, f"'optional' adds the value {NONE_ID!r}, so do not list it.")
    if listed and section.show_if is not None and listed.price != 0:
        raise origin.error(key, f"with 'show_if', the value {NONE_ID!r} is free.")
    prices = {value.price for value in values} if section.optional_unless_free and section.parts else set()
    if not section.may_be_empty and any(prices) and 0 not in prices:
        # A spec that no part gives stays unknown, or a rule on it would force a part on the buyer after all.
        return [Value(NONE_ID, section.none_label, 0), *values]
    if listed or section.type or not section.may_be_empty or (section.kind == "quantity" and values):
        return values
    return [_none(section, values, definition.columns.get(section.parts or "", {})), *values]


def _attribute(id_: str, section: AttributeSection, values: Sequence[Value], groups: list[str]) -> Attribute:
    return Attribute(
        id=id_,
        label=section.label or label_for(id_),
        group=section.group or (groups[0] if groups else DEFAULT_GROUP),
        values=tuple(values),
        category=section.parts,
        specs=tuple(Spec(s.property, s.label or label_for(s.property), s.unit) for s in section.specs),
        description=section.description,
        help=section.help,
        about_shopper=section.about_shopper,
        optional_unless_free=section.optional_unless_free,
    )


def _none(section: AttributeSection, parts: Sequence[Value], declared: Mapping[str, ColumnType]) -> Value:
    """Where no part gives a spec, only "none" can carry its type."""
    kinds = property_kinds(parts)
    specs = {
        name: None if type_ == "any" else ABSENT[type_]
        for name, type_ in declared.items()
        if name not in kinds or (kinds[name] == "missing" and type_ != "any")
    }
    return Value(NONE_ID, section.none_label, 0, specs)


def _table(id_: str, section: TableSection, product: Product, origin: Origin) -> Table:
    attributes = {attribute.id: attribute for attribute in product.attributes}
    if not section.scope or len(set(section.scope)) < len(section.scope):
        raise origin.error(["tables", id_, "scope"], "list one or more attributes, each once.")
    for name in section.scope:
        if name not in attributes:
            cause = f"there is no attribute {quoted(name)}.{did_you_mean(name, attributes)}"
            raise origin.error(["tables", id_, "scope"], cause)
        if attributes[name].kind != "choice":
            cause = f"{quoted(name)} is a {attributes[name].kind}, which takes a rule and not a table."
            raise origin.error(["tables", id_, "scope"], cause)
    positions = [{value.id: at for at, value in enumerate(attributes[name].values)} for name in section.scope]
    rows = []
    for number, row in enumerate(section.rows):
        key = ("tables", id_, "rows", number)
        if len(row) != len(positions):
            raise origin.error(key, f"the row has {len(row)} values, but the scope has {len(positions)}.")
        try:
            rows.append(tuple([known[str(cell)] for cell, known in zip(row, positions, strict=True)]))
        except KeyError as error:
            raise origin.error(key, f"{quoted(error.args[0])} is not a value of its attribute.") from error
    return Table(id_, tuple(section.scope), tuple(rows), section.allowed)
