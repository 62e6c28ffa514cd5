"""Small random products that mix every kind of attribute, and what brute force says about them.

Each expression is written twice, as rule text and as a Python function of a shopper's selections, so the
oracle shares nothing with the parser, the lowering or the solver. `None` stands for unknown.
"""

import itertools
import json
import math
import operator
import random
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, "==": operator.eq, "!=": operator.ne}
MOST_BUILDS = 1_500


class Part(NamedTuple):
    id: str
    price: int | None
    stock: int | None
    n: int | None
    t: str


NONE = Part("none", 0, None, 0, "none")


class Code(NamedTuple):
    text: str
    run: object


@dataclass
class Field:
    """In a build, a choice is a `Part`, a quantity a tuple of them, a number itself, a text its length."""

    id: str
    kind: str
    settings: dict
    parts: list = field(default_factory=list)
    show_if: Code | None = None

    @property
    def empty(self):
        return {"choice": NONE, "quantity": (), "number": "none", "text": 0}[self.kind]

    @property
    def most_each(self):
        return min(self.settings.get(name, 9) for name in ("max", "max_each"))

    @property
    def steps(self):
        low, high, step = (Fraction(str(self.settings[name])) for name in ("min", "max", "step"))
        return [low + step * at for at in range((high - low) // step + 1)]

    def states(self):
        if self.kind == "text":
            return range(self.settings["max_length"] + 1)
        if self.kind == "quantity":
            sizes = range(self.settings.get("max", len(self.parts) * self.most_each) + 1)
            every = (
                units for size in sizes for units in itertools.combinations_with_replacement(self.parts, size)
            )
            return [units for units in every if max(map(units.count, self.parts)) <= self.most_each]
        filled = self.parts if self.kind == "choice" else self.steps
        return [self.empty] * bool(self.show_if or self.settings.get("optional")) + filled

    def allows(self, build):
        state, shown = build[self.id], self.show_if.run(build) if self.show_if else True
        if shown is False:
            return state == self.empty
        if self.kind == "quantity":
            return len(state) >= self.settings.get("min", 0)
        return self.kind == "text" or state != self.empty or self.settings.get("optional", False)


def _strict(function):
    return lambda *operands: None if None in operands else function(*operands)


def _all(truths):
    truths = list(truths)
    return False if False in truths else None if None in truths else True


def _any(truths):
    every = _all(None if truth is None else not truth for truth in truths)
    return None if every is None else not every


def _sum(numbers):
    numbers = list(numbers)
    return None if None in numbers else sum(numbers)


def _units(state):
    return state if type(state) is tuple else (state,)


class Writer:
    """`known` leaves out the spec that some parts lack."""

    def __init__(self, rng, fields, known=False):
        self.rng, self.fields, self.known = rng, fields, known

    def figure(self):
        rng, own = self.rng, self.rng.choice(self.fields)
        id_ = own.id
        if own.kind == "text":
            return Code(f"length({id_})", lambda b: b[id_])
        if own.kind == "number":
            return Code(id_, lambda b: 0 if b[id_] == "none" else b[id_])
        if own.kind == "choice":
            return (
                Code(f'sum({id_}.t == "p")', lambda b: int(b[id_].t == "p"))
                if self.known
                else Code(f"{id_}.n", lambda b: b[id_].n)
            )
        listed = [other.id for other in self.fields if other.parts]
        options = [
            Code(f"count({id_})", lambda b: len(b[id_])),
            Code(f'count({id_}.t == "p")', lambda b: sum(unit.t == "p" for unit in b[id_])),
            Code(f"sum({id_}.n)", lambda b: _sum(unit.n for unit in b[id_])),
            Code(f"max({id_}.n)", lambda b: _strict(lambda *n: max(n, default=0))(*(u.n for u in b[id_]))),
            Code(f"min({id_}.n)", lambda b: _strict(lambda *n: min(n, default=0))(*(u.n for u in b[id_]))),
            Code(
                f"max({id_}.n - 3)",
                lambda b: _strict(lambda *n: max(n, default=3) - 3)(*(u.n for u in b[id_])),
            ),
            Code("sum(*.n)", lambda b: _sum(u.n for name in b["listed"] for u in _units(b[name]))),
        ]
        return rng.choice(options[:2] if self.known or not listed else options)

    def number(self):
        first, second = self.figure(), self.figure()
        sign, apply = self.rng.choice([("+", operator.add), ("-", operator.sub), ("*", operator.mul)])
        both = Code(
            f"({first.text} {sign} {second.text})", lambda b: _strict(apply)(first.run(b), second.run(b))
        )
        return self.rng.choice([first, both])

    def test(self):
        rng, own = self.rng, self.rng.choice(self.fields)
        id_, (sign, compare), bound = own.id, rng.choice([*COMPARISONS.items()]), rng.randint(0, 5)
        left, right = self.number(), rng.choice([self.figure(), Code(str(bound), lambda _: bound)])
        options = [
            Code(f"{left.text} {sign} {right.text}", lambda b: _strict(compare)(left.run(b), right.run(b)))
        ]
        part = own.parts and rng.choice(own.parts).id
        if own.kind == "choice":
            options.append(Code(f'{id_} == "{part}"', lambda b: b[id_].id == part))
        if own.kind == "quantity":
            options += [
                Code(f'"{part}" in {id_}', lambda b: any(unit.id == part for unit in b[id_])),
                Code(f'"{part}" not in {id_}', lambda b: all(unit.id != part for unit in b[id_])),
                Code(f"same({id_}.t)", lambda b: len({unit.t for unit in b[id_]}) <= 1),
                Code(f'any({id_}.t == "q")', lambda b: any(unit.t == "q" for unit in b[id_])),
            ]
            fits = lambda b: _all(_strict(compare)(unit.n, right.run(b)) for unit in b[id_])  # noqa: E731
            options += [Code(f"all({id_}.n {sign} {right.text})", fits)] * (not self.known)
        return rng.choice(options)

    def rule(self):
        first, second = self.test(), self.test()
        either = Code(f"({first.text}) or ({second.text})", lambda b: _any([first.run(b), second.run(b)]))
        return self.rng.choice([first, either])

    def charge(self):
        """Its settings, and its amount given a build and the price so far: False if not offered."""
        rng, number, when = self.rng, self.number(), Writer(self.rng, self.fields, known=True).test()
        rate, down, across = (
            rng.choice([-70, 35, 125, 100_001]),
            *(Writer(rng, self.fields, True).figure() for _ in "da"),
        )
        cells = [[rng.choice([1, 2, 3, 5, 8, "-"]) for _ in range(2)] for _ in range(3)]
        hidable = {own.id: own for own in self.fields if own.kind == "number"}

        def in_grid(build, _price):
            if any(build[axis.text] == "none" for axis in (down, across) if axis.text in hidable):
                return 0
            row, column = (
                sum(down.run(build) > top for top in (0, 2, 4)),
                sum(across.run(build) > top for top in (1, 9)),
            )
            return row < 3 and column < 2 and cells[row][column] != "-" and 100 * cells[row][column]

        grid = [[1, 9], *([top, *row] for top, row in zip((0, 2, 4), cells, strict=True))]
        return rng.choice(
            [
                (
                    {"formula": f"{number.text} * {rate} / 4"},
                    lambda b, _: _strict(lambda n: Fraction(n * rate, 4))(number.run(b)),
                ),
                ({"formula": "-150", "when": when.text}, lambda b, _: -150 if when.run(b) else 0),
                ({"formula": "-price * 0.125"}, lambda _, price: _strict(lambda p: Fraction(-p, 8))(price)),
                ({"down": down.text, "across": across.text, "grid": grid}, in_grid),
            ]
        )


class Mixed:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.gaps, self.lists, self.fields, self.rules, self.charges = rng.choice([0, 0, 0.2]), {}, [], [], []
        kinds = [
            "quantity",
            *rng.sample(["choice", "choice", "quantity", "quantity", "number", "number", "text"], 4),
        ]
        for number, kind in enumerate(rng.sample(kinds, len(kinds))):
            self.fields.append(self._field(f"a{number}", kind))
            if math.prod(len(own.states()) for own in self.fields) > MOST_BUILDS:
                self.fields.pop()
        ids, listed = [own.id for own in self.fields], [own.id for own in self.fields if own.parts]
        every = itertools.product(*(own.states() for own in self.fields))
        builds = (dict(zip(ids, states, strict=True), listed=listed) for states in every)
        self.designs = [build for build in builds if all(own.allows(build) for own in self.fields)]
        """The builds that break no rule."""
        for _ in range(rng.randint(1, 4)):
            rule = Writer(rng, self.fields).rule()
            passing = [build for build in self.designs if rule.run(build) is not False]
            if len(passing) > len(self.designs) / 8:
                self.rules, self.designs = [*self.rules, rule], passing
        self.charges = [Writer(rng, self.fields).charge() for _ in range(rng.randint(0, 3))]

    def _field(self, id_, kind):
        rng = self.rng
        earlier = Writer(rng, self.fields[:], known=True)
        show_if = earlier.test() if self.fields and rng.random() < 0.3 else None
        optional = {"optional": True} if rng.random() < 0.3 else {}
        if kind == "text":
            return Field(id_, kind, {"type": kind, "max_length": 2, **optional}, [], show_if)
        if kind == "number":
            span = rng.choice([{"min": 1, "max": 5, "step": 1}, {"min": -1, "max": 1.7, "step": 0.5}])
            return Field(id_, kind, {"type": kind, **span, **optional}, [], show_if)
        category = rng.choice([*self.lists, id_])
        if category not in self.lists:
            self.lists[category] = [self._part(f"{id_}p{place}", place) for place in range(rng.randint(2, 4))]
        limits = [
            {"max": 2},
            {"max": 3, "min": 1},
            {"max_each": 1},
            {"max": 3, "max_each": 2},
            {"max": 2, "max_each": 1, "min": 1},
        ]
        settings = optional if kind == "choice" else rng.choice(limits)
        return Field(id_, kind, {"parts": category, **settings}, self.lists[category], show_if)

    def _part(self, id_, place):
        rng = self.rng
        price, n = (
            None if place and rng.random() < self.gaps else x
            for x in (100 * rng.randint(0, 6), rng.randint(0, 4))
        )
        return Part(id_, price, rng.choice([None, None, None, 0, 1, 1, 2, 3]), n, rng.choice("pq"))

    def write(self, folder):
        sections = {
            f"attributes.{f.id}": f.settings | ({"show_if": f.show_if.text} if f.show_if else {})
            for f in self.fields
        }
        shown = " ".join(f"{{{own.id}.n}} {{{own.id}}}" for own in self.fields if own.parts)
        sections |= {
            f"rules.r{at}": {"require": rule.text, "message": f"Broken: {shown}"}
            for at, rule in enumerate(self.rules)
        }
        sections |= {f"charges.c{at}": settings for at, (settings, _) in enumerate(self.charges)}
        lines = (
            line
            for name, settings in sections.items()
            for line in (f"[{name}]", *(f"{key} = {json.dumps(value)}" for key, value in settings.items()))
        )
        (folder / "parts").mkdir(parents=True)
        (folder / "product.toml").write_text("\n".join(lines))
        for category, parts in self.lists.items():
            rows = [
                (p.id, p.id, None if p.price is None else p.price // 100, p.stock, p.n, p.t) for p in parts
            ]
            cells = (",".join("" if cell is None else str(cell) for cell in row) for row in rows)
            (folder / "parts" / f"{category}.csv").write_text("\n".join(["sku,name,price,stock,n,t", *cells]))
        return folder

    def random_selections(self, rng, share):
        """Mostly from one build, so that they often fit."""
        build, selections = rng.choice(self.designs) if self.designs else None, {}
        for own in self.fields:
            state = build[own.id] if build and rng.random() < 0.7 else rng.choice(own.states())
            if rng.random() >= share:
                continue
            selections[own.id] = selection_of(own, state)
            if own.kind == "quantity":
                named = rng.sample(own.parts, rng.randint(1, 2))
                counts = {p.id: rng.choice([state.count(p), rng.randint(0, own.most_each)]) for p in named}
                selections[own.id] = rng.choice([counts] * 8 + [named[0].id, "none"])
        return selections

    def pins(self, selections):
        """One for each selection that a repair can give up: by attribute, and for a quantity by value too."""
        pins = {}
        for own in self.fields:
            selection = selections.get(own.id)
            if own.kind == "text":
                pins[own.id, None] = len(selection or "")
            elif own.kind == "quantity" and selection not in (None, "none"):
                pins |= {
                    (own.id, id_): n
                    for id_, n in ({selection: 1} if type(selection) is str else selection).items()
                }
            elif selection is not None:
                pins[own.id, None] = () if own.kind == "quantity" else selection
        return pins

    def orderable(self, among=None, owned=None):
        """Each build with its price. `owned` has the shopper's units, by attribute and value."""
        found, among, owned = [], among or {}, owned or {}
        for build in self.designs:
            units = [(own, unit) for own in self.fields if own.parts for unit in _units(build[own.id])]
            held = Counter((own.id, unit.id) for own, unit in units)
            bought = [unit for own, unit in units if (own.id, unit.id) not in owned]
            if (
                any(unit.stock is not None and bought.count(unit) > unit.stock for unit in bought)
                or any(held[key] > most for key, most in owned.items())
                or any(
                    unit.id not in among.get(own.id, [unit.id])
                    and (own.id, unit.id) not in owned
                    and not (own.show_if and unit is NONE)
                    for own, unit in units
                )
            ):
                continue
            price = _sum(unit.price for unit in bought)
            paid_for = dict(build)
            for own in (own for own in self.fields if own.parts):
                rest = tuple(unit for unit in _units(build[own.id]) if (own.id, unit.id) not in owned)
                paid_for[own.id] = rest if own.kind == "quantity" else (*rest, NONE)[0]
            for _, amount_of in self.charges:
                if (amount := amount_of(build, price)) is False:
                    break
                if amount is not None and amount <= Fraction(-1, 2):
                    # A discount is no larger than what the bought parts earn.
                    earned = amount_of(paid_for, price)
                    amount = None if earned is None else sorted([amount, earned, 0])[1]
                rounded = _strict(lambda x: int(math.copysign(math.floor(abs(x) + Fraction(1, 2)), x)))(
                    amount
                )
                price = _sum([price, rounded])
            else:
                found.append((build, price))
        return found


def selection_of(own, state):
    if own.kind == "quantity":
        return dict(Counter(unit.id for unit in state))
    return (
        state.id
        if own.kind == "choice"
        else "x" * state
        if own.kind == "text"
        else state
        if state == "none"
        else float(state)
    )


def has_pin(build, key, pinned):
    state, value = build[key[0]], key[1]
    if value is not None:
        return sum(unit.id == value for unit in state) == pinned
    return (state.id if isinstance(state, Part) else state) == pinned


def matching(builds, pins, budget=None):
    return [
        (build, price)
        for build, price in builds
        if (budget is None or (price is not None and price <= budget))
        and all(has_pin(build, key, pinned) for key, pinned in pins.items())
    ]


def lowest(builds):
    return min((price for _, price in builds if price is not None), default=None)
