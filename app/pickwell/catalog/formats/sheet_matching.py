"""Works out which category a shop's sheet holds, and which spec each of its columns."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from pickwell.base import limits
from pickwell.catalog.formats.definition import Definition
from pickwell.catalog.formats.headings import EXPORTED
from pickwell.catalog.formats.named_specs import SHEET_PARTS
from pickwell.catalog.formats.parts import PartColumns, find_layout
from pickwell.catalog.formats.specs import unit_of, with_units
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key

ADD = re.compile(r"\s*\(add\)\s*$", re.IGNORECASE)
"""Marks a sheet or column that the definition lacks as meant for shoppers. Others may hold costs or notes."""
LIKENESS = 78
SHORTEST_CUT = 3
FILLERS = frozenset({"of", "the", "number", "supported", "compatible"})
"""They add nothing to "Number of RAM slots" or "Supported sockets"."""


def category_named(sheet: str, definition: Definition) -> str | None:
    sections = [(id_, section) for id_, section in definition.attributes.items() if section.parts]
    names = [
        *((section.parts, section.parts) for _, section in sections),
        *((id_, section.parts) for id_, section in sections),
        *((section.label, section.parts) for _, section in sections),
        *((alias, s.parts) for _, s in sections for alias in definition.aliases.get(s.parts or "", ())),
    ]
    if any(sheet == section.parts for _, section in sections):
        return sheet
    unnumbered = re.sub(r"^[0-9]+\W+", "", ADD.sub("", sheet))

    def named(title: str) -> str | None:
        spellings = {name_key(name) for name in _singular_and_plural(title.strip())}
        return next((category for name, category in names if name and name_key(name) in spellings), None)

    # "SSD & HDD" is one category, and "Mice & keyboards" is none.
    by_pieces = set(map(named, SHEET_PARTS.split(unnumbered)))
    return named(unnumbered) or (by_pieces.pop() if len(by_pieces) == 1 else None)


def match_columns(table: Table, category: str, definition: Definition) -> PartColumns:
    """The columns that stay unclaimed are none of the definition's."""
    table = replace(table, header=tuple(ADD.sub("", heading) for heading in table.header))
    declared, private = definition.columns.get(category, {}), definition.private.get(category, ())
    layout = find_layout(table, definition.currency, declared, private)
    specs = dict(layout.specs)

    def unclaimed() -> Table:
        return table.without({*map(layout.offer.at.get, EXPORTED), *specs.values()})

    for name, headings in _headings(category, definition).items():
        if specs[name] is None:
            specs[name] = unclaimed().find(*headings)
    for name, (phrases, unit) in _phrases(category, definition).items():
        if specs[name] is None and name not in private:
            rewording = (at for at, own in enumerate(unclaimed().header) if _rewords(own, phrases, unit))
            specs[name] = next(rewording, None)
    return replace(layout, specs=specs)


def _rewords(heading: str, phrases: Iterable[str], unit: str) -> bool:
    """Whether it has a phrase's words in any order, even cut short: "Cooler incl." for includes_cooler."""
    words = _words(heading[: limits.ID_CHARACTERS])
    endings = (ending for ending in map(_words, with_units("", unit)) if words[-len(ending) :] == ending)
    words = words[: len(words) - max(map(len, endings), default=0)]
    may_be_cut = len(words) > 1 or "." in heading

    def stands_for(word: str, whole: str) -> bool:
        return word == whole or (may_be_cut and len(word) >= SHORTEST_CUT and whole.startswith(word))

    return bool(words) and any(
        len(known) == len(words) and all(map(stands_for, sorted(words), sorted(known)))
        for known in map(_words, phrases)
    )


def _words(heading: str) -> list[str]:
    words = re.findall(r"[^\W_]+", heading.casefold().removeprefix("no. of"))
    return ["max" if word == "maximum" else word.removesuffix("s") for word in words if word not in FILLERS]


def likely_spec(heading: str, layout: PartColumns, category: str, definition: Definition) -> str | None:
    """The missing spec that an unknown column most resembles, if any does."""
    from rapidfuzz import fuzz, process

    owners = {
        name_key(known): name
        for name, headings in _headings(category, definition).items()
        if layout.specs.get(name) is None
        for known in headings
    }
    match = process.extractOne(name_key(heading), list(owners), scorer=fuzz.ratio, score_cutoff=LIKENESS)
    return owners[match[0]] if match else None


def telling_columns(table: Table, definition: Definition, used: Mapping[str, set[str]]) -> dict[str, int]:
    """For each category, how many of the specs that its rules read have a column in the table."""
    present = {name_key(heading) for heading in table.header}
    return {
        category: sum(
            any(name_key(heading) in present for heading in headings)
            for name, headings in _headings(category, definition).items()
            # A column that most categories have, such as a quality grade, tells nothing.
            if name in names
            and 2 * sum(name in columns for columns in definition.columns.values()) <= len(definition.columns)
        )
        for category, names in used.items()
    }


def _phrases(category: str, definition: Definition) -> dict[str, tuple[list[str], str]]:
    """What each property is called, and its unit: length_mm also "Length", or its label or an alias."""
    shown = {s.property: s for a in definition.attributes.values() if a.parts == category for s in a.specs}
    phrases = {}
    for name in definition.columns.get(category, ()):
        spec = shown.get(name)
        unit = unit_of(name, spec.unit if spec else "")
        bare = name.removesuffix(f"_{unit.lower()}") if unit else name
        aliases = definition.aliases.get(f"{category}.{name}", ())
        phrases[name] = [name, bare, *aliases, *([spec.label] if spec else [])], unit
    return phrases


def _headings(category: str, definition: Definition) -> dict[str, list[str]]:
    return {
        name: [
            heading
            for phrase in phrases
            for form in _singular_and_plural(phrase)
            for heading in with_units(form, unit)
        ]
        for name, (phrases, unit) in _phrases(category, definition).items()
    }


def _singular_and_plural(word: str) -> Iterable[str]:
    word = word.lower()
    if not word:
        return ()
    return word, f"{word}s", word.removesuffix("s"), re.sub("ies$", "y", word), re.sub("y$", "ies", word)
