"""What the notes of a product's rules count for, and searches for the builds that avoid them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pickwell.catalog.gaps import Gaps
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import NONE_ID
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.constraints import CLEAN, NOTED, Flag
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.interface import Root, Solver
from pickwell.configurator.kernels.native import Floats

WARNING_LOSS, UNCHECKED_LOSS, UNCHECKABLE_LOSS = 0.25, 0.1, 1e-6
"""What a note takes off a build's gains, in which 0.01 is one percent."""
WIDE_CHOICE = 10
"""If fewer parts have a spec, and under half of their list, those few would be advised to everyone."""


class Flags:
    """Each is given by its position in `all`."""

    def __init__(self, rulebook: Rulebook, flags: Sequence[Flag]) -> None:
        self._rulebook, self.all = rulebook, flags
        gaps = Gaps(rulebook).rules if flags else ()
        self.of_fit = {
            position: flag
            for position, flag in enumerate(flags)
            if rulebook.rules[flag.rule].rule.severity == "error" and flag.rule not in gaps
        }
        """Those of blocking rules."""
        self.lacking_specs = frozenset(a for flag in self.of_fit.values() for a in flag.lacks_spec)
        """The attributes on which a blocking rule may go unchecked. For all others, valid means confirmed."""

    @cached_property
    def gains(self) -> Floats:
        """For each flag's two values in turn."""
        gains = np.zeros((len(self.all), 2))
        for position, flag in enumerate(self.all):
            loss, needed = (UNCHECKED_LOSS, WIDE_CHOICE) if position in self.of_fit else (WARNING_LOSS, 1)
            gains[position, NOTED] = -loss if self._is_checkable(flag, needed) else -UNCHECKABLE_LOSS
        return gains.ravel()

    @cached_property
    def avoidable(self) -> dict[int, set[int]]:
        """By flag, warnings first: the variables of each rule whose note other parts could avoid."""
        losses, rules = self.gains[NOTED::2], self._rulebook.rules
        order = np.argsort(losses, kind="stable").tolist()
        return {at: set(rules[self.all[at].rule].scope) for at in order if losses[at] < -UNCHECKABLE_LOSS}

    def unsure(self, attribute: int) -> tuple[int, ...]:
        """Those of the blocking rules that read this attribute."""
        return tuple(position for position, flag in self.of_fit.items() if attribute in flag.lacks_spec)

    def clean_in(self, build: Sequence[int]) -> list[int]:
        """The avoidable ones that a build does avoid."""
        return [at for at in self.avoidable if self._rulebook.rules[self.all[at].rule].check(build) == 1]

    def most_confirmed(self, solver: Solver, choices: Choices, limit: int, deadline: Deadline) -> Root:
        """Demands that as many blocking rules be checked as the choices allow, the earlier rules first."""
        # Where a chosen part lacks the spec, the only way to check the rule might be to leave a part out.
        wanted = [
            position
            for position, flag in self.of_fit.items()
            if position in self.avoidable
            and not any(choices[a] != OPEN and lacks[choices[a]] for a, lacks in flag.lacks_spec.items())
        ]
        return confirming(solver, granted(solver, [], wanted, choices, limit, deadline))

    def _is_checkable(self, flag: Flag, needed: int) -> bool:
        """Where a whole list lacks a spec, the only way to check the rule would be to leave the part out."""
        of_parts: dict[int, list[bool]] = {}
        for variable, lacks in flag.lacks_spec.items():
            has_none = self._rulebook.product.attributes[variable].values[0].id == NONE_ID
            owner = self._rulebook.variables.owners[variable]
            of_parts.setdefault(owner, []).extend(lacks[has_none:].tolist())
        return all(lacks.count(False) >= min(len(lacks) / 2, needed) for lacks in of_parts.values())


def confirming(solver: Solver, clean: Sequence[int], other_flags: int = OPEN) -> Root:
    flags = np.full(solver.flag_count, other_flags, dtype=np.int64)
    flags[list(clean)] = CLEAN
    return Root(solver.counting_notes.state, flags)


def granted(
    solver: Solver, clean: list[int], wanted: list[int], choices: Choices, limit: int, deadline: Deadline
) -> list[int]:
    """The `clean` flags, and each `wanted` one in turn that can be clean together with them."""
    if not wanted or solver.has_build(confirming(solver, clean + wanted), choices, limit, deadline):
        return clean + wanted
    if half := len(wanted) // 2:
        clean = granted(solver, clean, wanted[:half], choices, limit, deadline)
        return granted(solver, clean, wanted[half:], choices, limit, deadline)
    return clean
