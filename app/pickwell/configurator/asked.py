"""What every request about a product's builds has, ready for a search."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Self

from pickwell.base.errors import ConflictError
from pickwell.catalog.implied import too_many
from pickwell.catalog.index import OPEN, Choices, Pins, ProductIndex
from pickwell.catalog.model import NONE_ID, Selection
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.restrictions import Restrictions


class Asked:
    """Raises `InvalidInputError` for what the product does not have."""

    def __init__(
        self,
        configurator: Configurator,
        index: ProductIndex,
        selections: Mapping[str, Selection],
        budget: int | None = None,
        among: Mapping[str, Iterable[str]] | None = None,
        owned: Iterable[str] | None = None,
        deadline: Deadline | None = None,
    ) -> None:
        self.index, self.selections, self.budget = index, selections, budget
        self.deadline = deadline or Deadline()
        self.pins = index.with_empty_texts(index.pins(selections))
        self.owned_worth = 0
        """What the parts that the shopper has would cost."""
        if among or owned:
            restrictions, listed = (
                Restrictions.read(index, among, owned, self.pins),
                configurator.written.attributes,
            )
            self.owned_worth = sum((listed[a].values[v].price or 0) * n for a, v, n in restrictions.owned)
            configurator = configurator.restricted(restrictions)
        self.whole = configurator
        """For questions about other pins than these."""
        self.configurator, self.choices = configurator.given(self.pins)

    def as_ordered(self) -> tuple[Choices, list[str]]:
        """The build, in which what is hidden or not named is empty, and the attributes that it lacks."""
        index, variables, shown = self.index, self.index.variables, self.whole.rulebook.shown
        build, _, overfull = variables.place(index.closed(self.pins))
        if overfull is not None:
            raise ConflictError(too_many(variables.attributes[overfull]).message, field="selections")
        lacking = [
            (position, attribute)
            for position, attribute in enumerate(variables.attributes)
            if (chosen := build[variables.of[position][0]]) == OPEN
            or (attribute.kind == "text" and not chosen and not attribute.optional)
        ]
        for position, attribute in lacking:
            if attribute.may_be_left_out:
                build[variables.of[position][0]] = index.value_positions[position].get(NONE_ID, 0)
        values = build.tolist()
        missing = (
            a.id for _, a in lacking if not a.optional and (a.id not in shown or shown[a.id](values) == 1)
        )
        return build, list(missing)

    def without(self, *keys: int) -> Self:
        return self.with_only(
            {own: pinned for own, pinned in self.pins.items() if own not in keys}, self.budget
        )

    def with_only(self, pins: Pins, budget: int | None) -> Self:
        other = copy(self)
        other.pins, other.budget = pins, budget
        other.configurator, other.choices = self.whole.given(pins)
        return other
