"""What an owner should hear before a product goes live: likely mistakes, and the columns that it lacks."""

from collections.abc import Iterator
from dataclasses import dataclass

from pickwell.catalog.expression import Binary, Constant, Reference, walk
from pickwell.catalog.gaps import Gaps
from pickwell.catalog.model import NONE_ID, Product
from pickwell.catalog.properties import BUILT_IN, as_items
from pickwell.catalog.rulebook import ParsedRule, Rulebook
from pickwell.catalog.wording import counted, listing, quoted
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline, DeadlineError

SEARCH_WORK = 200_000_000
SHOWN_TEXTS = 3
CONSEQUENCES = (
    "Parts that do not fit together could be sold",
    "Shoppers may not get what they ask for",
    "Shoppers miss some advice",
)
"""Of a rule that cannot be checked, the gravest first."""


@dataclass(frozen=True)
class MissingColumns:
    message: str
    details: list[str]
    rules: list[str]


def cautions(product: Product, before: Product | None, rulebook: Rulebook | None = None) -> list[str]:
    """With a `rulebook`, the specs are looked at too. A price list changes none."""
    earlier = {(c, part.id): part for c, parts in before.parts().items() for part in parts} if before else {}
    pairs = [(part, earlier.get((c, part.id))) for c, parts in product.parts().items() for part in parts]
    found = [*_unshared_specs(rulebook)] if rulebook else []
    if rulebook or any(old and part.stock is not None and part.stock != old.stock for part, old in pairs):
        found[:0] = _no_build(product)
    if free := [part.label for part, old in pairs if part.price == 0 and not (old and old.price == 0)]:
        found.append(f"{counted(len(free), 'part')} would be given away, at a price of 0: {listing(free)}.")
    return found


def missing_columns(rulebook: Rulebook) -> list[MissingColumns]:
    """By consequence, the gravest first."""
    gaps, attributes = Gaps(rulebook), rulebook.product.attributes
    groups: list[dict[str, list[ParsedRule]]] = [{} for _ in CONSEQUENCES]
    for parsed in rulebook.rules:
        if remedy := _remedy(parsed, gaps, rulebook):
            is_asked = any(attributes[at].about_shopper for at in parsed.scope)
            groups[is_asked if parsed.rule.severity == "error" else -1].setdefault(remedy, []).append(parsed)
    found = []
    for consequence, group in zip(CONSEQUENCES, groups, strict=True):
        if rules := [parsed for alike in group.values() for parsed in alike]:
            message = f"{consequence}: {counted(len(rules), 'rule')} cannot be checked for want of a column."
            details = [
                f"{listing(parsed.rule.label or parsed.rule.id for parsed in alike)}: {remedy}."
                for remedy, alike in group.items()
            ]
            found.append(MissingColumns(message, details, [parsed.rule.id for parsed in rules]))
    if idle := [attribute.label for attribute in attributes if attribute.id in gaps.questions]:
        message = (
            f"Until then, these questions are left off the page, as no answer would count: {listing(idle)}."
        )
        found.append(MissingColumns(message, [], []))
    return found


def _remedy(parsed: ParsedRule, gaps: Gaps, rulebook: Rulebook) -> str:
    labels = {a.category: a.label for a in reversed(rulebook.product.attributes)}
    columns: dict[str, dict[str, None]] = {}
    for blank in gaps.blanks(parsed.expression):
        attribute = rulebook.properties.attributes[blank.attribute]
        label = labels[attribute.category] if attribute.category else attribute.label
        columns.setdefault(label, {})[blank.property] = None
    remedies = [f"{label} needs the column {' and '.join(names)}" for label, names in columns.items()]
    # What `*.lead_days` stands for while no part has one.
    if Constant(None) in walk(parsed.expression):
        remedies.append("the parts need lead times")
    return "; ".join(remedies)


def _no_build(product: Product) -> Iterator[str]:
    configurator, deadline = Configurator(product), Deadline(SEARCH_WORK)
    nothing, warning = configurator.solver.no_choices, "No build would be left to sell."
    try:
        if configurator.is_valid(nothing, deadline=deadline):
            return
    except DeadlineError:
        return
    try:
        yield f"{warning} {configurator.refusal(nothing, None, deadline).message}"
    except DeadlineError:
        yield warning


def _unshared_specs(rulebook: Rulebook) -> Iterator[str]:
    properties, seen = rulebook.properties, set()

    def texts(reference: Reference) -> dict[str, None]:
        if reference.property in BUILT_IN:
            return {}
        skipped = properties.attributes[reference.attribute].values[0].id == NONE_ID
        specs = dict.fromkeys(properties.column(reference.attribute, reference.property)[skipped:])
        return {text: None for spec in specs if isinstance(spec, str | tuple) for text in as_items(spec)}

    for parsed in rulebook.rules:
        for node in walk(parsed.expression):
            match node:
                case Binary("==" | "in", Reference() as left, Reference() as right):
                    ours, theirs = texts(left), texts(right)
                    if ours and theirs and ours.keys().isdisjoint(theirs):
                        one, other = (
                            f"{side.property} of {properties.attributes[side.attribute].label} "
                            f"({listing(map(quoted, own), SHOWN_TEXTS)})"
                            for side, own in ((left, ours), (right, theirs))
                        )
                        if (one, other) not in seen:
                            seen.add((one, other))
                            yield (
                                f"The rule {quoted(parsed.rule.label or parsed.rule.id)} compares {one} with "
                                f"{other}, which share no value. If the same is meant, write it alike."
                            )
