"""Small random products that use the whole rule language, and what brute force says about them."""

import itertools
import random
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from pickwell.catalog.index import OPEN
from pickwell.catalog.model import Attribute, Computed, Product, Rule, Table, Value
from pickwell.catalog.rulebook import Rulebook

TEXTS = ["p", "q", "r", "2"]
COMPARISONS = ["<", "<=", "<=", ">", ">=", ">=", "==", "!="]


class RuleWriter:
    def __init__(self, rng, attributes):
        self.rng, self.attributes = rng, attributes

    def _spec(self, *names):
        return f"{self.rng.choice(self.attributes)}.{self.rng.choice(names)}"

    def _one_of(self, depth, leaves, branches):
        return self.rng.choice(branches if depth > 0 and self.rng.random() < 0.8 else leaves)()

    def number(self, depth):
        rng, inner = self.rng, lambda: self.number(depth - 1)
        leaves = [lambda: self._spec("n", "n", "x", "x", "price", "b")] * 4 + [
            lambda: rng.choice(["0", "1", "2", "5", "0.3", "1.5"])
        ]
        branches = [
            lambda: f"({inner()} {rng.choice('++-*/')} {inner()})",
            lambda: f"({inner()} {rng.choice('++-*/')} {inner()})",
            lambda: f"{rng.choice(['sum', 'min', 'max'])}({inner()}, {inner()}, {inner()})",
            lambda: f"round({inner()})",
            lambda: f"sum({self.truth(depth - 1)}, {inner()})",
            lambda: f"(if {self.truth(depth - 1)} then {inner()} else {inner()})",
        ]
        return self._one_of(depth, leaves, branches)

    def symbol(self, depth, name):
        inner = lambda: self.symbol(depth - 1, name)  # noqa: E731
        constant = f'"{self.rng.choice(TEXTS)}"' if name == "t" else '["p", "q", 1, 2]'
        leaves = [lambda: self._spec(name)] * 3 + [lambda: constant]
        return self._one_of(
            depth, leaves, [*leaves, lambda: f"(if {self.truth(depth - 1)} then {inner()} else {inner()})"]
        )

    def truth(self, depth):
        rng, inner = self.rng, lambda: self.truth(depth - 1)
        number, symbol = lambda: self.number(depth - 1), lambda name: self.symbol(depth - 1, name)
        extreme = lambda: f"{rng.choice(['min', 'max'])}({self.number(0)}, {self.number(0)})"  # noqa: E731
        leaves = [lambda: self._spec("b"), lambda: f"({self._spec('n')} <= {self._spec('n')})"]
        branches = [
            *[lambda: f"({number()} {rng.choice(COMPARISONS)} {number()})"] * 5,
            lambda: f"({symbol('t')} {rng.choice(['==', '!='])} {symbol('t')})",
            lambda: (
                f"({symbol(rng.choice('ttl'))} {rng.choice(['in', 'not in'])} {symbol(rng.choice('llt'))})"
            ),
            lambda: f"(sum({number()}) in {rng.choice([symbol('l'), f'sum({number()})'])})",
            lambda: f"({inner()} {rng.choice(['and', 'or', 'or'])} {inner()})",
            lambda: f"({extreme()} {rng.choice(COMPARISONS)} {extreme()})",
            lambda: f"(if {inner()} then {inner()})",
            lambda: f"(if {inner()} then {inner()} and {inner()})",
            lambda: f"(if {inner()} then {inner()} else {inner()})",
            lambda: f"(not {inner()})",
        ]
        return self._one_of(depth, leaves, branches)


def _parts(rng, category, count, gaps):
    def maybe(spec, position):
        return None if position and rng.random() < gaps else spec

    spread = 5 if count < 20 else 200
    lowest = rng.choice([0, 0, 0, -2])
    return tuple(
        Value(
            f"{category}_{position}",
            f"Part {category}_{position}",
            price=maybe(100 * rng.randint(lowest, rng.choice([2, 9])), position),
            stock=rng.choice([None] * 6 + [0, 1, 1, 1, 2]),
            properties={
                "n": maybe(rng.randint(0, spread), position),
                "x": maybe(rng.randint(-spread, 3 * spread) / 10, position),
                "b": maybe(rng.random() < 0.7, position),
                "t": maybe(rng.choice(TEXTS), position),
                "l": maybe(tuple(rng.sample(TEXTS, rng.randint(1, 3))), position),
            },
        )
        for position in range(count)
    )


def random_product(seed, sizes=None):
    rng = random.Random(seed)
    gaps = rng.choice([0, 0, 0.1, 0.3])
    attributes = []
    for position, size in enumerate(sizes or [rng.randint(1, 4) for _ in range(rng.randint(3, 7))]):
        name = f"a{position}"
        if attributes and not sizes and rng.random() < 0.25:
            attributes.append(replace(rng.choice(attributes), id=name, label=name))
        else:
            none = (Value("none", "None", 0),) if rng.random() < 0.3 else ()
            attributes.append(Attribute(name, name, "", none + _parts(rng, name, size, gaps), category=name))
    ids = [attribute.id for attribute in attributes]
    product = Product(
        "Random",
        tuple(attributes),
        computed=(Computed("speed", "Speed", RuleWriter(rng, ids).number(2)),),
        performance="speed",
        tables=tuple(_table(rng, f"t{number}", attributes) for number in range(rng.choice([0, 0, 1, 2]))),
    )
    rules = []
    for number in range(rng.randint(1, 8)):
        writer = RuleWriter(rng, rng.sample(ids, rng.randint(2, min(len(ids), rng.choice([2, 3, 7])))))
        severity = rng.choice(["error", "error", "warning"])
        rules.append(Rule(f"r{number}", writer.truth(rng.randint(1, 4)), f"Broken {number}.", severity))
        # Most products should keep some builds, or there would be little to compare.
        if not len(BruteForce(replace(product, rules=tuple(rules))).builds) and rng.random() < 0.95:
            rules.pop()
    return replace(product, rules=tuple(rules))


