"""What takes the place of the selections that a repair gives up: the nearest that fits, one after another."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from pickwell.catalog.evaluator import Floats
from pickwell.catalog.index import OPEN, Choices, Pins
from pickwell.catalog.lowering import OTHERS
from pickwell.catalog.model import NONE_ID, Attribute
from pickwell.configurator.asked import Asked
from pickwell.configurator.deadline import DeadlineError
from pickwell.configurator.interface import Root
from pickwell.configurator.kernels.exploring import VALID
from pickwell.configurator.repairs import Repair
from pickwell.configurator.start import Start, is_plainly_valid

UNLIKENESS = 0.05
"""The loss for a part whose price and specs differ by a factor of e. 0.01 is one percent of goodness."""
PARTS_TRIED = 12


def with_nearest_replacements(asked: Asked, repair: Repair) -> Repair:
    """`asked` has the pins before the repair. Past the deadline, the cheapest replacements stay."""
    with suppress(DeadlineError):
        if (build := _Replacer(asked, repair).build()) is not None:
            return Repair(repair.changed, build)
    return repair


class _Replacer:
    def __init__(self, asked: Asked, repair: Repair) -> None:
        self._asked, self._repair, self._variables = asked, repair, asked.index.variables
        self._pins = {key: pinned for key, pinned in asked.pins.items() if key not in repair.changed}

    def build(self) -> Choices | None:
        """Measures and counts go first, and then the parts, from the dearest."""
        asked, variables, parts = self._asked, self._variables, list[tuple[int, int, int]]()
        facts = [key for key in self._repair.changed if self._attribute(key).about_shopper]
        self._pins |= {key: int(self._repair.build[key]) for key in facts if key < variables.count}
        settled = len(self._pins)
        for key in (key for key in self._repair.changed if key not in facts):
            (position, value), attribute, old = variables.subject(key), self._attribute(key), asked.pins[key]
            if attribute.kind == "choice":
                parts.append((position, old, 1))
            elif not attribute.quantity:
                self._pins |= self._nearest_measure(key)
            elif attribute.most_of_one > 1 and value != OTHERS:
                self._pins |= (kept := self._nearest_count(key))
                parts += [(position, value, old)] * (not kept and old > 0)
        parts.sort(key=lambda part: -part[2] * (variables.attributes[part[0]].values[part[1]].price or 0))
        for part in parts:
            self._pins |= self._nearest_part(*part)
        if len(self._pins) == settled:
            return None
        given, choices = asked.whole.given(self._pins)
        return given.cheapest(choices, budget=asked.budget, deadline=asked.deadline)

    def _attribute(self, key: int) -> Attribute:
        return self._variables.attributes[self._variables.subject(key)[0]]

    def _nearest_measure(self, variable: int) -> Pins:
        """A text can only be cut short, and a number is left out only if none fits."""
        attribute, old = self._attribute(variable), self._asked.pins[variable]
        valid = self._valid(self._pins, [variable], self._asked.whole.solver.orderable)[0]
        valid = valid[valid >= attribute.may_be_left_out] if attribute.number else valid[valid < old]
        return {variable: int(valid[np.abs(valid - old).argmin()])} if len(valid) else {}

    def _nearest_count(self, key: int) -> Pins:
        old, root = self._asked.pins[key], self._asked.whole.solver.orderable
        counts = sorted(range(1, self._attribute(key).most_of_one + 1), key=lambda count: abs(count - old))
        tried = ({key: count} for count in counts if count != old)
        return next((pins for pins in tried if is_plainly_valid(self._asked, self._pins | pins, root)), {})

    def _nearest_part(self, position: int, old: int, count: int) -> Pins:
        """One that brings no avoidable note, if there is such. Nothing, if the values cannot be compared."""
        asked, variables = self._asked, self._variables
        losses = UNLIKENESS * _unlikeness(variables.attributes[position], old) + self._shortfall(
            position, old
        )
        if not losses.any():
            return {}
        start = Start(asked, self._pins)
        others = {key: n for key, n in start.pins.items() if variables.subject(key)[0] != position}
        for pins, root in ((others | self._pins, start.root), (self._pins, asked.whole.solver.orderable)):
            for found in islice(self._candidates(position, count, losses, pins, root), PARTS_TRIED):
                if is_plainly_valid(asked, pins | found, root):
                    return found
        return {}

    def _candidates(
        self, position: int, count: int, losses: Floats, pins: Pins, root: Root
    ) -> Iterator[Pins]:
        variables = self._variables
        own, role = variables.of[position], variables.roles[position]
        if role == "count":
            valid = np.flatnonzero([count in counts for counts in self._valid(pins, [*own], root)])
        elif role == "slot":
            choices = variables.place(pins).choices
            free = [slot for slot in own if choices[slot] == OPEN][:1]
            valid = np.concatenate([*self._valid(pins, free, root), np.arange(0)]) - 1
        else:
            valid = self._valid(pins, [*own], root)[0]
        for value in valid[np.argsort(losses[valid], kind="stable")].tolist():
            if role == "choice":
                yield {own[0]: value}
            elif value >= 0 and (key := variables.key(position, value)) not in self._asked.pins:
                yield {key: count, variables.key(position, OTHERS): 0}

    def _valid(self, pins: Pins, wanted: list[int], root: Root) -> list[np.ndarray]:
        given, choices = self._asked.whole.given(pins)
        solver, starts = given.solver, given.solver.value_start
        limit = solver.costs.limit(self._asked.budget)
        verdicts = solver.verdicts(root, choices, wanted, limit, self._asked.deadline)
        return [np.flatnonzero(verdicts[starts[at] : starts[at + 1]] == VALID) for at in wanted]

    def _shortfall(self, position: int, old: int) -> Floats:
        """By value: how much worse one unit serves the purposes. Being better makes up for nothing."""
        attribute, whole = self._variables.attributes[position], self._asked.whole
        shortfall = np.zeros(len(attribute.values))
        if not whole.written.merits:
            return shortfall
        goodness, facets = whole.goodness, whole.goodness.facets
        facet = facets.of[attribute.id][0]
        if attribute.quantity and facet not in facets.bundles:
            return shortfall
        first = facets.bundles[facet].first_part if attribute.quantity else 0
        purposes = goodness.purposes(facets.read(self._variables.place(self._pins).choices))
        for valued in goodness.valued(purposes):
            if valued.facet == facet:
                gains = valued.gains[first : first + len(shortfall)]
                shortfall += np.maximum(gains[old] - gains, 0)
        return shortfall


def _unlikeness(attribute: Attribute, old: int) -> Floats:
    """By value: how far its price is from the old one's, plus how far the specs are that the page shows."""
    values = attribute.values
    gaps = _gaps([value.price for value in values], old)
    for spec in attribute.specs:
        gaps += _gaps([value.properties.get(spec.property) for value in values], old) / len(attribute.specs)
    # Going without is the last resort.
    gaps[0] += gaps.max() * (values[0].id == NONE_ID)
    return gaps


def _gaps(cells: list[object], old: int) -> Floats:
    """Between figures, about the logarithm of their ratio. Anything else is the same or 1 apart."""
    if cells[old] is None:
        return np.zeros(len(cells))
    if type(cells[old]) not in (int, float):
        return np.array([cell != cells[old] for cell in cells], np.float64)
    figures = np.array([cell if isinstance(cell, int | float) else np.nan for cell in cells], np.float64)
    scaled = np.arcsinh(figures / (0.1 * np.nanmedian(np.abs(figures)) or 1))
    gaps = np.abs(scaled - scaled[old])
    return np.asarray(np.nan_to_num(gaps, nan=np.nanmax(gaps) + 1))
