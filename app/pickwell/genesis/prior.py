"""What is believed about a product's shoppers before any has ordered (Paper III, section 4.1).

The net speaks of states, such as "a cheap card". This ties each state to the parts that a shop has.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pickwell.base.arrays import Mask
from pickwell.catalog.evaluator import Evaluator
from pickwell.catalog.expression import Expression
from pickwell.catalog.facets import Bundle, Facets
from pickwell.catalog.lowering import OPEN, source_of
from pickwell.catalog.model import NONE_ID, Attribute
from pickwell.catalog.rulebook import Rulebook, show
from pickwell.catalog.surcharges import Surcharges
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
DEFAULT_SHARE = 0.85
"""Of the shoppers, so many keep a default, where the net does not say."""
USUAL_TICKS, MOST_TICKED = 2.0, 0.3
"""The boxes of one attribute that a shopper ticks, and the share of shoppers who tick one."""
NEXT_COUNT, NEXT_OF_MANY = 0.2, 0.8
"""How likely each count is, against the one before: as for monitors, and for the disks of a server."""
ODD_NUMBER = 1e-9


@dataclass(frozen=True)
class Grouping:
    """How a node sorts its attribute's values into states."""

    by: tuple[str, ...] = ()
    """The properties whose values name the state. Without any, the value's id does."""
    starts: tuple[float, ...] = ()
    """For a figure: where each state but "none" begins. For the price, as a rank from 0 to 100."""
    prefer: Expression | None = None
    counts: tuple[float, ...] = ()
    """For a bundle: the weights of one unit, two, and so on."""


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
    """One for each facet."""
    counted: frozenset[int] = frozenset()
    """The bundles whose counts are stated."""


def prior_for(
    facets: Facets, network: Network, groupings: Mapping[str, Grouping], possible: Sequence[Mask] | None
) -> Prior:
    """`possible` tells which values some valid build has; without it, those in stock are taken to."""
    positions, listed = {node.id: position for position, node in enumerate(network)}, _at_full_prices(facets)
    nodes, ties, favours = list(network), [], _favours(facets, groupings)
    for position, (attribute, favour) in enumerate(zip(listed, favours, strict=False)):
        node, grouping = positions.get(attribute.id, NO_NODE), groupings.get(attribute.id, Grouping())
        on_offer = (
            np.array([v.in_stock for v in attribute.values]) if possible is None else possible[position]
        )
        weights = _habits(facets, position, attribute, node != NO_NODE) * favour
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
            if grouping.by and position not in facets.numbers:
                weights = _with_long_tails(weights, states, usual)
        ties.append(Tie(node, states, weights / np.bincount(states, weights)[states]))
    counted = set()
    for main, bundle in facets.bundles.items():
        if stated := groupings.get(bundle.source.id, Grouping()).counts:
            counted.add(main)
        # Artificial shoppers take one value of a bundle, so the further facets are "none".
        further = [np.eye(1, len(listed[f].values))[0] for f in sorted(bundle.kinds[1:] + bundle.amounts[1:])]
        for shares in (_count_shares(bundle, stated, facets.defaults[bundle.amounts[0]]), *further):
            ties.append(Tie(NO_NODE, np.zeros(len(shares), np.intp), shares))
    return Prior(tuple(nodes), tuple(ties), frozenset(counted))


def _at_full_prices(facets: Facets) -> list[Attribute]:
    """The facets, with each choice dearer by what it adds to the charges over the one that adds least."""
    listed = list(facets.product.attributes)
    if not facets.lowered.charges:
        return listed
    surcharges = Surcharges(facets, Rulebook(replace(facets.lowered, rules=())))
    for choice in (a for a in facets.written.attributes if a.kind == "choice" and not a.about_shopper):
        (facet,), codes = facets.of[choice.id], np.arange(len(choice.values))
        extras = surcharges.usual(facet, codes, np.ones_like(codes))
        values = (
            value if value.price is None or not extra else replace(value, price=value.price + round(extra))
            for value, extra in zip(choice.values, (extras - extras.min()).tolist(), strict=True)
        )
        listed[facet] = replace(choice, values=tuple(values))
    return listed


