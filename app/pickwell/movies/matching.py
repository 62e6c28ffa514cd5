"""Finds the films of another list, a new catalogue or a user's export, among those that are known."""

from collections.abc import Sequence
from dataclasses import dataclass

from pickwell.base.errors import SHOWN_CHARACTERS
from pickwell.movies.films import Film
from pickwell.movies.readers.exports import Entry, Export
from pickwell.movies.snapshot import Snapshot
from pickwell.movies.titles import Titles, title_key

SAME_NUMBERING = 0.5


def predecessors(new: Sequence[Film], old: Sequence[Film], listed: int) -> list[int | None]:
    """For each new film, a position in `old`, whose first `listed` films are the current catalogue.

    Ids count only if the catalogues number their films alike: MovieLens 100K and 1M do not.
    """
    by_id = {film.id: position for position, film in enumerate(old[:listed])}
    shared = [(film, old[by_id[film.id]]) for film in new if film.id in by_id]
    agreeing = sum(a.name == b.name or title_key(a.name) == title_key(b.name) for a, b in shared)
    found = [by_id.get(film.id) if agreeing > SAME_NUMBERING * len(shared) else None for film in new]
    left = sorted(set(range(len(old))) - set(found))
    titles, taken = Titles.of([old[at] for at in left]), set[int]()
    for position, film in enumerate(new if left else ()):
        if found[position] is None:
            matches = [left[at] for at in titles.match(film.names, film.year, film.imdb_id)]
            free = [match for match in matches if match not in taken]
            same_id = [match for match in free if old[match].id == film.id]
            if same_id or len(free) == 1:
                found[position] = match = (same_id or free)[0]
                taken.add(match)
    return found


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
    unchanged: int
    """Films whose rating or viewing was here already."""
    unmatched: list[Unmatched]


def match_export(export: Export, snapshot: Snapshot) -> tuple[dict[int, Entry], list[Unmatched]]:
    """The entry for each film position: of several, the latest that has a rating."""
    matched: dict[int, Entry] = {}
    unmatched = []
    for entry in sorted(export.entries, key=lambda entry: (entry.rating is not None, entry.time)):
        # A series or a short may share its title and year with a feature, so only its IMDb id can match.
        titles = entry.titles if entry.is_film and not entry.is_short else ()
        found = snapshot.titles.match(titles, entry.year, entry.imdb_id)
        if len(found) == 1 and not entry.fault:
            matched[found[0]] = entry
        else:
            missing = "Not in the catalogue" if entry.is_film else "Not a film"
            if entry.is_short:
                missing = "A short, and its IMDb id is not in the catalogue"
            reason = entry.fault or ("Several films match" if found else missing)
            title = entry.titles[0][: 3 * SHOWN_CHARACTERS]
            unmatched.append(Unmatched(entry.line, title, entry.year, reason))
    return matched, sorted(unmatched, key=lambda entry: entry.line)
