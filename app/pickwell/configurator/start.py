"""The build to start from: what the open attributes hold until the shopper chooses."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pickwell.catalog.index import OPEN, Choices, Pins
from pickwell.catalog.lowering import OTHERS
from pickwell.configurator.asked import Asked
from pickwell.configurator.conflicts import CALL_WORK
from pickwell.configurator.constraints import CLEAN, NOTED
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.interface import Root
from pickwell.configurator.kernels.completing import ANY
from pickwell.configurator.kernels.exploring import VALID
from pickwell.configurator.kernels.space import WORK_LEFT
from pickwell.configurator.survey import Survey

WISH_WORK = 100_000
"""A wish that is harder to decide is not granted."""


class _Wish(NamedTuple):
    pins: Pins
    flag: int | None = None


class Start:
    """Grants each wish in turn where it still leaves a build: the defaults, and a clean check of each rule.

    What is left is as cheap as can be. So no note stays that other parts could avoid without a new one.
    """

    def __init__(self, asked: Asked, pins: Pins | None = None) -> None:
        """`pins` take the place of those that were `asked`."""
        self._asked, self._solver = asked, asked.whole.solver
        self.pins = asked.pins if pins is None else pins
        """With the wishes that were granted."""
        self.root = Root(self._solver.counting_notes.state, np.full(self._solver.flag_count, NOTED))
        """Demands the clean checks that were granted."""
        self._grant([*self._wishes()])

    def build(self) -> Choices | None:
        asked = self._asked
        build = _cheapest(asked, self.pins, self.root)
        return None if build is None else with_defaults(asked, build, pins=self.pins, root=self.root)

    def _wishes(self) -> Iterator[_Wish]:
        """A shop's default gives way only to a note about something that the shopper chose."""
        asked, variables = self._asked, self._asked.index.variables
        firm, yielding = list[_Wish](), list[_Wish]()
        for position, default in _open_defaults(asked, self.pins):
            if (attribute := variables.attributes[position]).show_if is None:
                (firm if attribute.about_shopper or attribute.number else yielding).append(_Wish(default))
        yield from firm
        # A second monitor is no answer to a warning about the shopper's own.
        for position, counts in asked.index.named(self.pins).items():
            if variables.attributes[position].most_of_one > 1 and any(counts.values()):
                yield _Wish({variables.key(position, OTHERS): 0})
        chosen = {variable for key in self.pins for variable in variables.of[variables.subject(key)[0]]}
        checks = asked.whole.flags.avoidable
        own = {flag: None for flag, scope in checks.items() if yielding and not chosen.isdisjoint(scope)}
        yield from (_Wish({}, flag) for flag in own)
        yield from yielding
        yield from (_Wish({}, flag) for flag in checks if flag not in own)

    def _grant(self, wishes: list[_Wish]) -> None:
        """Most are granted, so they are tried together, and then in halves."""
        if not wishes:
            return
        pins, flags = dict(self.pins), np.array(self.root.flags)
        for wish in wishes:
            pins |= wish.pins
            if wish.flag is not None:
                flags[wish.flag] = CLEAN
        if is_plainly_valid(self._asked, pins, root := Root(self.root.state, flags)):
            self.pins, self.root = pins, root
        elif half := len(wishes) // 2:
            self._grant(wishes[:half])
            self._grant(wishes[half:])


def is_plainly_valid(asked: Asked, pins: Pins, root: Root) -> bool:
    given, choices = asked.whole.given(pins)
    solver, brief = given.solver, Deadline(WISH_WORK)
    cost = solver.costs_of(root, choices[None], solver.costs.limit(asked.budget), ANY, brief)[0]
    asked.deadline.spend(CALL_WORK + WISH_WORK - int(brief.words[WORK_LEFT]))
    return bool(cost >= 0)


def starting_build(asked: Asked, cheapest: Choices, avoid_notes: bool) -> Choices:
    if avoid_notes and asked.whole.flags.avoidable and (build := Start(asked).build()) is not None:
        return build
    return with_defaults(asked, cheapest)


def starting_prices(
    asked: Asked, survey: Survey, values: Mapping[int, Sequence[int]]
) -> dict[int, list[int | None]]:
    """As `Survey.prices`, but a valid value has the price of the `Start` that choosing it leads to."""
    whole, variables = asked.whole, asked.index.variables
    if whole.solver.costs.is_never_known or not (whole.flags.avoidable or asked.index.defaults):
        return survey.prices(values)

    def price(attribute: int, value: int) -> int | None:
        pins = {key: pinned for key, pinned in asked.pins.items() if key != variables.key(attribute, OTHERS)}
        if variables.roles[attribute] == "choice":
            pins[variables.of[attribute][0]] = value
        elif not pins.get(key := variables.key(attribute, value)):
            pins[key] = min((lowest for lowest, _ in survey.quantities(attribute, value)), default=1)
        with suppress(DeadlineError):
            if (build := Start(asked, pins).build()) is not None:
                return whole.price(build)
        return None

    is_valid = {attribute: survey.verdicts(attribute) == VALID for attribute in values}
    lowest = survey.prices({a: [value for value in values[a] if not is_valid[a][value]] for a in values})
    return {a: [price(a, v) if is_valid[a][v] else lowest[a].pop(0) for v in values[a]] for a in values}


def with_defaults(
    asked: Asked, build: Choices, *, if_free: bool = False, pins: Pins | None = None, root: Root | None = None
) -> Choices:
    """From the cheapest completion to the one that also takes each default, in turn, where it fits."""
    configurator, variables = asked.whole, asked.index.variables
    if not asked.index.defaults:
        return build
    values, pins = build.tolist(), dict(asked.pins if pins is None else pins)
    for attribute, default in _open_defaults(asked, pins):
        written = variables.attributes[attribute]
        if written.show_if is not None and configurator.rulebook.shown[written.id](values) == 0:
            continue
        if not all(variables.holds(values, key, pinned) for key, pinned in default.items()):
            found = _cheapest(asked, pins | default, root or configurator.solver.counting_notes)
            if found is None or (if_free and configurator.price(found) != configurator.price(build)):
                continue
            build, values = found, found.tolist()
        pins |= default
    return build


def _open_defaults(asked: Asked, pins: Pins) -> list[tuple[int, Pins]]:
    """Naming a value replaces the default of its quantity, unless that has tick boxes."""
    variables, named = asked.index.variables, asked.index.named(pins)
    return [
        (attribute, default)
        for attribute, default in asked.index.defaults
        if not (attribute in named and variables.attributes[attribute].most_of_one > 1)
        and pins.keys().isdisjoint((*default, variables.key(attribute, OTHERS)))
    ]


def _cheapest(asked: Asked, pins: Pins, root: Root) -> Choices | None:
    """Of builds at one price, one with the fewest of the notes that the root leaves."""
    given, choices = asked.whole.given(pins)
    if not isinstance(root.flags, int):
        root = root._replace(flags=np.where(root.flags == CLEAN, CLEAN, OPEN))
    return given.solver.cheapest(root, choices, given.solver.costs.limit(asked.budget), asked.deadline)
