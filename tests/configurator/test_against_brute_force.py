"""Every answer equals brute force on generated products, with rules held as tables and as programs."""

import os
import random
from functools import cache

import numpy as np
import pytest

from harness.random_products import BruteForce, random_choices, random_product, with_twins
from pickwell.catalog.index import OPEN, ProductIndex
from pickwell.catalog.lowering import pins_of
from pickwell.catalog.model import NONE_ID
from pickwell.catalog.stock import Entry, attributes_by_owner, inventory_of, owners_affected, with_entries
from pickwell.configurator import constraints, network, packing, solver
from pickwell.configurator.configurator import Configurator

SEEDS = range(int(os.environ.get("PICKWELL_TEST_PRODUCTS", "80")))


@cache
def _oracle(seed):
    if seed % 10 in (2, 7):
        return BruteForce(with_twins(seed))
    # Some products have classes that fill several words, or enough of them for one to dominate others.
    return BruteForce(random_product(seed, {9: [150, 3, 70], 4: [12, 12, 12, 12]}.get(seed % 10)))


@pytest.fixture(
    scope="module", params=["tables", "programs", "tables relaxed", "programs relaxed", "clauses"]
)
def cases(request):
    """Configurators with their oracles, selections and budgets."""
    with pytest.MonkeyPatch.context() as patch:
        if "relaxed" in request.param:
            patch.setattr(packing, "PATIENCE", 0)
            patch.setattr(packing, "MANY_CLASSES", 2)
            patch.setattr(solver, "HUB_CONSTRAINTS", 0)
        if "programs" in request.param:
            patch.setattr(constraints, "_TABLE_LIMITS", {False: (0, 0), True: (0, 0)})
            patch.setattr(packing, "MOST_LEVELS", 16)
        if request.param == "clauses":
            patch.setattr(network, "LEAST_LOGICAL_RULES", 0)
            patch.setattr(network, "MOST_VALUES_PER_RULE", np.inf)
            patch.setattr(constraints, "_TABLE_LIMITS", {False: (10**6, 10**6), True: (10**6, 10**6)})
        yield _cases()


