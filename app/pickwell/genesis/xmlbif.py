"""A product's belief net in XMLBIF, the format that pgmpy, Weka and pyAgrum share.

pgmpy takes seconds and hundreds of megabytes to load, so a server leaves this to a job.
"""

import json
import math
import re
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote
from xml.etree.ElementTree import ParseError

import msgspec
import numpy as np

from pickwell.base import limits
from pickwell.base.errors import FileError, InvalidInputError
from pickwell.catalog.model import Product
from pickwell.catalog.wording import did_you_mean, quoted
from pickwell.genesis.editing import with_network
from pickwell.genesis.network import Network, Node, to_pgmpy
from pickwell.genesis.prior_file import MOST_TIED_NODES, PRIOR_FILE, NodeSection, read_network
from pickwell.tables.text import read_text

if TYPE_CHECKING:
    from pgmpy.readwrite import XMLBIFReader

TIE_PROPERTY = "pickwell"
TIE_KEYS = ("by", "from", "prefer", "counts", "states")
FILE_BYTES = 50 * limits.PRIOR_CELLS
ROUNDING = 1e-4
"""Other programs keep few digits. A row that moved less than this was not edited."""


def write_xmlbif(product: Product) -> bytes:
    from pgmpy.readwrite import XMLBIFWriter

    if not (network := read_network(product)):
        raise InvalidInputError(f"{product.label} has no belief net.", field="product")
    model = to_pgmpy(tuple(replace(node, states=_plain_names(node.states)) for node in network))
    model.name = product.label
    for id_, section in tomllib.loads(product.documents[PRIOR_FILE])["nodes"].items():
        tie = {key: section[key] for key in TIE_KEYS if key in section}
        model.nodes[id_][TIE_PROPERTY] = quote(json.dumps(tie))
    return str(XMLBIFWriter(model)).encode()


def read_xmlbif(path: Path, product: Product) -> Product:
    """The product with the file's net. A node that it has already keeps its tie to the parts."""
    reader = _parse(path)
    present = read_network(product)
    ties = {id_: _tie(reader.variable_property[id_], id_, path.name) for id_ in reader.variables}
    known: dict[str, Sequence[str]] = {
        **{a.id: [value.id for value in a.values] for a in product.attributes if a.category is None},
        **{id_: tie["states"] for id_, tie in ties.items() if "states" in tie},
        **{node.id: node.states for node in present},
    }
    positions = {id_: position for position, id_ in enumerate(reader.variables)}
    network = tuple(_node(reader, id_, positions, known.get(id_, ()), path.name) for id_ in positions)
    if positions.keys().isdisjoint(attribute.id for attribute in product.attributes):
        raise FileError(path.name, f"no variable has the id of an attribute of {product.label}.")
    try:
        return with_network(product, _as_written(network, present), ties)
    except FileError as error:
        raise FileError(path.name, error.cause.removeprefix("nodes.")) from error


def _plain_names(states: Sequence[str]) -> tuple[str, ...]:
    """pgmpy writes only letters, digits and underscores."""
    names = [re.sub(r"[^A-Za-z0-9_]+", "_", state) for state in states]
    return tuple(names if len(set(names)) == len(names) else (f"{n}_{at}" for at, n in enumerate(names)))


