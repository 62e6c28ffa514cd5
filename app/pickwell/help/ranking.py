"""Which documents answer a query, best first."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pickwell.help.hierarchy import Mask, Rows
from pickwell.help.library import Library
from pickwell.help.query import FILLERS, Step, terms_of
from pickwell.help.text_index import Scores
from pickwell.text.tokens import STOP_WORDS, words

SELECTION_BOOST = 0.4
FEATURED_BOOST = 0.05
CLUSTER_BOOST = 0.15
CLOSE_SHARE = 0.35
"""An article outside the cluster is listed if it has this share of the best score."""
CLOSE_MATCHES = 10
LEADING_ARTICLES = 3
MENTIONED_PARTS = 3


def rank(library: Library, steps: list[Step], relevance: Scores) -> Rows:
    """Free text finds documents, and each step that is a topic keeps those of its cluster."""
    boost = 1 + SELECTION_BOOST * relevance
    if not steps:
        return _front_page(library, boost)
    free_text = [step for step in steps if not step.is_topic]
    cluster = library.hierarchy.cluster(terms_of([step for step in steps if step.is_topic]))
    rows = _search(library, free_text, boost) if free_text else _browse(library, steps, cluster, boost)
    rows = rows[cluster[rows]]
    return rows if len(rows) or free_text == steps else _search(library, steps, boost)


def _front_page(library: Library, boost: Scores) -> Rows:
    split = len(library.articles)
    articles = _best_first(boost[:split] + FEATURED_BOOST * library.featured, np.ones(split, np.bool_))
    selected = boost[split:] > 1
    return _insert(articles, split + np.flatnonzero(selected), split + np.flatnonzero(~selected))


def _browse(library: Library, steps: list[Step], cluster: Mask, boost: Scores) -> Rows:
    split = len(library.articles)
    if split and cluster[:split].all():
        # The root term tells no article from another.
        return _front_page(library, boost)
    articles = _best_first(library.article_search.scores(steps) * boost[:split], cluster[:split])
    # "Ryzen" stands for all processors, but those that bear the word come first.
    synonyms = [step.words for step in steps if not any(library.dictionary.namings(step.words))]
    scores = (1 + library.sheet_search.scores(chain.from_iterable(synonyms))) * boost[split:]
    return np.concatenate([articles, split + _best_first(scores, cluster[split:])])


def _search(library: Library, steps: list[Step], boost: Scores) -> Rows:
    split = len(library.articles)
    loose_words = [word for step in steps for word in step.loose_words]
    names = _part_names(library, loose_words)
    articles = _articles(library, steps, names, boost[:split])
    query_words = [word for step in steps for word in step.words if word not in STOP_WORDS]
    if not query_words:
        return articles
    scores = library.sheet_search.scores(query_words) * boost[split:]
    sheets = _best_first(scores, _whole_matches(library, steps))
    if not len(sheets):
        mentioned = _best_first(scores, library.sheet_search.scores(names) > 0)
        return _insert(articles, split + mentioned[: MENTIONED_PARTS if split else CLOSE_MATCHES], sheets)
    _, best = library.sheets[sheets[0]].subject(library.product)
    is_full_name = best is not None and tuple(words(best.label)) == steps[0].words
    # Parts lead where the query names one; articles, where it asks what they are about.
    if is_full_name or not all(map(library.article_search.is_about, loose_words)):
        return np.concatenate([split + sheets, articles])
    return _insert(articles, split + sheets[:MENTIONED_PARTS], split + sheets[MENTIONED_PARTS:])


def _articles(library: Library, steps: list[Step], names: list[str], boost: Scores) -> Rows:
    """The monothetic cluster, and the close matches outside it."""
    terms = [term for term in terms_of(steps) if library.hierarchy.article_counts[term] < len(boost)]
    cluster = library.hierarchy.cluster(terms)[: len(boost)] & bool(terms)
    implied_terms = library.sheet_search.implied_terms(names)
    scores = library.article_search.scores(steps, implied_terms) * boost * (1 + CLUSTER_BOOST * cluster)
    close = _best_first(scores, scores > CLOSE_SHARE * scores.max(initial=0))[:CLOSE_MATCHES]
    cluster[close] = True
    return _best_first(scores, cluster)


def _whole_matches(library: Library, steps: list[Step]) -> Mask:
    """The sheets that have every word of the query, or the term that the word stands for."""
    search, split = library.sheet_search, len(library.articles)
    matches = search.having_all(word for step in steps for word in step.loose_words)
    for step in steps:
        for term, start, end in step.mentions:
            if matches.any():
                matches &= library.hierarchy.cluster([term])[split:] | search.having_all(
                    step.words[start:end]
                )
    return matches


def _part_names(library: Library, loose_words: list[str]) -> list[str]:
    """The words that may name a part: model numbers, and words that no article uses."""
    articles = library.article_search
    return [
        word
        for word in loose_words
        if word not in FILLERS and not (articles.uses(word) if word.isalpha() else articles.is_about(word))
    ]


def _best_first(scores: NDArray[np.floating[Any]], among: Mask) -> Rows:
    rows = np.flatnonzero(among)
    return rows[np.argsort(-scores[rows], kind="stable")]


def _insert(articles: Rows, early_sheets: Rows, late_sheets: Rows) -> Rows:
    return np.concatenate(
        [articles[:LEADING_ARTICLES], early_sheets, articles[LEADING_ARTICLES:], late_sheets]
    )
