"""What the product check reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "no_build",
    "fits_no_build",
    "never_passes",
    "unknown_property",
    "never_fails",
    "missing_spec",
    "unused_default",
    "never_charged",
    "free_build",
    "missing_picture",
    "unpriced",
    "out_of_stock",
    "no_shop_id",
    "not_in_cart_link",
]

EXAMPLES = 20


@dataclass(frozen=True)
class Finding:
    kind: Kind
    severity: Literal["error", "warning"]
    message: str
    count: int
    examples: list[str]
    """The ids of the first few values or rules concerned."""


def finding(kind: Kind, message: str, ids: Sequence[str], is_error: bool = False) -> Finding:
    return Finding(kind, "error" if is_error else "warning", message, len(ids), list(ids[:EXAMPLES]))
