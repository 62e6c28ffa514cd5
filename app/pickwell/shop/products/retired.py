"""The names of values that a product no longer has, so that an old link can say what is gone."""

from itertools import islice

from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Product

REMEMBERED = 10_000

Retired = tuple[tuple[str, str, str], ...]
"""An attribute's id with a value's id and label, the most recently removed first."""


def retired_values(before: Product, retired_before: Retired, after: ProductIndex) -> Retired:
    offered = dict(zip(after.attribute_ids, after.value_positions, strict=True))
    known = ((attribute.id, v.id, v.label) for attribute in before.attributes for v in attribute.values)
    gone = (
        old for group in (known, retired_before) for old in group if old[1] not in offered.get(old[0], ())
    )
    return tuple(islice(gone, REMEMBERED))
