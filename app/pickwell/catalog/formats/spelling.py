"""Gives each text one spelling, so that "LGA 1700" in one table fits "lga1700" in another."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from pickwell.catalog.formats.usage import Field, Usage, owners_of
from pickwell.catalog.model import Product, Property, Value
from pickwell.catalog.properties import property_kinds

# A separator means something between digits and at either end: 2011-3 is not 20113, nor A- an A.
SEPARATORS = re.compile(r"(?<=[^0-9])[\s_–-]+(?=.)|(?<=.)[\s_–-]+(?=[^0-9])")


def spelling_key(text: str) -> str:
    return SEPARATORS.sub("", text.casefold().strip())


def unify_spellings(
    parts: Mapping[str, list[Value]], outline: Product, usage: Usage, template: Product | None
) -> dict[str, list[Value]]:
    """The spelling that wins is that of a rule, an answer, `spellings`, the template, or most parts."""
    fixed = _values_by_owner(outline, parts=False)
    earlier = _values_by_owner(template, parts=True) if template else {}
    synonyms = {
        spelling_key(other): spelling_key(text)
        for text, others in outline.spellings.items()
        for other in others
    }

    def key(text: str) -> str:
        return synonyms.get(plain := spelling_key(text), plain)

    unified = {}
    for category, values in parts.items():
        changes: dict[str, dict[str, str]] = {}
        for name, kind in property_kinds(values).items():
            if kind in ("text", "list"):
                group = usage.group((category, name))
                used = Counter(_texts(parts, group))
                preferred = [
                    *(text for member in group for text in usage.texts.get(member, ())),
                    *_texts(fixed, group),
                    *(outline.spellings if (category, name) in usage.types else ()),
                    *dict.fromkeys(_texts(earlier, group)),
                    *(text for text, _ in used.most_common()),
                ]
                winners = {key(text): text for text in reversed(preferred)}
                if changed := {text: winners[key(text)] for text in used if winners[key(text)] != text}:
                    changes[name] = changed
        unified[category] = [_respelt(value, changes) for value in values] if changes else values
    return unified


def _values_by_owner(product: Product, parts: bool) -> dict[str, list[Value]]:
    owners = owners_of(product)
    return {owners[a.id]: list(a.values) for a in product.attributes if (a.category is not None) == parts}


def _texts(values: Mapping[str, list[Value]], fields: Iterable[Field]) -> Iterator[str]:
    for owner, name in fields:
        for value in values.get(owner, ()):
            spec = value.id if name == "id" else value.properties.get(name)
            if isinstance(spec, str):
                yield spec
            elif isinstance(spec, tuple):
                yield from spec


def _respelt(value: Value, changes: Mapping[str, Mapping[str, str]]) -> Value:
    specs: dict[str, Property] = dict(value.properties)
    for name, changed in changes.items():
        spec = specs[name]
        if isinstance(spec, str):
            specs[name] = changed.get(spec, spec)
        elif isinstance(spec, tuple):
            specs[name] = tuple(dict.fromkeys(changed.get(item, item) for item in spec))
    return replace(value, properties=specs)
