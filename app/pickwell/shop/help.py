"""The help of every live product, indexed once per version."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait

from pickwell.base.context import Context, Service
from pickwell.base.errors import NotFoundError, unknown
from pickwell.catalog.index import Choices
from pickwell.help.library import Library
from pickwell.help.replies import HelpDocument, article_document, sheet_document
from pickwell.help.text_index import warm_up
from pickwell.shop.products.live import LiveProduct
from pickwell.shop.products.service import TOPIC, Products


class Help(Service):
    _products: Products

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._newest: dict[str, tuple[int, Future[Library]]] = {}
        self._lock = threading.Lock()
        self._indexers = ThreadPoolExecutor(thread_name_prefix="help")

    def start(self) -> None:
        warm_up()
        for live in self._products.all():
            # One at a time, as threads that vie for the GIL take longer. A fault is for requests to report.
            wait([self.library(live)])
        self.context.changes.subscribe(TOPIC, self._changed)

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

    def _changed(self, topic: str) -> None:
        if live := self._products.find(topic.removeprefix(TOPIC)):
            self.library(live)


def _failed(library: Future[Library]) -> bool:
    return library.done() and library.exception() is not None


def _index(live: LiveProduct, earlier: Future[Library] | None) -> Library:
    if earlier is None or earlier.exception() is not None:
        return Library(live.product, live.configurator.rulebook)
    return earlier.result().revised(live.product, live.configurator.rulebook)


def document(library: Library, live: LiveProduct, id_: str, choices: Choices) -> HelpDocument:
    """An article, `part:ATTRIBUTE:SKU` or `attribute:ATTRIBUTE`."""
    if id_ in library.article_rows:
        return article_document(library, library.article_rows[id_], choices)
    kind, _, subject = id_.partition(":")
    attribute_id, _, sku = subject.partition(":")
    if (position := live.index.attribute_positions.get(attribute_id)) is not None:
        places = live.index.value_positions[position]
        if kind == "attribute" and not sku:
            return sheet_document(library, live.product, position, None, choices)
        if kind == "part" and sku in places:
            return sheet_document(library, live.product, position, places[sku], choices)
        if kind == "part":
            raise unknown(f"{attribute_id} part", "id", sku, places, NotFoundError)
    raise unknown("help article", "id", id_, library.article_rows, NotFoundError)
