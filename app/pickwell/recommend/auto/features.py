"""Describes values by their specs, prices and names, in a way that suits any catalogue's columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from pickwell.catalog.model import NONE_ID, Attribute
from pickwell.catalog.properties import as_items, property_kinds
from pickwell.core.text.tfidf import count_terms, unit_rows, vocabulary_of
from pickwell.core.text.tokens import words
from pickwell.recommend.value_layout import Floats

LEVELS = 5
"""A number is shared between the two nearest of so many levels, by its rank in the attribute."""
PRICE_WEIGHT = 0.7


@dataclass(frozen=True, eq=False)
class Features:
    """Of one attribute. The first axis of each field runs over its values."""

    rows: csr_array
    """Of length one, so that a product of two rows is a likeness from 0 to 1."""
    price_ranks: Floats
    names: Sequence[Sequence[str]]

    @classmethod
    def of(cls, attribute: Attribute) -> "Features":
        values = attribute.values
        names = [words(value.label) for value in values]
        terms, numbers = [list(name) for name in names], []
        for spec, kind in property_kinds(values).items():
            cells = [value.properties.get(spec) for value in values]
            if kind == "number":
                numbers.append(_levels(_ranks(c if isinstance(c, int | float) else None for c in cells)))
            else:
                for own, cell in zip(terms, cells, strict=True):
                    own += [f"{spec}={item}" for item in as_items(cell)]
        held = count_terms(terms, vocabulary_of(terms)).sign()
        # A term of one part says nothing about another. An answer, or "none", is a thing of its own.
        ids = [[value.id] * (attribute.category is None or value.id == NONE_ID) for value in values]
        specs = hstack([held[:, held.sum(axis=0) > 1], count_terms(ids, vocabulary_of(ids)), *numbers], "csr")
        prices = _price_ranks(attribute, specs)
        priced = [PRICE_WEIGHT * _levels(prices)] if np.ptp(prices) else []
        return cls(unit_rows(hstack([specs, *priced], "csr", np.float32)), prices, names)


def _price_ranks(attribute: Attribute, specs: csr_array) -> Floats:
    """An unknown price becomes the known one that its specs suggest, so having none is no feature."""
    from scipy.sparse.linalg import lsqr

    ranks = _ranks(value.price for value in attribute.values)
    unknown = np.isnan(ranks)
    if unknown.all():
        return np.zeros(len(ranks))
    if unknown.any():
        known = ranks[~unknown]
        estimates = 0.5 + specs[unknown] @ lsqr(specs[~unknown], known - 0.5, damp=1)[0]
        levels = np.unique(known)
        ranks[unknown] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, estimates)]
    return ranks


def _ranks(cells: Iterable[float | None]) -> Floats:
    """Between 0 and 1, the same for equal numbers, and NaN for none."""
    numbers = np.array(list(cells), np.float64)
    known = np.sort(numbers[~np.isnan(numbers)])
    places = np.searchsorted(known, numbers) + np.searchsorted(known, numbers, side="right")
    return np.where(np.isnan(numbers), np.nan, places / max(2 * len(known), 1))


def _levels(ranks: Floats) -> csr_array:
    return csr_array(np.fmax(1 - np.abs(ranks[:, None] * (LEVELS - 1) - np.arange(LEVELS)), 0))
