"""What the admin is shown of a belief net: the parts behind its states, and what a new net would change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pickwell.catalog.diff import Change
from pickwell.catalog.model import Product
from pickwell.catalog.wording import counted, label_for
from pickwell.core.ranking import rank
from pickwell.genesis.editing import conditions, rows_by_condition
from pickwell.genesis.inference import Inference
from pickwell.genesis.network import Network
from pickwell.genesis.prior import NO_NODE, Prior
from pickwell.genesis.prior_file import read_network

SHOWN_PARTS = 4
SHOWN_SHIFTS = 8
NOTICEABLE = 0.005


@dataclass(frozen=True)
class Meaning:
    """What one state of a node stands for in this shop."""

    count: int
    labels: list[str]
    """The values that are drawn most often."""
    same_as: str | None
    """The state whose values are used, if this one has none on offer."""


def meanings(product: Product, prior: Prior) -> dict[str, list[Meaning]]:
    """`product` has the facets for attributes."""
    found = {}
    for attribute, tie in zip(product.attributes, prior.ties, strict=True):
        if tie.node != NO_NODE:
            node = prior.network[tie.node]
            used = range(len(node.states)) if node.id == attribute.id else node.rows.argmax(axis=1).tolist()
            found[attribute.id] = [
                Meaning(
                    int(np.count_nonzero(tie.states == other)),
                    [
                        attribute.values[v].label
                        for v in rank(tie.shares, SHOWN_PARTS, allowed=tie.states == other)
                    ],
                    None if other == state else node.states[other],
                )
                for state, other in enumerate(used)
            ]
    return found


def compare_nets(before: Product, after: Product) -> tuple[list[str], list[Change]]:
    """A summary, with the shares of all shoppers that move most, and each changed row."""
    old, new = read_network(before), read_network(after)
    labels = {node.id: label_for(node.id) for node in (*old, *new)} | {
        a.id: a.label for a in after.attributes
    }
    changes = list(_changes(old, new, labels))
    if not changes:
        return ["The beliefs stay as they are."], []
    was, now = _shares(old), _shares(new)
    gains = {key: now[key] - was[key] for key in now if key in was}
    shifts: dict[str, str] = {}
    for key in sorted(gains, key=gains.__getitem__, reverse=True):
        if gains[key] >= 2 * NOTICEABLE and len(shifts) < SHOWN_SHIFTS:
            figures = f"from {was[key]:.0%} to {now[key]:.0%} of shoppers"
            shifts.setdefault(key[0], f"{labels[key[0]]}: {key[1]} goes {figures}.")
    nodes = counted(len({change.id for change in changes}), "belief")
    return [f"{counted(len(changes), 'change')} to {nodes}.", *shifts.values()], changes


def edited_nodes(changes: Sequence[Change]) -> list[str]:
    """Those whose probabilities a rollback should keep."""
    return list(dict.fromkeys(change.id for change in changes if change.kind != "removed"))


def _shares(network: Network) -> dict[tuple[str, str], float]:
    return {
        (node.id, state): share
        for node, shares in zip(network, Inference(network).posteriors({}, 1), strict=True)
        for state, share in zip(node.states, shares[:, 0].tolist(), strict=True)
    }


def _changes(old: Network, new: Network, labels: dict[str, str]) -> Iterator[Change]:
    before, after = rows_by_condition(old), rows_by_condition(new)
    yield from (Change("removed", "document", id_, labels[id_]) for id_ in before if id_ not in after)
    for node in new:
        id_, label = node.id, labels[node.id]
        if id_ not in before:
            yield Change("added", "document", id_, label)
        elif before[id_].keys() != after[id_].keys():
            yield Change("changed", "document", id_, label, "its states, or what it depends on")
        else:
            for condition, (key, row) in zip(conditions(new, node), after[id_].items(), strict=True):
                if not np.allclose(was := before[id_][key], row, 0, 1e-9):
                    ifs = (
                        f"{labels[new[p].id]} is {state}"
                        for p, state in zip(node.parents, condition, strict=True)
                    )
                    where = f"if {' and '.join(ifs)}" if condition else "for all shoppers"
                    shift = np.abs(np.subtract(row, was))
                    moved = np.flatnonzero(shift >= min(NOTICEABLE, shift.max())).tolist()
                    yield Change(
                        "changed",
                        "document",
                        id_,
                        label,
                        where,
                        *(_row(node.states, r, moved) for r in (was, row)),
                    )


def _row(states: Sequence[str], shares: Sequence[float], shown: list[int]) -> str:
    return ", ".join(f"{states[state]} {round(100 * shares[state], 1):g}%" for state in shown)
