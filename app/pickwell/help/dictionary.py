"""The controlled dictionary: the terms that tag articles, and the phrases that stand for them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, count
from typing import NamedTuple

from pickwell.core.text.tokens import stem, words

Phrase = tuple[str, ...]

STEP_SEPARATOR = ">"
"""Stands between the steps of a query, as in "memory > games", and so in no term."""


class Mention(NamedTuple):
    """The words from `start` up to `end` stand for a term."""

    term: int
    start: int
    end: int


def phrase_of(text: str) -> Phrase:
    """Stop words stay, since "turn on" and "build your own" need theirs."""
    return tuple(map(stem, words(text)))


class Dictionary:
    def __init__(self, synonyms: Mapping[str, Sequence[str]]) -> None:
        self.synonyms = synonyms
        self.terms = list(synonyms)
        spellings = [(term, text) for term, name in enumerate(self.terms) for text in synonyms[name]]
        # Names come last, so that each stands for its own term.
        spellings += enumerate(self.terms)
        self._meanings = {phrase: term for term, text in spellings if (phrase := phrase_of(text))}
        self._by_name = {name: self._meanings.get(phrase_of(name)) for name in self.terms}
        self._names = [" ".join(words(name)) for name in self.terms]
        self._openers = {form for name in self._names for form in (name.partition(" ")[0], f"{name}s")}
        self.name_words = {word for name in self._names for word in f"{name} {name}s".split()}
        self._longest: dict[str, int] = {}
        for phrase in self._meanings:
            self._longest[phrase[0]] = max(len(phrase), self._longest.get(phrase[0], 0))

    def meaning(self, text: str) -> int | None:
        """The term that the whole text stands for."""
        return self._by_name[text] if text in self._by_name else self._meanings.get(phrase_of(text))

    def mentions(self, stems: Phrase) -> Iterator[Mention]:
        """From left to right and longest first, so "video memory" is not also "memory"."""
        free = 0
        for start in compress(count(), map(self._longest.__contains__, stems)):
            if start >= free:
                for end in range(min(start + self._longest[stems[start]], len(stems)), start, -1):
                    if (term := self._meanings.get(stems[start:end])) is not None:
                        yield Mention(term, start, end)
                        free = end
                        break

    def namings(self, found: Sequence[str]) -> Iterator[Mention]:
        """Mentions by a term's own name or its plural. Synonyms and stems are too loose to link or tag by."""
        if self._openers.isdisjoint(found):
            return
        for mention in self.mentions(tuple(map(stem, found))):
            name = self._names[mention.term]
            if " ".join(found[mention.start : mention.end]) in (name, f"{name}s"):
                yield mention

    def terms_in(self, text: str) -> list[int]:
        return [mention.term for mention in self.mentions(phrase_of(text))]

    def named_in(self, text: str) -> list[int]:
        return [mention.term for mention in self.namings(words(text))]

    def subject_of(self, label: str) -> int | None:
        """The last term says what a thing is: a "processor cooler" is no processor."""
        return next(reversed(self.terms_in(label)), None)
