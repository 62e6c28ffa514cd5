"""Changing a net's probabilities, as the admin pages do."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product as combinations

import numpy as np
import tomlkit

from pickwell.base.errors import InvalidInputError, NotFoundError, unknown
from pickwell.catalog.model import Product
from pickwell.genesis.network import Network, Node
from pickwell.genesis.prior_file import PRIOR_FILE, read_network


def conditions(network: Network, node: Node) -> list[tuple[str, ...]]:
    """The parents' states for each of `node.rows`."""
    return list(combinations(*(network[parent].states for parent in node.parents)))


def with_probabilities(product: Product, node_id: str, rows: Sequence[Sequence[float]]) -> Product:
    """The product with one node's rows replaced. Comments and unchanged rows stay as they were written."""
    network = read_network(product)
    nodes = {node.id: node for node in network}
    if node_id not in nodes:
        raise unknown("node", "node", node_id, nodes, NotFoundError)
    node = nodes[node_id]
    if len(rows) != len(node.rows) or any(len(row) != len(node.states) for row in rows):
        raise InvalidInputError(
            f"{node_id} takes {len(node.rows)} rows of {len(node.states)} weights.", field="rows"
        )
    document = tomlkit.parse(product.documents[PRIOR_FILE])
    section = document["nodes"][node_id]
    for condition, old, new in zip(conditions(network, node), node.rows, rows, strict=True):
        if sum(new) > 0 and np.allclose(old * sum(new), new, rtol=1e-9, atol=0):
            continue
        if not condition:
            section["weights"] = list(new)
            continue
        # A later line overrides an earlier one, so the changed row goes last.
        lines = section.pop("when", tomlkit.table()).unwrap()
        lines.pop(", ".join(condition), None)
        section["when"] = lines | {", ".join(condition): list(new)}
    edited = replace(product, documents={**product.documents, PRIOR_FILE: tomlkit.dumps(document)})
    read_network(edited)
    return edited
