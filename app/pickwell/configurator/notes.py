"""What there is to say about one build: its price, its notes, and whatever it breaks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pickwell.catalog.evaluator import Build
from pickwell.catalog.gaps import Gaps
from pickwell.catalog.model import Product, Property
from pickwell.catalog.pricing import price_build
from pickwell.catalog.rulebook import ParsedRule, Rulebook
from pickwell.configurator.constraints import Cause, Flag

DESCRIPTIONS_KEPT = 256
NAMED_GAPS = 2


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


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def in_a_sentence(label: str) -> str:
    """ "Memory slots" loses its capital, and "SATA ports" does not."""
    return label[0].lower() + label[1:] if label[1:2].islower() else label


class Describer:
    def __init__(self, product: Product, rulebook: Rulebook, flags: Sequence[Flag]) -> None:
        self._rulebook = rulebook
        self._product = product
        self._attributes = product.attributes
        self._flags = flags
        self._described: dict[tuple[int, ...], Description] = {}
        self._positions = {attribute.id: position for position, attribute in enumerate(self._attributes)}

    def price(self, build: Build) -> int | None:
        return price_build(self._product, build).price

    def describe(self, build: Build) -> Description:
        """Remembered, since many selections have the same cheapest build. Do not change the result."""
        if (description := self._described.get(key := tuple(build))) is None:
            if len(self._described) >= DESCRIPTIONS_KEPT:
                self._described.clear()
            description = self._described[key] = self._describe(build)
        return description

    def _describe(self, build: Build) -> Description:
        notes, gaps = [], []
        for flag in self._flags:
            parsed = self._rulebook.rules[flag.rule]
            outcome = parsed.check(build)
            if outcome == 0 and parsed.rule.severity == "warning":
                notes.append(self._about(parsed, "warning", parsed.explain(build)))
            elif outcome not in (0, 1) and flag.rule in self._gaps.rules:
                gaps.append(parsed)
            elif outcome not in (0, 1):
                notes.append(self._not_checked(parsed, flag, build))
        notes += self._never_checked(gaps)
        bill = price_build(self._product, build)
        return Description(bill.price, bill.price_excl_vat, self._rulebook.computed(build), notes)

    def causes(self) -> Iterator[Cause]:
        """Everything that can make a build invalid."""
        yield from (Cause("stock", position) for position in range(len(self._attributes)))
        for position, rule in enumerate(self._product.rules):
            if rule.severity == "error":
                yield Cause("rule", position)
        yield from (Cause("table", position) for position in range(len(self._product.tables)))

    def fault(self, cause: Cause, build: Build) -> Note | None:
        """How a complete build breaks this rule, table or stock, if it does."""
        if cause.kind == "stock":
            return self._stock_fault(cause.position, build)
        if cause.kind == "rule":
            parsed = self._rulebook.rules[cause.position]
            return self._about(parsed, "error", parsed.explain(build)) if parsed.check(build) == 0 else None
        table = self._product.tables[cause.position]
        scope = [self._positions[id_] for id_ in table.scope]
        if (tuple(build[attribute] for attribute in scope) in table.rows) == table.allowed:
            return None
        names = listed([self.name(attribute, build) for attribute in scope])
        return Note("error", f"Table {table.id} does not allow {names}.", table.scope, table.id)

    def name(self, attribute: int, build: Build) -> str:
        named = self._attributes[attribute]
        return f"{named.label} ({named.values[build[attribute]].label})"

    def _about(
        self, parsed: ParsedRule, severity: Literal["error", "warning", "not_checked"], message: str
    ) -> Note:
        attributes = tuple([self._attributes[attribute].id for attribute in parsed.scope])
        return Note(severity, message, attributes, parsed.rule.id, parsed.rule.help)

    @cached_property
    def _gaps(self) -> Gaps:
        return Gaps(self._rulebook)

    def _never_checked(self, rules: list[ParsedRule]) -> Iterator[Note]:
        """One note for all, since no other choice would help. Blocking rules are named first."""
        asked = (
            r for r in rules if self._gaps.questions.isdisjoint(self._attributes[at].id for at in r.scope)
        )
        names = [r.rule.label or r.rule.id for r in sorted(asked, key=lambda r: r.rule.severity)]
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
        cause = f"a spec of {listed(lacking)} is missing" if lacking else "a figure cannot be worked out"
        subject = parsed.rule.label or parsed.rule.id
        return self._about(parsed, "not_checked", f"{subject} is not checked: {cause}.")

    def _stock_fault(self, position: int, build: Build) -> Note | None:
        attribute = self._attributes[position]
        value = attribute.values[build[position]]
        if value.stock is None:
            return None
        if not value.in_stock:
            return Note("error", f"{value.label} is out of stock.", (attribute.id,))
        users = tuple(
            other.id
            for other, chosen in zip(self._attributes, build, strict=True)
            if other.category == attribute.category and other.values[chosen].id == value.id
        )
        if attribute.category is None or users.index(attribute.id) < value.stock:
            return None
        message = f"{value.label} is needed {len(users)} times, but the stock is {value.stock}."
        return Note("error", message, users)
