"""Every answer equals brute force on generated products that mix all kinds, held as counts and as slots."""

import itertools
import os
import random
from functools import cache
from typing import NamedTuple

import pytest

import pickwell
from harness.mixed_products import Mixed, has_pin, lowest, matching, selection_of
from pickwell.base.errors import ConflictError
from pickwell.catalog import lowering
from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.export import export_product
from pickwell.configurator import constraints, network, packing

SEEDS = range(int(os.environ.get("PICKWELL_TEST_PRODUCTS", "40")))
_mixed = cache(Mixed)


class Case(NamedTuple):
    seed: int
    mixed: Mixed
    engine: object
    builds: list
    selections: dict
    options: dict

    @property
    def pins(self):
        return self.mixed.pins(self.selections)

    @property
    def budget(self):
        return self.options["budget"]

    def __repr__(self):
        return f"seed {self.seed}: {self.selections} {self.options}"


@pytest.fixture(scope="module", params=["counts", "slots", "clauses"])
def cases(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "slots":
            patch.setattr(lowering, "LONG_LIST", 0)
        if request.param == "clauses":
            patch.setattr(network, "LEAST_LOGICAL_RULES", 0)
            patch.setattr(network, "MOST_VALUES_PER_RULE", 10**9)
            patch.setattr(constraints, "_TABLE_LIMITS", {False: (10**5, 10**5), True: (10**5, 10**5)})
        found = []
        for seed in SEEDS:
            patch.setattr(packing, "PATIENCE", 0 if seed % 3 == 0 else 300)
            engine = pickwell.load(_mixed(seed).write(tmp_path_factory.mktemp("mixed")))
            found += [Case(seed, _mixed(seed), engine, *question) for question in _questions(seed)]
        yield found


@cache
def _questions(seed):
    mixed, rng, questions = _mixed(seed), random.Random(seed), []
    for number, share in enumerate((0, 0.3, 0.5, 0.7, 0.9)):
        selections, options, owned = mixed.random_selections(rng, share), {}, {}
        own = rng.choice([own for own in mixed.fields if own.parts] or [None])
        if own and number == 1:
            options["among"] = {own.id: [part.id for part in own.parts if rng.random() < 0.7]}
        if own and number > 2 and own.id in selections:
            options["owned"] = [own.id]
            pins = [
                (value, pinned) for (id_, value), pinned in mixed.pins(selections).items() if id_ == own.id
            ]
            owned = {(own.id, value or pinned): pinned if value else 1 for value, pinned in pins if pinned}
        builds = mixed.orderable(options.get("among"), owned)
        prices = sorted(price for _, price in builds if price is not None) or [0]
        budget = max(0, rng.choice(prices[: rng.choice([20, len(prices)])]) - rng.choice([0, 1]))
        questions += [(builds, selections, options | {"budget": limit}) for limit in (None, budget)]
    return questions


def _without(pins, attribute, value=None):
    return {key: pinned for key, pinned in pins.items() if key not in ((attribute, None), (attribute, value))}


def _with_part(case, own, part, budget):
    others = matching(case.builds, _without(case.pins, own.id, part), budget)
    if own.kind == "choice":
        return [pair for pair in others if pair[0][own.id].id == part]
    return [pair for pair in others if not has_pin(pair[0], (own.id, part), 0)]


def _spelt_out(ranges, step=1):
    return [low + step * at for low, high in ranges for at in range(round((high - low) / step) + 1)]


def _as_build(case, selections):
    """The one orderable build that complete selections stand for."""
    closed = {
        own.id: {part.id: 0 for part in own.parts} | selections[own.id]
        for own in case.mixed.fields
        if own.kind == "quantity"
    }
    (found,) = matching(case.builds, case.mixed.pins(selections | closed))
    return found


def test_the_cases_cover_both_outcomes(cases):
    consistent = [bool(matching(case.builds, case.pins, case.budget)) for case in cases]
    assert 0.3 < sum(consistent) / len(cases) < 0.8


def test_valid_values_ranges_and_the_cheapest_build(cases):
    for case in cases:
        reply, fitting = (
            case.engine.check(case.selections, **case.options),
            matching(case.builds, case.pins, case.budget),
        )
        assert (reply.consistent, reply.price, reply.undecided) == (bool(fitting), lowest(fitting), False), (
            case
        )
        if fitting:
            start = _as_build(case, {id_: state.default for id_, state in reply.attributes.items()})
            assert start in fitting and start[1] == reply.price, case
        for own in case.mixed.fields:
            state = reply.attributes[own.id]
            assert state.hidden == bool(fitting and own.show_if and not own.show_if.run(start[0])), case
            if own.parts:
                ids = [*state.valid, *state.incompatible]
                assert set(ids) - {"none"} == {part.id for part in own.parts}, case
                assert set(state.valid) == {id_ for id_ in ids if _with_part(case, own, id_, case.budget)}, (
                    case
                )
            else:
                states = {
                    build[own.id]
                    for build, _ in matching(case.builds, _without(case.pins, own.id), case.budget)
                }
                assert [*state.valid, *_spelt_out(state.ranges, own.settings.get("step", 1))] == [
                    one for one in own.states() if one in states
                ], case
            if fitting and own.kind == "quantity" and own.most_each == 1:
                unticked = {p.id: case.pins | {(own.id, p.id): 0} for p in own.parts}
                assert list(state.required) == [
                    id_ for id_, pins in unticked.items() if not matching(case.builds, pins, case.budget)
                ], case


def test_the_price_and_the_counts_of_each_value(cases):
    for case in cases:
        reply = case.engine.check(case.selections, details="all", **case.options)
        for own in (own for own in case.mixed.fields if own.parts):
            for part, detail in reply.attributes[own.id].details.items():
                assert detail.price == lowest(_with_part(case, own, part, None)), case
                if own.kind == "quantity":
                    builds = _with_part(case, own, part, case.budget)
                    counts = sorted({selection_of(own, build[own.id])[part] for build, _ in builds})
                    assert (
                        _spelt_out(detail.quantities) == counts[: None if (own.id, part) in case.pins else 1]
                    ), case


def test_completions_are_the_cheapest_or_explain_why_there_is_none(cases):
    for case in cases:
        if fitting := matching(case.builds, case.pins, case.budget):
            reply = case.engine.complete(case.selections, **case.options)
            assert _as_build(case, reply.selections) in fitting, case
            assert reply.price == lowest(fitting) == _as_build(case, reply.selections)[1], case
        else:
            with pytest.raises(ConflictError):
                case.engine.complete(case.selections, **case.options)


def _minimal_repairs(case, pins, earlier):
    """The builds for each minimal set of pins to give up. A text can only get shorter."""
    texts = [own.id for own in case.mixed.fields if own.kind == "text"]
    builds = [pair for pair in case.builds if all(pair[0][id_] <= pins[id_, None] for id_ in texts)]
    repairs = {}
    for size in range(len(earlier) + 1):
        for dropped in map(frozenset, itertools.combinations(earlier, size)):
            staying = {key: pinned for key, pinned in pins.items() if key not in dropped}
            if not any(repair <= dropped for repair in repairs) and (
                found := matching(builds, staying, case.budget)
            ):
                repairs[dropped] = found
    return repairs


def test_repairs_are_the_best_minimal_ones(cases):
    for number, case in enumerate(cases):
        keep = case.mixed.random_selections(random.Random(number), 0.25)
        kept = {key: pinned for key, pinned in case.mixed.pins(keep).items() if key[0] in keep}
        staying = {id_: s for id_, s in case.selections.items() if isinstance(keep.get(id_, {}), dict)}
        pins = case.mixed.pins(staying) | kept
        # "None" beside named values means "and no others", which the oracle has no pin for.
        if any(staying.get(id_) == "none" for id_, value in kept if value):
            continue
        minimal = _minimal_repairs(case, pins, [key for key in pins if key not in kept])
        reply = case.engine.repair(case.selections, keep=keep, goal="cheapest", **case.options)
        nearest = case.engine.repair(case.selections, keep=keep, **case.options).repairs
        assert sorted(sorted(r.changes) for r in nearest) == sorted(sorted(r.changes) for r in reply.repairs)

        assert bool(reply.conflicts) == (frozenset() not in minimal), (case, keep)
        assert all(conflict.over_budget or conflict.reasons for conflict in reply.conflicts), (case, keep)
        assert len(reply.repairs) == min(3, len(minimal)), (case, keep)
        ranks = sorted(
            (len(dropped), lowest(found) is None, lowest(found)) for dropped, found in minimal.items()
        )
        assert [repair.price for repair in reply.repairs] == [price for *_, price in ranks[:3]], (case, keep)
        for repair in [*reply.repairs, *nearest]:
            changed = case.mixed.pins(repair.changes)
            after = {key: pinned for key, pinned in pins.items() if key[0] not in repair.changes}
            after |= {key: pinned for key, pinned in changed.items() if key[0] in repair.changes}
            assert kept.items() <= after.items(), (case, keep)
            assert set(repair.changes) in [{id_ for id_, _ in dropped} for dropped in minimal], (case, keep)
            assert repair.price in [price for _, price in matching(case.builds, after, case.budget)], (
                case,
                keep,
            )


@pytest.mark.parametrize("name", ["folder", "book.xlsx"])
def test_products_export_and_import_unchanged(tmp_path, name):
    for seed in SEEDS[:12]:
        product = read_product(_mixed(seed).write(tmp_path / str(seed)))
        export_product(product, tmp_path / f"{seed}{name}")
        assert read_product(tmp_path / f"{seed}{name}") == product, seed
