"""The product check of what product.toml promises: ranges, defaults and charges."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.base.errors import InvalidInputError
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Attribute, Rule, Value
from pickwell.catalog.wording import listing
from pickwell.configurator.asked import Asked
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline, DeadlineError
from pickwell.configurator.findings import Finding, finding
from pickwell.configurator.kernels.exploring import INCOMPATIBLE
from pickwell.configurator.survey import Survey, runs

SEARCH_WORK = 500_000_000
PICKER = "_charge_on_trial"


def check_settings(configurator: Configurator, index: ProductIndex, survey: Survey) -> Iterator[Finding]:
    """For a product that has a build. `survey` judges its values with nothing selected."""
    for position, attribute in enumerate(configurator.written.attributes):
        if not attribute.values:
            yield from _unreachable(attribute, survey.verdicts(position) == INCOMPATIBLE)
    for check in (_idle_defaults, _free_build, _idle_charges):
        with suppress(DeadlineError):
            yield from check(configurator, index, Deadline(SEARCH_WORK))


def _unreachable(attribute: Attribute, is_barred: Mask) -> Iterator[Finding]:
    number, fact = attribute.number, None
    # The first value of a text, or of a number that may be left out, is "empty".
    is_barred = is_barred[number is None or attribute.may_be_left_out :]
    if is_barred.all():
        fact = "no valid build has it filled in"
    elif is_barred.any():
        at, unit = (number.at, number.unit) if number else (lambda place: place + 1, "characters")
        spans = (dict.fromkeys(f"{at(end):,}" for end in run) for run in runs(np.flatnonzero(is_barred)))
        fact = f"no valid build has {listing(map(' to '.join, spans))} {unit}".strip()
    if fact:
        yield finding("fits_no_build", f"{attribute.label}: {fact}.", [attribute.id])


def _idle_defaults(configurator: Configurator, index: ProductIndex, deadline: Deadline) -> Iterator[Finding]:
    texts = index.with_empty_texts({})

    def fits(attribute: Attribute) -> bool:
        if attribute.default is None:
            return True
        try:
            asked = Asked(configurator, index, {attribute.id: attribute.default}).without(*texts)
        except InvalidInputError:
            return False
        return asked.configurator.is_valid(asked.choices, deadline=deadline)

    if idle := [attribute for attribute in configurator.written.attributes if not fits(attribute)]:
        message = f"No valid build has the default of {listing(attribute.label for attribute in idle)}."
        yield finding("unused_default", message, [attribute.id for attribute in idle])


def _free_build(configurator: Configurator, _: ProductIndex, deadline: Deadline) -> Iterator[Finding]:
    product = configurator.written
    # Only a product that is priced by formula or measure is likely to be free by mistake.
    if not product.charges and not any(a.number and not a.about_shopper for a in product.attributes):
        return
    build = configurator.cheapest(configurator.solver.no_choices, deadline=deadline)
    bill = None if build is None else configurator.bill(build, {})
    if bill and bill.price is not None and bill.price <= 0:
        lines = listing(line.name for line in bill.lines if line.is_sold or line.is_stated) or "the empty one"
        message = f"A build can be ordered for {product.show_price(bill.price)}: {lines}."
        yield finding("free_build", message, [], is_error=bill.price < 0)


def _idle_charges(configurator: Configurator, _: ProductIndex, deadline: Deadline) -> Iterator[Finding]:
    product = configurator.written
    # In a charge, `price` means the total so far, which no rule can read.
    parsed = configurator.rulebook.parser.charge
    testable = [c for at, c in enumerate(product.charges) if c.when and not parsed(at).when_reads_total]
    if not testable:
        return
    # One more attribute picks the condition that has to hold, so that one search judges them all.
    picker = Attribute(PICKER, "", "", tuple(Value(str(at), "", 0) for at in range(len(testable))))
    rules = (Rule(PICKER, f'{PICKER} != "{at}" or (\n{c.when}\n)', "") for at, c in enumerate(testable))
    trial = Configurator(
        replace(product, attributes=(*product.attributes, picker), rules=(*product.rules, *rules))
    )
    last = trial.variables.count - 1
    found = trial.valid_values(trial.solver.no_choices, [last], deadline=deadline)
    if idle := list(compress(testable, ~(found.valid[last] | found.undecided[last]))):
        message = f"No valid build meets the 'when' of {listing(charge.label for charge in idle)}."
        yield finding("never_charged", message, [charge.id for charge in idle])
