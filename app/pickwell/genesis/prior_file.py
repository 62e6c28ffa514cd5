"""Reads `prior.toml`, a product's belief net. docs/genesis.md has the format."""

import math
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
from msgspec import field, structs
from numpy.typing import NDArray

from pickwell.base import limits
from pickwell.base.arrays import Mask
from pickwell.catalog.expression import references
from pickwell.catalog.facets import Facets
from pickwell.catalog.formats.definition import Key, Origin, Section, Text, convert, parse_toml
from pickwell.catalog.lowering import source_of
from pickwell.catalog.model import NONE_ID, Product
from pickwell.catalog.parser import Parser
from pickwell.catalog.properties import AMOUNT
from pickwell.catalog.terms import RuleError
from pickwell.catalog.wording import did_you_mean, quoted
from pickwell.core.text.tokens import fold
from pickwell.genesis.inference import eliminate
from pickwell.genesis.network import Floats, Network, Node
from pickwell.genesis.prior import Grouping, Prior, prior_for

PRIOR_FILE = "prior.toml"
ANY_STATE = "*"
MOST_TIED_NODES = 24
"""numpy allows an array only so many axes."""
MOST_OVERRIDES = 100


class NodeSection(Section):
    states: list[Text]
    by: Text = ""
    starts: list[float] = field(default_factory=list, name="from")
    prefer: str = ""
    counts: list[float] = []  # noqa: RUF012
    given: list[Text] = []  # noqa: RUF012  msgspec copies empty defaults.
    weights: list[float] | None = None
    when: dict[str, list[float]] = {}  # noqa: RUF012
    learned: dict[str, list[float]] | list[float] | None = None
    """What orders made of `when`, or of `weights` for a node without parents."""


def read_network(product: Product) -> Network:
    """The net alone. It raises what `read_prior` would, without the work of placing every part."""
    return _read(Facets(product))[0]


def stated_network(product: Product) -> Network:
    """The net as its owner believes it, without what was learned from orders."""
    origin = Origin(PRIOR_FILE, product.documents.get(PRIOR_FILE, ""))
    sections = {id_: structs.replace(own, learned=None) for id_, own in _read_sections(origin).items()}
    return _network(sections, origin)


def read_prior(product: Product, possible: Sequence[Mask] | None = None) -> Prior:
    """Without the file, the net is empty: cheap values are preferred, and all else is uniform."""
    facets = Facets(product)
    return prior_for(facets, *_read(facets), possible)


def _read(facets: Facets) -> tuple[Network, dict[str, Grouping]]:
    product = facets.product
    origin = Origin(PRIOR_FILE, product.documents.get(PRIOR_FILE, ""))
    sections = _read_sections(origin)
    _check_structure(sections, origin)
    _check_kinds(facets, sections, origin)
    _check_answers(product, sections, origin)
    parser = Parser(product)
    groupings = {id_: _grouping(id_, section, parser, origin) for id_, section in sections.items()}
    return _network(sections, origin), groupings


def _read_sections(origin: Origin) -> dict[str, NodeSection]:
    document = parse_toml(origin)
    for key in document.keys() - {"nodes"}:
        raise origin.error([key], "the file holds only [nodes.NAME] sections.")
    bodies = convert(document.get("nodes", {}), dict[str, object], ["nodes"], origin)
    if len(bodies) > limits.ATTRIBUTES:
        raise origin.error(["nodes"], f"there are at most {limits.ATTRIBUTES:,} nodes.")
    return {id_: convert(body, NodeSection, ["nodes", id_], origin) for id_, body in bodies.items()}


def _check_structure(sections: Mapping[str, NodeSection], origin: Origin) -> None:
    for id_, section in sections.items():
        if not section.states or len(set(map(fold, section.states))) < len(section.states):
            raise origin.error(["nodes", id_, "states"], "list one state or more, each once.")
        if len(set(section.given)) < len(section.given):
            raise origin.error(["nodes", id_, "given"], "a node is listed twice.")
        for parent in section.given:
            if parent not in sections:
                cause = f"there is no node {quoted(parent)}.{did_you_mean(parent, sections)}"
                raise origin.error(["nodes", id_, "given"], cause)
    try:
        TopologicalSorter({id_: section.given for id_, section in sections.items()}).prepare()
    except CycleError as error:
        circle = error.args[1]
        cause = f"these nodes depend on each other in a circle: {' > '.join(circle)}."
        raise origin.error(["nodes", circle[0], "given"], cause) from error


def _check_kinds(facets: Facets, sections: Mapping[str, NodeSection], origin: Origin) -> None:
    for attribute in facets.written.attributes:
        if (section := sections.get(id_ := attribute.id)) is None:
            continue
        key, own, counts = ["nodes", id_], facets.of[id_], section.counts
        if not own:
            raise origin.error(key, "profiles hold no text, so a text has no node.")
        if attribute.number and not section.starts:
            raise origin.error(key, "add 'from': the number at which each state begins.")
        if own[0] in facets.bundles:
            if counts and not (min(counts) >= 0 and 0 < sum(counts) < math.inf):
                raise origin.error([*key, "counts"], "weights are numbers from 0 up, and one is above 0.")
        elif attribute.quantity and not attribute.starts_with_none:
            box = facets.product.attributes[own[0]].id
            raise origin.error(key, f'each value has a node of its own, as in [nodes."{box}"].')


