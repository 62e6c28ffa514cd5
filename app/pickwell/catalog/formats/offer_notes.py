"""What the readers of offers share: the cell that says nothing, and notes on what they skipped or assumed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final

from pickwell.catalog.wording import counted, listing
from pickwell.tables.column import Column

UNSAID: Final = ...
"""For a cell that says nothing. `None` says something: a price on request, or stock that is not counted."""


class OfferNotes:
    def __init__(self, file: str, notes: list[str]) -> None:
        self._file, self._notes = file, notes
        self.names: Mapping[int, str] = {}
        """Of the parts, by line."""

    def say(self, what: str) -> None:
        # A dry run has met the same rows.
        if (note := f"{self._file}: {what}.") not in self._notes:
            self._notes.append(note)

    def at_places(self, what: str, places: Sequence[str]) -> None:
        if places:
            self.say(f"{what}: {listing(places)}")

    def at_rows(self, skus: Column, rows: Iterable[int], what: str) -> None:
        places = [
            f"{self.names[line]} ({sku}, line {line})" if line in self.names else f"{sku} (line {line})"
            for sku, line in ((skus.cells[row], skus.lines[row]) for row in rows)
        ]
        self.at_places(f"{counted(len(places), 'SKU')} {what}", places)
