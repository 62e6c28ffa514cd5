"""A product as clauses for PySAT and CP-SAT. It shares only the rule parser with the configurator.

Each node of a rule gets a literal for each result that it can have, implied by those of its operands.
"""

import itertools
import operator
from collections import defaultdict
from functools import reduce

import numpy as np
from pysat.solvers import Solver

from pickwell.catalog.expression import Binary, Call, Conditional, Constant, Not, Reference, children
from pickwell.catalog.index import OPEN
from pickwell.catalog.properties import as_items
from pickwell.catalog.rulebook import Rulebook

STRICT = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda a, b: set(as_items(a)) <= set(as_items(b)),
    "min": min,
    "max": max,
}


def _apply(name, a, b):
    if name in ("and", "or"):
        decisive = name == "or"
        return decisive if decisive in (a, b) else None if None in (a, b) else not decisive
    return None if a is None or b is None else STRICT[name](a, b)


class Clauses:
    def __init__(self, product):
        self.product, self._rulebook = product, Rulebook(product)
        self.starts = np.cumsum([1, *(len(attribute.values) for attribute in product.attributes)]).tolist()
        self.literals = [list(range(*ends)) for ends in itertools.pairwise(self.starts)]
        self.top, self.clauses = self.starts[-1], []
        self._positions = {attribute.id: position for position, attribute in enumerate(product.attributes)}
        self._results = {}
        for attribute, literals in zip(product.attributes, self.literals, strict=True):
            self.clauses += [
                [-x] for x, value in zip(literals, attribute.values, strict=True) if value.stock == 0
            ]
        for parsed in self._rulebook.rules:
            if parsed.rule.severity == "error" and (broken := self._node(parsed.expression).get(False)):
                self.clauses.append([-broken])
        for table in product.tables:
            self._add_table(table)

    def new(self):
        self.top += 1
        return self.top

    def _add_table(self, table):
        assert table.allowed
        columns = [self.literals[self._positions[id_]] for id_ in table.scope]
        # Along a trie of the tuples, each prefix leads on to one of its continuations.
        layer, known = dict.fromkeys(table.rows, 0), {}
        for column in reversed(columns):
            branches = defaultdict(list)
            for row, onward in layer.items():
                branches[row[:-1]].append((column[row[-1]], onward))
            layer = {}
            for prefix, steps in branches.items():
                key = frozenset(steps)
                if key not in known:
                    node = known[key] = self.new()
                    self.clauses += [[-node, -literal] for literal in set(column) - dict(steps).keys()]
                    self.clauses += [[-node, -literal, onward] for literal, onward in steps if onward]
                layer[prefix] = known[key]
        self.clauses.append([layer[()]])

    def _node(self, expression):
        if expression not in self._results:
            self._results[expression] = self._encode(expression)
        return self._results[expression]

    def _encode(self, expression):
        operands = [self._node(child) for child in children(expression)]
        match expression:
            case Constant(value):
                return self._combine(lambda: value)
            case Reference(attribute, name):
                specs, results = self._rulebook.properties.column(attribute, name), defaultdict(self.new)
                literals = self.literals[self._positions[attribute]]
                self.clauses += [[-x, results[spec]] for x, spec in zip(literals, specs, strict=True)]
                return dict(results)
            case Not():
                return {None if result is None else not result: x for result, x in operands[0].items()}
            case Conditional():
                return self._combine(
                    lambda test, a, b: a if test or a == b else None if test is None else b, *operands
                )
            case Call("round"):
                return self._combine(lambda a: a and int(a + 0.5), *operands)
            case Binary(name) | Call(name):
                return reduce(lambda x, y: self._combine(lambda a, b: _apply(name, a, b), x, y), operands)

    def _combine(self, function, *operands):
        results = defaultdict(self.new)
        for case in itertools.product(*(operand.items() for operand in operands)):
            self.clauses.append([*(-x for _, x in case), results[function(*(result for result, _ in case))]])
        return dict(results)

    def assumed(self, choices, without=()):
        return [self.literals[a][v] for a, v in enumerate(choices.tolist()) if v != OPEN and a not in without]


class SatOracle(Clauses):
    def __init__(self, product):
        super().__init__(product)
        # The clauses only ever forbid values, so "at least one" is enough.
        self._solver = Solver(name="minisat22", bootstrap_with=self.clauses + self.literals)

    def fits(self, choices, without=()):
        return self._solver.solve(self.assumed(choices, without))

    def has_any(self, choices, attribute, values):
        """Whether one of these values fits the choices for the other attributes."""
        switch = self.new()
        self._solver.add_clause([-switch, *(self.literals[attribute][value] for value in values)])
        found = self._solver.solve([*self.assumed(choices, [attribute]), switch])
        self._solver.add_clause([-switch])
        return found


def cp_sat_model(clauses, choices):
    """The model, and a variable and a price for each value of each attribute."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    variables = [model.new_bool_var("") for _ in range(clauses.top + 1)]
    variables += [~variable for variable in variables[:0:-1]]
    for clause in clauses.clauses + [[literal] for literal in clauses.assumed(choices)]:
        model.add_bool_or([variables[x] for x in clause])
    for literals in clauses.literals:
        model.add_exactly_one(variables[x] for x in literals)
    prices = [value.price for attribute in clauses.product.attributes for value in attribute.values]
    return model, [variables[x] for literals in clauses.literals for x in literals], prices


def solved(model, **parameters):
    """The optimum, or None if the model has no solution."""
    from ortools.sat.python import cp_model

    solver = cp_model.CpSolver()
    for name, setting in {"num_workers": 1, **parameters}.items():
        setattr(solver.parameters, name, setting)
    status = solver.solve(model)
    assert status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
    return round(solver.objective_value) if status == cp_model.OPTIMAL else None


def lowest_price(clauses, choices):
    """By CP-SAT, for a product in which everything has a price. None if no build has these choices."""
    from ortools.sat.python import cp_model

    model, values, prices = cp_sat_model(clauses, choices)
    model.minimize(cp_model.LinearExpr.weighted_sum(values, prices))
    levels = dict.fromkeys(("linearization_level", "symmetry_level", "cp_model_probing_level"), 0)
    return solved(model, cp_model_presolve=False, optimize_with_core=True, **levels)
