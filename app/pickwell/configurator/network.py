"""A product's rules and tables in the form that suits them, and the solver for that form."""

from collections.abc import Sequence
from functools import cached_property

from pickwell.catalog.model import Product
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.charges import Charges
from pickwell.configurator.clauses.encoding import Encoding
from pickwell.configurator.constraints import Constraint, Constraints
from pickwell.configurator.costs import Costs
from pickwell.configurator.flags import Flags
from pickwell.configurator.interface import Solver
from pickwell.configurator.solver import WitnessSolver
from pickwell.configurator.surrogates import surrogates
from pickwell.configurator.twins import Twins, find_twins

LEAST_LOGICAL_RULES = 64
MOST_VALUES_PER_RULE = 16
"""Clause learning gives each value a variable. Long lists of parts are better off as bit sets."""


class Network:
    """Clause learning gets a product with many logical rules, if the rest of it can be put as clauses too."""

    def __init__(self, rulebook: Rulebook, unowned: Constraints | None = None) -> None:
        self._rulebook, self._encoding = rulebook, _encoded(rulebook)
        left_out = self._encoding.rules if self._encoding else ()
        self._rest = Constraints(rulebook, left_out, unowned)
        self.flags = Flags(rulebook, self._rest.flags)

    def owning(self, rulebook: Rulebook) -> "Network":
        """For the same product with some parts owned. What they do not change is not compiled again."""
        pairs = enumerate(zip(self._rulebook.rules, rulebook.rules, strict=True))
        changed = {at for at, (old, new) in pairs if not rulebook.reads_alike(new.expression, old.expression)}
        if not changed:
            return self
        after = Network(rulebook, self._rest)
        causes = (cause for mixed in self._surrogates for cause in (mixed.cause, mixed.second_cause) if cause)
        if changed.isdisjoint(cause.position for cause in causes):
            after._surrogates = self._surrogates
        return after

    @cached_property
    def constraints(self) -> list[Constraint]:
        """All of them, as the witness search takes them."""
        whole = Constraints(self._rulebook) if self._encoding else self._rest
        return [*whole.all, *self._surrogates]

    @cached_property
    def _surrogates(self) -> list[Constraint]:
        return [*surrogates(self._rulebook)]

    @cached_property
    def twins(self) -> list[Twins]:
        return find_twins(self._rulebook, {flag.rule for flag in self.flags.all})

    def solver(
        self, product: Product, supplies: Sequence[Constraint], charges: Charges, earlier: Solver | None
    ) -> Solver:
        """`supplies` are the constraints that change with the stock, or from shopper to shopper."""
        tables, flagged = [*supplies, *self._rest.all], [flag.rule for flag in self.flags.all]
        if self._encoding and (whole := self._encoding.completed(tables, flagged, charges)):
            # Imported here, so that only a shop with such a product compiles these kernels.
            from pickwell.configurator.clauses.solver import ClauseSolver

            return ClauseSolver(
                whole, Costs(product, len(flagged), charges), len(product.attributes), len(flagged)
            )
        return self.witness_solver(product, supplies, charges, earlier)

    def witness_solver(
        self,
        product: Product,
        supplies: Sequence[Constraint],
        charges: Charges,
        earlier: Solver | None = None,
    ) -> WitnessSolver:
        lender = earlier if isinstance(earlier, WitnessSolver) else None
        return WitnessSolver(
            product,
            [*supplies, *self.constraints],
            len(self.flags.all),
            earlier=lender,
            charges=charges,
            twins=self.twins,
        )


def _encoded(rulebook: Rulebook) -> Encoding | None:
    values = sum(len(attribute.values) for attribute in rulebook.product.attributes)
    needed = max(LEAST_LOGICAL_RULES, values / MOST_VALUES_PER_RULE)
    if len(rulebook.rules) < needed:
        return None
    encoding = Encoding(rulebook)
    for position in range(len(rulebook.rules)):
        encoding.add_rule(position)
    encoding.drop_implied_rules()
    return encoding if len(encoding.rules) >= needed else None
