"""Artificial profiles beside real orders, to show where a prior is wrong."""

from collections.abc import Mapping
from dataclasses import dataclass

from pickwell.catalog.model import Attribute, Product
from pickwell.shop.recommendations.service import ProfileCounts

SHOWN_VALUES = 6
FEW_ORDERS = 10


@dataclass(frozen=True)
class Shares:
    label: str
    artificial: float
    real: float


@dataclass(frozen=True)
class Distribution:
    attribute: str
    label: str
    orders: int
    """How many real orders give this attribute."""
    distance: float
    """Total variation: 0 where the two agree or one has no data, 1 where they share no value."""
    values: list[Shares]


def compare(product: Product, counts: Mapping[str, Mapping[str, ProfileCounts]]) -> list[Distribution]:
    """The attributes that differ most come first; a difference counts less while it rests on few orders."""
    found = [_distribution(attribute, counts.get(attribute.id, {})) for attribute in product.attributes]
    return sorted(
        (entry for entry in found if entry.values),
        key=lambda entry: -entry.distance * entry.orders / (entry.orders + FEW_ORDERS),
    )


def _distribution(attribute: Attribute, counts: Mapping[str, ProfileCounts]) -> Distribution:
    artificial = sum(count.artificial for count in counts.values())
    real = sum(count.real for count in counts.values())
    labels = {value.id: value.label for value in attribute.values}
    shares = [
        Shares(labels.get(id_, id_), count.artificial / (artificial or 1), count.real / (real or 1))
        for id_, count in counts.items()
        if count.artificial or count.real
    ]
    distance = sum(abs(share.artificial - share.real) for share in shares) / 2 if artificial and real else 0.0
    shares.sort(key=lambda share: -max(share.artificial, share.real))
    if len(shares) > SHOWN_VALUES:
        rest = shares[SHOWN_VALUES - 1 :]
        totals = sum(share.artificial for share in rest), sum(share.real for share in rest)
        shares[SHOWN_VALUES - 1 :] = [Shares(f"{len(rest):,} others", *totals)]
    return Distribution(attribute.id, attribute.label, real, distance, shares)
