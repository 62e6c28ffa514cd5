"""What there is to say about one build: its price, its notes, and whatever it breaks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pickwell.catalog.evaluator import Build
from pickwell.catalog.gaps import Gaps
from pickwell.catalog.lowering import OTHERS, times
from pickwell.catalog.model import Product, Property
from pickwell.catalog.pricing import price_build
from pickwell.catalog.rulebook import ParsedRule, Rulebook
from pickwell.catalog.stock import attributes_by_owner, owner
from pickwell.catalog.wording import listed
from pickwell.configurator.constraints import Cause, Flag

DESCRIPTIONS_KEPT = 256
NAMED_GAPS = 3


@dataclass(frozen=True, slots=True)
class Note:
    severity: Literal["error", "warning", "not_checked"]
    message: str
    attributes: tuple[str, ...]
    rule: str | None = None
    """The id of a rule or table. `None` for stock, and for what the whole catalogue lacks."""
    help: str | None = None


@dataclass(frozen=True, slots=True)
class Description:
    price: int | None
    price_excl_vat: int | None
    computed: dict[str, Property]
    notes: list[Note]


def in_a_sentence(label: str) -> str:
    """ "Memory slots" loses its capital, and "SATA ports" does not."""
    return label[0].lower() + label[1:] if label[1:2].islower() else label


class Describer:
    """Of builds over the variables of `product`. `written` is the same product with today's stock."""

    def __init__(
        self,
        product: Product,
        written: Product,
        rulebook: Rulebook,
        flags: Sequence[Flag],
        most_units: Mapping[int, Mapping[int, int]],
    ) -> None:
        self._rulebook, self._variables = rulebook, rulebook.variables
        self._product, self._written = product, written
        self._attributes = product.attributes
        self._flags, self._most_units = flags, most_units
        self._described: dict[tuple[int, ...], Description] = {}
        self._sharing = attributes_by_owner(written)

    def price(self, build: Build) -> int | None:
        return price_build(self._written, build, self._rulebook).price

    def describe(self, build: Build) -> Description:
        """Remembered, since many selections have the same cheapest build. Do not change the result."""
        if (description := self._described.get(key := tuple(build))) is None:
            if len(self._described) >= DESCRIPTIONS_KEPT:
                self._described.clear()
            description = self._described[key] = self._describe(build)
        return description

    def _describe(self, build: Build) -> Description:
        notes, gaps = [], set()
        for flag in self._flags:
            parsed = self._rulebook.rules[flag.rule]
            outcome = parsed.check(build)
            if outcome == 0 and parsed.rule.severity == "warning":
                notes.append(self._about(parsed, "warning", parsed.explain(build)))
            elif outcome not in (0, 1) and flag.rule in self._gaps.rules:
                gaps.add(flag.rule)
            elif outcome not in (0, 1):
                notes.append(self._not_checked(parsed, flag, build))
        notes += self._never_checked(gaps)
        bill = price_build(self._written, build, self._rulebook)
        return Description(bill.price, bill.price_excl_vat, self._rulebook.computed(build), notes)

    def causes(self) -> Iterator[Cause]:
        """Everything that can make a build invalid."""
        yield from (Cause("stock", position) for position in range(len(self._attributes)))
        for first, *others in self._sharing.values():
            if others or self._variables.roles[first] == "slot":
                yield Cause("supply", first)
        for attribute in self._most_units:
            yield from (Cause("restriction", variable) for variable in self._variables.of[attribute])
        for position, parsed in enumerate(self._rulebook.rules):
            if parsed.rule.severity == "error":
                yield Cause("rule", position)
        yield from (Cause("table", position) for position in range(len(self._product.tables)))

    def fault(self, cause: Cause, build: Build) -> Note | None:
        """How a complete build breaks this rule, table or stock, if it does."""
        if cause.kind == "stock":
            return self._stock_fault(cause.position, build)
        if cause.kind == "supply":
            first = self._written.attributes[cause.position]
            users = (
                v for at in self._sharing[owner(first.id, first.category)] for v in self._variables.of[at]
            )
            return next(filter(None, (self._stock_fault(variable, build) for variable in users)), None)
        if cause.kind == "restriction":
            return self._restriction_fault(cause.position, build)
        if cause.kind == "rule":
            parsed = self._rulebook.rules[cause.position]
            return self._about(parsed, "error", parsed.explain(build)) if parsed.check(build) == 0 else None
        table = self._product.tables[cause.position]
        scope = [self._rulebook.evaluator.positions[id_] for id_ in table.scope]
        if (tuple(build[attribute] for attribute in scope) in table.rows) == table.allowed:
            return None
        names = listed([self.name(attribute, build[attribute]) for attribute in scope])
        return Note("error", f"Table {table.id} does not allow {names}.", table.scope, table.id)

    def name(self, key: int, pinned: int) -> str:
        if key < self._variables.count:
            return f"{self._attributes[key].label} ({self._attributes[key].values[pinned].label})"
        position, value = self._variables.subject(key)
        attribute = self._written.attributes[position]
        if value == OTHERS:
            return f"{attribute.label} (none)"
        label = attribute.values[value].label
        return f"{attribute.label} ({times(pinned, label) if pinned else f'no {label}'})"

    def ids(self, keys: Iterable[int]) -> tuple[str, ...]:
        """Of the written attributes behind some pins or variables."""
        attributes, subject = self._written.attributes, self._variables.subject
        return tuple(dict.fromkeys([attributes[subject(key)[0]].id for key in keys]))

    def _about(
        self, parsed: ParsedRule, severity: Literal["error", "warning", "not_checked"], message: str
    ) -> Note:
        return Note(severity, message, self.ids(parsed.scope), parsed.rule.id, parsed.rule.help)

    @cached_property
    def _gaps(self) -> Gaps:
        return Gaps(self._rulebook)

    def _never_checked(self, unchecked: set[int]) -> Iterator[Note]:
        """One note for all, since no other choice would help."""
        rules = (self._rulebook.rules[at] for at in self._gaps.gravest_first if at in unchecked)
        asked = (
            r for r in rules if self._gaps.questions.isdisjoint(self._attributes[at].id for at in r.scope)
        )
        names = [r.rule.label or r.rule.id for r in asked]
        if len(names) > NAMED_GAPS + 1:
            names[NAMED_GAPS:] = [f"{len(names) - NAMED_GAPS} other points"]
        if names:
            subject = listed([names[0], *map(in_a_sentence, names[1:])])
            verb = "is" if len(names) == 1 else "are"
            yield Note("not_checked", f"{subject} {verb} not checked: the shop's list lacks the specs.", ())

    def _not_checked(self, parsed: ParsedRule, flag: Flag, build: Build) -> Note:
        lacking = [
            self._attributes[attribute].values[build[attribute]].label
            for attribute, lacks in flag.lacks_spec.items()
            if lacks[build[attribute]]
        ]
        cause = (
            f"a spec of {listed([*dict.fromkeys(lacking)])} is missing"
            if lacking
            else "a figure cannot be worked out"
        )
        subject = parsed.rule.label or parsed.rule.id
        return self._about(parsed, "not_checked", f"{subject} is not checked: {cause}.")

    def _held(self, variable: int, build: Build) -> tuple[int, dict[int, int]]:
        """Its attribute, and the units of the values for which the variable answers."""
        position, place = self._variables.subject(variable)
        match self._variables.roles[position]:
            case "count":
                return position, {place: build[variable]} if build[variable] else {}
            case "slot" if place:
                return position, {}
        return position, self._variables.units(position, build)

    def _stock_fault(self, variable: int, build: Build) -> Note | None:
        position, held = self._held(variable, build)
        attribute = self._written.attributes[position]
        for value in (attribute.values[place] for place in held):
            if value.stock is None:
                continue
            if not value.in_stock:
                return Note("error", f"{value.label} is out of stock.", (attribute.id,))
            users = {
                other.id: units
                for at in self._sharing[owner(attribute.id, attribute.category)]
                for place, units in self._variables.units(at, build).items()
                if (other := self._written.attributes[at]).values[place].id == value.id
                and other.values[place].stock is not None
            }
            if (needed := sum(users.values())) > value.stock:
                return Note(
                    "error",
                    f"{value.label} is needed {needed} times, but the stock is {value.stock}.",
                    (*users,),
                )
        return None

    def _restriction_fault(self, variable: int, build: Build) -> Note | None:
        position, held = self._held(variable, build)
        attribute = self._written.attributes[position]
        for place, units in held.items():
            if units > (most := self._most_units[position].get(place, units)):
                label = attribute.values[place].label
                cause = (
                    f"you have only {most} of {label}"
                    if most
                    else f"{label} is not among those that you allow"
                )
                return Note("error", f"{attribute.label}: {cause}.", (attribute.id,))
        return None
