"""Products far too large for brute force, on which a plain search would never end."""

import random
from concurrent.futures import ThreadPoolExecutor
from math import inf

import numpy as np
import pytest

from harness.large_inputs import enlarged_pc
from pickwell.catalog.lowering import pins_of
from pickwell.catalog.model import Attribute, Computed, Product, Rule, Value
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.conflicts import Selections
from pickwell.configurator.deadline import Deadline, DeadlineError


def _attribute(name, specs, price=lambda spec: 100):
    values = (Value(f"{name}_{n}", name, price(spec), spec) for n, spec in enumerate(specs))
    return Attribute(name, name, "", tuple(values))


def _configurator(attributes, rules, performance=None):
    computed = (Computed("speed", "", performance),) if performance else ()
    rules = tuple(Rule(f"r{n}", rule, "") for n, rule in enumerate(rules))
    return Configurator(
        Product("", tuple(attributes), computed=computed, rules=rules, performance=performance and "speed")
    )


def train(seed, length, most_weight=None, links=4):
    """Neighbours must couple, lighter cars cost more, and the whole may have a weight limit."""
    rng = random.Random(seed)

    def car():
        return {"front": rng.randrange(links), "rear": rng.randrange(links), "weight": rng.randint(1, 30)}

    def price(spec):
        return rng.randint(0, 400) + 3000 // (spec["weight"] + 3)

    cars = [_attribute(f"car{n}", [car() for _ in range(14)], price) for n in range(length)]
    rules = [f"car{n}.rear == car{n + 1}.front" for n in range(length - 1)]
    limit = [f"sum(*.weight) / 2 <= {most_weight / 2}"] if most_weight else []
    return _configurator(cars, rules + limit, "0 - sum(*.weight)")


def prices_by_weight(configurator, forced=(None, None)):
    """By dynamic programming: the lowest price for each total weight."""
    lowest = np.full((4, 30 * len(configurator.product.attributes) + 1), inf)
    lowest[:, 0] = 0
    for position, attribute in enumerate(configurator.product.attributes):
        before, lowest = lowest, np.full_like(lowest, inf)
        for number, value in enumerate(attribute.values):
            if position != forced[0] or number == forced[1]:
                front, rear, weight = value.properties.values()
                lowest[rear, weight:] = np.minimum(
                    lowest[rear, weight:], before[front, :-weight] + value.price
                )
    return lowest.min(axis=0)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("length", "most_weight", "links"), [(40, None, 4), (14, 110, 1), (12, 130, 3)])
