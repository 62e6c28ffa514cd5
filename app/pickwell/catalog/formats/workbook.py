"""Reads a sheet of parts per category, or one list. The rules are the workbook's own, or a template's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs

from pickwell.base.errors import FileError
from pickwell.catalog.formats import headings, own_sheets
from pickwell.catalog.formats.assembly import from_tables, outline_of, with_stated
from pickwell.catalog.formats.checks import CATEGORY
from pickwell.catalog.formats.definition import AttributeSection, Definition, Origin, read_definition
from pickwell.catalog.formats.describe import definition_of
from pickwell.catalog.formats.imported import Imported, ReadSheet, UnassignedError
from pickwell.catalog.formats.one_list import with_list_split
from pickwell.catalog.formats.parts import PartColumns, property_name, with_columns
from pickwell.catalog.formats.pictures import with_pictures
from pickwell.catalog.formats.pruning import without_categories
from pickwell.catalog.formats.samples import sample_of
from pickwell.catalog.formats.sheet_matching import (
    ADD,
    category_named,
    likely_spec,
    match_columns,
    telling_columns,
)
from pickwell.catalog.formats.specs import spec_title
from pickwell.catalog.formats.usage import Usage
from pickwell.catalog.model import Product, Value
from pickwell.catalog.rulebook import public_columns
from pickwell.catalog.wording import did_you_mean, listing, quoted
from pickwell.tables.reader import Table, read_tables
from pickwell.tables.text import Stated, name_key

KNOWN = (*headings.KNOWN, *own_sheets.FILES_HEADER, *own_sheets.SETTINGS_HEADER)
NEW_CATEGORY = "(add)"


def read_workbook(
    path: Path, name: str, template: Product | None, current: Product | None, stated: Stated
) -> Imported:
    sheets = {
        t.sheet or "": t
        for t in read_tables(path, KNOWN, name, verbatim=own_sheets.FILES_SHEET, stated=stated)
    }
    carried = sheets.pop(own_sheets.PICTURES_SHEET, None)
    pictures = own_sheets.read_pictures(carried) if carried else {}
    if own_sheets.FILES_SHEET in sheets:
        origin, documents = own_sheets.read_files(sheets.pop(own_sheets.FILES_SHEET))
        definition, template = read_definition(origin), None
    elif template is not None:
        origin, documents, definition = Origin(name), dict(template.documents), definition_of(template)
    else:
        raise FileError(name, "the file has no rules of its own. Name a template product, such as pc.")
    for title, table in list(sheets.items()):
        if name_key(title) in ("settings", name_key(own_sheets.SETTINGS_SHEET)) and table.find("sku") is None:
            definition = own_sheets.apply_settings(sheets.pop(title), definition)
    definition = with_stated(definition, stated)
    sheets = with_list_split(sheets, definition, dict(stated.sheets))
    if template and definition.currency != template.currency and _has_own_prices(template):
        raise FileError(name, f"the template's own options or charges are priced in {template.currency}.")
    usage = outline_of(definition, origin, definition.columns)[1]
    choices = {s.parts: s.label or s.parts for s in reversed(definition.attributes.values()) if s.parts}
    try:
        definition, layouts, notes = _assign_sheets(sheets, definition, usage, dict(stated.sheets))
        if (choices or template) and not layouts:
            wanted = (
                f"Name them {listing(reversed(choices), 50)}." if choices else "The template has no parts."
            )
            raise UnassignedError(
                name, f"none of the sheets ({listing(sheets)}) is named after a category. {wanted}"
            )
    except UnassignedError as error:
        known = {title: category_named(title, definition) for title in sheets} | dict(stated.sheets)
        error.sheets = tuple(
            ReadSheet(t, known[t] or None, table.recognised > 1) for t, table in sheets.items()
        )
        error.categories = choices
        raise
    categories = [
        *dict.fromkeys(section.parts for section in definition.attributes.values() if section.parts)
    ]
    if template:
        layouts = {c: [replace(own, has_headings=True) for own in group] for c, group in layouts.items()}
    definition, dropped = without_categories(definition, origin, [c for c in categories if c not in layouts])
    read = from_tables(definition, origin, layouts, template, current)
    product = replace(read.product, documents=documents)
    if template:
        product = _without_borrowed_claims(product, template)
    placed = [(category, layout) for category, group in layouts.items() for layout in group]
    parts = product.parts()
    if lacking := [note for c, layout in placed if (note := _missing_columns(layout, c, usage, parts[c]))]:
        notes.append(f"Rules that read a missing spec are reported as not checked. {' '.join(lacking)}")
    public = public_columns(product)
    samples = {layout.table.sheet: sample_of(layout, c, product, public[c]) for c, layout in placed}
    shown = (samples.get(title) or ReadSheet(title, None, t.recognised > 1) for title, t in sheets.items())
    notes = [*_said_once(read.notes, sheets), *notes, *dropped]
    imported = Imported(product, tuple(notes), tuple(shown), choices, is_export=not template)
    return with_pictures(imported, pictures, current, template)


def _said_once(notes: Iterable[str], sheets: dict[str, Table]) -> list[str]:
    """A note that several sheets share names them all."""
    titles = {table.file: title for title, table in sheets.items()}
    places: dict[str, dict[str, None]] = {}
    for note in notes:
        file = next((file for file in titles if note.startswith(f"{file}: ")), "")
        places.setdefault(note.removeprefix(file), {})[file] = None
    return [
        (f"Sheets {listing(map(titles.__getitem__, files), 50)}" if len(files) > 1 else "".join(files)) + said
        for said, files in places.items()
    ]


def _has_own_prices(template: Product) -> bool:
    answers = (value for a in template.attributes if a.category is None for value in a.values)
    return bool(template.charges) or any(answer.price for answer in answers)


def _assign_sheets(
    sheets: dict[str, Table], definition: Definition, usage: Usage, stated: dict[str, str]
) -> tuple[Definition, dict[str, list[PartColumns]], list[str]]:
    named = {title: stated.get(title) or category_named(title, definition) for title in sheets}
    used: dict[str, set[str]] = {}
    for category, name in usage.types:
        if category in definition.columns and category not in named.values():
            used.setdefault(category, set()).add(name)
    layouts: dict[str, list[PartColumns]] = {}
    notes: list[str] = []
    column_notes: list[str] = []
    for title, table in sheets.items():
        found = named[title]
        if stated.get(title) == "":
            notes.append(f"Sheet {title} is left out.")
            continue
        if found == NEW_CATEGORY or (found is None and ADD.search(title)):
            definition, found = with_category(definition, table)
        elif found and title in stated:
            definition = _remembering(definition, table, found)
        elif (
            found is None
            and table.recognised > 1
            and (found := _category_by_columns(table, definition, used))
        ):
            notes.append(f"Sheet {title} is taken for {found}, going by its columns.")
        if found is None:
            hint = f" To sell it, give it a category's name, or '{title} (add)'." * (table.recognised > 1)
            notes.append(f"Sheet {title} is left out, as no category has that name.{hint}")
        else:
            definition, layout = with_layout(definition, table, found, column_notes)
            layouts.setdefault(found, []).append(layout)
    return definition, layouts, notes + column_notes


def _remembering(definition: Definition, table: Table, category: str) -> Definition:
    """The title becomes an alias, so that next week's workbook needs no help."""
    known = [section.parts for section in definition.attributes.values() if section.parts]
    if category not in known:
        raise table.error(f"there is no category {quoted(category)}.{did_you_mean(category, known)}")
    if category_named(table.sheet or "", definition):
        return definition
    aliases = [*definition.aliases.get(category, ()), table.sheet]
    return structs.replace(definition, aliases=definition.aliases | {category: aliases})


