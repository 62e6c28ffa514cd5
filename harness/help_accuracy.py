"""The model-labelled questions, topic pairs and needs of `help_lists/`, and Pickwell's answers to them."""

import csv
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import pickwell
from pickwell.base.resources import resource_folder
from pickwell.catalog.index import ProductIndex
from pickwell.help.replies import search

CASES = Path(__file__).parents[1] / "tests" / "cases" / "products"
PRODUCTS = {
    "pc": resource_folder("seed") / "pc",
    "bike": resource_folder("seed") / "bike",
    "lamp": CASES / "lamp",
    "gift": CASES / "gift",
    "small-shop": CASES / "small-shop.xlsx",
}


def _rows(name):
    with (Path(__file__).parent / "help_lists" / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def questions(name):
    return _rows(f"questions_{name}")


def needs(name):
    return _rows(f"needs_{name}")


@cache
def engine(name):
    return pickwell.load(PRODUCTS[name])


def pickwell_top_three(library):
    nothing = ProductIndex(library.product).encode({})
    return lambda question: [document.id for document in search(library, question, nothing, 3).documents]


def true_pairs(product):
    """Each as (narrower, broader)."""
    rows = (row for row in _rows("broader") if row["product"] == product)
    return {(row["term"], broader) for row in rows for broader in row["broader"].split("|")}


def offered_pairs(library):
    """The same for the broader and the narrower topics that each term's own page offers."""
    nothing, pairs = ProductIndex(library.product).encode({}), []
    for term in library.dictionary.terms:
        results = search(library, term, nothing, 1)
        pairs += [(term, topic.term) for topic in results.spread_topics]
        pairs += [(topic.term, term) for topic in results.narrow_topics]
    return pairs


def is_exact(reply, row):
    """The right budget, the right attributes and no others, and only values that the patterns allow."""
    wanted = dict(wish.split("=") for wish in row["wishes"].split())
    found = reply.among | {
        attribute: list(value) if isinstance(value, dict) else [value]
        for attribute, value in reply.selections.items()
    }

    def allows(attribute, value):
        patterns = wanted[attribute].split("|")
        return value in patterns or (value != "none" and any(fnmatchcase(value, p) for p in patterns))

    return (
        reply.budget == (int(100 * Decimal(row["budget"])) if row["budget"] else None)
        and found.keys() == wanted.keys()
        and all(allows(attribute, value) for attribute, values in found.items() for value in values)
    )
