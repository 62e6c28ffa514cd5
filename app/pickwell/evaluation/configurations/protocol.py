"""The protocol of Fargier, Gimenez and Mengin (2020).

A sale's attributes are taken in random order, and a value is recommended for each given the true values
so far. Unconstrained, every step counts. Constrained, only valid sales are replayed, only valid values
are recommended, and steps with one valid value are skipped. Each tick box is a step, and another
quantity is one: its main value is predicted, and then all its units are known.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from pickwell.catalog.index import OPEN, Choices
from pickwell.configurator.faceted import Faceted
from pickwell.core.metrics import Estimate, calibration_error, estimate
from pickwell.core.ranking import rank_within
from pickwell.recommend.blend import Blend
from pickwell.recommend.kernels import Rows
from pickwell.recommend.questions import Questions, ValueScorer
from pickwell.recommend.validity import among_valid, fit_factors, with_trust
from pickwell.recommend.value_layout import Floats, ValueLayout

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Result:
    error: Estimate
    """Percent of steps at which the top value was not the shopper's; the interval is over the folds."""
    mrr: Estimate
    """The mean of one over the rank of the shopper's value."""
    top_five: float
    """Percent of steps at which that value was among the first five."""
    calibration_error: float
    choices: float
    """Steps that count, per sale: the clicks of a shopper who gets no help."""
    clicks_saved: float
    """Per sale, when the top value is filled in and only the wrong ones are changed."""
    sales: int
    error_by_chosen: dict[int, float]


@dataclass
class Outcomes:
    """For each replayed sale: its fold and, for each step, attributes chosen, top score and true rank."""

    sales: list[tuple[int, Rows, Floats, Rows]] = field(default_factory=list)

    def result(self) -> Result:
        folds = np.concatenate([np.full(len(chosen), fold) for fold, chosen, _, _ in self.sales])
        chosen, confidence, ranks = (
            np.concatenate(column) for column in list(zip(*self.sales, strict=True))[1:]
        )
        right, errors = ranks == 1, 100.0 * (ranks > 1)

        def means_by(groups: Rows, figures: Floats) -> dict[int, float]:
            steps, sums = np.bincount(groups), np.bincount(groups, figures)
            return {int(group): float(sums[group] / steps[group]) for group in np.flatnonzero(steps)}

        def over_folds(figures: Floats) -> Estimate:
            return Estimate(float(figures.mean()), estimate(list(means_by(folds, figures).values())).margin)

        return Result(
            error=over_folds(errors),
            mrr=over_folds(1 / ranks),
            top_five=float(100 * np.mean(ranks <= 5)),
            calibration_error=calibration_error(confidence, right),
            choices=len(right) / len(self.sales),
            clicks_saved=int(right.sum()) / len(self.sales),
            sales=len(self.sales),
            error_by_chosen=means_by(chosen, errors),
        )


def replay(
    scorers: Mapping[Key, ValueScorer],
    outcomes: dict[Key, Outcomes],
    fold: int,
    sales: Choices,
    layout: ValueLayout,
    solver: Faceted | None,
    random: np.random.Generator,
    advance: Callable[[int], None] = lambda _: None,
) -> None:
    """Adds to `outcomes`. All scorers meet the same steps. With no solver, it is unconstrained."""
    assert layout.facets is not None
    for sale in sales:
        order = random.permutation(np.flatnonzero(sale[: layout.facets.leading] != OPEN))
        # The step at which each facet is asked. A bundle's counts are known with its main value.
        turns = np.full(len(sale), len(order))
        turns[order] = np.arange(len(order))
        for main, bundle in layout.facets.bundles.items():
            turns[bundle.kinds + bundle.amounts] = turns[main]
        selections = np.where(turns < np.arange(len(order))[:, None], sale, OPEN).astype(np.int32)
        steps, factors = np.arange(len(order)), np.ones(layout.values)
        if solver is not None:
            factors[:] = 0
            placed = layout.facets.placed(selections, closed=False)
            for choices, attribute in zip(placed, order[:, None], strict=True):
                factors += fit_factors(solver, layout, choices, attribute)
            steps = np.flatnonzero(layout.totals(np.sign(factors))[order] > 1)
        if len(steps):
            asked = np.sort(order[steps])
            questions = Questions(selections[turns[asked]], list(asked[:, None]))
            values = np.flatnonzero(np.isin(layout.attribute_of, asked))
            own = np.searchsorted(asked, layout.attribute_of[values]), values
            for key, scorer in scorers.items():
                scores = np.zeros(layout.values)
                scores[values] = scorer.score(questions)[own]
                # The baseline is a plain list of what is valid, with no doubts about fit.
                trust = with_trust(factors, scorer.orders) if isinstance(scorer, Blend) else np.sign(factors)
                shares = among_valid(layout, scores, trust)
                ranked = values[rank_within(layout.attribute_of[values], shares[values], factors[values] > 0)]
                firsts = np.searchsorted(layout.attribute_of[ranked], asked)
                ranks = np.flatnonzero(np.isin(ranked, layout.flat(sale))) - firsts + 1
                outcomes.setdefault(key, Outcomes()).sales.append(
                    (fold, turns[asked], shares[ranked[firsts]], ranks)
                )
        advance(1)
