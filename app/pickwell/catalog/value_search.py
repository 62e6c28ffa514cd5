"""Searching, filtering and sorting the values of one attribute."""

import operator
import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pickwell.base.arrays import Mask
from pickwell.base.errors import InvalidInputError, unknown
from pickwell.catalog.model import Attribute, Property
from pickwell.catalog.properties import BUILT_IN, Kind, as_items, property_kinds
from pickwell.catalog.rulebook import show
from pickwell.core.text.tokens import fold, words

FACET_CHOICES = 60
ALWAYS_SEARCHED = ("brand", "maker")

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_FILTER = re.compile(r"([^<>=!]+)(>=|<=|!=|=|>|<)(.*)", re.DOTALL)
_FLAGS = {"true": "yes", "false": "no"}


@dataclass(frozen=True)
class Choice:
    value: str
    count: int


@dataclass(frozen=True)
class Facet:
    """What a key spec can be filtered by: a range for a number, and else its commonest values."""

    property: str
    label: str
    unit: str
    kind: Kind
    minimum: float | None
    maximum: float | None
    choices: list[Choice]


class _Text(NamedTuple):
    spaced: str
    squeezed: str
    """Without the spaces, to rule most values out quickly."""


class ValueSearch:
    """Reads only the `public` columns and the maker. It reads no stock, so it can be kept across sales."""

    def __init__(
        self, attribute: Attribute, public: Container[str], keywords: Mapping[str, Sequence[str]]
    ) -> None:
        self._attribute, self._public, self._keywords = attribute, public, keywords
        self._keys: dict[str, NDArray[np.float64]] = {}
        self._holders: dict[str, dict[str, list[int]]] = {}

    def find(self, query: str = "", filters: Sequence[str] = (), sort: str | None = None) -> NDArray[np.intp]:
        """Positions of the values with every word of `query` that pass every filter, in order."""
        kept = np.ones(len(self._attribute.values), np.bool_)
        for condition in filters:
            kept &= self._passing(condition)
        positions = np.flatnonzero(kept)
        for word in set(words(query)):
            holds, texts = _pattern(word).search, self._texts
            found = [
                word in texts[at].squeezed and bool(holds(texts[at].spaced)) for at in positions.tolist()
            ]
            positions = positions.compress(found)
        if sort:
            keys = self._sort_keys(self._known(sort.removeprefix("-"), "sort"))[positions]
            # A missing spec is NaN, which goes last either way.
            positions = positions[np.argsort(-keys if sort.startswith("-") else keys, kind="stable")]
        return positions

    @cached_property
    def facets(self) -> list[Facet]:
        facets = []
        for spec in self._attribute.specs:
            known = [cell for cell in self._column(spec.property) if cell is not None]
            kind = self._kinds.get(spec.property, "missing")
            numbers = [cell for cell in known if kind == "number" and isinstance(cell, int | float)]
            counts = Counter(item for cell in known if kind != "number" for item in _items(cell))
            choices = [Choice(*choice) for choice in sorted(counts.most_common(FACET_CHOICES))]
            low, high = min(numbers, default=None), max(numbers, default=None)
            facets.append(Facet(spec.property, spec.label, spec.unit, kind, low, high, choices))
        return facets

    @cached_property
    def _kinds(self) -> dict[str, Kind]:
        kinds = property_kinds(self._attribute.values)
        return {name: kind for name, kind in kinds.items() if name in self._public} | BUILT_IN

    @cached_property
    def _texts(self) -> list[_Text]:
        """Each value's name, key specs and other texts, and the keywords that those stand for."""

        @lru_cache(maxsize=None, typed=True)
        def spec_text(cell: Property, unit: str) -> str:
            return "" if cell is None else _spaced(f"{show(cell)} {unit}")

        kinds = property_kinds(self._attribute.values).items()
        named = (
            name
            for name, kind in kinds
            if kind == "text" and (name in self._public or name in ALWAYS_SEARCHED)
        )
        columns = dict.fromkeys(named, "") | {spec.property: spec.unit for spec in self._attribute.specs}
        implied: dict[str, list[tuple[str, str]]] = {}
        for keyword, signs in self._keywords.items():
            for sign in filter(None, map(_spaced, signs)):
                implied.setdefault(sign.partition(" ")[0], []).append((f" {sign} ", _spaced(keyword)))
        texts = []
        for value in self._attribute.values:
            cells = (spec_text(value.properties.get(name), unit) for name, unit in columns.items())
            text = " | ".join(["", _spaced(value.label), *cells, ""])
            for first in implied.keys() & text.split() if implied else ():
                text += "".join(f"{keyword} | " for sign, keyword in implied[first] if sign in text)
            texts.append(_Text(text, text.replace(" ", "")))
        return texts

    def _column(self, name: str) -> list[Property]:
        if name in BUILT_IN:
            return [getattr(value, name) for value in self._attribute.values]
        return [value.properties.get(name) for value in self._attribute.values]

    def _known(self, name: str, field: str) -> str:
        if name not in self._kinds:
            raise unknown("property", field, name, self._kinds)
        return name

    def _sort_keys(self, name: str) -> NDArray[np.float64]:
        if name not in self._keys:
            column = self._column(name)
            if self._kinds[name] in ("text", "list"):
                texts = [None if cell is None else fold(show(cell)) for cell in column]
                ranks = {text: rank for rank, text in enumerate(sorted(set(filter(None, texts))))}
                column = [ranks.get(text or "") for text in texts]
            self._keys[name] = np.array(column, np.float64)
        return self._keys[name]

    def _passing(self, condition: str) -> Mask:
        """`capacity_gb>=32`, `type=DDR4|DDR5` or `wifi!=no`. A missing spec passes no filter."""
        if not (match := _FILTER.fullmatch(condition)):
            message = "Write a filter as a property, one of = != < <= > >=, and a value: capacity_gb>=32."
            raise InvalidInputError(message, field="filter", value=condition)
        name, sign, wanted = self._known(match[1].strip(), "filter"), match[2], match[3].strip()
        keys = self._sort_keys(name)
        if self._kinds[name] == "number":
            if sign in _COMPARISONS:
                passing: Mask = _COMPARISONS[sign](keys, _number(wanted, name))
                return passing
            equal = np.isin(keys, [_number(item, name) for item in wanted.split("|")])
        elif sign in _COMPARISONS:
            raise InvalidInputError(f"{name} is not a number; use = or !=.", field="filter", value=condition)
        else:
            equal = np.zeros(len(keys), np.bool_)
            # A spec may itself hold a bar.
            for item in (wanted, *wanted.split("|")):
                equal[self._holding(name, fold(item.strip()))] = True
        return equal if sign == "=" else ~equal & ~np.isnan(keys)

    def _holding(self, name: str, item: str) -> list[int]:
        if name not in self._holders:
            holders: dict[str, list[int]] = {}
            for position, cell in enumerate(self._column(name)):
                for held in _items(cell):
                    holders.setdefault(fold(held), []).append(position)
            self._holders[name] = holders
        return self._holders[name].get(_FLAGS.get(item, item) if self._kinds[name] == "yes/no" else item, [])


def _spaced(text: str) -> str:
    return " ".join(words(text))


def _pattern(word: str) -> re.Pattern[str]:
    """Spans words only from the start of one: "32gb" is in "32 GB", but "amd" is not in "Team Dark"."""
    joints = (" ?" * (not (one + other).isdigit()) + other for one, other in pairwise(word))
    # "8gb" is not in "128 GB".
    start = r"(?<!\d)" * word[0].isdigit()
    return re.compile(f"{start}(?:{word}|(?<= ){word[0]}{''.join(joints)})")


def _items(cell: Property) -> tuple[str, ...]:
    return (show(cell),) if isinstance(cell, bool) else as_items(cell)


def _number(text: str, name: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InvalidInputError(
            f"{name} is a number, and {text!r} is not.", field="filter", value=text
        ) from None
