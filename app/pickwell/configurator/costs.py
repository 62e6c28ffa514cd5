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
        prices = [[value.price for value in attribute.values] for attribute in product.attributes]
        if charges:
            prices = [charges.added_to(variable, row) for variable, row in enumerate(prices)] + charges.digits
        self.charges = charges
        # Counting from the deepest discount keeps every cost at zero or above.
        floors = [min(0, *(price or 0 for price in row), 0) for row in prices]
        span = sum(max(0, *(price or 0 for price in row), 0) for row in prices) - sum(floors)
        self.unit = flag_count + 1
        self.unpriced = (span + 1) * self.unit
        self._floor = sum(floors)
        self.is_never_known = any(row.count(None) == len(row) for row in prices)
        """Whether every build has a part without a price."""
        counts = {
            at for at, v in enumerate(product.attributes) if isinstance(v, Variable) and v.role == "count"
        }
        unpriced = [
            [(p is None) * max(1, n * (at in counts)) for n, p in enumerate(row)]
            for at, row in enumerate(prices)
        ]
        if self.unpriced * (1 + sum(max(row, default=0) for row in unpriced)) >= UNLIMITED // 4:
            raise InvalidInputError("The prices are too large to add up exactly. Check their unit.")
        costs: list[Ints] = [
            np.array(
                [((p or 0) - floor) * self.unit + self.unpriced * n for p, n in zip(row, units, strict=True)],
                np.int64,
            )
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
