"""Finds films by title, however it is spelt."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.core.text.tokens import words
from pickwell.movies.films import Film
from pickwell.movies.ratings import Indices

SHORTEST_MISTYPED = 3
"""Beside other words, which narrow the search, it may be a letter shorter."""
_IGNORED_WORDS = frozenset({"the", "a", "an", "and"})
_NUMBER_WORDS = (
    "two three four five six seven eight nine ten eleven twelve thirteen",
    "ii iii iv v vi vii viii ix",
)
_NUMERALS = {word: str(number) for row in _NUMBER_WORDS for number, word in enumerate(row.split(), start=2)}
_BETWEEN_PARTS = re.compile(": | - ")


def _words(title: str) -> list[str]:
    found = words(title.replace("'", "").replace("’", ""))
    return [word for word in found if word not in _IGNORED_WORDS] or found


def _key(title_words: list[str]) -> str:
    return "".join([_NUMERALS.get(word, word) for word in title_words])


def title_key(title: str) -> str:
    """The same whatever the case, accents, punctuation, English articles and spelling of numbers."""
    return _key(_words(title)) or title.casefold()


def mistaken_for(word: str, known: Collection[str]) -> list[str]:
    """The known words that differ by one letter, or by two that have changed places."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    close = process.extract(word, known, scorer=OSA.distance, score_cutoff=1, limit=None)
    return [term for term, *_ in close]


@dataclass(frozen=True)
class _Index:
    terms: list[str]
    """Sorted."""
    starts: Indices
    positions: Indices

    @classmethod
    def of(cls, terms_by_film: Iterable[Iterable[str]]) -> Self:
        films = defaultdict(list)
        for position, own in enumerate(terms_by_film):
            for term in own:
                films[term].append(position)
        terms = sorted(films)
        found = [films[term] for term in terms]
        return cls(terms, np.cumsum([0, *map(len, found)]), np.fromiter(chain.from_iterable(found), np.int32))

    def equal(self, term: str) -> Indices:
        return self._between(term, term + "\0")

    def starting(self, prefix: str) -> Indices:
        return self._between(prefix, prefix + "\U0010ffff")

    def _between(self, low: str, high: str) -> Indices:
        first, last = bisect_left(self.terms, low), bisect_left(self.terms, high)
        return self.positions[self.starts[first] : self.starts[last]]


@dataclass(frozen=True)
class Titles:
    by_key: _Index
    by_part: _Index
    """`The Empire Strikes Back` is a part of `Star Wars: Episode V - The Empire Strikes Back`."""
    by_word: _Index
    by_imdb_id: _Index
    years: Indices
    """0 where unknown."""
    on_imdb: Mask

    @classmethod
    def of(cls, films: Sequence[Film]) -> Self:
        worded = (set(_words(" ".join(film.names))) for film in films)
        split = (map(_BETWEEN_PARTS.split, film.names) for film in films)
        return cls(
            _Index.of(set(map(title_key, film.names)) for film in films),
            _Index.of({title_key(part) for parts in names if parts[1:] for part in parts} for names in split),
            _Index.of(own | {_NUMERALS[word] for word in own if word in _NUMERALS} for own in worded),
            _Index.of([film.imdb_id] if film.imdb_id else [] for film in films),
            np.array([film.year or 0 for film in films], np.int32),
            np.array([bool(film.imdb_id) for film in films], bool),
        )

    def match(self, titles: Sequence[str], year: int | None, imdb_id: str = "") -> list[int]:
        """The films that this may be: none, one, or several if it is ambiguous."""
        if imdb_id and len(found := self.by_imdb_id.equal(imdb_id)):
            return [int(found[0])]
        keys = list(map(title_key, titles))

        def among(index: _Index) -> list[int]:
            positions = {at for key in keys for at in index.equal(key).tolist()}
            return sorted(at for at in positions if not (imdb_id and self.on_imdb[at]))

        if year is None:
            return among(self.by_key)
        # Sources differ by a year, between a festival and the general release.
        gaps = {at: abs((self.years[at] or year + 1) - year) for at in among(self.by_key)}
        closest = min([*gaps.values(), 1])
        whole = [at for at, gap in gaps.items() if gap == closest]
        return whole or [at for at in among(self.by_part) if self.years[at] == year]

    def typed(self, text: str, *, forgiving: bool = False) -> Mask:
        """Films with a title that starts like this, or in which each of these words starts a word.

        Beside other words, one may be the year. With `forgiving`, a word may have one letter wrong.
        """
        typed = _words(text)
        found = np.full(len(self.years), bool(typed))
        for word in dict.fromkeys(typed):
            fits = np.zeros_like(found)
            fits[self.by_word.starting(word)] = fits[self.by_word.equal(_NUMERALS.get(word, word))] = True
            if len(typed) > 1 and len(word) == 4 and word.isdecimal():
                fits |= self.years == int(word)
            if forgiving and len(word) >= SHORTEST_MISTYPED - (len(typed) > 1) and not word.isdecimal():
                for meant in mistaken_for(word, self.by_word.terms):
                    fits[self.by_word.equal(meant)] = True
                # Articles are not indexed, so a mistyped one is passed over if the other words match.
                if len(word) <= len("the") and mistaken_for(word, ("the", "and")):
                    fits |= self.typed(" ".join(other for other in typed if other != word))
            found &= fits
            if not found.any():
                break
        if typed:
            found[self.by_key.starting(_key(typed))] = True
        return found
