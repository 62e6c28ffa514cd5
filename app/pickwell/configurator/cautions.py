"""What an owner should hear before a product goes live: likely mistakes, and the columns that it lacks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pickwell.catalog.expression import Binary, Constant, Expression, Reference, walk
from pickwell.catalog.gaps import CONSEQUENCES, Gaps
from pickwell.catalog.model import Product, Rule
from pickwell.catalog.properties import BUILT_IN, as_items
from pickwell.catalog.rulebook import Rulebook
from pickwell.catalog.wording import counted, listing, quoted
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline, DeadlineError

SEARCH_WORK = 200_000_000
SHOWN_TEXTS = 3
STOCK_WORD = re.compile(r"(?<![a-z])(?:stock|qty|avail|inventory|lager|voorraad)|bestand")


@dataclass(frozen=True)
class MissingColumns:
    message: str
    details: list[str]
    rules: list[str]


def cautions(product: Product, before: Product | None, rulebook: Rulebook | None = None) -> list[str]:
    """With a `rulebook`, the specs are looked at too. A price list changes none."""
    earlier = {(c, part.id): part for c, parts in before.parts().items() for part in parts} if before else {}
    pairs = [(part, earlier.get((c, part.id))) for c, parts in product.parts().items() for part in parts]
    found = [*_unshared_specs(Gaps(rulebook)), *_unread_stock(product)] if rulebook else []
    if rulebook or any(old and part.stock is not None and part.stock != old.stock for part, old in pairs):
        found[:0] = _no_build(product)
    if free := [part.label for part, old in pairs if part.price == 0 and not (old and old.price == 0)]:
        found.append(f"{counted(len(free), 'part')} would be given away, at a price of 0: {listing(free)}.")
    return found


def missing_columns(gaps: Gaps) -> list[MissingColumns]:
    """By consequence, the gravest first."""
    attributes = gaps.product.attributes
    groups: list[dict[str, list[Rule]]] = [{} for _ in CONSEQUENCES]
    for at, rule in enumerate(gaps.product.rules):
        if remedy := _remedy(gaps.conditions[at], gaps):
            groups[gaps.consequence(at)].setdefault(remedy, []).append(rule)
    found = []
    for consequence, group in zip(CONSEQUENCES, groups, strict=True):
        if ids := [rule.id for alike in group.values() for rule in alike]:
            message = f"{consequence}: {counted(len(ids), 'rule')} cannot be checked for want of a column."
            details = [f"{listing(r.label or r.id for r in alike)}: {fix}." for fix, alike in group.items()]
            found.append(MissingColumns(message, details, ids))
    if idle := [attribute.label for attribute in attributes if attribute.id in gaps.questions]:
        message = (
            f"Until then, these questions are left off the page, as no answer would count: {listing(idle)}."
        )
        found.append(MissingColumns(message, [], []))
    return found


def _remedy(condition: Expression, gaps: Gaps) -> str:
    labels = {a.category: a.label for a in reversed(gaps.product.attributes)}
    columns: dict[str, dict[str, None]] = {}
    for blank in gaps.blanks(condition):
        attribute = gaps.parser.properties.attributes[blank.attribute]
        label = labels[attribute.category] if attribute.category else attribute.label
        columns.setdefault(label, {})[blank.property] = None
    remedies = [f"{label} needs the column {' and '.join(names)}" for label, names in columns.items()]
    # What `*.lead_days` stands for while no part has one.
    if Constant(None) in walk(condition):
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
        cause = configurator.refusal(nothing, None, deadline).message
        yield f"{warning} {cause.removeprefix('No build is possible. ')}"
    except DeadlineError:
        yield warning


def _unread_stock(product: Product) -> Iterator[str]:
    parts = [part for own in product.parts().values() for part in own]
    if all(part.stock is None for part in parts):
        names = dict.fromkeys(
            name for own in product.parts().values() for p in own[:1] for name in p.properties
        )
        if columns := list(filter(STOCK_WORD.search, names)):
            yield (
                "No stock is counted, so sold-out parts could be ordered. If it stands under "
                f"{listing(columns)}, head that column Stock."
            )


def _unshared_specs(gaps: Gaps) -> Iterator[str]:
    def texts(side: Reference) -> dict[str, None]:
        specs = () if side.property in BUILT_IN else dict.fromkeys(gaps.specs(side))
        return {text: None for spec in specs if isinstance(spec, str | tuple) for text in as_items(spec)}

    def described(side: Reference) -> str:
        label = gaps.parser.properties.attributes[side.attribute].label
        return f"{side.property} of {label} ({listing(map(quoted, texts(side)), SHOWN_TEXTS)})"

    compared: dict[tuple[Reference, Reference], Rule] = {}
    for rule, condition in zip(gaps.product.rules, gaps.conditions, strict=True):
        for node in walk(condition):
            match node:
                case Binary("==" | "in", Reference() as left, Reference() as right):
                    compared.setdefault((left, right), rule)
    for (left, right), rule in compared.items():
        if (ours := texts(left)) and (theirs := texts(right)) and ours.keys().isdisjoint(theirs):
            yield (
                f"The rule {quoted(rule.label or rule.id)} compares {described(left)} with "
                f"{described(right)}, which share no value. If the same is meant, write it alike."
            )