def _favours(facets: Facets, groupings: Mapping[str, Grouping]) -> list[Floats]:
    """By leading facet: 1 for a value that nothing speaks against, and less for the others."""
    listed, rules = facets.product.attributes[: facets.leading], facets.lowered.rules
    warnings = Rulebook(replace(facets.lowered, rules=tuple(r for r in rules if r.severity == "warning")))
    owners = {v: facet for facet in range(len(listed)) for v in facets.variables_of(facet).tolist()}
    favours = [np.ones(len(attribute.values)) for attribute in listed]
    for rule in warnings.rules:
        facet, *others = {owners.get(variable) for variable in rule.scope} or {None}
        if facet is not None and not others and rule.rule.severity == "warning":
            each = np.arange(len(favours[facet]))[:, None]
            if bundle := facets.bundles.get(facet):
                each = each - bundle.first_part
                each = bundle.placed(each, bundle.counts[0] * (each >= 0)).astype(np.int64)
            alone = dict(zip(facets.variables_of(facet).tolist(), each.T, strict=True))
            favours[facet][warnings.evaluator.grid(rule.expression, alone) == 0] = WARNED_WEIGHT
    evaluator = Evaluator(facets.product)
    for facet, attribute in enumerate(listed):
        if (prefer := groupings.get(attribute.id, Grouping()).prefer) is not None:
            is_preferred = evaluator.grid(prefer, {facet: np.arange(len(attribute.values))}) == 1
            favours[facet][~is_preferred & ~_is_none(attribute)] *= UNPREFERRED_WEIGHT
    return favours


def _habits(facets: Facets, facet: int, attribute: Attribute, has_node: bool) -> Floats:
    """How likely each value is, as far as prices, defaults and the kind of attribute tell."""
    source, weights, default = source_of(attribute), _cheap_preferred(attribute), facets.defaults[facet]
    if source.number:
        weights = np.where(facets.round_numbers(facet), 1, ODD_NUMBER)
    elif source.quantity:
        ticked = min(USUAL_TICKS / len(source.values), MOST_TICKED)
        weights = np.append(1 - ticked, ticked * NEXT_COUNT ** np.arange(len(weights) - 1).clip(max=20))
    elif attribute.about_shopper:
        # Such a default stands for "not said", and tells nothing of what shoppers need.
        return weights
    if (facet in facets.bundles and facets.bundles[facet].first_part) or (
        source.number and source.may_be_left_out
    ):
        weights[0] = weights[1:].sum()
    return weights if default == OPEN or has_node else _with_default(weights, default)


def _with_default(weights: Floats, default: int) -> Floats:
    others = np.arange(len(weights)) != default
    shares: Floats = np.where(
        others, (1 - DEFAULT_SHARE) * weights / (weights[others].sum() or 1), DEFAULT_SHARE
    )
    return shares


def _count_shares(bundle: Bundle, stated: Sequence[float], default: int) -> Floats:
    """By count, from 0, which is never drawn."""
    weights = np.zeros(bundle.source.most_of_one + 1)
    weights[1 : len(stated) + 1] = stated[: len(weights) - 1]
    if not weights.any():
        weights[bundle.counts] = (NEXT_OF_MANY if bundle.is_large else NEXT_COUNT) ** np.arange(
            len(bundle.counts)
        )
        weights = _with_default(weights, default) if default > 0 else weights
    shares: Floats = weights / weights.sum()
    return shares


def _is_none(attribute: Attribute) -> Mask:
    is_none = np.zeros(len(attribute.values), np.bool_)
    is_none[0] = attribute.starts_with_none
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
    if attribute.category is not None and attribute.starts_with_none and len(weights) > 1:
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