def with_layout(
    definition: Definition, table: Table, category: str, notes: list[str]
) -> tuple[Definition, PartColumns]:
    """A column that ends in (add) is declared. Other unknown ones are stored too, but stay private."""
    marked = [position for position, heading in enumerate(table.header) if ADD.search(heading)]
    layout = match_columns(table, category, definition)
    layout = with_columns(layout, [position for position in layout.unclaimed() if position in marked])
    added = {name: "any" for name, position in layout.specs.items() if position in marked}
    declared: dict[str, Any] = definition.columns.get(category, {})
    private = [name for name in definition.private.get(category, ()) if name not in added]
    notes += _column_notes(layout, category, definition, private)
    definition = structs.replace(
        definition,
        columns=definition.columns | {category: declared | added | declared},
        private=definition.private | {category: private},
    )
    return definition, with_columns(layout, layout.unclaimed(), needed=False)


def _category_by_columns(table: Table, definition: Definition, used: dict[str, set[str]]) -> str | None:
    """Leaving out a sheet that is merely named otherwise would silently drop its category's rules."""
    counts = telling_columns(table, definition, used)
    most = max(counts.values(), default=0)
    likely = [category for category, count in counts.items() if count == most]
    if most > 1 and len(likely) == 1:
        return likely[0]
    required = {section.parts for section in definition.attributes.values() if not section.may_be_empty}
    if most and required.intersection(likely):
        raise UnassignedError(
            table.file,
            f"no category has this name, but the columns suggest {' or '.join(likely)}. Rename the sheet to "
            "that, end its name with (add) to make it a new category, or hide it.",
        )
    return None


