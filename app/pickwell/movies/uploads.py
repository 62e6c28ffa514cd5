"""Finds the films of a Letterboxd or IMDb export in the catalogue."""

from dataclasses import dataclass

from pickwell.base.errors import SHOWN_CHARACTERS
from pickwell.movies.readers.exports import Entry, Export
from pickwell.movies.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Unmatched:
    line: int
    title: str
    year: int | None
    reason: str


@dataclass(frozen=True, slots=True)
class UploadReport:
    source: str
    rated: int
    kept: int
    """Films that the user has rated again since, and whose rating stands."""
    watched: int
    """Films that were logged without a rating."""
    unmatched: list[Unmatched]


def match_export(export: Export, snapshot: Snapshot) -> tuple[dict[int, Entry], list[Unmatched]]:
    """The entry for each film position: of several, the latest that has a rating."""
    matched: dict[int, Entry] = {}
    unmatched = []
    for entry in sorted(export.entries, key=lambda entry: (entry.rating is not None, entry.time)):
        # A series may share its title and year with a film, so only its IMDb id can match.
        found = snapshot.titles.match(entry.titles if entry.is_film else (), entry.year, entry.imdb_id)
        if len(found) == 1 and not entry.fault:
            matched[found[0]] = entry
        else:
            missing = "Not in the catalogue" if entry.is_film else "Not a film"
            reason = entry.fault or ("Several films match" if found else missing)
            title = entry.titles[0][: 3 * SHOWN_CHARACTERS]
            unmatched.append(Unmatched(entry.line, title, entry.year, reason))
    return matched, sorted(unmatched, key=lambda entry: entry.line)