def _check_answers(product: Product, sections: Mapping[str, NodeSection], origin: Origin) -> None:
    """Parts come and go, but a requirement's answers are written beside the net and must match it."""
    for attribute in product.attributes:
        section = sections.get(attribute.id)
        if section and not section.by and attribute.category is None and not source_of(attribute).number:
            states = set(map(fold, section.states))
            for value in attribute.values:
                if fold(value.id) not in states:
                    raise origin.error(["nodes", attribute.id, "states"], f"{quoted(value.id)} is missing.")


def _grouping(id_: str, section: NodeSection, parser: Parser, origin: Origin) -> Grouping:
    by = tuple(name.strip() for name in section.by.split(",")) if section.by else ()
    if id_ in parser.properties.written and parser.properties.written[id_].number:
        by = (AMOUNT,)
    if starts := section.starts:
        bands = sum(fold(state) != NONE_ID for state in section.states)
        if len(by) != 1:
            raise origin.error(["nodes", id_, "from"], "name one figure in 'by', such as price.")
        if len(starts) != bands or not all(low < high for low, high in pairwise(starts)):
            raise origin.error(
                ["nodes", id_, "from"], f"give {bands} rising numbers, one for each state but none."
            )
    prefer = None
    # A template's net also has nodes for parts that this shop does not sell.
    if section.prefer and id_ in parser.properties.attributes:
        try:
            prefer = parser.rule(section.prefer)
        except RuleError as error:
            raise origin.error(["nodes", id_, "prefer"], str(error)) from error
        if any(reference.attribute != id_ for reference in references(prefer)):
            raise origin.error(["nodes", id_, "prefer"], f"the condition may read {id_} only.")
    return Grouping(by, tuple(starts), prefer, tuple(section.counts))


def _network(sections: Mapping[str, NodeSection], origin: Origin) -> Network:
    too_dense = origin.error(["nodes"], f"the net needs more than {limits.PRIOR_CELLS:,} probabilities.")
    positions = {id_: position for position, id_ in enumerate(sections)}
    nodes, cells = [], 0
    for id_, section in sections.items():
        parents = [sections[parent].states for parent in section.given]
        cells += math.prod(map(len, parents)) * len(section.states)
        if cells > limits.PRIOR_CELLS or len(parents) > MOST_TIED_NODES:
            raise too_dense
        table = _table(section, parents, ["nodes", id_], origin)
        nodes.append(
            Node(id_, tuple(section.states), tuple(map(positions.__getitem__, section.given)), table)
        )
    buckets = eliminate(tuple(nodes))
    if sum(b.cells for b in buckets) > limits.PRIOR_CELLS or any(
        len(b.rest) > MOST_TIED_NODES for b in buckets
    ):
        raise too_dense
    return tuple(nodes)


def _table(section: NodeSection, parents: Sequence[Sequence[str]], key: Key, origin: Origin) -> Floats:
    def row(weights: list[float], place: Key) -> Floats:
        if len(weights) != len(section.states):
            raise origin.error(place, f"there are {len(section.states)} states, but {len(weights)} weights.")
        total = sum(weights)
        if min(weights) < 0 or not 0 < total < math.inf:
            raise origin.error(place, "weights are numbers from 0 up, and at least one is above 0.")
        return np.array([weight / total for weight in weights])

    def matching(pattern: str, states: Mapping[str, int], place: Key) -> NDArray[np.intp]:
        if pattern.strip() == ANY_STATE:
            return np.arange(len(states))
        names = dict.fromkeys(name.strip() for name in pattern.split("|"))
        for name in names:
            if name not in states:
                raise origin.error(place, f"there is no state {quoted(name)}.{did_you_mean(name, states)}")
        return np.array([states[name] for name in names])

    numbered = [{state: position for position, state in enumerate(states)} for states in parents]
    written = 0
    table = np.full([*map(len, parents), len(section.states)], np.nan)
    if section.weights is not None:
        table[...] = row(section.weights, [*key, "weights"])
    lines = [([*key, "when", condition], condition, weights) for condition, weights in section.when.items()]
    if isinstance(section.learned, dict):
        lines += [
            ([*key, "learned", condition], condition, new) for condition, new in section.learned.items()
        ]
    for place, condition, weights in lines:
        patterns = condition.split(",")
        if len(patterns) != len(parents):
            raise origin.error(place, f"name a state for each of the {len(parents)} nodes in 'given'.")
        axes = [matching(pattern, states, place) for pattern, states in zip(patterns, numbered, strict=True)]
        written += math.prod(map(len, axes)) * len(section.states)
        if written > MOST_OVERRIDES * table.size + len(lines) * len(section.states):
            raise origin.error(place, f"the lines override each other more than {MOST_OVERRIDES} times over.")
        table[np.ix_(*axes)] = row(weights, place)
    if isinstance(section.learned, list):
        table[...] = row(section.learned, [*key, "learned"])
    for *missing, _ in np.argwhere(np.isnan(table))[:1].tolist():
        condition = ", ".join(states[state] for states, state in zip(parents, missing, strict=True))
        raise origin.error(
            key, f"add 'weights', or a line when.\"{condition}\"." if parents else "add 'weights'."
        )
    return table