def with_category(definition: Definition, table: Table) -> tuple[Definition, str]:
    label = ADD.sub("", table.sheet or "")
    id_ = property_name(label)
    if not CATEGORY.fullmatch(id_) or id_ in definition.attributes or id_ in definition.computed:
        raise table.error("this name is taken or cannot be used for a new category. Choose another.")
    group = definition.groups[-1] if definition.groups else ""
    section = AttributeSection(label=label, group=group, parts=id_, optional=True)
    return structs.replace(definition, attributes=definition.attributes | {id_: section}), id_


def _missing_columns(layout: PartColumns, category: str, usage: Usage, parts: Sequence[Value]) -> str | None:
    """But for the specs that the name of every part gives."""
    absent = (name for name, at in layout.specs.items() if at is None and (category, name) in usage.types)
    missing = [name for name in absent if any(part.properties.get(name) is None for part in parts)]
    return f"{layout.table.sheet} has no column {listing(missing, most=50)}." if missing else None


def _column_notes(
    layout: PartColumns, category: str, definition: Definition, private: list[str]
) -> list[str]:
    table, notes = layout.table, []
    ignored = [
        f"{heading} (is it {spec}?)"
        if (spec := likely_spec(heading, layout, category, definition))
        else heading
        for heading in (table.header[position] for position in layout.unclaimed())
    ]
    ignored += [table.header[at] for name in private if (at := layout.specs.get(name)) is not None]
    if ignored:
        notes.append(
            f"Sheet {table.sheet}: kept private {listing(ignored, most=50)}. Rename a column to the spec "
            "that it holds, or end its heading with (add) to publish it."
        )
    read = {name: table.header[at] for name, at in layout.specs.items() if at is not None}
    shown = [spec for a in definition.attributes.values() if a.parts == category for spec in a.specs]
    if renamed := [
        f"{heading} as {title}"
        for name, heading in read.items()
        for title in [spec_title(name, shown)]
        if not any(name_key(known).startswith(name_key(heading)) for known in (name, title))
    ]:
        notes.append(f"Sheet {table.sheet}: read {listing(renamed, most=50)}.")
    return notes


def _without_borrowed_claims(product: Product, template: Product) -> Product:
    """What the template says of its prices and sources is untrue of another catalogue."""
    earlier = {part.id for parts in template.parts().values() for part in parts}
    shared = [part.id in earlier for parts in product.parts().values() for part in parts]
    if 2 * sum(shared) > len(shared):
        return product
    note = "" if product.price_note == template.price_note else product.price_note
    return replace(product, price_note=note, credit="")
