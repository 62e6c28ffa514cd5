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
    agreeing = sum(title_key(film.name) == title_key(earlier.name) for film, earlier in shared)
    found = [by_id.get(film.id) if agreeing > SAME_NUMBERING * len(shared) else None for film in new]
    taken, titles = set(found), Titles(old)
    for position, film in enumerate(new):
        if found[position] is None:
            free = [
                match for match in titles.match(film.names, film.year, film.imdb_id) if match not in taken
            ]
            same_id = [match for match in free if old[match].id == film.id]
            if same_id or len(free) == 1:
                found[position] = (same_id or free)[0]
                taken.add(found[position])
    return found
