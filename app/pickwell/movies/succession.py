"""Which films of a new catalogue are films of an earlier one, so that users' opinions carry over."""

from collections.abc import Sequence

from pickwell.movies.films import Film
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
