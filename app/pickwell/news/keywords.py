"""Standing keyword interests. A keyword is one or more words, all of which an article must have."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from pickwell.errors import InvalidInputError
from pickwell.news.agents.library import terms_of
from pickwell.news.feeds.markup import one_line
from pickwell.text.tokens import fold


def tidy_keywords(typed: Iterable[str]) -> list[str]:
    keywords: dict[str, str] = {}
    for keyword in filter(None, map(one_line, typed)):
        if not len(terms_of("", keyword)):
            raise InvalidInputError(
                f"{keyword!r} has no word to look for: numbers, letters and words like 'the' do not count.",
                field="keywords",
                value=keyword,
            )
        keywords.setdefault(fold(keyword), keyword)
    return list(keywords.values())


def matching(keywords: Sequence[str], vectors: csr_array) -> dict[int, str]:
    """The first keyword that each row matches, for those that match one."""
    terms = [np.unique(terms_of("", keyword)) for keyword in keywords]
    sizes = np.array([len(each) for each in terms])
    present = vectors[:, np.concatenate(terms)].toarray() > 0
    matches = np.logical_and.reduceat(present, np.cumsum(sizes) - sizes, axis=1)
    return {row: keywords[matches[row].argmax()] for row in np.flatnonzero(matches.any(axis=1)).tolist()}
