"""The rows of Shopify's and WooCommerce's exports, where a variant inherits from its product."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pickwell.catalog.formats.offer_notes import UNSAID, OfferNotes
from pickwell.tables.delimited import Row


def shop_rows(
    rows: Iterator[Row],
    at: Mapping[str, int],
    is_known: Callable[[str], bool] | None,
    pools: dict[int, Any],
    notes: OfferNotes,
) -> Iterator[Row]:
    """Without the rows of further pictures and of parents. `pools` is told the shared stock, by line."""
    firsts: dict[str, list[str]] = {}
    parents: dict[str, Row] = {}
    heirs, skipped = [], defaultdict(list)

    def cell(cells: list[str], role: str) -> str:
        return cells[at[role]] if role in at else ""

    def inherit(cells: list[str], role: str, inherited: str) -> None:
        if role in at:
            cells[at[role]] = inherited

    for line, cells in rows:
        sku = cell(cells, "sku")
        if handle := cell(cells, "handle"):
            shared = [cell(cells, role) for role in ("name", "published", "image")]
            title, status, cover = firsts.setdefault(handle, shared)
            options = [cell(cells, f"option{number}") for number in (1, 2, 3)]
            inherit(cells, "name", " ".join([title, *options]).replace(" Default Title", "").strip())
            inherit(cells, "published", status)
            # Further rows list further pictures of the product, whichever variant they hold.
            inherit(cells, "image", cell(cells, "variant_image") or cover)
        elif (named := cell(cells, "parent")) in parents and named and not cell(cells, "image"):
            inherit(cells, "image", cell(parents[named][1], "image"))
        is_parent = cell(cells, "type").lower().startswith(("variable", "grouped"))
        if is_parent:
            parents[sku] = parents[f"id:{cell(cells, 'id').removesuffix('.0')}"] = line, cells
        if is_parent and not (is_known and is_known(sku)):
            skipped["skipped as parents of other rows"].append(f"line {line}")
        elif cell(cells, "stock").lower() == "parent":
            heirs.append((line, cells))
        elif sku or cells.count("") == len(cells) - 1:
            yield line, cells
        elif cell(cells, "price") or cell(cells, "stock") or not handle or any(options):
            skipped["skipped for want of a SKU"].append(f"line {line}")
    for line, cells in heirs:
        if not cell(cells, "sku"):
            skipped["skipped for want of a SKU"].append(f"line {line}")
            continue
        if (named := cell(cells, "parent")) and named in parents:
            parent_line, parent = parents[named]
            pools[line] = pools[parent_line] = cell(parent, "sku") or named
            for role in ("stock", "backorders"):
                inherit(cells, role, cell(parent, role))
        else:
            pools[line] = UNSAID
            for role in ("stock", "backorders", "in_stock"):
                inherit(cells, role, "0" if role == "in_stock" and cell(cells, role) == "0" else "")
            skipped["their parent holds their stock, but is not in the list"].append(f"line {line}")
        yield line, cells
    for what, places in skipped.items():
        notes.at_places(what, places)
