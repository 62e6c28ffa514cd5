"""What every reader returns."""

from dataclasses import dataclass

from pickwell.catalog.model import Product


@dataclass(frozen=True, slots=True)
class Imported:
    product: Product
    notes: tuple[str, ...] = ()
    """What the reader left out or assumed, in words, for the preview."""
