"""The configurator and the recommenders: on a PC catalogue, and on Renault big with its past sales.

At scale 1 there are 40,000 parts, 10,000 profiles, a million past sales, and 17,715 to evaluate on.
"""

from benchmarks.public_data import data
from harness.large_inputs import write_enlarged_pc, write_sales
from pickwell.base import limits
from pickwell.recommend.questions import ALGORITHMS

PARTS, PROFILES, SALES, EVALUATED_SALES = 40_000, 10_000, 1_000_000, 17_715
SALES_PER_FILE = 2_000_000
MOST_SELECTED, REPAIRED = 40, 80


class Shoppers:
    """Each has selected a random part of a recommended build, and can afford a little more than it."""

    def __init__(self, visit, product, rng):
        self._product, self._rng = product, rng
        request = {"product": product, "n": limits.CONFIGURATIONS}
        reply = visit.send("POST /recommend/configurations", json=request).raise_for_status()
        self.builds = reply.json()["configurations"]

    def request(self, *, budget=False, keep=False, **fields):
        rng = self._rng
        build, other = rng.choice(self.builds, 2, replace=False)
        attributes = rng.permutation(list(build["selections"])).tolist()
        count = rng.integers(1, min(MOST_SELECTED, len(attributes) // 2 + 1))
        body = {
            "product": self._product,
            "selections": {a: build["selections"][a] for a in attributes[:count]},
        }
        if budget:
            body["budget"] = round(build["price"] * rng.uniform(1, 1.3))
        if keep:
            changed = next(
                a for a, value in other["selections"].items() if value != build["selections"].get(a)
            )
            body |= {
                "selections": {a: build["selections"][a] for a in attributes[:REPAIRED]},
                "keep": {changed: other["selections"][changed]},
            }
        return {"json": body | fields}

    def order(self, turn):
        build = self.builds[turn % len(self.builds)]
        return {"json": {"product": self._product, "selections": build["selections"] | build["assumed"]}}


def time_routes(visit, shoppers, subject, budgets, goals, algorithms=ALGORITHMS):
    def route(name, case="", **fields):
        for budget in budgets:
            words = [subject, case, "budget" if budget else ""]
            visit.route(
                f"POST {name}",
                lambda _, budget=budget: shoppers.request(budget=budget, **fields),
                case=", ".join(filter(None, words)),
            )

    route("/configurator/check")
    route("/configurator/repair", keep=True)
    for goal in goals:
        route("/configurator/complete", goal, goal=goal)
    if "bayesian_network" in algorithms:
        first = shoppers.request(algorithm="bayesian_network")
        visit.route(
            "POST /recommend/values", lambda _: first, case=f"{subject}, first bayesian_network", repeats=1
        )
    for name in ("/recommend/values", "/recommend/configurations"):
        for algorithm in algorithms:
            route(name, algorithm, algorithm=algorithm)


def measure_parts(meter, seed):
    name = "large" if meter.scale else "pc"
    profiles = min(round(PROFILES * meter.scale), limits.PROFILES) or 2_000
    meter.command("reseed", "bike", case="on a new database")
    meter.command("reseed", "pc", "--profiles", profiles, "--seed", seed, case="many profiles")
    if meter.scale:
        write_enlarged_pc(meter.scratch / name, round(PARTS * meter.scale), seed)
        meter.command("import product", name, meter.scratch / name, case="PC")
    meter.command("reseed", name, "--seed", seed, case="many parts")
    with meter.serve("PC") as visit:
        shoppers = Shoppers(visit, name, meter.rng)
        time_routes(visit, shoppers, "PC", (False, True), ("cheapest", "popular", "fastest"))
        time_restrictions(visit, name)
        time_orders(visit, shoppers, "PC")


def time_restrictions(visit, product):
    """The requests of a row have different restrictions."""
    search = {"product": product, "attribute": "cpu", "params": {"q": "ryzen"}}
    ids = visit.route("GET /products/{product}/attributes/{attribute}/ids", lambda _: search).json()

    def among(turn):
        return {"json": {"product": product, "among": {"cpu": ids[turn : turn + limits.PAGE_SIZE]}}}

    def owned(turn):
        return {"json": {"product": product, "selections": {"cpu": ids[turn]}, "owned": ["cpu"]}}

    for name in ("POST /configurator/check", "POST /recommend/configurations"):
        for request in (among, owned):
            visit.route(name, request, case=f"PC, {request.__name__}", repeats=5)


def time_orders(visit, shoppers, case):
    """Each is confirmed at once, so the recommender learns from it before the reply."""
    visit.route("POST /orders", shoppers.order, case=f"{case}, the first", repeats=1)
    visit.route("POST /orders", shoppers.order, case=case, repeats=len(shoppers.builds))


def measure_sales(meter, seed):
    folder = data("renault/big")
    files = folds = sorted(folder.glob("sales-*.csv"))
    if count := round(SALES * meter.scale):
        files = [meter.scratch / f"sales-{first}.csv" for first in range(0, count, SALES_PER_FILE)]
        for first, file in zip(range(0, count, SALES_PER_FILE), files, strict=True):
            write_sales(file, folds, min(SALES_PER_FILE, count - first), first, seed)
    meter.command("import product", "car", folder / "model.xml", case="car")
    meter.command("import orders", "car", *files, case="car")

    evaluated = meter.scratch / "evaluated.csv"
    write_sales(evaluated, folds, round(EVALUATED_SALES * max(meter.scale, 0.1)), seed=seed)
    options = ["--folds", 2, "--sample", 20, "--no-curve"]
    meter.command("evaluate configurations", "car", evaluated, *options, case="two folds")
    with meter.serve("car") as visit:
        shoppers = Shoppers(visit, "car", meter.rng)
        time_orders(visit, shoppers, "car")
        time_routes(visit, shoppers, "car", (False,), ("cheapest", "popular"))


def measure(meter):
    seed = int(meter.rng.integers(10_000))
    measure_parts(meter, seed)
    meter.data_dir = meter.scratch / "car"
    measure_sales(meter, seed)
