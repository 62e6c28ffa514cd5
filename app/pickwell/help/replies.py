"""The replies of the help system: a search's documents and topics, and one document in full."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from pickwell.base import limits
from pickwell.catalog.index import Choices
from pickwell.catalog.model import Product
from pickwell.help.documents import STANDARD_TERMS
from pickwell.help.library import Library
from pickwell.help.markup import article_html, small_print
from pickwell.help.query import Step, read_query, terms_of, write_query
from pickwell.help.ranking import Found, Selections, rank
from pickwell.help.sheets import sheet_html, sheet_id, sheet_summary

SPREAD_TOPICS = 6
NARROW_TOPICS = 30
RELATED_TOPICS = 6

Kind = Literal["article", "part", "attribute"]


@dataclass(slots=True)
class HelpTerm:
    """A term found in the query, and the query without it."""

    term: str
    query: str


@dataclass(slots=True)
class HelpTopic:
    """`query` is the next `q`, and `count` the number of documents that it gives.

    `selected` says that it concerns one of the shopper's selections.
    """

    term: str
    query: str
    count: int
    selected: bool


@dataclass(slots=True)
class HelpEntry:
    """`in_cluster` says that the document has all the query's terms."""

    id: str
    title: str
    summary: str
    kind: Kind
    in_cluster: bool


@dataclass(slots=True)
class HelpResults:
    """`corrected` is the query as it was understood, if it had typing mistakes."""

    query: str
    corrected: str | None
    terms: list[HelpTerm]
    total: int
    documents: list[HelpEntry]
    spread_topics: list[HelpTopic]
    narrow_topics: list[HelpTopic]
    related_topics: list[HelpTopic]


@dataclass(slots=True)
class HelpDocument:
    """`topics` are its tags. `subject` is the main one, whose place the three lists give."""

    id: str
    title: str
    summary: str
    kind: Kind
    html: str
    topics: list[HelpTopic]
    subject: HelpTopic | None
    spread_topics: list[HelpTopic]
    narrow_topics: list[HelpTopic]
    related_topics: list[HelpTopic]


Surroundings = tuple[list[HelpTopic], list[HelpTopic], list[HelpTopic]]
"""Broader, narrower and related topics."""


def search(library: Library, text: str, choices: Choices, limit: int, offset: int = 0) -> HelpResults:
    names, selections = library.dictionary.terms, Selections(library, choices)
    steps = read_query(text, library.dictionary, library.speller)
    terms = terms_of(steps)
    found = rank(library, steps, selections)
    rows, cluster = found.first(offset + limit), library.clusters.having(terms)
    query = write_query([step.typed for step in steps])
    corrected = write_query([step.mended for step in steps])
    return HelpResults(
        query,
        None if corrected == query else corrected,
        [HelpTerm(names[term], write_query([step.without(term) for step in steps])) for term in terms],
        len(found),
        [_entry(library, row, cluster.item(row)) for row in rows[offset:]],
        *_Topics(library, selections).around(steps, found, rows[:1]),
    )


def article_document(library: Library, row: int, choices: Choices) -> HelpDocument:
    article, lineage = library.articles[row], library.lineage
    linked = [term for term, size in enumerate(library.clusters.sizes) if size and term != lineage.root]
    if row >= library.own_articles:
        # The standard articles' words are not the product's: "Finish it for me" is about no finish.
        linked = [term for term in linked if library.dictionary.terms[term] in STANDARD_TERMS]
    html = article_html(article.body, library.dictionary, linked)
    html += small_print(library.note if row < library.own_articles else "")
    titled = [term for term in library.dictionary.terms_in(article.title) if term in article.terms]
    candidates = [term for term in (*lineage.lowest(titled), *article.terms) if term != lineage.root]
    topics = _Topics(library, Selections(library, choices)).beside(article.terms, candidates or article.terms)
    return HelpDocument(article.id, article.title, library.summaries[row], "article", html, *topics)


def sheet_document(
    library: Library, product: Product, position: int, place: int | None, choices: Choices
) -> HelpDocument:
    """`product` is the library's, but with today's stock."""
    attribute = product.attributes[position]
    value = None if place is None else attribute.values[place]
    guide = library.article_rows.get(attribute.help or "")
    title = None if guide is None else library.articles[guide].title
    terms = library.terms_of(position, place)
    return HelpDocument(
        sheet_id(attribute, value),
        (value or attribute).label,
        sheet_summary(attribute, value),
        "part" if value else "attribute",
        sheet_html(product, attribute, value, library.public[attribute.category], title),
        *_Topics(library, Selections(library, choices)).beside(terms, terms),
    )


