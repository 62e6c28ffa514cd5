"""The configurator's answers about facets, for Genesis and the recommenders."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.catalog.facets import Bundle, Facets, Positions
from pickwell.catalog.index import OPEN, Choices
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.kernels.completing import ANY
from pickwell.configurator.kernels.exploring import INCOMPATIBLE, VALID
from pickwell.configurator.kernels.space import TIMED_OUT

FEW_PARTS = 8
ROWS_AT_ONCE, ROW_WORK = 64, 50_000


class Fits(NamedTuple):
    """For the values of all facets, one after another."""

    valid: Mask
    possible: Mask
    """Valid, or left undecided by the deadline."""


class Faceted:
    """Choices are the solver's. A bundle's value fits if at least one unit of it does."""

    def __init__(
        self,
        configurator: Configurator,
        facets: Facets,
        budget: int | None = None,
        deadline: Deadline | None = None,
    ) -> None:
        self.configurator, self.facets, self.budget, self.deadline = configurator, facets, budget, deadline

    def is_valid(self, choices: Choices) -> bool:
        return self.configurator.is_valid(choices, budget=self.budget, deadline=self.deadline)

    def fits(self, choices: Choices, asked: Sequence[int]) -> Fits:
        """Of these leading facets, among which no bundle may have units yet."""
        facets, bundles = self.facets, self._bundles(asked)
        counted = [v for bundle in bundles.values() if not bundle.in_slots for v in bundle.variables.tolist()]
        verdicts = self.configurator.valid_values(
            choices, self._deciding(asked), some=counted, budget=self.budget, deadline=self.deadline
        ).verdicts
        fits = Fits(self._gathered(verdicts == VALID), self._gathered(verdicts != INCOMPATIBLE))
        for main, bundle in bundles.items():
            if bundle.first_part:
                emptied, none = choices.copy(), facets.starts[main]
                emptied[bundle.variables] = 0
                try:
                    fits.valid[none] = fits.possible[none] = self.is_valid(emptied)
                except DeadlineError:
                    fits.valid[none], fits.possible[none] = False, True
        return fits

    def confirmed(self, choices: Choices, asked: Sequence[int]) -> Mask:
        """As `Configurator.confirmed_values`."""
        starts = self.configurator.solver.value_start
        found = self.configurator.confirmed_values(
            choices, self._deciding(asked), budget=self.budget, deadline=self.deadline
        )
        confirmed = np.zeros(starts[-1], np.bool_)
        for variable, mask in found.items():
            confirmed[starts[variable] : starts[variable + 1]] = mask
        confirmed = self._gathered(confirmed)
        confirmed[[self.facets.starts[main] for main, b in self._bundles(asked).items() if b.first_part]] = (
            True
        )
        return confirmed

    def holding(self, bundle: Bundle, rows: Choices, held: Choices) -> tuple[Choices, Mask]:
        """The rows with these values of the bundle's variables, and whether each is plainly valid."""
        tried, before = rows.copy(), rows[:, bundle.variables]
        tried[:, bundle.variables] = held
        return tried, self._plainly_valid(tried) & ((before == OPEN) | (before == held)).all(axis=1)

    def first_fitting(self, bundle: Bundle, rows: Choices, parts: Positions, counts: Positions) -> Positions:
        """For each row of choices, the first of its row of counts in which its part alone fits, or `OPEN`.

        A count of 0 leaves the bundle empty, and one that is `OPEN` is skipped.
        """
        found = np.full(len(rows), OPEN)
        for column in counts.T:
            if not len(waiting := np.flatnonzero((found == OPEN) & (column != OPEN))):
                continue
            held = bundle.placed(parts[waiting, None], column[waiting, None])
            fitting = waiting[self.holding(bundle, rows[waiting], held)[1]]
            found[fitting] = column[fitting]
        return found

    def alone(self, choices: Choices, bundle: Bundle, parts: Positions, counts: Positions) -> Positions:
        """`first_fitting` for one set of choices. In a long list, one search decides all single units."""
        found = np.full(len(parts), OPEN)
        if bundle.in_slots and len(parts) > FEW_PARTS:
            single, first = choices.copy(), int(bundle.variables[0])
            single[bundle.variables[1:]] = 0
            valid = self.configurator.valid_values(
                single, [first], budget=self.budget, deadline=self.deadline
            )
            fits, likeliest = (
                valid.valid[first][parts + 1],
                counts[np.arange(len(parts)), (counts > 0).argmax(1)],
            )
            found[fits & (likeliest == 1)] = 1
            counts = np.where((counts == 1) & ~fits[:, None], OPEN, counts)
        rest = found == OPEN
        found[rest] = self.first_fitting(bundle, np.tile(choices, (rest.sum(), 1)), parts[rest], counts[rest])
        return found

    def settled(self, choices: Choices, *, more_boxes: bool = False) -> Choices:
        """A quantity that has units gets no more, unless a rule or a warning needs them.

        Boxes that are ticked by default stay open, and with `more_boxes` all do.
        """
        facets = self.facets
        for attribute in (attribute for attribute in facets.written.attributes if attribute.quantity):
            own = np.array(facets.of[attribute.id])
            if bundle := facets.bundles.get(own[0]):
                named = closing = bundle.variables
            elif more_boxes:
                continue
            else:
                named, closing = facets.variables[own], facets.variables[own[facets.defaults[own] <= 0]]
            if (choices[named] > 0).any() and (choices[closing] == OPEN).any():
                choices = self._closed(choices, closing)
        return choices

    def with_cheapest(self, choices: Choices, bundles: Sequence[Bundle]) -> Choices:
        """With these bundles as the cheapest completion has them."""
        build = self.configurator.cheapest(choices, budget=self.budget, deadline=self.deadline)
        if build is None:
            raise self.configurator.refusal(choices, self.budget, self.deadline)
        choices = choices.copy()
        for bundle in bundles:
            choices[bundle.variables] = build[bundle.variables]
        return choices

    def _closed(self, choices: Choices, variables: Positions) -> Choices:
        configurator, closed = self.configurator, choices.copy()
        closed[variables] = np.maximum(choices[variables], 0)
        if not self.is_valid(closed):
            build = configurator.cheapest(choices, budget=self.budget, deadline=self.deadline)
            if build is None:
                raise configurator.refusal(choices, self.budget, self.deadline)
            closed[variables] = build[variables]
        quieter = configurator.quieter(closed, choices, self.budget, self.deadline or Deadline())
        if quieter is not None:
            closed[variables] = quieter[variables]
        return closed

    def _plainly_valid(self, rows: Choices) -> Mask:
        """A row that is hard to decide counts as invalid, as do all but the first few past the deadline."""
        solver, fits, start = self.configurator.solver, np.zeros(len(rows), np.bool_), 0
        while start < len(rows) and not (start and self.deadline and self.deadline.has_passed):
            some = rows[start : start + ROWS_AT_ONCE]
            costs = solver.costs_of(
                solver.orderable, some, solver.costs.limit(self.budget), ANY, Deadline(ROW_WORK)
            )
            # The row at which the work ran out goes first next time, unless it did so already.
            done = max(int(np.argmax(np.append(costs, TIMED_OUT) == TIMED_OUT)), 1)
            fits[start : start + done], start = costs[:done] >= 0, start + done
        return fits

    def _bundles(self, asked: Sequence[int]) -> Mapping[int, Bundle]:
        return {main: bundle for main, bundle in self.facets.bundles.items() if main in asked}

    def _deciding(self, asked: Sequence[int]) -> Sequence[int]:
        if self.facets.is_plain:
            return asked
        counted = (b.variables[1:].tolist() for b in self._bundles(asked).values() if not b.in_slots)
        return [*self.facets.variables[list(asked)].tolist(), *(v for own in counted for v in own)]

    def _gathered(self, marks: Mask) -> Mask:
        """From the values of the variables to those of the facets. Those that do not lead are all true."""
        facets = self.facets
        if facets.is_plain:
            return marks
        starts, gathered = (
            np.array(self.configurator.solver.value_start),
            np.ones(facets.starts[-1], np.bool_),
        )
        ends = facets.starts[: facets.leading + 1]
        shifts = np.repeat(starts[facets.variables] - ends[:-1], np.diff(ends))
        gathered[: ends[-1]] = marks.take(np.arange(ends[-1]) + shifts, mode="clip")
        for main, bundle in facets.bundles.items():
            first, last = bundle.variables[[0, 0 if bundle.in_slots else -1]]
            rows = marks[starts[last] : starts[first + 1]].reshape(first + 1 - last, -1)[::-1, 1:]
            gathered[ends[main] + bundle.first_part : ends[main + 1]] = (
                rows[0] if bundle.in_slots else rows.any(axis=1)
            )
        return gathered
