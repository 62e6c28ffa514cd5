"""A product small enough to enumerate, whose net has a hidden node, a zero and a state with no part."""

from pickwell.catalog.model import Attribute, Product, Rule, Value

PRIOR = """\
# The comment stays.
[nodes.taste]
states = ["plain", "fancy"]
weights = [3, 1]

[nodes.use]
states = ["home", "work"]
given = ["taste"]
when."plain" = [1, 3]
when."fancy" = [2, 1]

[nodes.top]
by = "tier"
states = ["low", "high", "unsold"]
given = ["taste", "use"]
weights = [6, 1, 1]
when."fancy, *" = [1, 4, 1]
when."plain, home" = [1, 0, 0]

[nodes.legs]
by = "tier"
states = ["low", "high"]
given = ["top"]
when."low|unsold" = [4, 1]
when."high" = [1, 2]
"""


def parts(name, *rows):
    values = [Value(id_, id_, price, {"tier": tier, "size": size}) for id_, price, tier, size in rows]
    return Attribute(name, name, "Parts", tuple(values), category=name)


def desk(prior=PRIOR, tops=None):
    tops = tops or [("pine", 100, "low", 1), ("birch", 200, "low", 2), ("oak", 900, "high", 3)]
    return Product(
        "Desk",
        (
            Attribute("use", "Use", "Parts", (Value("home", "Home", 0), Value("work", "Work", 0))),
            parts("top", *tops),
            parts("legs", ("wire", 50, "low", 1), ("tube", 80, "low", 2), ("cast", 300, "high", 3)),
            parts("lamp", ("clip", 20, "low", 1), ("arm", 60, "low", 2)),
        ),
        rules=(
            Rule("load", "top.size <= legs.size", "Too heavy."),
            Rule("room", "lamp.size <= top.size", "Too small."),
            Rule("work", 'if use == "work" then top.size >= 2', "Too small for work."),
        ),
        documents={"prior.toml": prior} if prior else {},
    )
