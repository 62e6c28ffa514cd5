"""Generated products whose options require and exclude each other, and others that are hard to sample."""

import random

from pickwell.catalog.model import Attribute, Product, Rule, Value

RULES_EACH = 1.5


def yes_no_options(count, seed, one_of_share=0.2):
    """Priced options under random rules, all of which one hidden build keeps.

    A share say that one of three is needed: at least one, exactly one, or at least one if a fourth is chosen.
    Half of the rest say that an option requires another, and half that two exclude each other.
    """
    rng = random.Random(seed)
    attributes = tuple(
        Attribute(
            f"o{number}",
            f"Option {number}",
            "",
            (
                Value("no", "No", 0, {"on": False}),
                Value("yes", "Yes", rng.randint(500, 50_000), {"on": True}),
            ),
        )
        for number in range(count)
    )
    hidden = [rng.random() < 0.35 for _ in attributes]
    one_of = [
        ("{} or {} or {}", lambda a, b, c, _: a or b or c),
        ("sum({}, {}, {}) == 1", lambda a, b, c, _: a + b + c == 1),
        ("if {3} then {0} or {1} or {2}", lambda a, b, c, d: a or b or c or not d),
    ]
    requires = "if {} then {}", lambda a, b, *_: b or not a
    excludes = "not ({} and {})", lambda a, b, *_: not (a and b)
    rules = []
    for number in range(round(count * RULES_EACH)):
        form, holds = rng.choice(one_of) if rng.random() < one_of_share else rng.choice([requires, excludes])
        options = rng.sample(range(count), 4)
        while not holds(*(hidden[option] for option in options)):
            options = rng.sample(range(count), 4)
        require = form.format(*(f"o{option}.on" for option in options))
        rules.append(Rule(f"r{number}", require, f"Rule {number} is broken."))
    return Product("Options", attributes, rules=tuple(rules))


def tight_sums(seed, categories=30, parts=20, share=0.3):
    """Two limits, each a share of the way from the lowest possible sum to that of average parts."""
    rng = random.Random(seed)

    def part(category, number):
        weight, power = rng.randint(1, 100), rng.randint(1, 100)
        price = rng.randint(1_000, 5_000) + 40 * (200 - weight - power)
        return Value(f"c{category}_{number}", f"Part {number}", price, {"weight": weight, "power": power})

    attributes = tuple(
        Attribute(f"c{c}", f"Category {c}", "", tuple(part(c, n) for n in range(parts)), category=f"c{c}")
        for c in range(categories)
    )
    best = [min(a.values, key=lambda v: v.properties["weight"] + v.properties["power"]) for a in attributes]
    rules = []
    for name in ("weight", "power"):
        lowest = sum(value.properties[name] for value in best)
        limit = round(lowest + share * (50.5 * categories - lowest))
        rules.append(Rule(name, f"sum(*.{name}) <= {limit}", f"The {name} is above {limit}."))
    return Product("Tight sums", attributes, rules=tuple(rules))