def _restocked(product, seed):
    """Compiled with other stock for some of its lists of values."""
    sharing, rng = attributes_by_owner(product), random.Random(seed)
    owners = rng.sample(sorted(sharing), (len(sharing) + 1) // 2)
    entries = {
        (owner, value.id): Entry(rng.choice([None, 0, 1]))
        for owner in owners
        for value in product.attributes[sharing[owner][0]].values
        if value.id != NONE_ID
    }
    index = ProductIndex(product)
    earlier = with_entries(product, index, entries)
    configurator = Configurator(earlier)
    if product.performance:
        configurator.fastest(configurator.solver.no_choices)
    real = dict.fromkeys(entries, Entry()) | inventory_of(product)
    return configurator.restocked(product, owners_affected(earlier, index, real))


def _cases():
    cases = []
    for seed in SEEDS:
        rng, oracle = random.Random(seed), _oracle(seed)
        configurator = _restocked(oracle.product, seed) if seed % 2 else Configurator(oracle.product)
        prices = [int(price) for price in oracle.prices if not np.isnan(price)] or [500]
        for share in (0, 0.2, 0.5, 0.9):
            choices = random_choices(rng, oracle.product, share)
            budget = rng.choice(prices[: rng.choice([5, len(prices)])]) - rng.choice([0, 1])
            cases += [
                (seed, configurator, oracle, choices, None),
                (seed, configurator, oracle, choices, budget),
            ]
    return cases


def _first(oracle, matches):
    return oracle.builds[matches[0]].tolist() if len(matches) else None


def _listed(build):
    return None if build is None else build.tolist()


def test_the_cases_cover_both_outcomes(cases):
    consistent = [len(oracle.matching(choices, budget)) > 0 for _, _, oracle, choices, budget in cases]
    assert 0.3 < np.mean(consistent) < 0.8


def test_twins_are_found_where_the_rules_treat_attributes_alike():
    products = [_oracle(seed).product for seed in SEEDS if seed % 10 in (2, 7)]
    found = [Configurator(product)._network.twins for product in products]
    assert sum([*twins.variables] == [0, 1, 2] for groups in found for twins in groups) > len(products) / 2


def test_valid_values(cases):
    for seed, configurator, oracle, choices, budget in cases:
        found = configurator.valid_values(choices, budget=budget)
        open_only = configurator.valid_values(choices, budget=budget, switch=False)
        for attribute in range(len(choices)):
            expected = oracle.valid(choices, attribute, budget)
            alone = configurator.valid_values(choices, [attribute], budget=budget)
            assert found.valid[attribute].tolist() == expected.tolist(), seed
            assert alone.valid[attribute].tolist() == expected.tolist(), seed
            assert (open_only.valid[attribute] == expected & (choices[attribute] == OPEN)).all(), seed
            assert not found.undecided[attribute].any(), seed


def test_the_cheapest_completion_and_its_notes(cases):
    for seed, configurator, oracle, choices, budget in cases:
        matches, build = oracle.matching(choices, budget), configurator.cheapest(choices, budget=budget)
        assert _listed(build) == _first(oracle, matches), seed
        assert configurator.is_valid(choices, budget=budget) == (build is not None), seed
        if build is not None:
            description, price = configurator.describe(build), oracle.prices[matches[0]]
            assert description.price == (None if np.isnan(price) else price), seed
            assert len(description.notes) == oracle.notes[matches[0]], seed


def test_the_price_of_the_cheapest_build_with_each_value(cases):
    for seed, configurator, oracle, choices, _ in cases[::2]:
        found = configurator.build_prices(choices, dict(enumerate(map(range, oracle.sizes))))
        for attribute, prices in found.items():
            matches = oracle.matching(choices, without=[attribute])[::-1]
            lowest = dict(zip(oracle.builds[matches, attribute], oracle.prices[matches], strict=True))
            expected = [lowest.get(value, np.nan) for value in range(len(prices))]
            assert prices == [None if np.isnan(price) else price for price in expected], seed


def _blocking(oracle):
    return [parsed for parsed in oracle.rulebook.rules if parsed.rule.severity == "error"]


def test_confirmed_values(cases):
    for seed, configurator, oracle, choices, budget in cases:
        found = configurator.confirmed_values(choices, range(len(choices)), budget=budget)
        for attribute, confirmed in found.items():
            builds = oracle.builds[oracle.matching(choices, budget, [attribute])]
            for parsed in _blocking(oracle):
                if attribute in parsed.scope:
                    builds = builds[oracle.evaluate(parsed.expression, builds) == 1]
            assert set(np.flatnonzero(confirmed)) == set(builds[:, attribute]), seed


def _best_confirmed(configurator, oracle, choices, budget):
    """The completions that pass each rule in turn, unless none does or a chosen part lacks its spec."""
    builds = oracle.builds[oracle.matching(choices, budget)]
    for flag in configurator.flags.of_fit.values():
        is_lacked = any(choices[a] != OPEN and lacks[choices[a]] for a, lacks in flag.lacks_spec.items())
        if not is_lacked and _share_with_specs(configurator, flag) >= 0.5:
            passing = builds[oracle.evaluate(oracle.rulebook.rules[flag.rule].expression, builds) == 1]
            builds = passing if len(passing) else builds
    return builds


def test_the_fastest_completion(cases):
    for seed, configurator, oracle, choices, budget in cases:
        builds = _best_confirmed(configurator, oracle, choices, budget)
        speeds = np.nan_to_num(oracle.evaluate(oracle.rulebook.formulas["speed"], builds), nan=-1e300)
        expected = builds[speeds >= speeds.max() - 1e-9][0] if len(builds) else None
        assert _listed(configurator.fastest(choices, budget=budget)) == _listed(expected), seed


def _share_with_specs(configurator, flag):
    lists = ((configurator.product.attributes[a].values, lacks) for a, lacks in flag.lacks_spec.items())
    of_parts = ([x for v, x in zip(values, lacks, strict=True) if v.id != NONE_ID] for values, lacks in lists)
    return min((lacks.count(False) / len(lacks) for lacks in of_parts if lacks), default=1)


def test_the_best_completion_gains_most_less_its_notes(cases):
    for seed, configurator, oracle, choices, budget in cases:
        # Whole numbers give many ties, and so many values that dominate others.
        gains = np.random.default_rng(seed).random(sum(oracle.sizes))
        gains = (gains * 3).round() / 10 if seed % 2 else gains
        builds = oracle.builds[oracle.matching(choices, budget)]
        totals = gains[builds + np.cumsum([0, *oracle.sizes[:-1]])].sum(axis=1)
        for flag in configurator.flags.all:
            if share := _share_with_specs(configurator, flag):
                parsed = oracle.rulebook.rules[flag.rule]
                loss = 0.25 if parsed.rule.severity == "warning" else 0.1 * (share >= 0.5)
                totals -= loss * (oracle.evaluate(parsed.expression, builds) != 1)
        found = configurator.best(choices, gains, np.arange(len(choices)) % 3.0, budget=budget)
        assert (found is None) == (len(builds) == 0), seed
        if found:
            (total,) = totals[(builds == found.build).all(axis=1)]
            assert total == pytest.approx(totals.max(), abs=1e-4), seed


def test_the_preferred_completion_takes_values_by_falling_score(cases):
    for seed, configurator, oracle, choices, budget in cases:
        rng = np.random.default_rng(seed)
        scores = {attribute: rng.random(size) - 0.3 for attribute, size in enumerate(oracle.sizes)}
        builds = _best_confirmed(configurator, oracle, choices, budget)
        wishes = [
            (score, a, value) for a, row in scores.items() for value, score in enumerate(row) if score > 0
        ]
        for _, attribute, value in sorted(wishes, reverse=True):
            granted = builds[builds[:, attribute] == value]
            builds = granted if len(granted) else builds
        expected = builds[0].tolist() if len(builds) else None
        assert _listed(configurator.preferred(choices, scores, budget=budget)) == expected, seed


def test_drafts_keep_exactly_the_choices_that_leave_a_build(cases):
    for seed, configurator, oracle, _, _ in cases[::8]:
        rng = np.random.default_rng(seed)
        rows, attributes = rng.integers(4, size=60), rng.integers(len(oracle.sizes), size=60)
        values = rng.integers(np.array(oracle.sizes)[attributes])
        drafts, expected = configurator.drafts(4), np.full((4, len(oracle.sizes)), OPEN)
        for row, attribute, value, kept in zip(
            rows, attributes, values, drafts.try_choose(rows, attributes, values), strict=True
        ):
            if expected[row, attribute] == OPEN and oracle.valid(expected[row], attribute)[value]:
                expected[row, attribute] = value
            assert kept == (expected[row, attribute] == value), seed
        assert drafts.choices.tolist() == expected.tolist(), seed


def test_batches_and_faults_agree_on_which_builds_are_valid(cases):
    for seed, configurator, oracle, _, _ in cases[::8]:
        rng = random.Random(seed)
        rows = np.array([random_choices(rng, oracle.product, share) for share in [0.6, 1] * 10])
        expected = [len(oracle.matching(row)) > 0 for row in rows]
        assert configurator.completable(rows).tolist() == expected, seed
        assert [not configurator.faults(row) for row in rows[1::2]] == expected[1::2], seed


def test_repairs_are_the_best_minimal_ones_and_conflicts_are_minimal(cases):
    for number, (seed, configurator, oracle, choices, budget) in enumerate(cases):
        keep = random_choices(random.Random(number), oracle.product, 0.15)
        wanted = np.where(keep == OPEN, choices, keep)
        earlier = np.flatnonzero((choices != OPEN) & (keep == OPEN)).tolist()
        diagnosis = configurator.repair(pins_of(choices), pins_of(keep), budget=budget)

        minimal = oracle.minimal_repairs(wanted, earlier, budget)
        ranks = {dropped: (len(dropped), *oracle.ranks[best]) for dropped, best in minimal.items()}
        changed = [tuple(repair.changed) for repair in diagnosis.repairs]
        assert len(set(changed)) == len(changed), seed
        assert [ranks[dropped] for dropped in changed] == sorted(ranks.values())[:3], seed
        for dropped, repair in zip(changed, diagnosis.repairs, strict=True):
            assert repair.build.tolist() == oracle.builds[minimal[dropped]].tolist(), seed

        assert bool(diagnosis.conflicts) == (() not in minimal), seed
        for conflict in diagnosis.conflicts:
            members = [int(id_[1:]) for id_ in conflict.attributes]
            alone = np.where(np.isin(np.arange(len(wanted)), members), wanted, OPEN)
            assert not len(oracle.matching(alone, budget)), seed
            assert all(len(oracle.matching(alone, budget, [member])) for member in members), seed
            assert conflict.over_budget == (len(oracle.matching(alone)) > 0), seed
            assert conflict.over_budget or conflict.reasons, seed
