"""Which documents answer a query, best first, given the shopper's selections."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from pickwell.base.arrays import Mask
from pickwell.catalog.index import OPEN, Choices
from pickwell.catalog.model import NONE_ID
from pickwell.core.text.tokens import STOP_WORDS, words
from pickwell.help.library import Library
from pickwell.help.query import FILLERS, Step, terms_of
from pickwell.help.text_index import NO_ROWS, NO_SCORES, Rows, Scores, best_first

FEATURED_BOOST = 0.05
CLUSTER_BOOST = 0.15
CLOSE_SHARE = 0.35
"""An article outside the cluster is listed if it has this share of the best score."""
CLOSE_MATCHES = 10
LEADING_ARTICLES = 3
MENTIONED_PARTS = 3
BOOST = 0.4
"""What the most relevant documents gain: a selected part's sheet, and the article on a broken rule."""
# As shares of that.
SHARED_TERMS = 0.4
SELECTED_ATTRIBUTE = 0.2


class Selections:
    """How much each document has to do with the shopper's selections."""

    def __init__(self, library: Library, choices: Choices) -> None:
        self._library = library
        self._build: list[int] = choices.tolist()
        self._selected = {variable for variable, value in enumerate(self._build) if value != OPEN}
        self.sheets: set[int] = set()
        self._guides: set[int] = set()
        self._subjects: list[list[int]] = []
        for position in {library.variables.owners[variable] for variable in self._selected}:
            attribute, units = (
                library.product.attributes[position],
                library.variables.units(position, self._build),
            )
            # Rules are checked on the units that the shopper has named.
            for variable in library.variables.of[position]:
                if self._build[variable] == OPEN:
                    self._build[variable] = 0
            places = [place for place in units if attribute.values[place].id != NONE_ID]
            if (places or attribute.number) and attribute.help in library.article_rows:
                self._guides.add(library.article_rows[attribute.help])
            for place in places:
                if (sheet := library.sheets.number(position, place)) is not None:
                    self.sheets.add(sheet)
                self._subjects.append(library.terms_of(position, place))
            if attribute.number:
                self._subjects.append(library.terms_of(position, None))
        self.terms = set(chain.from_iterable(self._subjects)) - {library.lineage.root}

    def boost_articles(self, rows: Rows, scores: Scores) -> Scores:
        if not self._selected or not len(rows):
            return scores
        overlap = self._library.clusters.overlap(self._subjects)
        factors = 1 + overlap[rows] * (BOOST * SHARED_TERMS / (overlap.item(overlap.argmax()) or 1))
        # Checking rules is the dear part, so only those that these articles explain are checked.
        places = self._library.about_choices[rows].nonzero()[0]
        for place, row in zip(places.tolist(), rows[places].tolist(), strict=True):
            if self._breaks_rule(row):
                factors[place] = 1 + BOOST
            elif row in self._guides:
                factors[place] += BOOST * SELECTED_ATTRIBUTE
        return np.multiply(scores, factors)

    def boost_sheets(self, scores: Scores) -> Scores:
        """Changes the scores of all sheets in place."""
        for sheet in self.sheets:
            scores[sheet] *= 1 + BOOST
        return scores

    def _breaks_rule(self, row: int) -> bool:
        for rule in self._library.explained_rules.get(row, ()):
            if not self._selected.isdisjoint(rule.scope) and rule.check(self._build) == 0:
                return True
        return False


class Scored(NamedTuple):
    rows: Rows
    scores: Scores

    def best(self, count: int) -> list[int]:
        return list(best_first(self.rows, self.scores, count).tolist()) if count and len(self.rows) else []

    def within(self, cluster: Mask) -> "Scored":
        kept = cluster[self.rows]
        return Scored(self.rows[kept], self.scores[kept])


@dataclass(slots=True)
class Found:
    """In the order: the leading articles, the early sheets, the other articles, the other sheets."""

    articles: Scored
    sheets: Scored
    early_sheets: int = 0
    leading_articles: int = LEADING_ARTICLES
    loosened: bool = False
    """The query's topics share no document and were searched as free text, so one more would not filter."""

    def __len__(self) -> int:
        return len(self.articles.rows) + len(self.sheets.rows)

    def first(self, count: int) -> list[int]:
        leading, early = self.leading_articles, self.early_sheets
        articles = self.articles.best(count)
        sheets = self.sheets.best(max(min(early, count), count - len(articles)))
        return [*articles[:leading], *sheets[:early], *articles[leading:], *sheets[early:]][:count]


