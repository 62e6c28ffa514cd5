"""PySAT and CP-SAT, given the configurator's own classes and rows."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import numpy as np
from ortools.sat.python import cp_model
from pysat.card import CardEnc, EncType
from pysat.solvers import Solver

from pickwell.catalog.index import OPEN
from pickwell.configurator import rows
from pickwell.configurator.constraints import first_members
from pickwell.configurator.program import Program


@dataclass
class RowTable:
    scope: tuple
    members: list
    """For each column, a matrix of rows by classes."""


def row_tables(configurator):
    """The constraints that block, with those that run as programs tabulated too."""
    solver, rulebook, tables = configurator.solver, configurator.rulebook, []
    for constraint in solver.constraints:
        if max(constraint.scope) >= solver.attribute_count:
            continue
        body = constraint.body
        parsed = rulebook.rules[constraint.cause.position] if constraint.cause.kind == "rule" else None
        if isinstance(body, Program):
            grid = dict(zip(constraint.scope, np.ix_(*map(first_members, constraint.groups)), strict=True))
            body = rows.from_grid(rulebook.evaluator.grid(parsed.expression, grid) != 0)
        members = [
            rows.column_members(body, column, groups.max() + 1)[:, groups[solver.classes[a].representatives]]
            for column, (a, groups) in enumerate(zip(constraint.scope, constraint.groups, strict=True))
        ]
        tables.append(RowTable(constraint.scope, members))
    return tables


def _bit_sets(matrix):
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(matrix, axis=1, bitorder="little")]


def _bits(number):
    while number:
        low = number & -number
        number ^= low
        yield low.bit_length() - 1


class SatBaseline:
    """One incremental solver. Unit propagation refutes, and witnesses with swaps prove."""

    def __init__(self, configurator, tables, engine):
        self.classes = configurator.solver.classes[: configurator.solver.attribute_count]
        self.sizes = [len(classes.representatives) for classes in self.classes]
        self.starts = np.cumsum([1, *self.sizes]).tolist()
        self.names = count(self.starts[-1])
        self.solver = Solver(name=engine)
        self.swaps = defaultdict(list)
        self._groups = {}
        for attribute, size in enumerate(self.sizes):
            self._exactly_one(list(range(self.starts[attribute], self.starts[attribute] + size)))
        for table in tables:
            self._add(table)
        self.possible = np.ones(self.starts[-1], dtype=bool)
        for attribute, valid in self.valid_classes(configurator.solver.no_choices).items():
            for chosen in _bits((1 << self.sizes[attribute]) - 1 - valid):
                self.possible[self.starts[attribute] + chosen] = False
                self.solver.add_clause([-self.starts[attribute] - chosen])

    def _exactly_one(self, literals):
        top = next(self.names)
        encoding = EncType.pairwise if len(literals) < 8 else EncType.seqcounter
        formula = CardEnc.atmost(literals, top_id=top, encoding=encoding)
        self.names = count(max(top, formula.nv) + 1)
        self.solver.append_formula([literals, *formula.clauses])

    def _any_of(self, attribute, classes):
        key = attribute, tuple(classes)
        literals = [self.starts[attribute] + chosen for chosen in classes]
        if len(literals) > 1 and key not in self._groups:
            name = self._groups[key] = next(self.names)
            self.solver.append_formula([[-name, *literals], *([-literal, name] for literal in literals)])
        return self._groups.get(key, literals[0])

    def _add(self, table):
        selectors = [next(self.names) for _ in table.members[0]]
        self.solver.add_clause(selectors)
        supports = [_bit_sets(members.T) for members in table.members]
        for column, (attribute, members) in enumerate(zip(table.scope, table.members, strict=True)):
            # Classes with the same rows share a literal, which keeps the clauses short.
            alike = defaultdict(list)
            for chosen, row_set in enumerate(supports[column]):
                alike[row_set].append(chosen)
            offers = [[-selector] for selector in selectors]
            for row_set, classes in alike.items():
                group = self._any_of(attribute, classes)
                self.solver.add_clause([-group, *(selectors[row] for row in _bits(row_set))])
                for row in _bits(row_set):
                    offers[row].append(group)
            self.solver.append_formula(offers)
            others = [pair for pair in zip(table.scope, supports, strict=True) if pair[0] != attribute]
            self.swaps[attribute].append((others, _bit_sets(members), (1 << len(selectors)) - 1, {}))

    def _swappable(self, attribute, witness, candidates):
        for others, classes_of_row, row_set, unions in self.swaps[attribute]:
            for other, supports in others:
                row_set &= supports[witness[other]]
            if row_set not in unions:
                unions[row_set] = 0
                for row in _bits(row_set):
                    unions[row_set] |= classes_of_row[row]
            candidates &= unions[row_set]
            if not candidates:
                break
        return candidates

    def valid_classes(self, choices):
        """A bit set for each open attribute. The choices must be consistent."""
        starts, solver, picks = self.starts, self.solver, choices.tolist()
        witness = [
            0 if value == OPEN else int(self.classes[a].of_value[value]) for a, value in enumerate(picks)
        ]
        assumptions = [starts[a] + witness[a] for a, value in enumerate(picks) if value != OPEN]
        implied = np.array(solver.propagate(assumptions)[1], dtype=np.int64)
        possible = self.possible.copy()
        possible[-implied[(implied < 0) & (implied > -starts[-1])]] = False
        [everything] = _bit_sets(possible[None])
        valid = {
            a: everything >> starts[a] & (1 << self.sizes[a]) - 1 for a, v in enumerate(picks) if v == OPEN
        }
        unproven = {a: classes for a, classes in valid.items() if classes & classes - 1}
        for attribute, classes in valid.items():
            witness[attribute] = classes.bit_length() - 1
        free = list(unproven)
        while unproven:
            wishes = [starts[a] + classes.bit_length() - 1 for a, classes in unproven.items()]
            target = next(iter(unproven))
            solver.set_phases(wishes)
            if solver.solve([*assumptions, wishes[0]]):
                model = solver.get_model()
            else:
                # One failure suggests more, so ask about all of this attribute's classes at once.
                switch = next(self.names)
                solver.add_clause([-switch, *(starts[target] + chosen for chosen in _bits(unproven[target]))])
                model = solver.solve([*assumptions, switch]) and solver.get_model()
                solver.add_clause([-switch])
            if not model:
                valid[target] &= ~unproven.pop(target)
                continue
            for attribute in free:
                witness[attribute] = (
                    max(model[starts[attribute] - 1 : starts[attribute + 1] - 1]) - starts[attribute]
                )
            for attribute, classes in list(unproven.items()):
                unproven[attribute] = classes & ~self._swappable(attribute, witness, classes)
                if not unproven[attribute]:
                    del unproven[attribute]
        return valid

    def as_values(self, attribute, classes):
        return np.isin(self.classes[attribute].of_value, list(_bits(classes)))


class CpSatBaseline:
    """Drops the classes that the selections rule out or that a cheaper class dominates, then solves."""

    def __init__(self, configurator, tables, **parameters):
        self.product, self.tables, self.parameters = configurator.product, tables, parameters
        self.classes = configurator.solver.classes[: configurator.solver.attribute_count]
        self.prices = [
            [attribute.values[value].price for value in classes.representatives]
            for attribute, classes in zip(self.product.attributes, self.classes, strict=True)
        ]
        self.fronts = [self._front(attribute) for attribute in range(len(self.classes))]

    def _front(self, attribute):
        """The classes that no cheaper class matches in every combination that it allows."""
        size = len(self.prices[attribute])
        covers = np.tri(size, k=-1, dtype=bool)
        for table in self.tables:
            if attribute in table.scope:
                column = table.scope.index(attribute)
                distinct = [np.unique(members, axis=1, return_inverse=True) for members in table.members]
                partners = np.ones((len(table.members[0]), 1), dtype=np.float32)
                for members, _ in distinct[:column] + distinct[column + 1 :]:
                    partners = (partners[:, :, None] * members[:, None, :]).reshape(len(members), -1)
                own, groups = distinct[column]
                allowed = (own.T.astype(np.float32) @ partners > 0).astype(np.float32)
                covers &= (allowed @ (1 - allowed).T == 0)[np.ix_(groups.ravel(), groups.ravel())]
        return np.flatnonzero(~covers.any(axis=1))

    def model(self, choices):
        model, domains, literals, objective = cp_model.CpModel(), list(self.fronts), [], []
        for attribute in np.flatnonzero(choices != OPEN):
            domains[attribute] = self.classes[attribute].of_value[choices[attribute : attribute + 1]]
        for table in self.tables * 2:
            live = self._live_rows(table, domains)
            for attribute, members in zip(table.scope, table.members, strict=True):
                domains[attribute] = domains[attribute][members[np.ix_(live, domains[attribute])].any(axis=0)]
        for attribute, domain in enumerate(domains):
            literals.append(np.array([model.new_bool_var("") for _ in domain], dtype=object))
            model.add_exactly_one(literals[-1].tolist())
            if choices[attribute] == OPEN:
                objective += [
                    self.prices[attribute][c] * x for c, x in zip(domain, literals[-1], strict=True)
                ]
            else:
                objective.append(self.product.attributes[attribute].values[choices[attribute]].price)
        for table in self.tables:
            self._add_supports(model, table, domains, literals)
        model.minimize(sum(objective))
        return model

    def _live_rows(self, table, domains):
        columns = zip(table.scope, table.members, strict=True)
        return np.flatnonzero(np.all([members[:, domains[a]].any(axis=1) for a, members in columns], axis=0))

    def _add_supports(self, model, table, domains, literals):
        """For each combination of all other columns, a clause with the classes that the widest allows."""
        live = self._live_rows(table, domains)
        columns = sorted(
            (
                (literals[a], members[np.ix_(live, domains[a])])
                for a, members in zip(table.scope, table.members, strict=True)
            ),
            key=lambda column: len(column[0]),
        )
        *others, (last, last_members) = columns
        combinations = [([], np.ones(len(live), dtype=bool))]
        for variables, members in others:
            distinct, groups = np.unique(members, axis=1, return_inverse=True)
            alike = [variables[groups.ravel() == group].tolist() for group in range(distinct.shape[1])]
            names = [group[0] if len(group) == 1 else model.new_bool_var("") for group in alike]
            for name, group in zip(names, alike, strict=True):
                if len(group) > 1:
                    model.add_exactly_one([~name, *group])
            combinations = [
                ([*clause, ~name], matching & row_set)
                for clause, matching in combinations
                for name, row_set in zip(names, distinct.T, strict=True)
            ]
        for clause, matching in combinations:
            allowed = last_members[matching].any(axis=0)
            if not allowed.all():
                model.add_bool_or([*clause, *last[allowed].tolist()])

    def solve(self, model):
        solver = cp_model.CpSolver()
        for name, value in {"num_workers": 1, **self.parameters}.items():
            setattr(solver.parameters, name, value)
        if solver.solve(model) != cp_model.OPTIMAL:
            raise RuntimeError("CP-SAT found no optimum.")
        return round(solver.objective_value)
