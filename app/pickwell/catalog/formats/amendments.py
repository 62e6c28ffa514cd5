"""Changes to a product that keep its other parts: an edited definition, or one more category."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from pickwell.base.errors import FileError
from pickwell.catalog.formats import headings
from pickwell.catalog.formats.assembly import assemble, from_tables, outline_of
from pickwell.catalog.formats.definition import AttributeSection, Definition, Origin, read_definition
from pickwell.catalog.formats.describe import as_toml, definition_of
from pickwell.catalog.formats.imported import Imported
from pickwell.catalog.formats.pictures import with_pictures
from pickwell.catalog.formats.samples import sample_of
from pickwell.catalog.formats.sheet_matching import category_named
from pickwell.catalog.formats.spelling import unify_spellings
from pickwell.catalog.formats.workbook import with_category, with_layout
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Product, Value
from pickwell.catalog.price_terms import keeping_terms
from pickwell.catalog.properties import property_kinds
from pickwell.catalog.rulebook import public_columns
from pickwell.catalog.stock import Entry, inventory_of, with_edits, with_entries
from pickwell.catalog.wording import did_you_mean, listing, quoted
from pickwell.tables.reader import read_tables
from pickwell.tables.text import Stated, name_key, read_text

SHOP_SETTINGS = ("label", "currency", "vat_percent", "cart_link")
"""Not in the text, and nor are stock and shop ids: they change while it is being edited."""


def definition_text(product: Product) -> str:
    listed = replace(product, attributes=tuple(a for a in product.attributes if a.category is None))
    definition = definition_of(with_edits(product, dict.fromkeys(inventory_of(listed), Entry()._asdict())))
    return as_toml(
        structs.replace(definition, **{name: getattr(Definition(), name) for name in SHOP_SETTINGS})
    )


def read_definition_text(path: Path, product: Product) -> Imported:
    origin = Origin(path.name, read_text(path, path.name))
    definition, parts = read_definition(origin), product.parts()
    for name in SHOP_SETTINGS:
        if getattr(definition, name) not in (getattr(Definition(), name), getattr(product, name)):
            raise origin.error([name], "this is one of the product's settings, and is not changed here.")
    for id_, section in definition.attributes.items():
        if section.parts is not None and section.parts not in parts:
            hint = did_you_mean(section.parts, parts)
            cause = f"there is no category {quoted(section.parts)}. Add it first.{hint}"
            raise origin.error(["attributes", id_, "parts"], cause)
        if section.parts is not None and not parts[section.parts] and not section.may_be_empty:
            raise origin.error(["attributes", id_], "it has no parts, so it must be optional.")
    definition = structs.replace(definition, **{name: getattr(product, name) for name in SHOP_SETTINGS})
    edited = _assembled(definition, origin, parts, product)
    edited = with_entries(edited, ProductIndex(edited), {**inventory_of(product), **inventory_of(edited)})
    return with_pictures(Imported(edited), {}, product)


def read_category(path: Path, product: Product, stated: Stated) -> Imported:
    """One table becomes the category that `stated.label` names. If that exists, its parts are replaced."""
    label, origin, definition = stated.label or path.stem, Origin(path.name), definition_of(product)
    tables = read_tables(path, headings.known_names(product.currency), path.name, stated=stated)
    named = [table for table in tables if name_key(table.sheet or "") == name_key(label)]
    table, *others = named or [table for table in tables if table.recognised > 1] or tables[:1]
    if others:
        sheets = listing(table.sheet or "" for table in tables)
        raise FileError(
            path.name, f"several sheets list parts. Name the category after one of them: {sheets}."
        )
    table = replace(table, sheet=label)
    if (category := category_named(label, definition)) is None:
        definition, category = with_category(definition, table)
    notes: list[str] = []
    definition, layout = with_layout(definition, table, category, notes)
    specs = [
        spec
        for section in definition.attributes.values()
        if section.parts == category
        for spec in section.specs
    ]
    alone = Definition(
        currency=product.currency,
        vat_percent=product.vat_percent,
        attributes={category: AttributeSection(parts=category, specs=specs)},
        columns={category: definition.columns[category]},
        private={category: definition.private[category]},
        from_names=definition.from_names,
    )
    read = from_tables(
        alone, origin, {category: [replace(layout, has_headings=True)]}, product, product, definition
    )
    extended = _assembled(definition, origin, product.parts() | read.product.parts(), product)
    sample = sample_of(layout, category, extended, public_columns(extended)[category])
    return with_pictures(Imported(extended, (*read.notes, *notes), (sample,)), {}, product)


def _assembled(
    definition: Definition, origin: Origin, parts: Mapping[str, Sequence[Value]], product: Product
) -> Product:
    columns = {
        category: [*definition.columns.get(category, ()), *property_kinds(own)]
        for category, own in parts.items()
    }
    outline, usage = outline_of(definition, origin, columns)
    spelt = unify_spellings({category: list(own) for category, own in parts.items()}, outline, usage, product)
    assembled = replace(assemble(definition, origin, spelt), documents=product.documents)
    return keeping_terms(assembled, product, restated=parts)
