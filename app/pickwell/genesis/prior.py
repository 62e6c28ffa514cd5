"""What is believed about a product's shoppers before any has ordered (Paper III, section 4.1)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.model import NONE_ID, Attribute, Product
from pickwell.catalog.rulebook import Rulebook, show
from pickwell.core.text.tokens import fold
from pickwell.genesis.network import Floats, Network

NO_NODE = -1
WARNED_WEIGHT = 0.05
"""Few shoppers take a part that draws a warning all by itself."""


@dataclass(frozen=True, eq=False)
class Tie:
    """How an attribute's values hang on the net: P(value) = P(its state) x its share of that state."""

    node: int
    """`NO_NODE` if the net says nothing of the attribute; its values then all have state 0."""
    states: NDArray[np.intp]
    shares: Floats


@dataclass(frozen=True, eq=False)
class Prior:
    network: Network
    """A node stands for the attribute of the same id, or else for a hidden trait of the shopper."""
    ties: tuple[Tie, ...]
    """One for each attribute."""


def prior_for(product: Product, network: Network, grouped_by: Mapping[str, Sequence[str]]) -> Prior:
    """`grouped_by` names, for some nodes, the properties of the parts that give their state."""
    positions = {node.id: position for position, node in enumerate(network)}
    ties = []
    for attribute, warned in zip(product.attributes, _warned(product), strict=True):
        node = positions.get(attribute.id, NO_NODE)
        states = np.zeros(len(attribute.values), np.intp)
        if node != NO_NODE:
            states = _states(attribute, network[node].states, grouped_by.get(attribute.id, ()))
        weights = _cheap_preferred(attribute) * np.where(warned, WARNED_WEIGHT, 1)
        ties.append(Tie(node, states, weights / np.bincount(states, weights)[states]))
    return Prior(network, tuple(ties))


def _warned(product: Product) -> list[NDArray[np.bool_]]:
    warned = [np.zeros(len(attribute.values), np.bool_) for attribute in product.attributes]
    warnings = tuple(rule for rule in product.rules if rule.severity == "warning")
    rulebook = Rulebook(replace(product, rules=warnings))
    for rule in rulebook.rules:
        if len(rule.scope) == 1:
            (only,) = rule.scope
            warned[only] |= (
                rulebook.evaluator.grid(rule.expression, {only: np.arange(len(warned[only]))}) == 0
            )
    return warned


def _prices(attribute: Attribute) -> Floats:
    """An unpriced part counts as one of middle price."""
    prices = np.array([value.price for value in attribute.values], np.float64)
    paid = prices[prices > 0]
    return np.nan_to_num(prices, nan=float(np.median(paid)) if len(paid) else 0.0)


def _cheap_preferred(attribute: Attribute) -> Floats:
    """A free value is four times as likely as one of middle price, and "none" as likely as all parts."""
    prices = _prices(attribute)
    middle = np.median(prices[prices > 0]) if prices.any() else 1.0
    weights: Floats = (middle / (middle + prices)) ** 2
    if attribute.category is not None and attribute.values[0].id == NONE_ID and len(weights) > 1:
        weights[0] = weights[1:].sum()
    return weights


def _states(attribute: Attribute, names: Sequence[str], grouped_by: Sequence[str]) -> NDArray[np.intp]:
    """Each value's state. A part that names none is placed by price, so the net outlives its catalogue."""
    positions = {fold(name): position for position, name in enumerate(names)}
    labels = [
        " ".join(show(value.properties.get(name)) for name in grouped_by)
        if grouped_by and value.id != NONE_ID
        else value.id
        for value in attribute.values
    ]
    states = np.array([positions.get(fold(label), -1) for label in labels], np.intp)
    lost = np.flatnonzero(states < 0)
    if len(lost):
        prices = _prices(attribute)
        part_states = np.array([position for name, position in positions.items() if name != NONE_ID] or [0])
        placed = np.flatnonzero(np.isin(states, part_states))
        if len(placed):
            placed = placed[np.argsort(prices[placed], kind="stable")]
            midpoints = (prices[placed][1:] + prices[placed][:-1]) / 2
            states[lost] = states[placed[np.searchsorted(midpoints, prices[lost])]]
        else:
            cheaper = np.searchsorted(np.sort(prices[lost]), prices[lost])
            states[lost] = part_states[cheaper * len(part_states) // len(lost)]
    return states
