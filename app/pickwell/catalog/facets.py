"""A product as beliefs, profiles and advice see it: *facets*, which each take one of a list of values.

| Written | Facets |
|---|---|
| One of several values, or a number | Itself |
| Tick boxes, or a quantity with no limit in all | One for each value: its count |
| Any other quantity, a *bundle* | Its main value, under its own id; its count; further such pairs |
| A text | None, so that no profile can hold one |

So a kit of memory is one choice among kits, with specs and a price, however the solver counts it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, log10

import numpy as np
from numpy.typing import NDArray

from pickwell.base.arrays import Mask
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.lowering import (
    FEW_UNITS,
    OPEN,
    Choices,
    Variables,
    as_written,
    lower,
    role_of,
    source_of,
)
from pickwell.catalog.model import NONE, Attribute, Product, Value

Positions = NDArray[np.integer]

KINDS = {"count": 3, "slot": 2}
"""How many different values of a bundle a profile keeps, by the role of its variables."""
ROUND_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 100, 250, 500)
MOST_OFFERS = 6_000
"""Bounds a bundle's parts times the counts in which they are advised, though two counts always are."""
ROUND_NUMBERS = 40


@dataclass(frozen=True, eq=False)
class Bundle:
    source: Attribute
    variables: Positions
    """The positions of the solver's variables, from the first value or slot on."""
    in_slots: bool
    first_part: int
    """1 if the main facet starts with "none", and else 0."""
    kinds: list[int]
    """The facets of its values, the most numerous first."""
    amounts: list[int]
    """The facets of their counts."""

    @property
    def is_large(self) -> bool:
        return self.source.most_units > FEW_UNITS

    @cached_property
    def counts(self) -> Positions:
        """The numbers of units in which a value may be advised, rising."""
        source, default = self.source, self.source.default
        assert source.quantity is not None
        least, most = min(max(source.quantity.least, 1), source.most_of_one), source.most_of_one
        rounded = sorted({least, most, *(count for count in ROUND_COUNTS if least < count < most)})
        stated = {n for n in default.values() if least <= n <= most} if isinstance(default, dict) else set()
        return np.array(sorted({*rounded[: max(2, MOST_OFFERS // len(source.values))], *stated}))

    def placed(self, parts: Positions, counts: Positions, rest: int = 0) -> Choices:
        """The variables for rows of values and their counts. What is not named gets `rest`."""
        held = np.full((len(parts), len(self.variables)), rest, np.int32)
        places, start = np.arange(len(self.variables)), np.zeros((len(parts), 1), np.int64)
        for part, count in zip(parts.T[..., None], counts.T[..., None], strict=True):
            if self.in_slots:
                np.copyto(held, part + 1, "unsafe", where=(start <= places) & (places < start + count))
                start = start + count
            else:
                np.copyto(held, count, "unsafe", where=(places == part) & (count > 0))
        return held

    def units(self, held: Sequence[int]) -> list[tuple[int, int]]:
        """Each value that these variables hold, and its count, in the order of `by_count`."""
        if self.in_slots:
            units = {value - 1: held.count(value) for value in set(held) if value > 0}
        else:
            units = {value: count for value, count in enumerate(held) if count > 0}
        return sorted(units.items(), key=lambda unit: (-unit[1], self.source.values[unit[0]].id))


def by_count(units: Mapping[str, int]) -> list[tuple[str, int]]:
    return sorted(units.items(), key=lambda unit: (-unit[1], unit[0]))


def is_bundle(attribute: Attribute) -> bool:
    if attribute.quantity is None or attribute.starts_with_none:
        return False
    has_boxes = attribute.quantity.most is None or attribute.most_of_one == 1 < attribute.most_units
    return role_of(attribute) == "slot" or not has_boxes


class Facets:
    """Translates between the solver's choices and *codes*, which have a value index or `OPEN` for each facet.

    The *leading* facets come first: all but a bundle's counts and further values.
    """

    def __init__(self, product: Product) -> None:
        self.written, self.lowered = written, lowered = as_written(product), lower(product)
        self.is_plain = all(attribute.kind == "choice" for attribute in written.attributes)
        facets: list[Attribute] = []
        firsts: list[int] = []
        self.of: dict[str, range] = {}
        """By written attribute: its leading facets."""
        held = dict(zip((a.id for a in written.attributes), Variables(written.attributes).of, strict=True))
        for source in written.attributes:
            own = range(0) if source.kind == "text" else held[source.id][: 1 if is_bundle(source) else None]
            self.of[source.id] = range(len(facets), len(facets) + len(own))
            facets += [_main_facet(source)] if is_bundle(source) else [lowered.attributes[v] for v in own]
            firsts += own
        self.leading = len(facets)
        self.variables = np.array(firsts, np.int64)
        """By leading facet: its variable, or a bundle's first."""
        self.bundles: dict[int, Bundle] = {}
        for source in filter(is_bundle, written.attributes):
            (main,), extra = self.of[source.id], _further_facets(source)
            places = range(len(facets), len(facets) + len(extra))
            self.bundles[main] = Bundle(
                source,
                variables=np.array(held[source.id]),
                in_slots=role_of(source) == "slot",
                first_part=len(facets[main].values) - len(source.values),
                kinds=[main, *places[1::2]],
                amounts=[*places[::2]],
            )
            facets += extra
        self.product = lowered
        """Has the facets as its attributes, and no rules unless the facets are the written attributes."""
        if not self.is_plain:
            self.product = replace(written, attributes=tuple(facets), rules=(), tables=(), charges=())
        self.starts = np.cumsum([0, *(len(facet.values) for facet in facets)])
        self.is_fact: Mask = np.array([facet.about_shopper for facet in facets], np.bool_)
        self.is_box: Mask = np.array([bool(source_of(f).quantity) for f in facets[: self.leading]], np.bool_)
        """By leading facet: whether it counts one value of a quantity, as a tick box does."""
        self.numbers = [at for at, facet in enumerate(facets) if source_of(facet).number]

    def read(self, choices: Choices) -> Choices:
        """The codes of the solver's choices, or of each row of them."""
        if self.is_plain:
            return choices
        rows = np.atleast_2d(choices)
        codes = np.full((len(rows), len(self.is_fact)), OPEN, np.int32)
        codes[:, : self.leading] = rows[:, self.variables]
        for main, bundle in self.bundles.items():
            found = []
            for held in rows[:, bundle.variables].tolist():
                units, rest = bundle.units(held)[: len(bundle.kinds)], OPEN if OPEN in held else 0
                padding = [rest] * (len(bundle.kinds) - len(units))
                found.append([*(p + 1 for p, _ in units), *padding, *(n for _, n in units), *padding])
            if found:
                codes[:, bundle.kinds + bundle.amounts] = found
            codes[:, main] = np.maximum(codes[:, main] + bundle.first_part - 1, OPEN)
        return codes if choices.ndim > 1 else codes[0]

    def placed(self, codes: Choices, *, closed: bool = True) -> Choices:
        """The solver's choices for codes, or rows of them. A bundle has no other units if it is `closed`."""
        if self.is_plain:
            return codes
        rows = np.atleast_2d(codes)
        choices = np.full((len(rows), len(self.lowered.attributes)), OPEN, np.int32)
        choices[:, self.variables] = rows[:, : self.leading]
        for main, bundle in self.bundles.items():
            parts = rows[:, bundle.kinds].astype(np.int64) - 1
            parts[:, 0] += 1 - bundle.first_part
            counts = np.maximum(rows[:, bundle.amounts], 1) * (parts >= 0)
            held = bundle.placed(parts, counts, 0 if closed else OPEN)
            held[parts[:, 0] == -1] = 0
            held[rows[:, main] == OPEN] = OPEN
            choices[:, bundle.variables] = held
        return choices if codes.ndim > 1 else choices[0]

    def variables_of(self, facet: int) -> Positions:
        return self.bundles[facet].variables if facet in self.bundles else self.variables[facet : facet + 1]

    def amounts(self, codes: NDArray[np.signedinteger]) -> Positions | int:
        """By how much each facet's price is to be multiplied."""
        if not self.bundles:
            return 1
        amounts = np.ones(codes.shape, np.int64)
        for bundle in self.bundles.values():
            amounts[..., bundle.kinds] = np.maximum(codes[..., bundle.amounts], 1)
        return amounts

    @cached_property
    def defaults(self) -> Choices:
        """The codes of each attribute's `default`."""
        choices = np.full(len(self.lowered.attributes), OPEN, np.int32)
        if any(attribute.default is not None for attribute in self.written.attributes):
            index = ProductIndex(self.written)
            choices = index.variables.place({k: v for _, pins in index.defaults for k, v in pins.items()})[0]
        return self.read(choices)

    def round_numbers(self, facet: int) -> Mask:
        """The values of a number that can be suggested to anybody: "none", the default, and a few dozen."""
        attribute = self.product.attributes[facet]
        number, is_round = source_of(attribute).number, np.ones(len(attribute.values), np.bool_)
        assert number is not None
        if number.count > ROUND_NUMBERS:
            figures = float(number.lowest) + float(number.step) * np.arange(number.count)
            power = 10.0 ** (ceil(log10((figures[-1] - figures[0]) / ROUND_NUMBERS)) - 1)
            unit = next(
                u for u in (5 * power, 10 * power) if figures[-1] - figures[0] <= 1.001 * ROUND_NUMBERS * u
            )
            # The first step in each unit, as the steps may miss the round figures themselves.
            is_round[-number.count :] = np.diff(np.floor(figures / unit + 1e-9), prepend=-np.inf) > 0
            is_round[max(self.defaults[facet], 0)] = True
        return is_round


def _main_facet(source: Attribute) -> Attribute:
    may_be_empty = source.show_if is not None or not (source.quantity and source.quantity.least)
    return _facet(source, source.id, source.label, (NONE,) * may_be_empty + source.values, source.category)


def _further_facets(source: Attribute) -> list[Attribute]:
    """The main value's count, and then each further value and its count."""
    counts = (NONE, *(Value(str(count), str(count), 0) for count in range(1, source.most_of_one + 1)))
    facets = [_facet(source, f"{source.id}#", f"{source.label}, count", counts)]
    for kind in range(2, min(KINDS[role_of(source)], source.most_units, len(source.values)) + 1):
        id_, label = f"{source.id}+{kind}", f"{source.label}, kind {kind}"
        facets += [
            _facet(source, id_, label, (NONE, *source.values), source.category),
            _facet(source, f"{id_}#", f"{label}, count", counts),
        ]
    return facets


def _facet(
    source: Attribute, id_: str, label: str, values: tuple[Value, ...], category: str | None = None
) -> Attribute:
    return Attribute(id_, label, source.group, values, category, about_shopper=source.about_shopper)
