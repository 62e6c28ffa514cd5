"""The help of every live product, indexed once per version."""

import threading
from collections import defaultdict
from collections.abc import Mapping

from pickwell.catalog.service import LiveProduct, Products
from pickwell.context import Context, Service
from pickwell.errors import NotFoundError, unknown
from pickwell.help import answers
from pickwell.help.answers import HelpDocument, HelpResults
from pickwell.help.library import Library

EAGER_VALUES = 2_000
EAGER_DOCUMENTS = 200
"""A larger product is indexed when its help is first asked for, so that it does not slow the start."""


class Help(Service):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._products = context.get(Products)
        self._libraries: dict[str, tuple[int, Library]] = {}
        self._indexing: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def start(self) -> None:
        for live in map(self._products.get, self._products.names()):
            values = sum(len(attribute.values) for attribute in live.product.attributes)
            if values <= EAGER_VALUES and len(live.product.documents) <= EAGER_DOCUMENTS:
                self._library(live)

    def is_indexed(self, product: str) -> bool:
        """If not, the next call may take a second or more."""
        return self._indexed(self._products.get(product)) is not None

    def search(
        self, product: str, query: str, selections: Mapping[str, str], limit: int, offset: int = 0
    ) -> HelpResults:
        live = self._products.get(product)
        choices = live.index.encode(selections, "selected")
        return answers.search(self._library(live), query, choices, limit, offset)

    def document(self, product: str, id_: str) -> HelpDocument:
        """An article, `part:ATTRIBUTE:SKU` or `attribute:ATTRIBUTE`."""
        live = self._products.get(product)
        library = self._library(live)
        if id_ in library.article_rows:
            return answers.article_document(library, library.article_rows[id_])
        kind, _, subject = id_.partition(":")
        attribute_id, _, sku = subject.partition(":")
        if (position := live.index.attribute_positions.get(attribute_id)) is not None:
            attribute, places = live.product.attributes[position], live.index.value_positions[position]
            if kind == "attribute" and not sku:
                return answers.sheet_document(library, live.product, attribute, None)
            if kind == "part" and sku in places:
                return answers.sheet_document(library, live.product, attribute, attribute.values[places[sku]])
            if kind == "part":
                raise unknown(f"{attribute_id} part", "id", sku, places, NotFoundError)
        raise unknown("help article", "id", id_, library.article_rows, NotFoundError)

    def _indexed(self, live: LiveProduct) -> Library | None:
        version, library = self._libraries.get(live.name, (None, None))
        return library if version == live.version else None

    def _library(self, live: LiveProduct) -> Library:
        if (library := self._indexed(live)) is None:
            with self._indexing[live.name]:
                if (library := self._indexed(live)) is None:
                    library = Library(live.product)
                    self._libraries[live.name] = (live.version, library)
        return library
