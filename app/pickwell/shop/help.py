"""The help of every live product, indexed once per version."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor

from pickwell.base.context import Context, Service
from pickwell.base.errors import NotFoundError, unknown
from pickwell.help import answers
from pickwell.help.answers import HelpDocument
from pickwell.help.library import Library
from pickwell.help.postings import warm_up
from pickwell.shop.products.live import LiveProduct
from pickwell.shop.products.service import Products

EAGER_VALUES = 2_000
EAGER_DOCUMENTS = 200
"""A larger product is indexed when its help is first asked for, so that it does not slow the start."""


class Help(Service):
    _products: Products

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._newest: dict[str, tuple[int, Future[Library]]] = {}
        self._lock = threading.Lock()
        self._indexers = ThreadPoolExecutor(thread_name_prefix="help")

    def start(self) -> None:
        warm_up()
        for live in map(self._products.get, self._products.names()):
            values = sum(len(attribute.values) for attribute in live.product.attributes)
            if values <= EAGER_VALUES and len(live.product.documents) <= EAGER_DOCUMENTS:
                self.library(live).result()

    def stop(self) -> None:
        self._indexers.shutdown(wait=False, cancel_futures=True)

    def library(self, live: LiveProduct) -> Future[Library]:
        """A future, so that the requests which wait for a large index hold no thread."""
        with self._lock:
            version, newest = self._newest.get(live.name, (0, None))
            if newest is not None and version == live.version and not _failed(newest):
                return newest
            library = self._indexers.submit(_index, live, newest)
            if live.version >= version:
                self._newest[live.name] = (live.version, library)
            return library


def _failed(library: Future[Library]) -> bool:
    return library.done() and library.exception() is not None


def _index(live: LiveProduct, earlier: Future[Library] | None) -> Library:
    if earlier is None or earlier.exception() is not None:
        return Library(live.product)
    return earlier.result().revised(live.product)


def document(library: Library, live: LiveProduct, id_: str) -> HelpDocument:
    """An article, `part:ATTRIBUTE:SKU` or `attribute:ATTRIBUTE`."""
    if id_ in library.article_rows:
        return answers.article_document(library, library.article_rows[id_])
    kind, _, subject = id_.partition(":")
    attribute_id, _, sku = subject.partition(":")
    if (position := live.index.attribute_positions.get(attribute_id)) is not None:
        places = live.index.value_positions[position]
        if kind == "attribute" and not sku:
            return answers.sheet_document(library, live.product, position, None)
        if kind == "part" and sku in places:
            return answers.sheet_document(library, live.product, position, places[sku])
        if kind == "part":
            raise unknown(f"{attribute_id} part", "id", sku, places, NotFoundError)
    raise unknown("help article", "id", id_, library.article_rows, NotFoundError)