def with_twins(seed):
    """Its first three attributes share their parts, and every rule holds for them in each order."""
    product, rng = random_product(seed, [7, 7, 7, 3, 3]), random.Random(seed)
    first, *others = product.attributes
    twins = [replace(first, id=f"a{position}") for position in range(3)]

    def in_each_order(text):
        orders = itertools.permutations("012")
        return list(
            dict.fromkeys(re.sub(r"\ba([012])\.", lambda m, o=o: f"a{o[int(m[1])]}.", text) for o in orders)
        )

    rules = []
    for rule in (rule for rule in product.rules[:3] if len(rule.require) < 600):
        copies = in_each_order(rule.require)
        if rule.severity == "warning" or rng.random() < 0.5:
            copies = [" and ".join(f"({copy})" for copy in copies)]
        rules += [replace(rule, id=f"{rule.id}_{at}", require=copy) for at, copy in enumerate(copies)]
    rules.append(Rule("enough", f"sum(*.n) >= {rng.randint(5, 16)}", "Too little."))
    speed = Computed("speed", "Speed", "sum(*.x)")
    return replace(
        product, attributes=(*twins, *others[2:]), rules=tuple(rules), tables=(), computed=(speed,)
    )


def _table(rng, name, attributes):
    scope = rng.choices(attributes, k=rng.randint(1, 3))
    allowed = rng.random() < 0.5
    every = itertools.product(*(range(min(len(attribute.values), 8)) for attribute in scope))
    rows = tuple(row for row in every if (rng.random() < 0.7) == allowed)
    return Table(name, tuple(attribute.id for attribute in scope), rows, allowed)


def random_choices(rng, product, share):
    picks = [rng.randrange(len(a.values)) if rng.random() < share else OPEN for a in product.attributes]
    return np.array(picks, dtype=np.int32)


class BruteForce:
    """Every orderable build, in the order of completions that the API defines."""

    def __init__(self, product):
        self.product, self.rulebook = product, Rulebook(product)
        attributes = product.attributes
        self.sizes = [len(attribute.values) for attribute in attributes]
        builds = np.indices(self.sizes).reshape(len(attributes), -1).T
        is_valid, notes = self._in_stock(builds), np.zeros(len(builds))
        for parsed in self.rulebook.rules:
            outcomes = self.evaluate(parsed.expression, builds)
            notes += outcomes != 1
            is_valid &= (outcomes != 0) | (parsed.rule.severity == "warning")
        positions = {attribute.id: position for position, attribute in enumerate(attributes)}
        for table in product.tables:
            listed = np.zeros([self.sizes[positions[id_]] for id_ in table.scope], dtype=bool)
            for row in table.rows:
                listed[row] = True
            is_valid &= listed[tuple(builds[:, positions[id_]] for id_ in table.scope)] == table.allowed
        prices = np.array(
            [
                np.array([value.price for value in attribute.values], dtype=float)[column]
                for attribute, column in zip(attributes, builds.T, strict=True)
            ]
        )
        unpriced, known = np.isnan(prices).sum(axis=0), np.nansum(prices, axis=0)
        order = np.lexsort((notes, known, unpriced))
        order = order[is_valid[order]]
        self.builds, self.notes, self.prices = builds[order], notes[order], prices.sum(axis=0)[order]
        self.ranks = np.column_stack([unpriced, known])[order]

    def _in_stock(self, builds):
        enough = np.ones(len(builds), dtype=bool)
        used, stock = Counter(), {}
        for attribute, column in zip(self.product.attributes, builds.T, strict=True):
            for position, value in enumerate(attribute.values):
                if value.stock is not None:
                    used[attribute.category, value.id] += column == position
                    stock[attribute.category, value.id] = value.stock
        for part, units in used.items():
            enough &= units <= stock[part]
        return enough

    def evaluate(self, expression, builds):
        return self.rulebook.evaluator.grid(expression, dict(enumerate(builds.T)))

    def matching(self, choices, budget=None, without=()):
        """The positions of the builds that have these choices."""
        ignored = choices == OPEN
        ignored[list(without)] = True
        found = np.arange(len(self.builds)) if budget is None else np.flatnonzero(self.prices <= budget)
        for attribute in np.flatnonzero(~ignored):
            found = found[self.builds[found, attribute] == choices[attribute]]
        return found

    def valid(self, choices, attribute, budget=None):
        values = self.builds[self.matching(choices, budget, [attribute]), attribute]
        return np.isin(np.arange(self.sizes[attribute]), values)

    def minimal_repairs(self, choices, earlier, budget):
        """The position of the cheapest build for each minimal set of earlier choices to drop."""
        repairs = {}
        for size in range(len(earlier) + 1):
            for dropped in itertools.combinations(earlier, size):
                if not any(set(repair) <= set(dropped) for repair in repairs):
                    matches = self.matching(choices, budget, dropped)
                    if len(matches):
                        repairs[dropped] = matches[0]
        return repairs
