"""Real orders and artificial profiles are scored apart and then blended, so that Genesis fades.

In one pool, a single artificial profile that matched exactly would outvote hundreds of near orders.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pickwell.catalog.index import OPEN
from pickwell.core.ranking import artificial_share, blend
from pickwell.recommend.profiles import Profiles
from pickwell.recommend.questions import Questions, ValueScorer
from pickwell.recommend.value_layout import Floats

GENESIS_WORTH = 10.0
"""All artificial profiles together count as this many real orders with the selected value."""
DEFAULT_PRIOR_WORTH = 1.0
"""The same for a product without a network, whose profiles know only prices and rules."""
FADED_SHARE = 0.01
RATIO_SMOOTHING = 0.05


@dataclass(frozen=True, slots=True, eq=False)
class Blended:
    scores: Floats
    """By question and flat value."""
    artificial_share: Floats
    """By question and attribute."""


@dataclass(frozen=True)
class Blend:
    orders: Profiles
    real: ValueScorer | None
    artificial: ValueScorer | None
    worth: float
    support: Floats | None
    """For each flat value, the orders that speak for it. Needed only where there are both kinds."""

    def score(self, questions: Questions) -> Floats:
        return self.blended(questions).scores

    def blended(self, questions: Questions) -> Blended:
        layout, shape = self.orders.layout, questions.selections.shape
        if self.real is None:
            if self.artificial is None:
                return Blended(layout.shares(np.ones((shape[0], layout.values))), np.zeros(shape))
            return Blended(self.artificial.score(questions), np.ones(shape))
        recorded, unrecorded = questions, False
        if not self.orders.recorded.all():
            recorded = Questions(
                np.where(self.orders.recorded, questions.selections, OPEN), questions.targets
            )
            unrecorded = bool((recorded.selections != questions.selections).any())
        real = self.real.score(recorded)
        if self.artificial is None or self._has_faded:
            return Blended(real, np.zeros(shape))

        share = self._share(recorded)
        if not unrecorded and not share[:, np.concatenate(questions.targets)].any():
            return Blended(real, share)
        artificial = self.artificial.score(questions)
        steered_share = np.zeros(shape)
        if unrecorded:
            # Orders cannot say what such a selection implies, so it moves them as it moves the prior.
            floor = RATIO_SMOOTHING / layout.spread(layout.sizes)
            steered = layout.shares(real * (artificial + floor) / (self.artificial.score(recorded) + floor))
            steered_share += layout.totals(np.abs(steered - real)) / 2
            real = steered
        return Blended(blend(real, artificial, layout.spread(share)), share + (1 - share) * steered_share)

    @cached_property
    def _has_faded(self) -> bool:
        """For every selection and attribute."""
        assert self.support is not None
        rarest = artificial_share(float(self.support.min()), self.worth) ** 2
        least = artificial_share(float(self.orders.attribute_counts.min()), self.worth)
        return bool(self.orders.recorded.all()) and max(rarest, least) < FADED_SHARE

    def _share(self, questions: Questions) -> Floats:
        """Genesis stays longer for selections that few orders have made."""
        orders, selected = self.orders, questions.selections != OPEN
        assert self.support is not None
        support = self.support.take(orders.layout.flat(questions.selections), mode="clip")
        shares = artificial_share(support, self.worth) * selected
        mean = shares.sum(axis=1, keepdims=True) / np.maximum(selected.sum(axis=1, keepdims=True), 1)
        # Squared, so that one rare part among well-known selections does not bring the prior back.
        share = np.maximum(mean**2, artificial_share(orders.attribute_counts.astype(np.float64), self.worth))
        return np.where(share < FADED_SHARE, 0, share)
