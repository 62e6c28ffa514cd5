"""What the films are about, as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from pickwell.base.arrays import Mask
from pickwell.core.ranking import rank, rank_within
from pickwell.core.text.tfidf import TfIdf, count_terms, unit_rows
from pickwell.core.text.tokens import fold, stems
from pickwell.movies.algebra import TINY, principal_axes, sum_rows, unit_length
from pickwell.movies.films import Film
from pickwell.movies.ratings import Floats, Indices

MAIN_GENRES = 40
TOPICS = 32
LEADING_ACTORS = 10
ERA_YEARS = 10
ERA_CENTRES = np.arange(1930, 2040, ERA_YEARS)
UNDATED_YEAR = 2000
TELLING_TERMS, FEW_FILMS = 16, 20
GENRE_LIKENESS, TOPIC_LIKENESS, ERA_LIKENESS = 0.55, 0.35, 0.1


@dataclass(frozen=True)
class Content:
    """Every array has a row for each film, apart from `postings`."""

    genre_names: tuple[str, ...]
    genres: csr_array
    """Rows of length one."""
    main_genres: Floats
    """The columns of the most used ones, since a catalogue may have thousands."""
    dated: Mask
    years: Indices
    """The median stands in for an unknown year."""
    eras: Floats
    tfidf: TfIdf
    terms: csr_array
    postings: csr_array
    """`terms` transposed."""
    telling_terms: Indices
    """Each film's weightiest terms among those that other films have too."""
    telling_weights: Floats
    topics: Floats
    """Latent semantic analysis of the terms, with a mean squared length of one."""
    profile: Floats
    """Genres, topics and era together, in rows of length one whose dot product is likeness."""

    @classmethod
    def of(cls, films: Sequence[Film]) -> Self:
        names = sorted({genre for film in films for genre in film.genres})
        marks = count_terms([film.genres for film in films], {name: i for i, name in enumerate(names)})
        genres = unit_rows(marks)
        main_genres = genres[:, np.sort(rank(marks.sum(axis=0), MAIN_GENRES))].toarray()
        years = np.array([film.year or 0 for film in films], np.int32)
        dated = years > 0
        years[~dated] = np.median(years[dated]) if dated.any() else UNDATED_YEAR
        eras = np.exp(-np.square((years[:, None] - ERA_CENTRES) / ERA_YEARS)).astype(np.float32)
        documents = [_terms_of(film) for film in films]
        tfidf = TfIdf.fit(documents)
        terms = tfidf.vectors(documents)
        del documents
        topics = _topics(terms)
        parts = ((main_genres, GENRE_LIKENESS), (topics, TOPIC_LIKENESS), (eras, ERA_LIKENESS))
        profile = unit_length(np.hstack([unit_length(part) * share**0.5 for part, share in parts]))
        return cls(
            tuple(names),
            genres,
            main_genres,
            dated,
            years,
            eras,
            tfidf,
            terms,
            terms.T.tocsr(),
            *_telling(terms),
            topics,
            profile,
        )

    def share_of_genres(self, names: Sequence[str]) -> Floats:
        """Zero for a film with none of these genres, and highest for one with just these."""
        return np.asarray(self.genres @ np.array([name in names for name in self.genre_names], np.float32))

    def match_words(self, text: str) -> Floats:
        """Each film's tf-idf cosine with the text."""
        query = self.tfidf.vectors([stems(text)])
        return sum_rows(self.postings, query.indices, query.data)

    def with_all_words(self, text: str) -> Mask:
        wanted = set(stems(text))
        rows = [self.tfidf.vocabulary[term] for term in wanted if term in self.tfidf.vocabulary]
        hits = np.bincount(self.postings[rows].indices, minlength=len(self.years))
        return np.asarray(hits == max(len(wanted), 1))

    def telling_terms_of(self, films: Indices, weights: Floats) -> tuple[Indices, Floats]:
        """The rows of `postings`, and their weights, whose sum matches other films against these."""
        terms = self.telling_terms.take(films, 0).ravel()
        shares = (self.telling_weights.take(films, 0) * weights[:, None]).ravel()
        if len(films) <= FEW_FILMS:
            return terms, shares
        # Many films repeat the commonest terms, whose rows are the longest.
        merged = np.bincount(terms, shares).astype(np.float32)
        return merged.nonzero()[0], merged[merged != 0]


def _terms_of(film: Film) -> list[str]:
    text = " ".join([*film.names, *film.genres, film.director, *film.actors, film.plot])
    # The whole name is a term too, since a shared first name says nothing.
    people = [f"by {fold(film.director)}"] * 2 if film.director else []
    return (stems(text) or [fold(film.name)]) + people + cast_terms(film)


def cast_terms(film: Film) -> list[str]:
    return [f"with {fold(actor)}" for actor in film.actors[:LEADING_ACTORS]]


def _telling(terms: csr_array) -> tuple[Indices, Floats]:
    """A film with too few is padded with weightless terms."""
    films_per_term = np.bincount(terms.indices, minlength=terms.shape[1])
    films = np.repeat(np.arange(terms.shape[0]), np.diff(terms.indptr))
    best = rank_within(films, terms.data, films_per_term[terms.indices] > 1, TELLING_TERMS)
    places = films[best], np.arange(len(best)) - np.searchsorted(films[best], films[best])
    shape = (terms.shape[0], TELLING_TERMS)
    columns, weights = np.full(shape, films_per_term.argmin(), np.int32), np.zeros(shape, np.float32)
    columns[places], weights[places] = terms.indices[best], terms.data[best]
    return columns, weights


def _topics(terms: csr_array) -> Floats:
    shared = terms[:, np.flatnonzero(np.bincount(terms.indices, minlength=terms.shape[1]) > 1)]
    axes, values = principal_axes(shared, TOPICS)
    topics = axes * np.sqrt(values)
    topics -= topics.mean(axis=0)
    return np.asarray(topics / max(float(np.sqrt(np.square(topics).sum(axis=1).mean())), TINY**0.5))
