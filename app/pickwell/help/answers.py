"""The replies of the help system: a search's documents and topics, and one document in full."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from pickwell import limits
from pickwell.catalog.index import Choices
from pickwell.catalog.model import Attribute, Product, Value
from pickwell.help.hierarchy import Rows
from pickwell.help.library import Library
from pickwell.help.markup import article_html, small_print
from pickwell.help.query import Step, read_query, terms_of, write_query
from pickwell.help.ranking import rank
from pickwell.help.sheets import sheet_html, sheet_id, sheet_summary

SPREAD_TOPICS = 6
NARROW_TOPICS = 30
RELATED_TOPICS = 6

Kind = Literal["article", "part", "attribute"]


@dataclass(frozen=True, slots=True)
class HelpTerm:
    """A term found in the query, and the query without it."""

    term: str
    query: str


@dataclass(frozen=True, slots=True)
class HelpTopic:
    """`query` is the next `q`, and `count` the number of documents that it gives."""

    term: str
    query: str
    count: int


@dataclass(frozen=True, slots=True)
class HelpEntry:
    """`in_cluster` says that the document has all the query's terms."""

    id: str
    title: str
    summary: str
    kind: Kind
    in_cluster: bool


@dataclass(frozen=True, slots=True)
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


@dataclass(frozen=True, slots=True)
class HelpDocument:
    id: str
    title: str
    summary: str
    kind: Kind
    html: str
    topics: list[HelpTopic]


def search(library: Library, text: str, choices: Choices, limit: int, offset: int = 0) -> HelpResults:
    names, hierarchy = library.dictionary.terms, library.hierarchy
    steps = read_query(text, library.dictionary, library.speller)
    terms = terms_of(steps)
    rows = rank(library, steps, library.relevance(choices))
    cluster = hierarchy.cluster(terms)
    query, corrected = (
        write_query([step.typed for step in steps]),
        write_query([step.mended for step in steps]),
    )
    # Topics that share no document were searched as free text, so one more could not filter the result.
    can_narrow = hierarchy.cluster(terms_of([step for step in steps if step.is_topic]))[rows].all()
    narrower = hierarchy.narrower(terms, rows)[:NARROW_TOPICS] if can_narrow else []
    spread = _spread(library, steps, rows)[:SPREAD_TOPICS]
    taken = {*terms, *spread, *(term for term, _ in narrower)}
    related = (term for term in hierarchy.related(rows) if term not in taken) if steps else ()
    return HelpResults(
        query=query,
        corrected=None if corrected == query else corrected,
        terms=[HelpTerm(names[term], write_query([step.without(term) for step in steps])) for term in terms],
        total=len(rows),
        documents=[
            _entry(library, row, bool(cluster[row])) for row in rows[offset : offset + limit].tolist()
        ],
        spread_topics=_topics(library, spread),
        narrow_topics=[
            HelpTopic(names[term], longer, count)
            for term, count in narrower
            if len(longer := write_query([query, names[term]])) <= limits.QUERY_CHARACTERS
        ],
        related_topics=_topics(library, islice(related, RELATED_TOPICS)),
    )


def article_document(library: Library, row: int) -> HelpDocument:
    article, hierarchy = library.articles[row], library.hierarchy
    # A term that tags every article says nothing about this one.
    telling = (hierarchy.sizes > 0) & (hierarchy.article_counts < len(library.articles))
    html = article_html(article.body, library.dictionary, np.flatnonzero(telling).tolist())
    topics = _topics(library, article.terms)
    return HelpDocument(
        article.id, article.title, library.summaries[row], "article", html + small_print(library.note), topics
    )


def sheet_document(
    library: Library, product: Product, attribute: Attribute, value: Value | None
) -> HelpDocument:
    """`product` is the library's, but with today's stock."""
    guide = library.article_rows.get(attribute.help or "")
    return HelpDocument(
        id=sheet_id(attribute, value),
        title=(value or attribute).label,
        summary=sheet_summary(attribute, value),
        kind="part" if value else "attribute",
        html=sheet_html(product, attribute, value, None if guide is None else library.articles[guide].title),
        topics=_topics(library, library.terms_of(attribute, value)),
    )


def _spread(library: Library, steps: list[Step], rows: Rows) -> list[int]:
    """The terms above the query's. A query that says more than one term is also below each of its own."""
    if not steps:
        return []
    hierarchy = library.hierarchy
    if not len(rows):
        # Nothing was found, so offer the top of the hierarchy.
        return [term for term, _ in hierarchy.narrower([], np.arange(len(library)))]
    terms = terms_of(steps)
    if not terms:
        # The best document stands in for the query. A sheet's first term is its category.
        terms = hierarchy.terms_of(rows[0])[: None if rows[0] < len(library.articles) else 1]
    own = [] if len(steps) == 1 and steps[0].is_topic else terms
    above = [other for term in terms for other in hierarchy.broader(term)]
    return sorted(dict.fromkeys(own + above), key=lambda term: int(hierarchy.article_counts[term]))


def _topics(library: Library, terms: Iterable[int]) -> list[HelpTopic]:
    names, sizes = library.dictionary.terms, library.hierarchy.sizes
    return [HelpTopic(names[term], names[term], int(sizes[term])) for term in terms if sizes[term]]


def _entry(library: Library, row: int, in_cluster: bool) -> HelpEntry:
    if row < len(library.articles):
        article = library.articles[row]
        return HelpEntry(article.id, article.title, library.summaries[row], "article", in_cluster)
    attribute, value = library.sheets[row - len(library.articles)].subject(library.product)
    return HelpEntry(
        sheet_id(attribute, value),
        (value or attribute).label,
        sheet_summary(attribute, value),
        "part" if value else "attribute",
        in_cluster,
    )
