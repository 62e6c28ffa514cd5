"""Standing keyword interests. A keyword is one or more words, all of which an article must have."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from pickwell.base.errors import InvalidInputError
from pickwell.core.text.tokens import fold
from pickwell.news.agents.library import Hashes, hashes_of
from pickwell.news.feeds.markup import one_line


def tidy_keywords(typed: Iterable[str]) -> list[str]:
    keywords: dict[str, str] = {}
    for keyword in filter(None, map(one_line, typed)):
        if not len(hashes_of("", keyword)):
            raise InvalidInputError(
                f"{keyword!r} has no word to look for: words like 'the' do not count.",
                field="keywords",
                value=keyword,
            )
        keywords.setdefault(fold(keyword), keyword)
    return list(keywords.values())


def matching(keywords: Sequence[str], articles: Sequence[Hashes]) -> dict[int, str]:
    """The first keyword that each article matches, by position, for those that match one."""
    if not articles:
        return {}
    words = np.concatenate(articles)
    wanted = [set(hashes_of("", keyword).tolist()) for keyword in keywords]
    places = np.flatnonzero(np.isin(words, list(set().union(*wanted))))
    owners = np.searchsorted(np.cumsum([len(each) for each in articles]), places, "right")
    having: dict[int, set[int]] = defaultdict(set)
    for word, owner in zip(words[places].tolist(), owners.tolist(), strict=True):
        having[word].add(owner)
    matches: dict[int, str] = {}
    for keyword, needed in zip(keywords, wanted, strict=True):
        for position in set.intersection(*(having[word] for word in needed)):
            matches.setdefault(position, keyword)
    return matches
