"""Film titles, however they are spelt."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from pickwell.movies.films import Film
from pickwell.text.tokens import words

_ARTICLES = "The|A|An|La|Le|Les|L'|Il|El|Los|Las|Der|Die|Das|Det|De|Den|Un|Une|Una"
_ARTICLE_LAST = re.compile(rf"(.+), ({_ARTICLES})")
_YEAR_LAST = re.compile(r"\s?\((\d{4})(?:[-–]\d{0,4})?\)$")
_OTHER_TITLE_LAST = re.compile(r"(?<=\S) \((?:a\.k\.a\.? ?)?([^()]+)\)$")
_IGNORED_WORDS = frozenset({"the", "a", "an", "and"})


def split_year(title: str) -> tuple[str, int | None]:
    """Takes the year from a title such as `Heat (1995)`."""
    found = _YEAR_LAST.search(title)
    return (title[: found.start()].strip(), int(found[1])) if found and found.start() else (title, None)


def spellings(title: str) -> list[str]:
    """The title as people say it, then any others that MovieLens has put in brackets behind it."""
    others: list[str] = []
    while found := _OTHER_TITLE_LAST.search(title):
        title, others = title[: found.start()], [found[1], *others]
    return [_article_first(spelling) for spelling in (title, *others)]


def named(title: str, year: int | None) -> tuple[list[str], int | None]:
    """A film's names and year. A title that ends in its year is taken to be in MovieLens's style."""
    bare, year_in_title = split_year(title)
    return spellings(bare) if year_in_title else [_article_first(title)], year or year_in_title


def _article_first(title: str) -> str:
    found = _ARTICLE_LAST.fullmatch(title)
    return f"{found[2]} {found[1]}".replace("L' ", "L'") if found else title


def _words(title: str) -> list[str]:
    return words(title.replace("'", "").replace("’", ""))


def title_key(title: str) -> str:
    """The same whatever the case, accents, punctuation and English articles."""
    return "".join(word for word in _words(title) if word not in _IGNORED_WORDS) or title.casefold()


class Titles:
    """Finds films by title. Each index is built when it is first needed."""

    def __init__(self, films: Sequence[Film]) -> None:
        self._films = films

    def match(self, titles: Sequence[str], year: int | None, imdb_id: str = "") -> list[int]:
        """The films that this may be: none, one, or several if it is ambiguous."""
        if imdb_id in self._by_imdb_id:
            return [self._by_imdb_id[imdb_id]]
        found = sorted(
            {
                position
                for title in titles
                for position in self._by_key.get(title_key(title), ())
                if not (imdb_id and self._films[position].imdb_id)
            }
        )
        if year is None:
            return found
        # Sources differ by a year, between a festival and the general release.
        gaps = {position: abs((self._films[position].year or year + 1) - year) for position in found}
        closest = min([*gaps.values(), 1])
        return [position for position in found if gaps[position] == closest]

    def typed(self, text: str) -> set[int]:
        """Films with a title in which each of these words starts a word."""
        index = self._sorted_words
        found = [
            {
                position
                for _, position in index[bisect_left(index, (word,)) : bisect_left(index, (word + "\uffff",))]
            }
            for word in set(_words(text))
        ]
        return set.intersection(*found) if found else set()

    @cached_property
    def _by_imdb_id(self) -> dict[str, int]:
        return {film.imdb_id: position for position, film in enumerate(self._films) if film.imdb_id}

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, film in enumerate(self._films):
            for title in film.names:
                positions[title_key(title)].append(position)
        return dict(positions)

    @cached_property
    def _sorted_words(self) -> list[tuple[str, int]]:
        return sorted(
            (word, position)
            for position, film in enumerate(self._films)
            for word in _words(" ".join(film.names))
        )
