"""Which column of a sales file holds what."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.formats import headings
from pickwell.catalog.formats.specs import with_units
from pickwell.catalog.model import Attribute, Product
from pickwell.tables.batches import Coded
from pickwell.tables.numbers import BLANKS
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key

NUMBER = (
    *("order number", "order no", "order nr", "order id", "order ref", "order reference", "order"),
    *(
        "invoice number",
        "invoice no",
        "invoice",
        "bestellnummer",
        "bestellnr",
        "bestellung",
        "auftragsnummer",
        "bestelnummer",
    ),
)
# On a row per order these may be a row counter, which repeats between files, or the customer's name.
LINE_NUMBER = (*NUMBER, "build", "number", "id", "name")
DATE = (
    *("order date", "date", "placed at", "created at", "ordered at", "ordered on", "ordered", "order time"),
    *("date created", "created", "sale date", "sold at", "invoice date", "timestamp", "day", "datum"),
    "bestelldatum",
)
STATUS = headings.names(
    "order status, status, financial status, payment status, bestellstatus, zahlungsstatus, bestelstatus, "
    "statut, état, estado, stato"
)
_VAGUE = ("reference", "référence", "ref", "code", "part", "value", "article", "item")
PLAIN_SKU = (
    "lineitem sku",
    "item sku",
    "product sku",
    *(n for n in headings.SKU if n not in (*_VAGUE, *LINE_NUMBER)),
)
SKU = (*PLAIN_SKU, *_VAGUE)
QUANTITY = (
    "quantity",
    "qty",
    "lineitem quantity",
    "item quantity",
    "quantity - refund",
    "units",
    "menge",
    "anzahl",
)
ATTRIBUTE = ("attribute", "category")

CANCELLED_AT = ("cancelled at", "canceled at")

SOLD = headings.names(
    "paid, fully paid, partially paid, partially refunded, authorized, authorised, captured, sold, "
    "confirmed, processing, completed, complete, done, closed, invoiced, fulfilled, shipped, "
    "partially shipped, dispatched, sent, delivered, collected, picked up, "
    "bezahlt, abgeschlossen, fertiggestellt, versendet, versandt, geliefert, in bearbeitung, "
    "betaald, afgerond, voltooid, verzonden, in behandeling, "
    "payé, payée, terminé, terminée, expédié, expédiée, livré, livrée, en cours, "
    "pagado, completado, procesando, enviado, pagato, completato, in lavorazione"
)
"""An unpaid order counts once a later export shows it as paid."""
UNDECIDED = ("open", "archived", "new", "unfulfilled")
"""These leave it to another column to say that the order was paid."""


@dataclass(frozen=True, slots=True)
class Header:
    """Positions of columns; `None` for one that the file lacks."""

    number: int | None
    date: int | None
    statuses: tuple[int, ...]
    cancelled_at: int | None
    attributes: dict[int, int]
    """The column of each attribute, by its position in the product. Empty for order lines."""
    sku: int | None = None
    quantity: int | None = None
    attribute: int | None = None

    @property
    def used(self) -> list[int]:
        named = (
            self.number,
            self.date,
            *self.statuses,
            self.cancelled_at,
            self.sku,
            self.quantity,
            self.attribute,
        )
        return sorted({position for position in (*named, *self.attributes.values()) if position is not None})

    def unused(self, table: Table) -> list[str]:
        return [name for name in table.without(self.used).header if name]

    def why_unsold(self, batch: Mapping[int, Coded]) -> NDArray[np.object_]:
        """For each row, the status that leaves its order out; empty if there is none."""
        count = len(next(iter(batch.values())).codes)
        reasons, undecided = np.full(count, "", object), np.full(count, "", object)
        is_sold = np.zeros(count, np.bool_)
        for column in (batch[position] for position in self.statuses):
            texts, meanings = column.map(str, object), column.map(_meaning, "U9")
            is_sold |= meanings == "sold"
            np.copyto(undecided, texts, where=meanings == "undecided")
            np.copyto(reasons, texts, where=meanings == "other")
        if self.statuses:
            np.copyto(reasons, undecided, where=~is_sold & (reasons == ""))
        if self.cancelled_at is not None:
            reasons[batch[self.cancelled_at].map(lambda cell: cell.casefold() not in BLANKS, np.bool_)] = (
                "cancelled"
            )
        return reasons


_MEANINGS = {"": "blank"} | dict.fromkeys(map(name_key, SOLD), "sold") | dict.fromkeys(UNDECIDED, "undecided")


def _meaning(status: str) -> str:
    """WooCommerce stores "completed" as wc-completed."""
    return _MEANINGS.get(name_key(status).removeprefix("wc"), "other")


def known_names(product: Product) -> list[str]:
    own = [name for attribute in product.attributes for name in (attribute.id, *_labels(attribute))]
    return [*own, *NUMBER, *DATE, *STATUS, *SKU, *QUANTITY, *ATTRIBUTE]


def _labels(attribute: Attribute) -> list[str]:
    """That of a number may go on with a unit: "Width (cm)"."""
    unit = attribute.number.unit if attribute.number else ""
    return [*with_units(attribute.label, unit), *with_units(attribute.id, unit)[1:]]


def could_be_lines(product: Product, table: Table) -> bool:
    """Order lines may have a column named like an attribute, such as "Service" or "Delivery"."""
    attributes = attribute_columns(product, table)
    return len(attributes) < 4 and sum(product.attributes[at].category is not None for at in attributes) < 2


def read_header(product: Product, table: Table) -> Header:
    attributes = attribute_columns(product, table)
    taken = set(attributes.values())

    def find(names: Iterable[str]) -> int | None:
        return next((at for at in map(table.find, names) if at is not None and at not in taken), None)

    statuses = tuple(at for name in STATUS if (at := find([name])) is not None)
    # A row per order may have a "Reference", or the finished product's SKU.
    is_lines = not attributes or (could_be_lines(product, table) and find(PLAIN_SKU) is not None)
    if is_lines and (sku := find(SKU)) is not None:
        # Shopify's exports number their orders under Name; Id is internal, and older ones lack it.
        number = find((*NUMBER, "name", *LINE_NUMBER) if find(["lineitem sku"]) == sku else LINE_NUMBER)
        number = table.require(*NUMBER) if number is None else number
        return Header(
            number, find(DATE), statuses, find(CANCELLED_AT), {}, sku, find(QUANTITY), find(ATTRIBUTE)
        )
    if not attributes:
        examples = ", ".join(attribute.id for attribute in product.attributes[:4])
        raise table.error(
            f"no column is named after an attribute of this product ({examples}, ...), and there is no "
            f"column 'sku' for order lines. The header has: {', '.join(table.header)[:200]}.",
            table.header_line,
        )
    return Header(find(NUMBER), find(DATE), statuses, find(CANCELLED_AT), attributes)


def attribute_columns(product: Product, table: Table) -> dict[int, int]:
    """By id where a column has it, else by label. What shoppers wrote is not read."""
    present = set(map(name_key, table.header))
    learned = [(at, attribute) for at, attribute in enumerate(product.attributes) if attribute.kind != "text"]
    ids, labels = [(at, a.id) for at, a in learned], [(at, name) for at, a in learned for name in _labels(a)]
    exact_first = sorted(ids, key=lambda named: named[1] not in table.header)
    columns: dict[int, int] = {}
    for position, name in (*exact_first, *labels):
        if position not in columns and name_key(name) in present:
            column = table.find(name)
            if column is not None and column not in columns.values():
                columns[position] = column
    return columns
