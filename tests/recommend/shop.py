"""A small product with rules, and a way to publish it and sell it."""

from pickwell.catalog.model import Attribute, Product, Rule, Value
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.shop.publishing import Publishing
from pickwell.shop.recommendations.service import Recommendations
from pickwell.shop.recommendations.snapshot import pack_sales

PRIOR = """
[nodes.use]
states = ["office", "games"]
weights = [1, 1]

[nodes.cpu]
states = ["slow", "fast", "middle"]
given = ["use"]
when."office" = [9, 0, 1]
when."games" = [0, 8, 2]
"""


def part(id_, price, stock=None, **properties):
    return Value(id_, id_, price, properties, stock)


CPUS = (
    part("slow", 10_000, socket="a", cores=4),
    part("fast", 30_000, socket="b", cores=16),
    part("middle", 20_000, socket="b", cores=8),
)
BOARDS = (part("a1", 5_000, socket="a"), part("b1", 8_000, socket="b"), part("b2", 15_000, socket="b"))


def desktop(cpus=CPUS, boards=BOARDS, prior=PRIOR):
    return Product(
        "Desktop",
        (
            Attribute("use", "Use", "All", (Value("office", "Office", 0), Value("games", "Games", 0))),
            Attribute("cpu", "CPU", "All", cpus, category="cpu"),
            Attribute("board", "Board", "All", boards, category="board"),
            Attribute("case", "Case", "All", (part("black", 4_000), part("white", 4_500)), category="case"),
        ),
        groups=("All",),
        rules=(Rule("socket", "cpu.socket == board.socket", "The sockets differ."),),
        documents={"prior.toml": prior} if prior else {},
    )


OFFICE = {"use": "office", "cpu": "slow", "board": "a1", "case": "black"}
GAMES = {"use": "games", "cpu": "fast", "board": "b2", "case": "white"}


def open_shop(context, artificial=(), product=None):
    """Publishes `desktop` with exactly these artificial profiles."""
    context.get(Publishing).publish("desktop", product or desktop(), "Test")
    service = context.get(Recommendations)
    prepared = service.prepare_artificial(ConfigurationBatch.from_selections(artificial))
    with context.database.write() as connection:
        service.replace_artificial(connection, "desktop", prepared)
    return service


def sell(context, orders, day=None, name="desktop"):
    batch = ConfigurationBatch.from_selections(orders, [day] * len(orders))
    with context.database.write() as connection:
        context.get(Recommendations).add_sales(connection, name, pack_sales(batch))
    return batch