def rank(library: Library, steps: list[Step], selections: Selections) -> Found:
    """Free text finds documents, and each step that is a topic keeps those of its cluster."""
    free_text = [step for step in steps if not step.is_topic]
    if steps and len(free_text) == len(steps):
        return _search(library, steps, selections)
    cluster = library.clusters.having(terms_of([step for step in steps if step.is_topic]))
    if free_text:
        found = _search(library, free_text, selections)
        found.articles, found.sheets = found.articles.within(cluster), found.sheets.within(cluster)
    else:
        found = _browse(library, steps, cluster, selections)
    return found if len(found) or not steps else replace(_search(library, steps, selections), loosened=True)


def _browse(library: Library, steps: list[Step], cluster: Mask, selections: Selections) -> Found:
    split = len(library.articles)
    rows = cluster[:split].nonzero()[0]
    # "Ryzen" stands for all processors, but those that bear the word come first.
    synonyms = [step.words for step in steps if not any(library.dictionary.namings(step.words))]
    sheet_scores = selections.boost_sheets(1 + library.sheet_search.scores(chain.from_iterable(synonyms)))
    sheets = _sheets(library, cluster[split:].nonzero()[0], sheet_scores)
    if len(rows) < split:
        scores = library.article_search.scores(steps)[rows]
        return Found(Scored(rows, selections.boost_articles(rows, scores)), sheets)
    # The front page. A root term gives it too, as it tells no article from another.
    scores = selections.boost_articles(rows, np.ones(split, np.float32))
    scores += FEATURED_BOOST * library.featured
    return Found(Scored(rows, scores), sheets, sum(cluster.item(split + n) for n in selections.sheets))


def _search(library: Library, steps: list[Step], selections: Selections) -> Found:
    loose_words = [word for step in steps for word in step.loose_words]
    names = _part_names(library, loose_words)
    articles = _articles(library, steps, names, selections)
    query_words = [word for step in steps for word in step.words if word not in STOP_WORDS]
    matches = _whole_matches(library, steps, loose_words) if query_words else NO_ROWS
    if not len(matches) and not names:
        return Found(articles, Scored(NO_ROWS, NO_SCORES))
    scores = selections.boost_sheets(library.sheet_search.scores(query_words))
    if not len(matches):
        named = library.sheet_search.scores(names).nonzero()[0]
        mentioned = best_first(
            named, scores[named], MENTIONED_PARTS if library.own_articles else CLOSE_MATCHES
        )
        return Found(articles, _sheets(library, mentioned, scores), len(mentioned))
    sheets = _sheets(library, matches, scores)
    _, best = library.subject(sheets.rows.item(sheets.scores.argmax()))
    is_full_name = best is not None and tuple(words(best.label)) == steps[0].words
    # Parts lead where the query names one; articles, where it asks what they are about.
    if is_full_name or not all(map(library.article_search.is_about, loose_words)):
        return Found(articles, sheets, len(matches), leading_articles=0)
    return Found(articles, sheets, MENTIONED_PARTS)


def _sheets(library: Library, numbers: Rows, scores: Scores) -> Scored:
    return Scored(numbers + len(library.articles), scores[numbers])


def _articles(library: Library, steps: list[Step], names: list[str], selections: Selections) -> Scored:
    """The monothetic cluster, and the close matches outside it."""
    split = len(library.articles)
    terms = [term for term in terms_of(steps) if library.clusters.article_counts[term] < split]
    listed = library.clusters.having(terms)[:split] if terms else np.zeros(split, np.bool_)
    scores = library.article_search.scores(steps, library.sheet_search.implied_terms(names))
    scores[listed] *= 1 + CLUSTER_BOOST
    # No selection can lift the others to a close match.
    rows = (listed | (scores > CLOSE_SHARE / (1 + BOOST) * scores.item(scores.argmax()))).nonzero()[0]
    scores = selections.boost_articles(rows, scores[rows])
    close = best_first(rows, scores, CLOSE_MATCHES)
    if len(close):
        listed[close[: np.count_nonzero(scores > CLOSE_SHARE * scores.item(scores.argmax()))]] = True
    return Scored(rows, scores).within(listed)


def _whole_matches(library: Library, steps: list[Step], loose_words: list[str]) -> Rows:
    """The sheets that have every word of the query, or the term that the word stands for."""
    search, split = library.sheet_search, len(library.articles)
    if any(map(search.lacks, loose_words)):
        return NO_ROWS
    matches = np.ones(len(library.sheets), np.bool_)
    for word in set(loose_words):
        matches &= search.having(word)
    for step in steps:
        for term, start, end in step.mentions:
            spelt_out = matches.copy()
            for word in step.words[start:end]:
                spelt_out &= search.having(word)
            matches &= library.clusters.having([term])[split:] | spelt_out
    return matches.nonzero()[0]


def _part_names(library: Library, loose_words: list[str]) -> list[str]:
    """The words that may name a part: model numbers, and words that no article uses."""
    articles = library.article_search
    return [
        word
        for word in loose_words
        if word not in FILLERS and not (articles.uses(word) if word.isalpha() else articles.is_about(word))
    ]
