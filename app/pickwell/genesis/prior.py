"""What is believed about a product's shoppers before any has ordered (Paper III, section 4.1).

The net speaks of states, such as "a cheap card". This ties each state to the parts that a shop has.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pickwell.base.arrays import Mask
from pickwell.catalog.expression import Expression
from pickwell.catalog.model import NONE_ID, Attribute, Product
from pickwell.catalog.rulebook import Rulebook, show
from pickwell.core.text.tokens import fold
from pickwell.genesis.network import Floats, Network, Node

States = NDArray[np.intp]

NO_NODE = -1
BY_PRICE = ("price",)
WARNED_WEIGHT = 0.05
"""Few shoppers take a part that draws a warning all by itself."""
UNPREFERRED_WEIGHT = 0.001
LONG_LIST = 20
BEST_SELLERS = 3
"""In a state with a long list of parts, so many take most of the sales."""


@dataclass(frozen=True)
class Grouping:
    """How a node sorts its attribute's values into states."""

    by: tuple[str, ...] = ()
    """The properties whose values name the state. Without any, the value's id does."""
    starts: tuple[float, ...] = ()
    """For a figure: where each state but "none" begins. For the price, as a rank from 0 to 100."""
    prefer: Expression | None = None


@dataclass(frozen=True, eq=False)
class Tie:
    """How an attribute's values hang on the net: P(value) = P(its state) x its share of that state."""

    node: int
    """`NO_NODE` if the net says nothing of the attribute; its values then all have state 0."""
    states: States
    shares: Floats


@dataclass(frozen=True, eq=False)
class Prior:
    network: Network
    """A node stands for the attribute of the same id, or else for a hidden trait of the shopper.

    After those come the stand-ins. An attribute that has no value for some state is tied to one: a child
    of its node, which turns each such state into the nearest that is on offer.
    """
    ties: tuple[Tie, ...]
    """One for each attribute."""


def prior_for(
    product: Product, network: Network, groupings: Mapping[str, Grouping], possible: Sequence[Mask] | None
) -> Prior:
    """`possible` tells which values some valid build has; without it, those in stock are taken to."""
    positions = {node.id: position for position, node in enumerate(network)}
    warnings = Rulebook(replace(product, rules=tuple(r for r in product.rules if r.severity == "warning")))
    nodes, ties = list(network), []
    for position, attribute in enumerate(product.attributes):
        node, grouping = positions.get(attribute.id, NO_NODE), groupings.get(attribute.id, Grouping())
        on_offer = (
            np.array([v.in_stock for v in attribute.values]) if possible is None else possible[position]
        )
        favour = _favour(warnings, position, grouping.prefer)
        weights = _cheap_preferred(attribute) * favour
        states = np.zeros(len(weights), np.intp)
        if node != NO_NODE:
            names, usual = network[node].states, _usual(attribute, on_offer, favour)
            states = _states(attribute, names, grouping, usual)
            # Answers that nothing leads to have no order, so none is nearer than another.
            if grouping.by or network[node].parents:
                nearest = _nearest_filled(names, states[usual])
                if (nearest != np.arange(len(names))).any():
                    nodes.append(
                        Node(f"{attribute.id} on offer", names, (node,), np.eye(len(names))[nearest])
                    )
                    node, states = len(nodes) - 1, nearest[states]
            if grouping.by:
                weights = _with_long_tails(weights, states, usual)
        ties.append(Tie(node, states, weights / np.bincount(states, weights)[states]))
    return Prior(tuple(nodes), tuple(ties))


def _favour(warnings: Rulebook, position: int, prefer: Expression | None) -> Floats:
    """1 for a value that nothing speaks against, and less for the others."""
    values = warnings.product.attributes[position].values
    each = {position: np.arange(len(values))}
    favour = np.ones(len(values))
    for rule in warnings.rules:
        if rule.scope == (position,):
            favour[warnings.evaluator.grid(rule.expression, each) == 0] = WARNED_WEIGHT
    if prefer is not None:
        is_preferred = (warnings.evaluator.grid(prefer, each) == 1) | _is_none(
            warnings.product.attributes[position]
        )
        favour[~is_preferred] *= UNPREFERRED_WEIGHT
    return favour


