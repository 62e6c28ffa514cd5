"""One integer that orders builds: fewest unpriced parts, then price, then fewest notes."""

import numpy as np

from pickwell.base.errors import InvalidInputError
from pickwell.catalog.lowering import Variable
from pickwell.catalog.model import Product
from pickwell.configurator.charges import Charges
from pickwell.configurator.kernels.native import Ints
from pickwell.configurator.kernels.space import UNLIMITED


class Costs:
    """A note costs 1, a minor unit more than all notes, and an unpriced part more than any price."""

    def __init__(self, product: Product, flag_count: int, charges: Charges | None) -> None:
        # The slots of a quantity share their values. A price of `None` becomes NaN.
        lists = {id(attribute.values): attribute.values for attribute in product.attributes}
        listed = {key: np.array([value.price for value in own], np.float64) for key, own in lists.items()}
        prices = [listed[id(attribute.values)] for attribute in product.attributes]
        if charges:
            prices = [charges.added_to(variable, row) for variable, row in enumerate(prices)]
            prices += [np.array(digit, np.float64) for digit in charges.digits]
        self.charges = charges
        unknown = [np.isnan(row) for row in prices]
        prices = [np.where(is_unknown, 0, row) for row, is_unknown in zip(prices, unknown, strict=True)]
        # Counting from the deepest discount keeps every cost at zero or above.
        floors = [int(row.min(initial=0)) for row in prices]
        span = sum(int(row.max(initial=0)) for row in prices) - sum(floors)
        self.unit = flag_count + 1
        self.unpriced = (span + 1) * self.unit
        self._floor = sum(floors)
        self.is_never_known = any(row.all() for row in unknown)
        """Whether every build has a part without a price."""
        counts = {
            at for at, v in enumerate(product.attributes) if isinstance(v, Variable) and v.role == "count"
        }
        unpriced = [
            row * (np.arange(len(row)).clip(1) if at in counts else 1) for at, row in enumerate(unknown)
        ]
        if self.unpriced * (1 + sum(int(row.max(initial=0)) for row in unpriced)) >= UNLIMITED // 4:
            raise InvalidInputError("The prices are too large to add up exactly. Check their unit.")
        costs: list[Ints] = [
            (row.astype(np.int64) - floor) * self.unit + self.unpriced * units
            for row, units, floor in zip(prices, unpriced, floors, strict=True)
        ]
        count = len(product.attributes)
        self.of_values = [*costs[:count], *[np.arange(2)] * flag_count, *costs[count:]]
        """By variable."""

    def limit(self, budget: int | None) -> int:
        """The highest cost of a build whose price is known and within the budget."""
        if budget is None:
            return UNLIMITED
        return max(0, min(self.unpriced, (budget - self._floor + 1) * self.unit)) - 1

    def price(self, cost: int) -> int | None:
        return cost // self.unit + self._floor if 0 <= cost < self.unpriced else None
