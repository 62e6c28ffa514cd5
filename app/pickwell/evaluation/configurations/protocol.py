"""The protocol of Fargier, Gimenez and Mengin (2020).

A sale's attributes are taken in random order, and a value is recommended for each given the true values
so far. Unconstrained, every step counts. Constrained, only valid sales are replayed, only valid values
are recommended, and steps with one valid value are skipped.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pickwell.base.arrays import Mask
from pickwell.catalog.index import OPEN, Choices
from pickwell.configurator.configurator import Configurator
from pickwell.core.metrics import Estimate, calibration_error, estimate
from pickwell.core.ranking import rank_within
from pickwell.recommend.kernels import Rows
from pickwell.recommend.questions import Questions, ValueScorer
from pickwell.recommend.validity import among_valid, fit_factors
from pickwell.recommend.value_layout import Floats, ValueLayout

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Result:
    error: Estimate
    """Percent of steps at which the top value was not the shopper's; the interval is over the folds."""
    calibration_error: float
    choices: float
    """Steps that count, per sale: the clicks of a shopper who gets no help."""
    clicks_saved: float
    """Per sale, when the top value is filled in and only the wrong ones are changed."""
    sales: int
    error_by_chosen: dict[int, float]


@dataclass
class Outcomes:
    """For each replayed sale: its fold and, for each step, attributes chosen, top score and success."""

    sales: list[tuple[int, Rows, Floats, Mask]] = field(default_factory=list)

    def result(self) -> Result:
        folds = np.concatenate([np.full(len(chosen), fold) for fold, chosen, _, _ in self.sales])
        chosen, confidence, right = (
            np.concatenate(column) for column in list(zip(*self.sales, strict=True))[1:]
        )

        def error_by(groups: NDArray[np.integer]) -> dict[int, float]:
            steps, misses = np.bincount(groups), np.bincount(groups, ~right)
            return {int(group): float(100 * misses[group] / steps[group]) for group in np.flatnonzero(steps)}

        return Result(
            error=Estimate(float(100 * np.mean(~right)), estimate(list(error_by(folds).values())).margin),
            calibration_error=calibration_error(confidence, right),
            choices=len(right) / len(self.sales),
            clicks_saved=int(right.sum()) / len(self.sales),
            sales=len(self.sales),
            error_by_chosen=error_by(chosen),
        )


def replay(
    scorers: Mapping[Key, ValueScorer],
    outcomes: dict[Key, Outcomes],
    fold: int,
    sales: Choices,
    layout: ValueLayout,
    configurator: Configurator | None,
    random: np.random.Generator,
    advance: Callable[[int], None] = lambda _: None,
) -> None:
    """Adds to `outcomes`. All scorers meet the same steps. With no configurator, it is unconstrained."""
    for sale in sales:
        order = random.permutation(np.flatnonzero(sale != OPEN))
        turns = np.full(len(sale), len(order))
        turns[order] = np.arange(len(order))
        selections = np.where(turns < np.arange(len(order))[:, None], sale, OPEN).astype(np.int32)
        steps, factors = np.arange(len(order)), np.ones(layout.values)
        if configurator is not None:
            factors[:] = 0
            for choices, attribute in zip(selections, order[:, None], strict=True):
                factors += fit_factors(configurator, layout, choices, attribute)
            steps = np.flatnonzero(layout.totals(np.sign(factors))[order] > 1)
        if len(steps):
            asked = np.sort(order[steps])
            questions = Questions(selections[turns[asked]], list(asked[:, None]))
            values = np.flatnonzero(np.isin(layout.attribute_of, asked))
            own = np.searchsorted(asked, layout.attribute_of[values]), values
            for key, scorer in scorers.items():
                scores = np.zeros(layout.values)
                scores[values] = scorer.score(questions)[own]
                shares = among_valid(layout, scores, factors)
                best = rank_within(layout.attribute_of[values], shares[values], factors[values] > 0, 1)
                right = values[best] == layout.flat(sale)[asked]
                outcomes.setdefault(key, Outcomes()).sales.append(
                    (fold, turns[asked], shares[values[best]], right)
                )
        advance(1)
