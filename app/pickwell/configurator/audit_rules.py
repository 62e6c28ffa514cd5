"""The product check of rules that no build passes, or none fails."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from math import prod

import numpy as np
from numpy.typing import NDArray

from pickwell.base.progress import Progress
from pickwell.catalog.expression import Binary, Expression, Not
from pickwell.catalog.model import Product, Rule
from pickwell.catalog.rulebook import ParsedRule, Rulebook
from pickwell.catalog.wording import counted
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.findings import Finding, finding

FIRST_TRIALS, TRIALS = 256, 20_000
RULES_PER_REPORT = 100

Builds = dict[int, NDArray[np.int64]]
"""By variable: its value in each."""


def idle_rules(product: Product, configurator: Configurator, progress: Progress) -> Iterator[Finding]:
    trials = _Trials(product, configurator.rulebook)
    rules = configurator.rulebook.rules[: len(product.rules)]
    outcomes = []
    for done, parsed in enumerate(rules):
        if done % RULES_PER_REPORT == 0:
            progress(done / len(rules))
        outcomes.append((parsed.rule, trials.only_outcome(parsed)))
    if never_pass := [rule for rule, outcome in outcomes if outcome is False]:
        message = f"No choice of parts passes {counted(len(never_pass), 'rule')}."
        yield finding("never_passes", message, never_pass, is_error=True)
    if never_fail := [rule for rule, outcome in outcomes if outcome is True]:
        message = f"No choice of parts fails {counted(len(never_fail), 'rule')}."
        yield finding("never_fails", message, never_fail)


class _Trials:
    """Trial builds settle nearly every rule. A search, which compiles the product anew, settles the rest."""

    def __init__(self, product: Product, rulebook: Rulebook) -> None:
        self._product, self._rulebook, self._rng = product, rulebook, np.random.default_rng(0)
        self._sizes = [len(variable.values) for variable in rulebook.product.attributes]

    def only_outcome(self, parsed: ParsedRule) -> bool | None:
        for most in (FIRST_TRIALS, TRIALS):
            builds, are_all = self._builds(parsed.scope, {}, most)
            outcomes = self._rulebook.evaluator.grid(parsed.expression, builds)
            holds = bool(outcomes.flat[0] == 1)
            if (outcomes != holds).any() or (not are_all and self._can_steer(parsed.expression, not holds)):
                return None
            if are_all:
                return holds
        if holds:
            opposite = self._alone(parsed.rule, f"not (\n{parsed.rule.require}\n)")
            # Failing is more than being undecided.
            confirmed = opposite.confirmed_values(opposite.solver.no_choices, parsed.scope[:1])
            return None if any(mask.any() for mask in confirmed.values()) else True
        alone = self._alone(parsed.rule, parsed.rule.require)
        return None if alone.is_valid(alone.solver.no_choices) else False

    def _builds(self, scope: tuple[int, ...], chosen: Mapping[int, int], most: int) -> tuple[Builds, bool]:
        """All that keep what is `chosen` or, if they are too many, a sample; and which it is."""
        free = {at: self._sizes[at] for at in scope if at not in chosen}
        are_all = (count := prod(free.values())) <= most
        builds: Builds = {at: np.full(min(count, most), chosen[at]) for at in scope if at in chosen}
        rest = np.arange(min(count, most))
        for at, size in free.items():
            rest, builds[at] = (
                np.divmod(rest, size) if are_all else (rest, self._rng.integers(size, size=most))
            )
        for owner in () if are_all else dict.fromkeys(self._rulebook.variables.owners[at] for at in free):
            builds |= {at: counts for at, counts in self._counts(owner, most) if at in free}
        return builds, are_all

    def _counts(self, attribute: int, trials: int) -> Iterable[tuple[int, NDArray[np.int64]]]:
        """Within a quantity's limits. Counts drawn one by one would all add up to about the same."""
        variables = self._rulebook.variables
        written, own = variables.attributes[attribute], variables.of[attribute]
        if not written.quantity or variables.roles[attribute] != "count":
            return ()
        units = self._rng.integers(written.quantity.least, written.most_units, trials, endpoint=True)
        counts = self._rng.multinomial(units, np.full(len(own), 1 / len(own))).T
        return ((at, row.clip(max=self._sizes[at] - 1)) for at, row in zip(own, counts, strict=True))

    def _can_steer(self, expression: Expression, outcome: bool) -> bool:
        """Chance never fails "a or b or ..." of forty tick boxes, but one piece after another does."""
        chosen: dict[int, int] = {}
        for piece, wanted in _pieces(expression, outcome):
            builds, _ = self._builds(self._rulebook.scope(piece), chosen, FIRST_TRIALS)
            if not len(fitting := np.flatnonzero(self._rulebook.evaluator.grid(piece, builds) == wanted)):
                return False
            chosen |= {at: int(values[fitting[0]]) for at, values in builds.items()}
        return True

    def _alone(self, rule: Rule, condition: str) -> Configurator:
        """The product with this condition as its only rule."""
        only = replace(rule, require=condition, severity="error")
        return Configurator(replace(self._product, rules=(only,), tables=()))


def _pieces(expression: Expression, outcome: bool) -> Iterator[tuple[Expression, bool]]:
    """The outcomes of its pieces that together give it this one."""
    match expression:
        case Not(operand):
            yield from _pieces(operand, not outcome)
        case Binary("and" | "or" as operator, left, right):
            yield from _pieces(left, outcome)
            if outcome == (operator == "and"):
                yield from _pieces(right, outcome)
        case _:
            yield expression, outcome
