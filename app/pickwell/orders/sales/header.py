"""Which column of a sales file holds what."""

from collections.abc import Iterable
from dataclasses import dataclass

from pickwell.catalog.formats import offers
from pickwell.catalog.model import Product
from pickwell.tables.reader import Table
from pickwell.tables.text import name_key

NUMBER = (
    *("order number", "order no", "order nr", "order id", "order ref", "order reference", "order"),
    *("invoice number", "invoice no", "invoice", "bestellnummer", "bestellnr", "auftragsnummer"),
)
# On a row per order these may be a row counter, which repeats between files, or the customer's name.
LINE_NUMBER = (*NUMBER, "number", "id", "name")
DATE = (
    *("order date", "date", "placed at", "created at", "ordered at", "ordered on", "ordered", "order time"),
    *("date created", "created", "sale date", "sold at", "invoice date", "timestamp", "day", "datum"),
    "bestelldatum",
)
STATUS = ("order status", "status", "financial status")
_VAGUE = ("reference", "référence", "ref", "code", "part", "value", "article", "item")
PLAIN_SKU = (
    "lineitem sku",
    "item sku",
    "product sku",
    *(n for n in offers.SKU if n not in (*_VAGUE, *LINE_NUMBER)),
)
SKU = (*PLAIN_SKU, *_VAGUE)
QUANTITY = ("quantity", "qty", "lineitem quantity", "item quantity", "units", "menge", "anzahl")
ATTRIBUTE = ("attribute", "category")

NOT_SOLD = frozenset(
    {
        "cancelled",
        "canceled",
        "refunded",
        "voided",
        "failed",
        "pending",
        "pending payment",
        "draft",
        "storniert",
    }
)


@dataclass(frozen=True, slots=True)
class Header:
    """Positions of columns; `None` for one that the file lacks."""

    number: int | None
    date: int | None
    status: int | None
    attributes: dict[int, int]
    """The column of each attribute, by its position in the product. Empty for order lines."""
    sku: int | None = None
    quantity: int | None = None
    attribute: int | None = None

    def unused(self, table: Table) -> list[str]:
        used = {self.number, self.date, self.status, self.sku, self.quantity, self.attribute}
        used.update(self.attributes.values())
        return [name for position, name in enumerate(table.header) if name and position not in used]


def known_names(product: Product) -> list[str]:
    own = [name for attribute in product.attributes for name in (attribute.id, attribute.label)]
    return [*own, *NUMBER, *DATE, *STATUS, *SKU, *QUANTITY, *ATTRIBUTE]


def read_header(product: Product, table: Table) -> Header:
    attributes = _attribute_columns(product, table)
    taken = set(attributes.values())

    def find(names: Iterable[str]) -> int | None:
        return next((at for at in map(table.find, names) if at is not None and at not in taken), None)

    # Order lines may have a column named like an attribute, such as "Service" or "Delivery", and a row per
    # order may have a "Reference" or the finished product's SKU.
    part_columns = sum(product.attributes[at].category is not None for at in attributes)
    could_be_lines = not attributes or (
        part_columns < 2 and len(attributes) < 4 and find(PLAIN_SKU) is not None
    )
    if could_be_lines and (sku := find(SKU)) is not None:
        number = find(LINE_NUMBER)
        number = table.require(*NUMBER) if number is None else number
        return Header(number, find(DATE), find(STATUS), {}, sku, find(QUANTITY), find(ATTRIBUTE))
    if not attributes:
        examples = ", ".join(attribute.id for attribute in product.attributes[:4])
        raise table.error(
            f"no column is named after an attribute of this product ({examples}, ...), and there is no "
            f"column 'sku' for order lines. The header has: {', '.join(table.header)[:200]}.",
            table.header_line,
        )
    return Header(find(NUMBER), find(DATE), find(STATUS), attributes)


def _attribute_columns(product: Product, table: Table) -> dict[int, int]:
    """By id where a column has it, else by label."""
    present = set(map(name_key, table.header))
    ids = [(position, attribute.id) for position, attribute in enumerate(product.attributes)]
    labels = [(position, attribute.label) for position, attribute in enumerate(product.attributes)]
    exact_first = sorted(ids, key=lambda named: named[1] not in table.header)
    columns: dict[int, int] = {}
    for position, name in (*exact_first, *labels):
        if position not in columns and name_key(name) in present:
            column = table.find(name)
            if column is not None and column not in columns.values():
                columns[position] = column
    return columns
