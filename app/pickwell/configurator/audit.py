"""The product check: what an admin should know before shoppers find it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pickwell.base.progress import Progress, silent
from pickwell.catalog.cart import link_faults
from pickwell.catalog.expression import Reference, references
from pickwell.catalog.gaps import Gaps
from pickwell.catalog.images import pictured
from pickwell.catalog.index import Choices, ProductIndex
from pickwell.catalog.model import NONE_ID, Attribute, Product, Value
from pickwell.catalog.pricing import without_shop_id
from pickwell.catalog.stock import attributes_by_owner, without_stock
from pickwell.catalog.wording import listing
from pickwell.configurator.asked import Asked
from pickwell.configurator.audit_rules import idle_rules
from pickwell.configurator.audit_settings import check_settings
from pickwell.configurator.cautions import missing_columns
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.findings import Finding, finding
from pickwell.configurator.kernels.exploring import INCOMPATIBLE
from pickwell.configurator.survey import Survey

EXPLAINED = 2
EXPLAINING_WORK = 20_000_000


def check_product(product: Product, progress: Progress = silent) -> list[Finding]:
    """Errors first. Stock is reported on its own, so a part is not blamed for another being sold out."""
    stocked = without_stock(product)
    configurator = Configurator(stocked)
    gaps = Gaps(configurator.rulebook)
    progress(0.2)
    findings = [
        replace(finding("unknown_property", missing.message, missing.rules), details=missing.details)
        for missing in missing_columns(gaps)
    ]
    findings += [*_misfits(stocked, configurator), *_missing_specs(gaps), *_missing_offers(product)]
    findings += idle_rules(stocked, configurator, lambda share: progress(0.4 + 0.6 * share))
    return sorted(findings, key=lambda found: found.severity)


def _misfits(product: Product, configurator: Configurator) -> Iterator[Finding]:
    nothing, deadline = configurator.solver.no_choices, Deadline(EXPLAINING_WORK)

    def reason(choices: Choices) -> str:
        try:
            return configurator.refusal(choices, None, deadline).message
        except DeadlineError:
            return ""

    if not configurator.is_valid(nothing):
        yield finding(
            "no_build", f"The rules contradict each other. {reason(nothing)}".strip(), [], is_error=True
        )
        return
    asked = Asked(configurator, index := ProductIndex(product), {})
    survey = Survey(asked.without(*asked.pins), None)
    yield from check_settings(configurator, index, survey)
    for positions in attributes_by_owner(product).values():
        if not (attribute := product.attributes[positions[0]]).values:
            continue
        fitting = {
            product.attributes[position].values[value].id
            for position in positions
            for value in np.flatnonzero(survey.verdicts(position) != INCOMPATIBLE).tolist()
        }
        parts = _without_none(attribute)
        if misfits := [part for part in parts if part.id not in fitting]:
            sentences = [f"{attribute.label}: no valid build has {len(misfits):,} of the {len(parts):,}."]
            for part in misfits[:EXPLAINED]:
                sentences.append(reason(index.variables.place(index.pins({attribute.id: part.id})).choices))
            # A small shop cannot meet every answer to a requirement, and need not.
            yield finding("fits_no_build", " ".join(sentences).strip(), misfits, bool(attribute.category))


def _without_none(attribute: Attribute) -> list[Value]:
    is_added = attribute.category is not None or attribute.show_if is not None
    return [value for value in attribute.values if not (is_added and value.id == NONE_ID)]


def _missing_specs(gaps: Gaps) -> Iterator[Finding]:
    """Specs that charges or rules read, and that some parts lack."""
    product, attributes = gaps.product, gaps.parser.properties.attributes

    def lacking(spec: Reference) -> list[Value]:
        attribute = attributes[spec.attribute]
        parts = zip(attribute.values[attribute.starts_with_none :], gaps.specs(spec), strict=False)
        return [part for part, own in parts if own is None]

    charges: dict[Reference, str] = {}
    for position, charge in enumerate(product.charges):
        for spec in references(gaps.parser.charge(position).amount.node):
            charges.setdefault(spec, charge.label)
    for spec, label in charges.items():
        if spec.property != "price" and (parts := lacking(spec)):
            cause = f"{attributes[spec.attribute].label}: {spec.property} is missing for {len(parts):,}"
            yield finding("missing_spec", f"{cause}, so {label} may have no price.", parts)

    # Attributes that share their parts are reported once.
    ids = [attribute.id for attribute in product.attributes]
    first_of = {
        ids[at]: ids[sharing[0]] for sharing in attributes_by_owner(product).values() for at in sharing
    }
    rules: dict[Reference, dict[str, None]] = defaultdict(dict)
    for rule, condition in zip(product.rules, gaps.conditions, strict=True):
        for spec in references(condition):
            rules[Reference(first_of[spec.attribute], spec.property)][rule.label or rule.id] = None
    for spec, labels in rules.items():
        attribute, parts = attributes[spec.attribute], lacking(spec)
        if parts and len(parts) < (count := len(_without_none(attribute))):
            cause = f"{attribute.label}: {spec.property} is missing for {len(parts):,} of {count:,}"
            yield finding(
                "missing_spec", f"{cause}, so these rules cannot be checked: {', '.join(labels)}.", parts
            )


def _missing_offers(product: Product) -> Iterator[Finding]:
    lists = (product.attributes[first].values for first, *_ in attributes_by_owner(product).values())
    values = [value for own in lists for value in own]
    if unpriced := [value for value in values if value.price is None]:
        yield finding("unpriced", f"No price, so in no build with a budget: {len(unpriced):,}.", unpriced)
    if sold_out := [value for value in values if not value.in_stock]:
        yield finding("out_of_stock", f"Out of stock: {len(sold_out):,}.", sold_out)
    if unseen := [value for _, value, image in pictured(product) if not (image.id or image.is_address)]:
        yield finding("missing_picture", f"The file of the picture is missing: {len(unseen):,}.", unseen)
    if product.cart_link and (lines := without_shop_id(product)):
        message = (
            f"No shop id, so no build with it can go to the cart: {listing(line.name for line in lines)}."
        )
        yield finding("no_shop_id", message, [line.value for line in lines], is_error=True)
    for message, ids in link_faults(product):
        yield finding("not_in_cart_link", message, ids, is_error=True)
