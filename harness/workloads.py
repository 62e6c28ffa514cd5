"""Prices for a catalogue that has none, and the clicks of shoppers, for tests and benchmarks."""

import re
from dataclasses import replace

import numpy as np

from pickwell.catalog.model import NONE, NONE_ID
from pickwell.catalog.properties import property_kinds

CANDIDATES = 8


def with_generated_prices(product, seed):
    """A part costs more the higher its numeric specs rank in its category, give or take a fifth."""
    rng = np.random.default_rng(seed)

    def priced(attribute):
        if attribute.category is None:
            return attribute
        values = attribute.values
        ranks = [np.full(len(values), 0.5)]
        for name, kind in property_kinds(values).items():
            if kind == "number":
                specs = np.array([value.properties.get(name) for value in values], dtype=float)
                known = np.sort(specs[~np.isnan(specs)])
                ranks.append(np.where(np.isnan(specs), 0.5, np.searchsorted(known, specs) / len(known)))
        prices = 2_000 * np.exp(4 * np.mean(ranks, axis=0) + rng.normal(0, 0.2, len(values)))
        return replace(
            attribute,
            values=tuple(
                value if value.id == NONE_ID else replace(value, price=int(price))
                for value, price in zip(values, prices, strict=True)
            ),
        )

    return replace(product, attributes=tuple(map(priced, product.attributes)))


def with_single_units(product):
    """The demo PC or OpenDB with at most one unit of each quantity, for the oracles and peers."""

    def single(attribute):
        if not attribute.quantity:
            return attribute
        none = () if attribute.quantity.least or attribute.values[0].id == NONE_ID else (NONE,)
        return replace(attribute, quantity=None, values=(*none, *attribute.values))

    def rewritten(text):
        text = re.sub(r"\ball\(((\w+)\.[^()]*)\)", r'(\2 == "none" or \1)', text)
        text = re.sub(r"\bany\(((\w+)\.[^()]*)\)", r'(\2 != "none" and \1)', text)
        text = re.sub(r"\bcount\((\w+)\)", r'(\1 != "none")', text)
        return re.sub(r"\bsame\([\w.]+\)", "true", re.sub(r"\bmin\(([\w.]+)\)", r"\1", text))

    return replace(
        product,
        attributes=tuple(map(single, product.attributes)),
        computed=tuple(
            replace(computed, formula=rewritten(computed.formula)) for computed in product.computed
        ),
        rules=tuple(
            replace(r, require=rewritten(r.require), message=rewritten(r.message)) for r in product.rules
        ),
    )


def click_sequence(configurator, rng, tightest=False, most=None):
    """The selections after each click on a valid value, in random order of the attributes that rules tie.

    With `tightest`, a click takes the one of a few values that leaves the fewest others valid.
    """
    solver = configurator.solver
    choices = solver.no_choices.copy()
    tied = {variable for scope in solver.scopes.values() if len(scope) > 1 for variable in scope}

    def after(attribute, value):
        changed = choices.copy()
        changed[attribute] = value
        return changed

    def room(state):
        return np.count_nonzero(configurator.valid_values(state, switch=False).verdicts)

    for attribute in [a for a in rng.permutation(len(choices)) if a in tied][:most]:
        valid = rng.permutation(
            np.flatnonzero(configurator.valid_values(choices, [attribute]).valid[attribute])
        )
        states = [after(attribute, value) for value in valid[: CANDIDATES if tightest else 1]]
        choices = min(states, key=room) if states[1:] else states[0]
        yield choices


def incompatible_click(configurator, choices, rng):
    """Choices with one value that is incompatible with these selections, or None if there is none."""
    found = configurator.valid_values(choices)
    for attribute in rng.permutation(len(choices)):
        if len(incompatible := np.flatnonzero(~found.valid[attribute])):
            keep = configurator.solver.no_choices.copy()
            keep[attribute] = rng.choice(incompatible)
            return keep
    return None
