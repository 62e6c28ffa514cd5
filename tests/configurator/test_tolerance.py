"""Rules on large figures against exact fractions, in the evaluator and the solver."""

import random
from fractions import Fraction
from operator import eq, ge, gt, le, lt, ne

import pickwell
from pickwell.catalog.model import Attribute, Product, Rule, Value
from pickwell.catalog.rulebook import Rulebook
from pickwell.recommend.standalone import StandaloneEngine
from tests.catalog.samples import CASES

SIGNS = {"<=": le, "<": lt, ">=": ge, ">": gt, "==": eq, "!=": ne}


def test_equal_sides_are_equal():
    assert pickwell.load(CASES / "products" / "tolerance").check({}).attributes["machine"].valid == ["m"]


def test_large_figures_compare_as_on_paper_and_a_cent_still_counts():
    rng = random.Random(1)
    for turn in range(36):
        sign, factor = list(SIGNS)[turn % 6], rng.choice(["1.1", "1.07", "0.7", "1.15"])
        base = rng.randrange(10**5, 10**8) * 100
        bound = int((base + 500) * Fraction(factor))
        text = rng.choice(["price * {0} {1} {2}", "price * {0} - {2} {1} 0"]).format(factor, sign, bound)
        machines = tuple(Value(str(cents), "M", base + cents) for cents in (-1, 0, 1))
        attributes = Attribute("m", "M", "G", machines), Attribute("fee", "F", "G", (Value("f", "F", 500),))
        product = Product("P", attributes, rules=(Rule("margin", text, "Over."),))
        holding = [m.id for m in machines if SIGNS[sign]((m.price + 500) * Fraction(factor), bound)]
        (rule,) = Rulebook(product).rules
        assert [m.id for at, m in enumerate(machines) if rule.check([at, 0])] == holding, text
        assert StandaloneEngine(product).check({}).attributes["m"].valid == holding, text


def test_a_large_half_rounds_up():
    attributes = (
        Attribute(id_, "A", "G", (Value("v", "V", price),)) for id_, price in (("a", 700000000), ("b", 5))
    )
    product = Product("P", tuple(attributes), rules=(Rule("half", "round(price * 0.7) == 490000004", "No."),))
    assert Rulebook(product).rules[0].check([0, 0]) == 1
    assert StandaloneEngine(product).check({}).attributes["a"].valid == ["v"]