class _Topics:
    """The ways on from one place in the hierarchy. Those about the shopper's selections come first."""

    def __init__(self, library: Library, selections: Selections) -> None:
        self._library, self._selections = library, selections
        self._lineage, self._sizes = library.lineage, library.clusters.sizes

    def around(
        self, steps: list[Step], found: Found, best: list[int], nearby: Iterable[int] = ()
    ) -> Surroundings:
        lineage, clusters, terms = self._lineage, self._library.clusters, terms_of(steps)
        if steps and not len(found):
            return self._listed(self._in_order(lineage.top))[:SPREAD_TOPICS], [], []
        if not steps:
            chosen = lineage.lowest(self._selections.terms - {*lineage.top})
            return [], self._narrower(lineage.top, steps, found), self._listed(self._in_order(chosen))
        # A query that says more than one term is also below each of its own. If it has none, its best
        # document stands in.
        is_one_topic = len(steps) == 1 and steps[0].is_topic
        own = terms or clusters.terms_of(best[0])
        above = lineage.ancestors[terms[0]] if is_one_topic else lineage.with_ancestors(own)
        spread = [term for term in above if self._sizes[term] >= len(found)]
        spread.sort(key=lambda term: (-len(lineage.ancestors[term]), self._sizes[term]))
        # The product's own name in a question does not ask for all that there is to know about it.
        subjects = [term for term in lineage.lowest(terms) if term != lineage.root or is_one_topic]
        below = [] if found.loosened else [child for term in subjects for child in lineage.children[term]]
        narrower = self._narrower(below, steps, found)
        taken = {*terms, *spread, *below}
        others = dict.fromkeys([*above, *nearby, *clusters.related(found.articles.rows)])
        related = self._listed(islice((term for term in others if term not in taken), RELATED_TOPICS))
        related.sort(key=lambda topic: not topic.selected)
        return self._listed(spread[:SPREAD_TOPICS]), narrower, related

    def beside(
        self, tags: Sequence[int], subjects: Sequence[int]
    ) -> tuple[list[HelpTopic], HelpTopic | None, *Surroundings]:
        """A document's tags, and the place of the first of `subjects`."""
        library, subject = self._library, next(iter(self._listed(subjects)), None)
        steps = read_query(subject.query if subject else "", library.dictionary, library.speller)
        found = rank(library, steps, self._selections)
        return self._listed(tags), subject, *self.around(steps, found, found.first(1), tags)

    def _narrower(self, terms: Iterable[int], steps: list[Step], found: Found) -> list[HelpTopic]:
        """Each keeps some of the documents. One that keeps all gives way to those below it."""
        waiting, kept = list(terms), {}
        if not waiting:
            return []
        counts = self._library.clusters.counts(np.concatenate([found.articles.rows, found.sheets.rows]))
        for term in waiting:
            if (count := int(counts.item(term))) == len(found):
                waiting += [child for child in self._lineage.children[term] if child not in waiting]
            elif count:
                kept[term] = count
        names, typed = self._library.dictionary.terms, [step.typed for step in steps]
        return [
            HelpTopic(names[term], longer, kept[term], term in self._selections.terms)
            for term in self._in_order(kept)[:NARROW_TOPICS]
            if len(longer := write_query([*typed, names[term]])) <= limits.QUERY_CHARACTERS
        ]

    def _in_order(self, terms: Iterable[int]) -> list[int]:
        chosen, articles = self._selections.terms, self._library.clusters.article_counts
        return sorted(terms, key=lambda term: (term not in chosen, -articles[term], -self._sizes[term], term))

    def _listed(self, terms: Iterable[int]) -> list[HelpTopic]:
        names, sizes, chosen = self._library.dictionary.terms, self._sizes, self._selections.terms
        return [
            HelpTopic(names[term], names[term], sizes[term], term in chosen) for term in terms if sizes[term]
        ]


def _entry(library: Library, row: int, in_cluster: bool) -> HelpEntry:
    if row < len(library.articles):
        article = library.articles[row]
        return HelpEntry(article.id, article.title, library.summaries[row], "article", in_cluster)
    attribute, value = library.subject(row)
    return HelpEntry(
        sheet_id(attribute, value),
        (value or attribute).label,
        sheet_summary(attribute, value),
        "part" if value else "attribute",
        in_cluster,
    )