def test_prices_and_budgets_equal_dynamic_programming(seed, length, most_weight, links):
    configurator = train(seed, length, most_weight, links)
    start, deadline = configurator.solver.no_choices, Deadline(30_000_000)
    allowed = slice(None, most_weight and most_weight + 1)
    by_weight = prices_by_weight(configurator)[allowed]
    assert configurator.price(configurator.cheapest(start, deadline=deadline)) == by_weight.min()

    budget = int(by_weight.min()) + 250
    found = configurator.valid_values(start, budget=budget, deadline=deadline)
    for attribute in (0, length // 2, length - 1):
        expected = [prices_by_weight(configurator, (attribute, value))[allowed].min() for value in range(14)]
        prices = configurator.build_prices(start, {attribute: range(14)}, deadline=deadline)[attribute]
        assert prices == [None if price == inf else price for price in expected]
        assert found.valid[attribute].tolist() == [price <= budget for price in expected]

    lightest = configurator.describe(configurator.fastest(start, budget=budget, deadline=deadline))
    weight = np.flatnonzero(by_weight <= budget)[0]
    assert (lightest.computed["speed"], lightest.price) == (-weight, by_weight[weight])
    assert not deadline.has_passed


@pytest.mark.parametrize("rule", ["plug.key == socket.key", "plug.key in socket.keys"])
def test_thousands_of_parts_that_each_fit_one_other(rule):
    keys = [f"k{n}" for n in random.Random(0).choices(range(2000), k=1500)]
    plugs = _attribute("plug", [{"key": f"k{n}"} for n in range(1500)])
    sockets = _attribute("socket", [{"key": key, "keys": (key, "spare")} for key in keys])
    configurator = _configurator([plugs, sockets], [rule])
    found = configurator.valid_values(configurator.solver.no_choices, deadline=Deadline(10_000_000))
    assert found.valid[0].tolist() == [f"k{n}" in keys for n in range(1500)]
    assert found.valid[1].tolist() == [int(key[1:]) < 1500 for key in keys]


def pigeons(count):
    """One more pigeon than holes, unless the first attribute lets the last one off. Hard for any solver."""
    birds = [_attribute(f"p{n}", [{"hole": hole} for hole in range(count - 1)]) for n in range(count)]
    rules = [f"p{a}.hole != p{b}.hole" for b in range(count - 1) for a in range(b)]
    rules += [f"if mode.strict then p{a}.hole != p{count - 1}.hole" for a in range(count - 1)]
    return _configurator([*birds, _attribute("mode", [{"strict": False}, {"strict": True}])], rules)


def test_past_the_deadline_values_are_undecided_and_never_guessed():
    configurator = pigeons(16)
    start = configurator.solver.no_choices
    found = configurator.valid_values(start, deadline=Deadline(200_000))
    assert found.valid[16].tolist() == [True, False]
    assert found.undecided[16].tolist() == [False, True]
    with pytest.raises(DeadlineError):
        configurator.cheapest(np.append(start[:-1], 1), deadline=Deadline(200_000))


def test_whatever_is_decided_before_any_deadline_is_right():
    configurator = train(0, 8, 80)
    choices = configurator.solver.no_choices.copy()
    choices[3] = configurator.cheapest(choices)[3]
    budget = configurator.price(configurator.cheapest(choices)) + 400
    truth = configurator.valid_values(choices, budget=budget).verdicts
    undecided = []
    for work in [0, *np.geomspace(10, 1e6, 40).astype(int)]:
        verdicts = configurator.valid_values(choices, budget=budget, deadline=Deadline(work)).verdicts
        assert ((verdicts == truth) | (verdicts == 2)).all()
        undecided.append(np.count_nonzero(verdicts == 2))
    assert undecided[0] > 0 == undecided[-1]
    assert len(set(undecided)) > 3


def test_a_repair_found_past_the_deadline_is_still_minimal():
    configurator = train(2, 12, links=1)
    start = configurator.solver.no_choices
    choices = configurator.fastest(start)
    budget = (configurator.price(choices) + 3 * configurator.price(configurator.cheapest(start))) // 4
    deadline = Deadline(10**9)
    selections = Selections(configurator.solver, configurator.variables, pins_of(choices), {}, deadline)
    configurator._explainer.conflicts(selections, budget)
    deadline = Deadline(10**9 - deadline.words[0] + 500)
    [repair] = configurator.repair(pins_of(choices), pins_of(start), budget=budget, deadline=deadline).repairs
    assert deadline.has_passed
    assert configurator.price(repair.build) <= budget
    for spared in repair.changed:
        fewer = np.where(np.isin(np.arange(12), list({*repair.changed} - {spared})), -1, choices)
        assert not configurator.is_valid(fewer, budget=budget)


def test_threads_share_a_configurator():
    configurator = train(1, 10, 100)
    start = configurator.solver.no_choices
    lowest = configurator.price(configurator.cheapest(start))

    def answer(budget):
        verdicts = configurator.valid_values(start, budget=budget).verdicts
        return verdicts.tolist(), configurator.fastest(start, budget=budget).tolist()

    budgets = range(lowest, lowest + 240, 20)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(answer, budgets)) == list(map(answer, budgets))


def test_a_catalogue_of_many_similar_parts_is_settled_within_the_deadline():
    configurator = Configurator(enlarged_pc(12_000))
    start, deadline = configurator.solver.no_choices, Deadline(8_000_000)
    for budget in (60_000, 130_000):
        assert configurator.price(configurator.fastest(start, budget=budget, deadline=deadline)) <= budget
        configurator.valid_values(start, budget=budget, deadline=deadline)
    assert not deadline.has_passed