def _parse(path: Path) -> "XMLBIFReader":
    text = read_text(path, path.name, FILE_BYTES)
    if "<!ENTITY" in text:
        raise FileError(path.name, "XML entities are not supported.")
    if not re.search(r"<BIF\b", text):
        raise FileError(path.name, "this is not an XMLBIF file. Save the net as XMLBIF, also called BIF XML.")

    from pgmpy.readwrite import XMLBIFReader

    try:
        # The text is decoded already, whatever its declaration says.
        reader = XMLBIFReader(string=re.sub(r"\A\s*<\?xml[^>]*>", "", text))
    except ParseError as error:
        raise FileError(path.name, "this is not well-formed XML.", error.position[0]) from error
    except KeyError as error:
        raise FileError(path.name, f"{quoted(error.args[0])} has a DEFINITION but no VARIABLE.") from error
    except (ValueError, ZeroDivisionError) as error:
        raise FileError(path.name, "a TABLE does not hold rows of one number for each OUTCOME.") from error
    except AttributeError as error:
        raise FileError(path.name, "a NETWORK, NAME, FOR or TABLE is missing or empty.") from error
    if not all(reader.variables) or len(set(reader.variables)) < len(reader.variables):
        raise FileError(path.name, "each VARIABLE needs a NAME of its own.")
    if len(reader.variables) > limits.ATTRIBUTES or (
        sum(table.size for table in reader.variable_CPD.values()) > limits.PRIOR_CELLS
    ):
        most = f"{limits.ATTRIBUTES:,} variables and {limits.PRIOR_CELLS:,} probabilities"
        raise FileError(path.name, f"a net has at most {most}.")
    return reader


def _tie(properties: Sequence[str | None], id_: str, file: str) -> dict[str, Any]:
    for name, _, text in ((line or "").partition("=") for line in properties):
        if name.strip() == TIE_PROPERTY:
            try:
                section = msgspec.to_builtins(msgspec.json.decode(unquote(text.strip()), type=NodeSection))
                return {key: section[key] for key in TIE_KEYS if section.get(key)}
            except msgspec.MsgspecError as error:
                raise FileError(file, f"{quoted(id_)}: the property {TIE_PROPERTY} is damaged.") from error
    return {}


def _node(
    reader: "XMLBIFReader", id_: str, positions: dict[str, int], known_states: Sequence[str], file: str
) -> Node:
    if id_ not in reader.variable_CPD:
        raise FileError(file, f"{quoted(id_)} has no DEFINITION with a TABLE.")
    parents = reader.variable_parents[id_]
    for parent in parents:
        if parent not in positions:
            hint = did_you_mean(parent or "", positions)
            raise FileError(file, f"{quoted(id_)} is given {quoted(parent)}, which is no variable.{hint}")
    shape = [len(reader.variable_states[member]) for member in (*parents, id_)]
    rows = reader.variable_CPD[id_].T
    if rows.size != math.prod(shape) or not rows.size or len(parents) > MOST_TIED_NODES:
        raise FileError(file, f"the TABLE of {quoted(id_)} has {rows.size} numbers, not {math.prod(shape)}.")
    spelt_out = dict(zip(_plain_names(known_states), known_states, strict=True))
    outcomes = [(outcome or "").strip() for outcome in reader.variable_states[id_]]
    states = tuple(spelt_out.get(outcome, outcome) for outcome in outcomes)
    if len(set(states)) < len(states):
        raise FileError(file, f"{quoted(id_)}: list its outcomes each once.")
    return Node(id_, states, tuple(map(positions.__getitem__, parents)), rows.reshape(shape))


def _as_written(network: Network, present: Network) -> Network:
    """Undoes what other programs change unasked: the order of states and parents, and the last digits."""
    earlier = {node.id: node for node in present}

    def order(now: Sequence[str], before: Sequence[str]) -> list[int]:
        return [now.index(name) for name in before] if sorted(now) == sorted(before) else [*range(len(now))]

    states = [order(node.states, earlier.get(node.id, node).states) for node in network]
    nodes = []
    for node, own in zip(network, states, strict=True):
        old = earlier.get(node.id)
        given = [present[parent].id for parent in old.parents] if old else []
        axes = order([network[parent].id for parent in node.parents], given)
        table = node.table[np.ix_(*(states[parent] for parent in node.parents), own)].transpose(
            *axes, len(axes)
        )
        if old and old.table.shape == table.shape:
            is_same = (np.abs(table - old.table) < ROUNDING).all(axis=-1, keepdims=True)
            table = np.where(is_same, old.table, table)
        parents = tuple(node.parents[axis] for axis in axes)
        nodes.append(Node(node.id, tuple(node.states[state] for state in own), parents, table))
    return tuple(nodes)
