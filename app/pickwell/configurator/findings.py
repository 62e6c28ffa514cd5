"""What the product check reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pickwell.catalog.model import Rule, Value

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
    details: list[str]
    """The same, in words."""


def finding(
    kind: Kind, message: str, subjects: Sequence[str | Value | Rule], is_error: bool = False
) -> Finding:
    """A subject is given by its id alone where the message has named it."""
    shown = subjects[:EXAMPLES]
    ids = [subject if isinstance(subject, str) else subject.id for subject in shown]
    names = [_name(subject) for subject in shown if not isinstance(subject, str)]
    if names and len(subjects) > EXAMPLES:
        names.append(f"and {len(subjects) - EXAMPLES:,} more")
    return Finding(kind, "error" if is_error else "warning", message, len(subjects), ids, names)


def _name(subject: Value | Rule) -> str:
    return subject.id if subject.label == subject.id else f"{subject.label} ({subject.id})".lstrip()
