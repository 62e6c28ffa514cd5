"""Answers a request for recommended values: asks about facets, and tells of what the owner wrote."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from pickwell.catalog.facets import Bundle, Positions
from pickwell.catalog.index import OPEN
from pickwell.catalog.lowering import OTHERS
from pickwell.catalog.model import NONE_ID, Attribute, as_number
from pickwell.configurator.asked import Asked
from pickwell.configurator.deadline import DeadlineError
from pickwell.configurator.faceted import Faceted
from pickwell.recommend.questions import Algorithm
from pickwell.recommend.recommender import Recommender
from pickwell.recommend.row_advice import RowAdvice
from pickwell.recommend.validity import fit_factors
from pickwell.recommend.values import RecommendedValue, recommend_values

Entries = dict[str, list[RecommendedValue]]

FEWEST_RANKED = 8
NEEDS_OTHERS = 0.02
"""The factor for a value of a bundle that fits only together with others."""


def entries_for(
    recommender: Recommender,
    asked: Asked,
    ids: Sequence[str] | None,
    algorithm: Algorithm,
    k: int,
    limit: int,
) -> Entries:
    """For these attributes, or all that are open. A text has none."""
    facets, variables = recommender.facts.facets, asked.index.variables
    codes = facets.read(asked.choices)
    if ids is None:
        wanted = np.flatnonzero(codes[: facets.leading] == OPEN)
        return _Request(recommender, asked).entries(wanted, algorithm, k, limit)
    found: Entries = {id_: [] for id_ in ids}
    together: list[int] = []
    for id_ in list(found):
        position, own = asked.index.attribute(id_, "attributes"), facets.of[id_]
        if not variables.attributes[position].quantity:
            together += own
            continue
        # As with a choice, the question is what to take instead. Tick boxes add up, so they stay.
        counts = asked.index.named(asked.pins).get(position, {}) if own[0] in facets.bundles else {}
        keys = [variables.key(position, value) for value in (OTHERS, *filter(counts.get, counts))]
        if any(key in asked.pins for key in keys):
            found |= entries_for(recommender, asked.without(*keys), [id_], algorithm, k, limit)
        else:
            together += [facet for facet in own if codes[facet] == OPEN]
    if together or not any(found.values()):
        found |= _Request(recommender, asked).entries(np.array(together, np.int64), algorithm, k, limit)
    return found


class _Request:
    def __init__(self, recommender: Recommender, asked: Asked) -> None:
        self._recommender, self._asked, self._facets = recommender, asked, recommender.facts.facets
        self._solver = Faceted(asked.configurator, self._facets, asked.budget, asked.deadline)
        self._advice: RowAdvice | None = None

    def entries(self, wanted: Positions, algorithm: Algorithm, k: int, limit: int) -> Entries:
        recommender, asked, facets = self._recommender, self._asked, self._facets
        layout = recommender.facts.layout
        factors = fit_factors(self._solver, layout, asked.choices, wanted)
        if facets.numbers:
            # An odd figure that few have ordered is some shopper's own measure.
            is_odd = recommender.guessed & recommender.facts.numbers[1]
            factors *= ~(is_odd & layout.spread(layout.totals(factors * ~is_odd) > 0))
        if algorithm == "auto" and len(wanted) and (asked.budget is not None or asked.whole.goodness.judged):
            self._advice = RowAdvice(recommender, asked, wanted)
        found = recommend_values(
            *(recommender, recommender.scorer(algorithm, k), facets.read(asked.choices), wanted, factors),
            limit if facets.is_plain else max(limit, FEWEST_RANKED),
            self._advice.steer if self._advice else None,
        )
        if self._advice:
            self._advice.explain(found)
        return found if facets.is_plain else dict(self._as_written(found, limit))

    def _as_written(self, found: Entries, limit: int) -> Iterator[tuple[str, list[RecommendedValue]]]:
        facets, index = self._facets, self._asked.index
        ids, named = self._recommender.facts.layout.attribute_ids, index.named(self._asked.pins)
        for position, attribute in enumerate(facets.written.attributes):
            own = facets.of[attribute.id]
            if not any(ids[facet] in found for facet in own):
                continue
            kept = {attribute.values[value].id: count for value, count in named.get(position, {}).items()}
            if bundle := facets.bundles.get(own[0]):
                entries = self._of_bundle(bundle, position, found[attribute.id], kept)[:limit]
            elif attribute.quantity:
                entries = _of_boxes(attribute, [found.get(ids[facet], []) for facet in own], kept, limit)
            else:
                entries = found[attribute.id][:limit]
                for entry in entries if attribute.number else ():
                    entry.selection = NONE_ID if entry.value == NONE_ID else as_number(float(entry.value))
            yield attribute.id, entries

    def _of_bundle(
        self, bundle: Bundle, position: int, entries: list[RecommendedValue], kept: dict[str, int]
    ) -> list[RecommendedValue]:
        """Each value in the likeliest count in which it does alone or, failing that, with others."""
        asked, places = self._asked, self._asked.index.value_positions[position]
        parts = np.array([places.get(entry.value, OPEN) for entry in entries], np.int64)
        counts, real = np.zeros(len(parts), np.int64), parts != OPEN
        counts[real] = self._solver.alone(
            asked.choices, bundle, parts[real], self._counts(bundle, parts[real])
        )
        kept_entries, total = [], sum(entry.score for entry in entries)
        for entry, part, count in zip(entries, parts.tolist(), counts.tolist(), strict=True):
            if count == OPEN:
                count = next(self._counts_with_others(position, part), OPEN)
                entry.score *= NEEDS_OTHERS
            if count != OPEN:
                entry.selection = kept | ({entry.value: count} if count else {})
                kept_entries.append(entry)
        scale = total / (sum(entry.score for entry in kept_entries) or 1)
        for entry in kept_entries:
            entry.score *= scale
        return sorted(kept_entries, key=lambda entry: -entry.score)

    def _counts(self, bundle: Bundle, parts: Positions) -> Positions:
        counts = self._recommender.likely_counts(bundle, parts)
        if self._advice and (advised := self._advice.units(bundle)):
            counts = np.column_stack([np.where(parts == advised[0], advised[1], OPEN), counts])
        return counts

    def _counts_with_others(self, position: int, part: int) -> Iterator[int]:
        asked, variables = self._asked, self._asked.index.variables
        for count in range(1, variables.attributes[position].most_of_one + 1):
            if asked.deadline.has_passed:
                return
            given, choices = asked.whole.given(asked.pins | {variables.key(position, part): count})
            with suppress(DeadlineError):
                if given.is_valid(choices, budget=asked.budget, deadline=asked.deadline):
                    yield count


def _of_boxes(
    attribute: Attribute, by_box: Sequence[list[RecommendedValue]], kept: dict[str, int], limit: int
) -> list[RecommendedValue]:
    """A box's score is the chance that it is ticked."""
    ticked = [
        (entry, value)
        for value, entries in zip(attribute.values, by_box, strict=True)
        for entry in [entry for entry in entries if entry.value != NONE_ID][:1]
    ]
    ticked = sorted(ticked, key=lambda pair: -pair[0].score)[:limit]
    for entry, value in ticked:
        entry.value, entry.label, entry.selection = value.id, value.label, kept | {value.id: int(entry.value)}
    return [entry for entry, _ in ticked]
