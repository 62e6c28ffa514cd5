"""Writes a changed net into `prior.toml`. Comments, ties to parts and unchanged rows stay as written."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product as combinations
from typing import Any

import numpy as np
import tomlkit

from pickwell.base.errors import InvalidInputError, NotFoundError, unknown
from pickwell.catalog.model import Product
from pickwell.genesis.network import Network, Node
from pickwell.genesis.prior_file import PRIOR_FILE, read_network, stated_network

ROW_KEYS = ("weights", "when", "learned")


def conditions(network: Network, node: Node) -> list[tuple[str, ...]]:
    """The parents' states for each of `node.rows`."""
    return list(combinations(*(network[parent].states for parent in node.parents)))


def rows_by_condition(network: Network) -> dict[str, dict[object, list[float]]]:
    """By node, under keys that are equal wherever two nets' rows mean the same."""
    return {
        node.id: {
            (node.states, tuple(network[parent].id for parent in node.parents), condition): row
            for condition, row in zip(conditions(network, node), node.rows.tolist(), strict=True)
        }
        for node in network
    }


def with_probabilities(product: Product, node_id: str, rows: Sequence[Sequence[float]]) -> Product:
    """The product with one node's rows replaced."""
    network = read_network(product)
    nodes = {node.id: node for node in network}
    if node_id not in nodes:
        raise unknown("node", "node", node_id, nodes, NotFoundError)
    node = nodes[node_id]
    if len(rows) != len(node.rows) or any(len(row) != len(node.states) for row in rows):
        raise InvalidInputError(
            f"{node_id} takes {len(node.rows)} rows of {len(node.states)} weights.", field="rows"
        )
    edited = replace(node, table=np.array(rows, np.float64).reshape(node.table.shape))
    return with_network(product, tuple(edited if other is node else other for other in network), {})


def with_network(product: Product, network: Network, ties: Mapping[str, Mapping[str, Any]]) -> Product:
    """The rows need not sum to one. `ties` has further keys for nodes that the product did not have."""
    before = rows_by_condition(read_network(product))
    after = rows_by_condition(network)
    document = tomlkit.parse(product.documents.get(PRIOR_FILE, ""))
    sections = document.setdefault("nodes", tomlkit.table(is_super_table=True))
    for gone in before.keys() - after.keys():
        del sections[gone]
    for node in network:
        if node.id not in before:
            sections[node.id] = dict(ties.get(node.id, {}))
        section, old, new = sections[node.id], before.get(node.id, {}), after[node.id]
        if old.keys() != new.keys():
            old = {}
            for key in ("given", *ROW_KEYS):
                section.pop(key, None)
            section["states"] = list(node.states)
            if node.parents:
                section["given"] = [network[parent].id for parent in node.parents]
        changed = {
            ", ".join(condition): row
            for condition, (key, row) in zip(conditions(network, node), new.items(), strict=True)
            if not (
                key in old and sum(row) > 0 and np.allclose(np.multiply(old[key], sum(row)), row, 1e-9, 0)
            )
        }
        if changed and not node.parents:
            section["weights"] = changed[""]
            section.pop("learned", None)
        elif changed:
            # A later line overrides an earlier one, so the changed rows go last.
            lines = section.pop("when", tomlkit.table()).unwrap()
            kept = {} if len(changed) == len(new) else {k: v for k, v in lines.items() if k not in changed}
            section["when"] = kept | changed
            learned = section.pop("learned", {})
            if isinstance(learned, Mapping) and (
                left := {k: learned[k] for k in learned if k not in changed}
            ):
                section["learned"] = left
    return with_prior(product, tomlkit.dumps(document))


def with_learned(product: Product, network: Network) -> Product:
    """`network` is the stated net with other rows. They stand apart, for the next update to replace."""
    document = tomlkit.parse(product.documents[PRIOR_FILE])
    sections = document.setdefault("nodes", {})
    for stated, node in zip(stated_network(product), network, strict=True):
        rows = zip(conditions(network, node), stated.rows, node.rows, strict=True)
        moved = {
            ", ".join(given): new.round(4).tolist() for given, old, new in rows if not np.allclose(old, new)
        }
        sections[node.id].pop("learned", None)
        if moved:
            sections[node.id]["learned"] = moved if node.parents else moved[""]
    return with_prior(product, tomlkit.dumps(document))


def with_rows_from(product: Product, other: Product, node_id: str) -> Product | None:
    """With one node's probabilities as `other` has them. `None` if it has other states or parents there."""
    shapes = [
        [(node.states, conditions(network, node)) for node in network if node.id == node_id]
        for network in map(read_network, (product, other))
    ]
    if not shapes[0] or shapes[0] != shapes[1]:
        return None
    document = tomlkit.parse(product.documents[PRIOR_FILE])
    section = document.setdefault("nodes", {})[node_id]
    source = tomllib.loads(other.documents[PRIOR_FILE])["nodes"][node_id]
    for key in ROW_KEYS:
        if section.get(key) != source.get(key):
            section.pop(key, None)
            section.update({key: source[key]} if key in source else {})
    return with_prior(product, tomlkit.dumps(document))


def with_prior(product: Product, text: str) -> Product:
    edited = replace(product, documents={**product.documents, PRIOR_FILE: text})
    read_network(edited)
    return edited
