"""Along click sequences on the real products, PySAT and CP-SAT give the same answers."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from harness.oracles import SatOracle, lowest_price
from harness.workloads import click_sequence, incompatible_click, with_generated_prices, with_single_units
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.catalog.index import OPEN
from pickwell.catalog.lowering import pins_of
from pickwell.catalog.rulebook import Rulebook
from pickwell.configurator.configurator import Configurator


def _case(product):
    return Configurator(product), SatOracle(product)


@pytest.fixture(scope="module")
def pc():
    return _case(with_single_units(read_product(resource_folder("seed") / "pc")))


@pytest.fixture(scope="module")
def renault_medium(shared_data):
    return _case(read_product(shared_data / "renault" / "medium" / "model.xml"))


@pytest.fixture(scope="module")
def renault_big(shared_data):
    return _case(read_product(shared_data / "renault" / "big" / "model.xml"))


@pytest.fixture(scope="module")
def opendb(opendb_checkout):
    """The parts that rules tie, as the others would only slow the oracles."""
    product = with_generated_prices(with_single_units(read_product(opendb_checkout)), seed=0)
    scopes = [parsed.scope for parsed in Rulebook(product).rules]
    tied = tuple(product.attributes[position] for position in sorted(set().union(*scopes)))
    return _case(replace(product, attributes=tied))


@pytest.fixture(scope="module")
def opendb_sample(opendb):
    """Unaided, CP-SAT needs minutes for all of OpenDB. The benchmark compares optima on the whole."""
    product = opendb[0].product
    attributes = tuple(
        replace(a, values=a.values[:: 40 if len(a.values) > 40 else 1]) for a in product.attributes
    )
    return _case(replace(product, attributes=attributes))


@pytest.mark.parametrize(
    ("name", "sequences", "stride", "sample"),
    [("pc", 4, 3, None), ("renault_medium", 2, 20, None), ("renault_big", 1, 30, None), ("opendb", 2, 2, 3)],
)
def test_valid_values_with_the_switch_view(request, name, sequences, stride, sample):
    """One question covers an attribute's incompatible values. On OpenDB, the valid ones are sampled."""
    configurator, oracle = request.getfixturevalue(name)
    rng, incompatible = np.random.default_rng(0), 0
    for number in range(sequences):
        for choices in list(click_sequence(configurator, rng, tightest=number % 2, most=80))[1::stride]:
            found = configurator.valid_values(choices)
            for attribute in range(len(choices)):
                valid = found.valid[attribute]
                incompatible += np.count_nonzero(~valid)
                assert not oracle.has_any(choices, attribute, np.flatnonzero(~valid))
                for value in rng.permutation(np.flatnonzero(valid))[:sample]:
                    assert oracle.has_any(choices, attribute, [value])
    assert incompatible > 100


@pytest.mark.parametrize(
    ("name", "clicks", "tries"), [("pc", 27, 20), ("opendb", 8, 6), ("renault_big", 80, 6)]
)
def test_repairs_and_conflicts_are_minimal(request, name, clicks, tries):
    configurator, oracle = request.getfixturevalue(name)
    rng = np.random.default_rng(1)
    *_, choices = click_sequence(configurator, rng, most=clicks)
    positions = {attribute.id: position for position, attribute in enumerate(configurator.product.attributes)}
    for _ in range(tries):
        keep = incompatible_click(configurator, choices, rng)
        wanted = np.where(keep == OPEN, choices, keep)
        diagnosis = configurator.repair(pins_of(choices), pins_of(keep))
        assert diagnosis.conflicts
        assert bool(diagnosis.repairs) == oracle.fits(keep)
        for conflict in diagnosis.conflicts:
            members = [positions[id_] for id_ in conflict.attributes]
            others = [attribute for attribute in range(len(choices)) if attribute not in members]
            assert not oracle.fits(wanted, others)
            assert all(oracle.fits(wanted, [*others, member]) for member in members)
        for repair in diagnosis.repairs:
            assert oracle.fits(repair.build)
            assert np.flatnonzero((wanted != OPEN) & (wanted != repair.build)).tolist() == repair.changed
            for fewer in itertools.combinations(repair.changed, len(repair.changed) - 1):
                assert not oracle.fits(wanted, fewer)


@pytest.mark.parametrize(("name", "stops"), [("pc", [0, 4, 10]), ("opendb_sample", [0, 2, 4])])
def test_the_lowest_price_and_the_budget_that_it_needs(request, name, stops):
    pytest.importorskip("ortools", reason="OR-Tools has no wheel for this Python")
    configurator, clauses = request.getfixturevalue(name)
    rng = np.random.default_rng(2)
    states = [configurator.solver.no_choices, *click_sequence(configurator, rng)]
    for stop in stops:
        before, after = states[stop], states[stop + 1]
        [attribute] = np.flatnonzero(before != after)
        price = lowest_price(clauses, after)
        assert configurator.price(configurator.cheapest(after)) == price
        assert configurator.build_prices(before, {attribute: [after[attribute]]}) == {attribute: [price]}
        for budget in (price - 1, price):
            valid = configurator.valid_values(before, budget=budget).valid[attribute]
            assert valid[after[attribute]] == (budget == price)
