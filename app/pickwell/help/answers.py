"""The replies of the help system: a search's documents and topics, and one document in full."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from pickwell.base import limits
from pickwell.catalog.index import Choices
from pickwell.catalog.model import Product
from pickwell.help.library import Library
from pickwell.help.markup import article_html, small_print
from pickwell.help.query import Step, read_query, terms_of, write_query
from pickwell.help.ranking import rank
from pickwell.help.selections import Selections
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
    """`query` is the next `q`, and `count` the number of documents that it gives."""

    term: str
    query: str
    count: int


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
    found = rank(library, steps, Selections(library, choices))
    rows = found.first(offset + limit)
    cluster, census = hierarchy.cluster(terms), hierarchy.census(found.articles.rows, found.sheets.rows)
    query = write_query([step.typed for step in steps])
    corrected = write_query([step.mended for step in steps])
    narrower = [] if found.loosened else hierarchy.narrower(terms, census)[:NARROW_TOPICS]
    spread = _spread(library, steps, terms, rows)[:SPREAD_TOPICS]
    taken = {*terms, *spread, *(term for term, _ in narrower)}
    related = (term for term in hierarchy.related(census) if term not in taken) if steps else ()
    return HelpResults(
        query=query,
        corrected=None if corrected == query else corrected,
        terms=[HelpTerm(names[term], write_query([step.without(term) for step in steps])) for term in terms],
        total=len(found),
        documents=[_entry(library, row, cluster.item(row)) for row in rows[offset:]],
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
    telling = [
        term
        for term, size in enumerate(hierarchy.sizes)
        if size and hierarchy.article_counts[term] < len(library.articles)
    ]
    html = article_html(article.body, library.dictionary, telling)
    topics = _topics(library, article.terms)
    return HelpDocument(
        article.id, article.title, library.summaries[row], "article", html + small_print(library.note), topics
    )


def sheet_document(library: Library, product: Product, position: int, place: int | None) -> HelpDocument:
    """`product` is the library's, but with today's stock."""
    attribute = product.attributes[position]
    value = None if place is None else attribute.values[place]
    guide = library.article_rows.get(attribute.help or "")
    title = None if guide is None else library.articles[guide].title
    return HelpDocument(
        id=sheet_id(attribute, value),
        title=(value or attribute).label,
        summary=sheet_summary(attribute, value),
        kind="part" if value else "attribute",
        html=sheet_html(product, attribute, value, library.public[attribute.category], title),
        topics=_topics(library, library.terms_of(position, place)),
    )


def _spread(library: Library, steps: list[Step], terms: list[int], rows: list[int]) -> list[int]:
    """The terms above the query's. A query that says more than one term is also below each of its own."""
    if not steps:
        return []
    hierarchy = library.hierarchy
    if not rows:
        # Nothing was found, so offer the top of the hierarchy.
        return hierarchy.top
    if not terms:
        # The best document stands in for the query. A sheet's first term is its category.
        terms = hierarchy.terms_of(rows[0])[: None if rows[0] < len(library.articles) else 1]
    own = [] if len(steps) == 1 and steps[0].is_topic else terms
    above = [other for term in terms for other in hierarchy.broader(term)]
    return sorted(dict.fromkeys(own + above), key=hierarchy.article_counts.__getitem__)


def _topics(library: Library, terms: Iterable[int]) -> list[HelpTopic]:
    names, sizes = library.dictionary.terms, library.hierarchy.sizes
    return [HelpTopic(names[term], names[term], sizes[term]) for term in terms if sizes[term]]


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
