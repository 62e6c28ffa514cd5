"""The product check: what an admin should know before shoppers find it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from pickwell.catalog.expression import references
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import Attribute, Product, Rule
from pickwell.catalog.rulebook import ParsedRule
from pickwell.configurator.configurator import Configurator

Kind = Literal[
    "no_build",
    "fits_no_build",
    "never_passes",
    "unknown_property",
    "never_fails",
    "missing_spec",
    "unpriced",
    "out_of_stock",
]
FAULTS: tuple[Kind, ...] = ("no_build", "fits_no_build", "never_passes")

EXAMPLES = 20
TRIAL_BUILDS = 20_000


@dataclass(frozen=True)
class Finding:
    kind: Kind
    severity: Literal["error", "warning"]
    message: str
    count: int
    examples: list[str]
    """The ids of the first few values or rules concerned."""


def check_product(product: Product) -> list[Finding]:
    """Errors first. Stock is reported on its own, so a part is not blamed for another being sold out."""
    stocked = replace(product, attributes=tuple(map(_without_stock, product.attributes)))
    configurator = Configurator(stocked)
    findings = [*_misfits(stocked, configurator), *_idle_rules(stocked, configurator)]
    findings += [*_missing_specs(stocked, configurator), *_missing_offers(product)]
    return sorted(findings, key=lambda finding: finding.severity)


def _finding(kind: Kind, message: str, ids: Sequence[str]) -> Finding:
    return Finding(kind, "error" if kind in FAULTS else "warning", message, len(ids), list(ids[:EXAMPLES]))


def _without_stock(attribute: Attribute) -> Attribute:
    values = tuple(value if value.stock is None else replace(value, stock=None) for value in attribute.values)
    return replace(attribute, values=values)


def _nothing_chosen(product: Product) -> Choices:
    return np.full(len(product.attributes), OPEN, np.int32)


def _tables_of(product: Product) -> list[list[int]]:
    """The positions of the attributes that share each list of values."""
    sharing = defaultdict(list)
    for position, attribute in enumerate(product.attributes):
        sharing[attribute.category, attribute.category or attribute.id].append(position)
    return list(sharing.values())


def _misfits(product: Product, configurator: Configurator) -> Iterator[Finding]:
    if not configurator.is_valid(_nothing_chosen(product)):
        yield _finding("no_build", "The rules contradict each other: no complete build is valid.", [])
        return
    valid = configurator.valid_values(_nothing_chosen(product)).valid
    for positions in _tables_of(product):
        fits: dict[str, bool] = defaultdict(bool)
        for position in positions:
            for value, is_valid in zip(product.attributes[position].values, valid[position], strict=True):
                fits[value.id] |= bool(is_valid)
        if misfits := [id_ for id_, fit in fits.items() if not fit]:
            label = product.attributes[positions[0]].label
            yield _finding(
                "fits_no_build", f"{label}: no valid build has {len(misfits):,} of {len(fits):,}.", misfits
            )


def _idle_rules(product: Product, configurator: Configurator) -> Iterator[Finding]:
    rng = np.random.default_rng(0)
    for parsed in configurator.rulebook.rules:
        trials = {
            at: rng.integers(len(product.attributes[at].values), size=TRIAL_BUILDS) for at in parsed.scope
        }
        outcomes = configurator.rulebook.evaluator.grid(parsed.expression, trials)
        # Random builds show both outcomes of nearly every rule; a search settles the rest.
        rule = parsed.rule
        if (outcomes == 0).all() and not _alone(product, rule, rule.require).is_valid(
            _nothing_chosen(product)
        ):
            yield _finding("never_passes", f"No choice of parts passes the rule {rule.id}.", [rule.id])
        elif (outcomes == 1).any() and not (outcomes == 0).any() and not _can_fail(product, parsed):
            yield _finding("never_fails", f"No choice of parts fails the rule {rule.id}.", [rule.id])


def _alone(product: Product, rule: Rule, condition: str) -> Configurator:
    return Configurator(
        replace(product, rules=(replace(rule, require=condition, severity="error"),), tables=())
    )


def _can_fail(product: Product, parsed: ParsedRule) -> bool:
    """Whether some choice of parts makes the rule false, and not merely undecided."""
    opposite = _alone(product, parsed.rule, f"not (\n{parsed.rule.require}\n)")
    confirmed = opposite.confirmed_values(_nothing_chosen(product), parsed.scope[:1])
    return any(mask.any() for mask in confirmed.values())


def _missing_specs(product: Product, configurator: Configurator) -> Iterator[Finding]:
    properties = configurator.rulebook.properties
    readers: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    first_of = {
        product.attributes[position].id: product.attributes[positions[0]].id
        for positions in _tables_of(product)
        for position in positions
    }
    for parsed in configurator.rulebook.rules:
        for reference in references(parsed.expression):
            readers[first_of[reference.attribute], reference.property][parsed.rule.id] = None
    for (attribute_id, name), rules in readers.items():
        attribute = properties.attributes[attribute_id]
        column = zip(attribute.values, properties.column(attribute_id, name), strict=True)
        lacking = [value.id for value, spec in column if spec is None]
        effect = f"so these rules cannot be checked: {', '.join(rules)}."
        if properties.kinds(attribute_id).get(name, "missing") == "missing":
            yield _finding(
                "unknown_property", f"{attribute.label}: no part gives {name}, {effect}", list(rules)
            )
        elif lacking:
            share = f"{len(lacking):,} of {len(attribute.values):,}"
            yield _finding(
                "missing_spec", f"{attribute.label}: {name} is missing for {share}, {effect}", lacking
            )


def _missing_offers(product: Product) -> Iterator[Finding]:
    values = [value for first, *_ in _tables_of(product) for value in product.attributes[first].values]
    if unpriced := [value.id for value in values if value.price is None]:
        yield _finding("unpriced", f"No price, so in no build with a budget: {len(unpriced):,}.", unpriced)
    if sold_out := [value.id for value in values if not value.in_stock]:
        yield _finding("out_of_stock", f"Out of stock: {len(sold_out):,}.", sold_out)
