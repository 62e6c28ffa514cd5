"""From labelled articles to the documents, days and interests of a simulation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, tril

from pickwell.base.errors import InvalidInputError
from pickwell.core.text.tfidf import TfIdf
from pickwell.core.text.tokens import stems
from pickwell.news.agents.library import Library, terms_of

COPY_COSINE = 0.9
COMMON_LENGTH = 0.7
COMPARED_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class LabelledArticle:
    date: datetime | None
    title: str
    body: str
    topics: frozenset[str]


@dataclass(frozen=True, slots=True)
class Corpus:
    library: Library
    days: list[range]
    """The documents published on each day."""
    topics: list[str]
    on_topic: NDArray[np.bool_]
    """By topic and document."""


def prepare(articles: Sequence[LabelledArticle], days: int = 60, topics: int = 40, least: int = 20) -> Corpus:
    """Takes the rarest `topics` that have `least` articles as the interests, and cuts equal days.

    Copies are removed, or a recommender could score by repeating what was just read.
    """
    if all(article.date for article in articles):
        articles = sorted(articles, key=lambda article: article.date or 0)
    by_body: dict[bytes, LabelledArticle] = {}
    for article in articles:
        if body := " ".join(article.body.lower().split()):
            by_body.setdefault(blake2b(body.encode(), digest_size=16).digest(), article)
    articles = list(by_body.values())

    sizes = Counter(topic for article in articles for topic in article.topics)
    interests = [topic for size, topic in sorted((n, t) for t, n in sizes.items()) if size >= least][:topics]
    if len(interests) < 2:
        raise InvalidInputError(
            f"The corpus needs two topics with at least {least} articles each, and has {len(interests)}. "
            "Lower --min-articles, or add articles."
        )
    copies = _near_copies(articles, frozenset(interests))
    articles = [article for position, article in enumerate(articles) if position not in copies]

    terms = [terms_of(article.title, article.body) for article in articles]
    # Only the columns in use are kept, which makes each of a thousand models several times smaller.
    in_use = np.bincount(np.concatenate(terms), minlength=1) > 0
    renumbered = (np.cumsum(in_use) - 1).astype(np.int32)
    library = Library(max(1, int(in_use.sum())))
    ends = [len(articles) * day // days for day in range(days + 1)]
    # Day by day, so that no weight depends on articles that are not out yet.
    published = [
        library.add([renumbered[t] for t in terms[ends[day] : ends[day + 1]]]) for day in range(days)
    ]
    on_topic = np.array([[topic in article.topics for article in articles] for topic in interests])
    return Corpus(library, published, interests, on_topic)


def _near_copies(articles: Sequence[LabelledArticle], interests: frozenset[str]) -> set[int]:
    """Positions of the articles of interest that nearly repeat an earlier one."""
    positions = [position for position, article in enumerate(articles) if article.topics & interests]
    # Without numbers, so that a report repeated with new figures is a copy too.
    texts = [
        [stem for stem in stems(f"{articles[position].title} {articles[position].body}") if stem.isalpha()]
        for position in positions
    ]
    vectors = TfIdf.fit(texts).vectors(texts)
    # A row's common words add at most their length to a cosine, so its rare ones must bring the rest.
    # Few rows share those, which spares comparing all pairs.
    rare, by_term = _without_common_words(vectors), vectors.T.tocsr()
    copies: set[int] = set()
    for start in range(0, len(positions), COMPARED_AT_ONCE):
        products = rare[start : start + COMPARED_AT_ONCE] @ by_term
        products.data = products.data > COPY_COSINE - COMMON_LENGTH
        products.eliminate_zeros()
        pairs = tril(products, start - 1)
        # In parts, since a corpus of form letters pairs each with nearly all.
        for part in np.array_split(np.arange(pairs.nnz), pairs.nnz // 20_000 + 1):
            later, earlier = start + pairs.row[part], pairs.col[part]
            cosines = vectors[later].multiply(vectors[earlier]).sum(axis=1)
            copies.update(positions[row] for row in later[cosines > COPY_COSINE])
    return copies


def _without_common_words(vectors: csr_array) -> csr_array:
    """Each row less its commonest words, up to a length of `COMMON_LENGTH`."""
    rows = np.repeat(np.arange(vectors.shape[0]), np.diff(vectors.indptr))
    order = np.lexsort((-np.bincount(vectors.indices)[vectors.indices], rows))
    squares = np.concatenate([[0], np.cumsum(vectors.data[order].astype(np.float64) ** 2)])
    rare = vectors.copy()
    rare.data[order[squares[1:] - squares[vectors.indptr[rows]] < COMMON_LENGTH**2]] = 0
    rare.eliminate_zeros()
    return rare
