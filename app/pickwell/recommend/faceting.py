"""Between stored configurations, which have a column for each written attribute, and a product's facets."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pickwell.catalog.facets import Bundle, Facets, by_count
from pickwell.catalog.index import Choices
from pickwell.catalog.model import NONE_ID
from pickwell.recommend.batch import MISSING, ConfigurationBatch, units_in

Column = tuple[str, Sequence[str], NDArray[np.signedinteger]]
"""An id, a vocabulary, and the codes."""


def batch_of(facets: Facets, builds: Choices) -> ConfigurationBatch:
    """The solver's builds, by facet."""
    listed = facets.product.attributes
    vocabularies = [[value.id for value in facet.values] for facet in listed]
    return ConfigurationBatch([facet.id for facet in listed], vocabularies, facets.read(builds))


def by_facet(facets: Facets | None, batch: ConfigurationBatch) -> ConfigurationBatch:
    """With each quantity's column spread over its facets, unless the batch has those already."""
    if facets is None or facets.is_plain:
        return batch
    quantities = {attribute.id for attribute in facets.written.attributes if attribute.quantity}
    columns: list[Column] = []
    for id_, cells, codes in zip(batch.attributes, batch.vocabularies, batch.codes.T, strict=True):
        bundle = facets.bundles.get(facets.of[id_][0]) if id_ in quantities else None
        if bundle and facets.product.attributes[bundle.amounts[0]].id not in batch.attributes:
            columns += _of_bundle(facets, bundle, cells, codes)
        elif id_ in quantities and not bundle:
            columns += _of_boxes(facets, id_, cells, codes)
        else:
            columns.append((id_, cells, codes))
    if not columns:
        return batch
    ids, vocabularies, spread = zip(*columns, strict=True)
    return ConfigurationBatch(ids, vocabularies, np.array(spread).T, batch.dates)


def _of_bundle(
    facets: Facets, bundle: Bundle, cells: Sequence[str], codes: NDArray[np.signedinteger]
) -> Iterator[Column]:
    units = [by_count(units_in(cell)) for cell in cells]
    for kind, pair in enumerate(zip(bundle.kinds, bundle.amounts, strict=True)):
        for side, facet in enumerate(pair):
            seen: dict[str, int] = {}
            names = (str(own[kind][side]) if kind < len(own) else NONE_ID for own in units)
            lookup = [*(seen.setdefault(name, len(seen)) for name in names), MISSING]
            yield facets.product.attributes[facet].id, list(seen), np.array(lookup, codes.dtype)[codes]


def _of_boxes(
    facets: Facets, id_: str, cells: Sequence[str], codes: NDArray[np.signedinteger]
) -> Iterator[Column]:
    (source,) = (attribute for attribute in facets.written.attributes if attribute.id == id_)
    places, most = {value.id: place for place, value in enumerate(source.values)}, source.most_of_one
    counts = np.zeros((len(places), len(cells) + 1), np.min_scalar_type(-1 - most))
    counts[:, MISSING] = MISSING
    for code, cell in enumerate(cells):
        for value, count in units_in(cell).items():
            if value in places:
                counts[places[value], code] = min(count, most)
    names = [NONE_ID, *map(str, range(1, most + 1))]
    for facet, row in zip(facets.of[id_], counts, strict=True):
        yield facets.product.attributes[facet].id, names, row[codes]
