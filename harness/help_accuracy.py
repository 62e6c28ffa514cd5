"""The model-labelled questions for the demo PC's help, and Pickwell's answers to them."""

import csv
from pathlib import Path

from pickwell.catalog.index import ProductIndex
from pickwell.help.answers import search


def questions(name):
    with (Path(__file__).parent / "help_lists" / f"questions_{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def pickwell_top_three(library):
    nothing = ProductIndex(library.product).encode({})
    return lambda question: [document.id for document in search(library, question, nothing, 3).documents]
