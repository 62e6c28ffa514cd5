"""What every reader returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pickwell.base.errors import FileError
from pickwell.catalog.model import Product
from pickwell.core.pictures import PictureFile


@dataclass(frozen=True, slots=True)
class ReadRow:
    line: int
    written: list[str]
    read: list[str] | None
    """`None` for a row that was skipped."""


@dataclass(frozen=True, slots=True)
class ReadSheet:
    """What became of a sheet, and of its first rows."""

    title: str
    category: str | None
    """`None` if it was left out."""
    lists_parts: bool = True
    headings: list[str] = field(default_factory=list)
    meanings: list[str] = field(default_factory=list)
    """What each of those columns was taken for."""
    private: list[str] = field(default_factory=list)
    """The headings of the other columns."""
    rows: list[ReadRow] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Imported:
    product: Product
    notes: tuple[str, ...] = ()
    """What the reader left out or assumed, in words, for the preview."""
    sheets: tuple[ReadSheet, ...] = ()
    categories: Mapping[str, str] = field(default_factory=dict)
    """The label of each category that a sheet can be assigned to."""
    pictures: tuple[PictureFile, ...] = ()
    """The files of the product's images, which a shop stores before it publishes the product."""
    is_export: bool = False
    """Whether it is a workbook that Pickwell wrote, with the stock of that moment."""


class UnassignedError(FileError):
    """The workbook can be read once the user says what its sheets hold."""

    sheets: tuple[ReadSheet, ...] = ()
    categories: Mapping[str, str] = {}
