"""The one search, behind every box and route that takes words."""

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.core.text.tokens import stems
from pickwell.movies.content import Content
from pickwell.movies.snapshot import Snapshot
from pickwell.movies.titles import mistaken_for

SHORTEST_MISTYPED_TERM = 5
"""Plots hold so many short words that nearly any four letters are one slip from some."""


def search(snapshot: Snapshot, text: str) -> tuple[Mask, Mask]:
    """The films whose title matches, and all that match in title, people, genres or plot.

    Slips of the keyboard are forgiven if nothing matches as it was typed.
    """
    titles, content = snapshot.titles, snapshot.model.content
    by_title = titles.typed(text)
    found = by_title | content.with_all_words(text)
    if found.any():
        return by_title, found
    by_title = titles.typed(text, forgiving=True)
    return by_title, by_title if by_title.any() else _with_words_like(content, text)


def _with_words_like(content: Content, text: str) -> Mask:
    vocabulary, wanted = content.tfidf.vocabulary, set(stems(text))
    found = np.full(len(content.years), bool(wanted))
    for term in wanted:
        meant = [term] if term in vocabulary else []
        if not meant and len(term) >= SHORTEST_MISTYPED_TERM:
            meant = mistaken_for(term, vocabulary.keys())
        films = content.postings[[vocabulary[word] for word in meant]].indices
        found &= np.bincount(films, minlength=len(found)) > 0
        if not found.any():
            break
    return found
