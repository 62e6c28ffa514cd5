"""On real feature models and generated options, clause learning answers as PySAT and CP-SAT do."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from pysat.solvers import Solver

from harness.feature_models import MODELS, FeatureModel, free_clicks
from harness.options import tight_sums, yes_no_options
from harness.oracles import Clauses, lowest_price
from harness.random_products import BruteForce, random_choices
from harness.workloads import incompatible_click
from pickwell.catalog.index import OPEN
from pickwell.catalog.lowering import pins_of
from pickwell.catalog.model import Charge
from pickwell.configurator import network
from pickwell.configurator.clauses import solver as clause_solver
from pickwell.configurator.clauses.solver import ClauseSolver
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.deadline import Deadline
from pickwell.configurator.kernels.exploring import UNDECIDED
from pickwell.genesis.seeding import profiles_for

_model = cache(FeatureModel)


@pytest.mark.parametrize("name", MODELS)
def test_values_conflicts_and_repairs_equal_pysat_on_the_dimacs_file(shared_data, name):
    model, rng = _model(shared_data, name), np.random.default_rng(0)
    configurator, oracle = model.configurator, Solver(name="minisat22", bootstrap_with=model.clauses)
    assert isinstance(configurator.solver, ClauseSolver)
    states = list(free_clicks(configurator, rng, 24))
    for choices in (states[0], states[-1]):
        found, everything = configurator.valid_values(choices), model.assumed(choices)
        for variable, literals in enumerate(model.literals):
            others = everything if choices[variable] == OPEN else model.assumed(choices, [variable])
            assert found.valid[variable].tolist() == [oracle.solve([*others, x]) for x in literals]
    for _ in range(4):
        keep = incompatible_click(configurator, choices, rng)
        wanted = np.where(keep == OPEN, choices, keep)
        diagnosis = configurator.repair(pins_of(choices), pins_of(keep))
        assert diagnosis.conflicts and all(conflict.reasons for conflict in diagnosis.conflicts)
        assert bool(diagnosis.repairs) == oracle.solve(model.assumed(keep))
        for repair in diagnosis.repairs:
            assert oracle.solve(model.assumed(repair.build))
            assert set(np.flatnonzero((wanted != OPEN) & (wanted != repair.build))) == set(repair.changed)
            for fewer in itertools.combinations(repair.changed, len(repair.changed) - 1):
                assert not oracle.solve(model.assumed(wanted, fewer))


def _assert_lowest_prices(configurator, clauses, states):
    for before, after in states:
        [variable] = np.flatnonzero(before != after)
        price = lowest_price(clauses, after)
        assert configurator.price(configurator.cheapest(after)) == price
        assert configurator.build_prices(before, {variable: [after[variable]]}) == {variable: [price]}
        for budget in (price - 1, price):
            valid = configurator.valid_values(before, budget=budget).valid[variable]
            assert valid[after[variable]] == (budget == price)


def test_optima_on_pc_richmond_equal_cp_sat_on_the_dimacs_file(shared_data):
    pytest.importorskip("ortools", reason="OR-Tools has no wheel for this Python")
    model = _model(shared_data, "pc-richmond")
    states = itertools.pairwise(free_clicks(model.configurator, np.random.default_rng(1), 12))
    _assert_lowest_prices(model.configurator, model, list(states)[::2])


@pytest.mark.parametrize("easy_work", [clause_solver.EASY_WORK, 0], ids=["plain", "restated"])
def test_optima_on_generated_options_equal_cp_sat(monkeypatch, easy_work):
    pytest.importorskip("ortools", reason="OR-Tools has no wheel for this Python")
    monkeypatch.setattr(clause_solver, "EASY_WORK", easy_work)
    product = yes_no_options(150, seed=easy_work)
    configurator = Configurator(product)
    states = itertools.pairwise(free_clicks(configurator, np.random.default_rng(2), 15))
    _assert_lowest_prices(configurator, Clauses(product), list(states)[::5])


@pytest.mark.parametrize("backend", ["witnesses", "clauses", "restated"])
def test_both_solvers_equal_brute_force_on_generated_options(monkeypatch, backend):
    monkeypatch.setattr(network, "LEAST_LOGICAL_RULES", 10**9 if backend == "witnesses" else 0)
    monkeypatch.setattr(clause_solver, "EASY_WORK", 0 if backend == "restated" else 10**9)
    for seed in range(12):
        product, rng = yes_no_options(11, seed, one_of_share=0.4), random.Random(seed)
        configurator, oracle = Configurator(product), BruteForce(product)
        assert isinstance(configurator.solver, ClauseSolver) == (backend != "witnesses")
        for budget in (None, int(rng.choice(oracle.prices))):
            choices, keep = (
                random_choices(rng, product, rng.random() * 0.7),
                random_choices(rng, product, 0.1),
            )
            found, matches = (
                configurator.valid_values(choices, budget=budget),
                oracle.matching(choices, budget),
            )
            assert all((found.valid[a] == oracle.valid(choices, a, budget)).all() for a in range(11)), seed
            build = configurator.cheapest(choices, budget=budget)
            assert (build == oracle.builds[matches[0]]).all() if len(matches) else build is None, seed
            earlier = np.flatnonzero((choices != OPEN) & (keep == OPEN)).tolist()
            minimal = oracle.minimal_repairs(np.where(keep == OPEN, choices, keep), earlier, budget)
            repairs = configurator.repair(pins_of(choices), pins_of(keep), budget=budget).repairs
            ranks = sorted((len(dropped), oracle.prices[best]) for dropped, best in minimal.items())
            assert [(len(r.changed), configurator.price(r.build)) for r in repairs] == ranks[:3], seed


def test_a_discount_on_a_pack_counts_in_clause_learning_as_in_the_witness_search(monkeypatch):
    packs = (Charge(f"pack{n}", "", "-40000", f"o{n}.on and o{n + 20}.on") for n in range(10))
    product = replace(yes_no_options(50, seed=3), charges=tuple(packs))
    learning = Configurator(product)
    monkeypatch.setattr(network, "LEAST_LOGICAL_RULES", 10**9)
    witnesses, everything = Configurator(product), dict.fromkeys(range(50), (0, 1))
    assert isinstance(learning.solver, ClauseSolver)
    for choices in free_clicks(learning, np.random.default_rng(3), 3):
        assert learning.cheapest(choices).tolist() == witnesses.cheapest(choices).tolist()
        assert learning.build_prices(choices, everything) == witnesses.build_prices(choices, everything)


def test_what_is_decided_by_a_deadline_is_right_and_threads_agree():
    configurator = Configurator(yes_no_options(200, seed=4))
    *_, choices = free_clicks(configurator, np.random.default_rng(4), 5)
    budget = configurator.price(configurator.cheapest(choices)) + 20_000
    truth = configurator.valid_values(choices, budget=budget).verdicts
    works = [0, *np.geomspace(10, 1e7, 20).astype(int)]
    with ThreadPoolExecutor(3) as threads:
        found = list(
            threads.map(
                lambda work: (
                    configurator.valid_values(choices, budget=budget, deadline=Deadline(work)).verdicts
                ),
                works,
            )
        )
    assert all(((verdicts == truth) | (verdicts == UNDECIDED)).all() for verdicts in found)
    undecided = [np.count_nonzero(verdicts == UNDECIDED) for verdicts in found]
    assert undecided[0] > 0 == undecided[-1] and len(set(undecided)) > 2


def test_profiles_of_many_options_are_valid_and_follow_the_shares():
    product = yes_no_options(150, seed=5)
    configurator = Configurator(product)
    profiles = profiles_for(configurator, 300, seed=0)
    assert not any(configurator.faults(profile) for profile in profiles[:50])
    assert (profiles == profiles_for(configurator, 300, seed=0)).all()
    free = sorted(set(range(150)).difference(*configurator.solver.scopes.values()))
    # A free value is four times as likely as one of middle price.
    assert profiles[:, free].mean() == pytest.approx(0.2, abs=0.04)


def test_two_tight_sums_are_decided_as_dynamic_programming_does():
    product = tight_sums(seed=6, share=0.15)
    configurator = Configurator(product)
    most_weight, most_power = (int(rule.require.split()[-1]) for rule in product.rules)
    *_, choices = free_clicks(configurator, np.random.default_rng(6), 3)
    found = configurator.valid_values(choices, deadline=Deadline(20_000_000))
    for asked in (0, 29):
        power = np.zeros(most_weight + 1)  # The least within each weight.
        for at, attribute in enumerate(product.attributes):
            parts = attribute.values if choices[at] == OPEN else [attribute.values[choices[at]]]
            specs = [part.properties.values() for part in parts]
            if at != asked:
                power = np.min([np.append(np.full(w, np.inf), power[:-w] + p) for w, p in specs], axis=0)
        specs = [part.properties.values() for part in product.attributes[asked].values]
        assert found.valid[asked].tolist() == [power[most_weight - w] + p <= most_power for w, p in specs]
    assert UNDECIDED not in found.verdicts
    assert 0 < np.count_nonzero(found.verdicts) < len(found.verdicts)