def _is_none(attribute: Attribute) -> Mask:
    is_none = np.zeros(len(attribute.values), np.bool_)
    is_none[0] = attribute.values[0].id == NONE_ID
    return is_none


def _usual(attribute: Attribute, on_offer: Mask, favour: Floats) -> Mask:
    """The values that give a state its meaning. A lone hard disk must not become "the middle drive"."""
    is_none = _is_none(attribute)
    usual = ~is_none
    for wanted in (on_offer, np.array([value.price is not None for value in attribute.values]), favour == 1):
        if (usual & wanted).any():
            usual = usual & wanted
    return usual | (is_none & on_offer)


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


def _with_long_tails(weights: Floats, states: States, usual: Mask) -> Floats:
    """Spread evenly over hundreds of cards, a state would lose to "no card" however likely it is."""
    weights = weights.copy()
    for state in np.flatnonzero(np.bincount(states) > LONG_LIST):
        members = np.flatnonzero(states == state)
        best_first = members[np.lexsort((-weights[members], ~usual[members]))]
        weights[best_first] /= 1 + (np.arange(len(members)) / BEST_SELLERS) ** 2
    return weights


def _states(attribute: Attribute, names: Sequence[str], grouping: Grouping, usual: Mask) -> States:
    """Each value's state. A part that names none is placed by price, so the net outlives its catalogue."""
    positions = {fold(name): position for position, name in enumerate(names)}
    part_states = np.array([position for name, position in positions.items() if name != NONE_ID] or [0])
    prices, is_none = _prices(attribute), _is_none(attribute)
    ranks = _price_ranks(prices, usual & ~is_none)
    if grouping.starts:
        specs = (value.properties.get(grouping.by[0]) for value in attribute.values)
        figures = np.array([spec if isinstance(spec, int | float) else None for spec in specs], np.float64)
        figures = ranks if grouping.by == BY_PRICE else figures
        bands = np.searchsorted(grouping.starts[1:], figures, "right")
        states = np.where(np.isnan(figures), -1, part_states[bands])
    elif grouping.by == BY_PRICE:
        states = np.full(len(prices), -1)
    else:
        labels = (
            " ".join(show(value.properties.get(name)) for name in grouping.by) or value.id
            for value in attribute.values
        )
        states = np.array([positions.get(fold(label), -1) for label in labels], np.intp)
    states[is_none] = positions.get(NONE_ID, part_states[0])
    lost, placed = states < 0, np.flatnonzero((states >= 0) & ~is_none)
    if len(placed):
        placed = placed[np.argsort(prices[placed], kind="stable")]
        midpoints = (prices[placed][1:] + prices[placed][:-1]) / 2
        states[lost] = states[placed[np.searchsorted(midpoints, prices[lost])]]
    else:
        ends = 100 * np.arange(1, len(part_states)) / len(part_states)
        states[lost] = part_states[np.searchsorted(ends, ranks[lost])]
    return states


def _price_ranks(prices: Floats, among: Mask) -> Floats:
    """From 0 for the cheapest of these to 100 for the dearest, however few they are."""
    cheaper = np.searchsorted(np.sort(prices[among]), prices)
    ranks: Floats = 100 * cheaper / cheaper[among].max(initial=1)
    return ranks


def _nearest_filled(names: Sequence[str], filled: States) -> States:
    """For each state, itself or else the nearest that has a value. A part stands in before "none" does."""
    filled = np.unique(filled)
    parts = [state for state in filled.tolist() if fold(names[state]) != NONE_ID] or filled.tolist() or [0]
    return np.array(
        [
            state if state in filled else min(parts, key=lambda other: abs(other - state))
            for state in range(len(names))
        ]
    )
