"""What fits some selections, told of the attributes and values that the owner wrote."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.lowering import OTHERS
from pickwell.catalog.model import NONE_ID
from pickwell.configurator.asked import Asked
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import DeadlineError
from pickwell.configurator.interface import Verdicts
from pickwell.configurator.kernels.exploring import INCOMPATIBLE, UNDECIDED, VALID


class Survey:
    """A value of a quantity fits if at least one unit does, given the pins on the other values.

    Past the deadline it says what is undecided, and does not raise.
    """

    def __init__(self, asked: Asked, attributes: Sequence[int] | None) -> None:
        self._whole, self._pins, self._budget, self._deadline = (
            asked.whole,
            asked.pins,
            asked.budget,
            asked.deadline,
        )
        self._given, self._choices = asked.configurator, asked.choices
        self._variables = variables = asked.index.variables
        self._reopened: dict[int, Survey] = {}
        """For a quantity that was selected as "none": what it can be switched to."""
        self._named: dict[int, list[int]] = {}
        """The values that are pinned into slots."""
        judged, some = attributes, list[int]()
        if not variables.is_plain:
            for attribute, value in (variables.subject(key) for key in asked.pins if key >= variables.count):
                self._named.setdefault(attribute, []).append(value)
            judged = []
            for attribute in range(len(variables.of)) if attributes is None else attributes:
                if OTHERS in self._named.get(attribute, ()):
                    self._reopened[attribute] = Survey(
                        asked.without(variables.key(attribute, OTHERS)), [attribute]
                    )
                else:
                    judged += (own := self._deciding(attribute))
                    is_counted = variables.roles[attribute] == "count"
                    some += own if is_counted and variables.attributes[attribute].most_of_one > 1 else ()
        self.found = self._given.valid_values(
            self._choices, judged, some=some, budget=asked.budget, deadline=asked.deadline
        )

    @property
    def has_witness(self) -> bool:
        """Whether a verdict proves that the selections have a build."""
        valid = self.found.valid
        return any(
            valid[variable].any() if value == OPEN else valid[variable][value]
            for variable, value in enumerate(self._choices.tolist())
        )

    def verdicts(self, attribute: int) -> Verdicts:
        """For a number or a text, on the values of its variable."""
        if attribute in self._reopened:
            return self._reopened[attribute].verdicts(attribute)
        role, rows = self._variables.roles[attribute], self._rows(attribute)
        if role == "count":
            is_valid, is_undecided = ((rows[:, 1:] == verdict).any(axis=1) for verdict in (VALID, UNDECIDED))
            return np.select([is_valid, is_undecided], [VALID, UNDECIDED], INCOMPATIBLE).astype(np.uint8)
        if role != "slot":
            return np.asarray(rows[0])
        verdicts = np.array(rows[0, 1:])
        for value in self._named.get(attribute, ()):
            verdicts[value] = UNDECIDED
            with suppress(DeadlineError):
                given, choices, _ = self._with_some(attribute, value)
                fits = given.is_valid(choices, budget=self._budget, deadline=self._deadline)
                verdicts[value] = VALID if fits else INCOMPATIBLE
        return verdicts

    def required(self, attribute: int, build: Sequence[int]) -> list[int]:
        """The boxes, ticked in this completion, that cannot be left out."""
        ticked = self._variables.units(attribute, build)
        if self._variables.roles[attribute] == "count" and attribute not in self._reopened:
            rows = self._rows(attribute)
            return [value for value in ticked if rows[value, 0] == INCOMPATIBLE]
        return [value for value in ticked if self._fits(attribute, value, 0) is False]

    def quantities(self, attribute: int, value: int) -> list[list[int]]:
        """The ranges of counts that are proven to fit a named value. For any other, just the lowest count."""
        if attribute in self._reopened:
            return self._reopened[attribute].quantities(attribute, value)
        counts = range(1, self._variables.attributes[attribute].most_of_one + 1)
        fitting = (count for count in counts if self._fits(attribute, value, count))
        return runs(fitting if self._variables.key(attribute, value) in self._pins else islice(fitting, 1))

    def confirmed(self, asked: Mapping[int, Sequence[int]]) -> dict[int, list[bool]]:
        """As `Configurator.confirmed_values`."""
        places = self._places(asked)
        wanted = dict.fromkeys(place[0] for row in places.values() for place in row if place)
        masks: dict[int, Mask] = self._given.confirmed_values(
            self._choices, wanted, budget=self._budget, deadline=self._deadline, known=self.found
        )
        return {
            attribute: [
                bool(masks[place[0]][place[1]]) if place else self._is_confirmed(attribute, value)
                for value, place in zip(asked[attribute], row, strict=True)
            ]
            for attribute, row in places.items()
        }

    def prices(self, asked: Mapping[int, Sequence[int]]) -> dict[int, list[int | None]]:
        """As `Configurator.build_prices`."""
        places, wanted = self._places(asked), dict[int, list[int]]()
        for variable, value in (place for row in places.values() for place in row if place):
            wanted.setdefault(variable, []).append(value)
        found = self._given.build_prices(self._choices, wanted, deadline=self._deadline)
        prices = {variable: iter(row) for variable, row in found.items()}
        return {
            attribute: [
                next(prices[place[0]]) if place else self._price(attribute, value)
                for value, place in zip(asked[attribute], row, strict=True)
            ]
            for attribute, row in places.items()
        }

    def _deciding(self, attribute: int) -> Sequence[int]:
        """The variables to ask about. Any free slot stands for them all."""
        variables = self._variables.of[attribute]
        if self._variables.roles[attribute] != "slot":
            return variables
        return [variable for variable in variables if self._choices[variable] == OPEN][:1]

    def _rows(self, attribute: int) -> Verdicts:
        starts, variables = self.found.starts, self._deciding(attribute)
        if not variables:
            return np.full((1, len(self._variables.attributes[attribute].values) + 1), INCOMPATIBLE, np.uint8)
        return self.found.verdicts[starts[variables[-1]] : starts[variables[0] + 1]].reshape(
            len(variables), -1
        )[::-1]

    def _places(self, asked: Mapping[int, Sequence[int]]) -> dict[int, list[tuple[int, int] | None]]:
        """For each value, the one value of a variable that means it, if there is such."""
        places: dict[int, list[tuple[int, int] | None]] = {}
        for attribute, values in asked.items():
            role, variables = self._variables.roles[attribute], self._deciding(attribute)
            written, named = self._variables.attributes[attribute], self._named.get(attribute, ())
            if role == "choice":
                places[attribute] = [(variables[0], value) for value in values]
            elif attribute in self._reopened or not variables or written.values[0].id == NONE_ID:
                places[attribute] = [None] * len(values)
            elif role == "slot":
                places[attribute] = [
                    None if value in named else (variables[0], value + 1) for value in values
                ]
            else:
                places[attribute] = [
                    (variables[value], 1) if written.most_of_one == 1 else None for value in values
                ]
        return places

    def _with_some(self, attribute: int, value: int) -> tuple[Configurator, Choices, int]:
        """In place of the value's own pin: at least one unit of it, in the variable that is returned."""
        variables = self._variables
        own = variables.key(attribute, value), variables.key(attribute, OTHERS)
        placed = variables.place({key: count for key, count in self._pins.items() if key not in own})
        if variables.roles[attribute] == "count":
            variable = own[0]
            placed.barred[variable] = (0,)
        elif free := [slot for slot in variables.of[attribute] if placed.choices[slot] == OPEN]:
            placed.choices[variable := free[0]] = value + 1
        else:
            variable = variables.of[attribute][0]
            placed.barred[variable] = (placed.choices[variable],)
        return self._whole.barring(placed.barred), placed.choices, variable

    def _fits(self, attribute: int, value: int, count: int) -> bool | None:
        with suppress(DeadlineError):
            given, choices = self._whole.given(self._pins | {self._variables.key(attribute, value): count})
            return given.is_valid(choices, budget=self._budget, deadline=self._deadline)
        return None

    def _is_confirmed(self, attribute: int, value: int) -> bool:
        with suppress(DeadlineError):
            given, choices, variable = self._with_some(attribute, value)
            return given.is_confirmed(choices, variable, self._budget, self._deadline)
        return False

    def _price(self, attribute: int, value: int) -> int | None:
        with suppress(DeadlineError):
            given, choices, _ = self._with_some(attribute, value)
            return given.lowest_price(choices, self._deadline)
        return None


def runs(rising: Iterable[int]) -> list[list[int]]:
    """The first and last of each unbroken run."""
    numbers = rising if isinstance(rising, np.ndarray) else np.fromiter(rising, np.int64)
    is_first, is_last = np.diff(numbers, prepend=-2) > 1, np.diff(numbers, append=1 << 62) > 1
    return list(np.column_stack([numbers[is_first], numbers[is_last]]).tolist())
