"""Finds the rows of a shop's own list that would mislead advice."""

from collections.abc import Container, Iterator, Mapping, Sequence

from pickwell.catalog.formats.named_specs import Phrases, cells_from_names
from pickwell.catalog.formats.specs import Reading, spec_title
from pickwell.catalog.model import Value
from pickwell.catalog.wording import listing

MISPLACED = "misplaced"
"""In `from_names`, stands for a column that says what a row is if it is no part of its category."""


def without_misplaced(
    parts: list[Value], phrases: Phrases, on_sale: Container[str], notes: list[str]
) -> list[Value]:
    """Shops list cables among their power supplies, and the cheapest would end up in every build."""

    def described(part: Value) -> str:
        """A cell of one word says what a part is, and a longer one may say what comes with it."""
        words = (spec for spec in part.properties.values() if isinstance(spec, str) and " " not in spec)
        return "" if part.id in on_sale else " | ".join([part.label, *words])

    kinds = cells_from_names(phrases, list(map(described, parts)), None) if phrases else []
    if all(kinds) or not any(kinds):
        return parts
    named = (f"{part.label} ({kind})" for part, kind in zip(parts, kinds, strict=True) if kind)
    notes.append(
        f"Left out, going by the name: {listing(named, most=50)}. To sell such an item as an extra, move it "
        "to a sheet whose name ends with (add). If the name misleads, change it."
    )
    return [part for part, kind in zip(parts, kinds, strict=True) if not kind]


def untold_notes(parts: Sequence[Value], readings: Mapping[str, Reading]) -> Iterator[str]:
    """Of the specs that rules read and most names give."""
    for name in (name for name, reading in readings.items() if reading.phrases and reading.strict):
        lacking = [part.label for part in parts if part.properties.get(name) is None]
        if 0 < len(lacking) <= len(parts) / 2:
            yield f"Advice may avoid {listing(lacking)} for want of a spec: {spec_title(name)}."
