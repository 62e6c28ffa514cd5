"""The definition that would give a product: the inverse of `assembly`."""

import json
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any

import msgspec

from pickwell.catalog.formats.answers import UNKNOWN_PRICE
from pickwell.catalog.formats.charges import NOT_OFFERED
from pickwell.catalog.formats.definition import (
    AttributeSection,
    ChargeSection,
    ColumnType,
    ComputedSection,
    Definition,
    MeritSection,
    PurposeSection,
    RuleSection,
    SpecSection,
    TableSection,
)
from pickwell.catalog.model import NONE_ID, Attribute, Charge, Product, Table, Value
from pickwell.catalog.properties import property_kinds
from pickwell.catalog.rulebook import public_columns


def definition_of(product: Product) -> Definition:
    columns, public = (
        {category: _columns(product, category) for category in product.parts()},
        public_columns(product),
    )
    private = {
        category: [name for name in names if name not in public[category]]
        for category, names in columns.items()
    }
    return Definition(
        label=product.label,
        description=product.description,
        currency=product.currency,
        vat_percent=product.vat_percent,
        price_note=product.price_note,
        credit=product.credit,
        cart_link=product.cart_link,
        groups=list(product.groups),
        performance=product.performance,
        attributes={attribute.id: _attribute(attribute, product) for attribute in product.attributes},
        computed={c.id: msgspec.convert(c, ComputedSection, from_attributes=True) for c in product.computed},
        rules={rule.id: msgspec.convert(rule, RuleSection, from_attributes=True) for rule in product.rules},
        least_gain_percent=product.least_gain_percent,
        merits={
            merit.id: MeritSection(measure=list(merit.measures), better=merit.better, base=merit.base)
            for merit in product.merits
        },
        purposes={p.id: msgspec.convert(p, PurposeSection, from_attributes=True) for p in product.purposes},
        usual_prices=dict(product.usual_prices),
        charges={charge.id: _charge(charge, product) for charge in product.charges},
        columns=columns,
        private={category: names for category, names in private.items() if names},
        aliases={name: list(others) for name, others in product.aliases.items()},
        from_names={
            column: {cell: list(phrases) for cell, phrases in cells.items()}
            for column, cells in product.from_names.items()
        },
        keywords={word: list(signs) for word, signs in product.keywords.items()},
        spellings={text: list(others) for text, others in product.spellings.items()},
        tables={table.id: _table(table, product) for table in product.tables},
    )


def as_toml(definition: Definition) -> str:
    """One setting, value or table row to a line, as people write it and as a sheet can hold it."""
    document = msgspec.to_builtins(definition, builtin_types=[Decimal])
    return "\n".join(_section(document, ())).strip() + "\n"


def _attribute(attribute: Attribute, product: Product) -> AttributeSection:
    section = AttributeSection(
        label=attribute.label,
        group=attribute.group,
        description=attribute.description,
        help=attribute.help,
        parts=attribute.category,
        about_shopper=attribute.about_shopper,
        optional_unless_free=attribute.optional_unless_free,
        specs=[SpecSection(property=s.property, label=s.label, unit=s.unit) for s in attribute.specs],
    )
    section.show_if, section.default = attribute.show_if, _exact(attribute.default)
    values, section.optional = attribute.values, attribute.optional
    if quantity := attribute.quantity:
        section.min, section.max = Decimal(quantity.least) or None, Decimal(quantity.most or 0) or None
        section.max_each = quantity.most_each
    elif number := attribute.number:
        section.type, section.unit = "number", number.unit
        section.min, section.max, section.step = number.lowest, number.highest, number.step
    elif attribute.max_length is not None:
        section.type, section.max_length = "text", attribute.max_length
    is_only_for_hiding = attribute.show_if is not None and not attribute.optional
    if values and values[0].id == NONE_ID and (attribute.category is not None or is_only_for_hiding):
        section.optional = not (is_only_for_hiding or attribute.optional_unless_free)
        section.none_label, values = values[0].label, values[1:]
    if attribute.category is None:
        section.values = [_answer(value, product) for value in values]
        section.optional &= not values
    return section


def _charge(charge: Charge, product: Product) -> ChargeSection:
    section = ChargeSection(label=charge.label, formula=charge.formula, when=charge.when)
    if grid := charge.grid:
        section.down, section.across = grid.down, grid.across
        section.grid = [[*map(_exact, grid.columns)]] * bool(grid.columns) + [
            [_exact(row), *(NOT_OFFERED if price is None else product.major_units(price) for price in prices)]
            for row, prices in zip(grid.rows, grid.prices, strict=True)
        ]
    return section


def _exact(setting: object) -> object:
    return Decimal(str(setting)) if isinstance(setting, float) else setting


def _answer(value: Value, product: Product) -> dict[str, Any]:
    price = UNKNOWN_PRICE if value.price is None else product.major_units(value.price) or None
    entry = {"id": value.id, "label": value.label, "price": price, "stock": value.stock}
    entry |= {"lead_days": value.lead_days, "shop_id": value.shop_id}
    entry |= {"image": value.image.source if value.image else None}
    specs = {name: _exact(spec) for name, spec in value.properties.items()}
    return {name: spec for name, spec in (entry | specs).items() if spec is not None}


def _columns(product: Product, category: str) -> dict[str, ColumnType]:
    # "none" comes last, as it only knows the types of columns that no part fills.
    nones = [a.values[0] for a in product.attributes if a.category == category]
    kinds = property_kinds([*product.parts()[category], *nones])
    return {name: "any" if kind == "missing" else kind for name, kind in kinds.items()}


def _table(table: Table, product: Product) -> TableSection:
    values = {attribute.id: attribute.values for attribute in product.attributes}
    ids = [[value.id for value in values[attribute]] for attribute in table.scope]
    rows: list[list[str | int]] = [list(map(list.__getitem__, ids, row)) for row in table.rows]
    return TableSection(scope=list(table.scope), rows=rows, allowed=table.allowed)


def _section(settings: dict[str, Any], path: tuple[str, ...]) -> list[str]:
    lines = []
    for name, setting in settings.items():
        if isinstance(setting, list) and setting and isinstance(setting[0], dict | list):
            lines += [f"{_key(name)} = [", *(f"  {_inline(entry)}," for entry in setting), "]"]
        elif not isinstance(setting, dict):
            lines.append(f"{_key(name)} = {_inline(setting)}")
    if lines and path:
        lines = ["", f"[{'.'.join(map(_key, path))}]", *lines]
    for name, setting in settings.items():
        if isinstance(setting, dict):
            lines += _section(setting, (*path, name))
    return lines


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _inline(name)


def _inline(setting: object) -> str:
    # JSON's strings, numbers and booleans are TOML's too. tomlkit is far too slow for a model's tuples.
    if isinstance(setting, str):
        return encode_basestring(setting).replace("\x7f", "\\u007f")
    if isinstance(setting, dict):
        return "{ " + ", ".join(f"{_key(name)} = {_inline(entry)}" for name, entry in setting.items()) + " }"
    if isinstance(setting, list | tuple):
        return f"[{', '.join(map(_inline, setting))}]"
    return f"{setting:f}" if isinstance(setting, Decimal) else json.dumps(setting)
