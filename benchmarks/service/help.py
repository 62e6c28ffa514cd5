"""Help, the lists of a product's values, and the shopper's page."""

import random
import shutil

from benchmarks.help_speed import PC, write_manual
from harness.help_accuracy import needs, questions
from harness.large_inputs import write_enlarged_pc

ARTICLES = 5_000
SENTENCES = 2
"""Besides 40 rarer words. So 50,000 articles come just within PRODUCT_TEXT_BYTES."""
PARTS = 40_000
VALUES = "GET /products/{product}/attributes/{attribute}"
CPU = "ryzen-5-7600"


def measure(meter):
    seed = int(meter.rng.integers(2**31))
    manual, parts = meter.scratch / "manual", meter.scratch / "parts"
    shutil.copytree(PC, manual)
    if meter.scale:
        write_manual(manual, round(ARTICLES * meter.scale), random.Random(seed), SENTENCES)
        write_enlarged_pc(parts, round(PARTS * meter.scale), seed)
    meter.command("import product", "manual", manual, case="many help articles")
    if meter.scale:
        meter.command("import product", "pc", parts, case="many parts")
    with meter.serve("many parts and help articles") as visit:
        for product, case in (("manual", "many articles"), ("pc", "many parts")):
            _help(visit, product, case)
        _values(visit)
        _page(visit)


def _help(visit, product, case):
    def search(words, kind, **options):
        def request(turn):
            return {"params": {"product": product, "q": words[turn % len(words)], "selected": f"cpu:{CPU}"}}

        return visit.route("GET /help", request, case=f"{case}, {kind}", **options).json()

    search([""], "first request", repeats=1)
    top = search([""], "front page")["narrow_topics"]
    search([topic["query"] for topic in top], "topics")
    search([row["question"] for row in questions("blind")], "questions")
    search(["rtx 5070", "samsung 990 2tb", "corsiar 32gb ddr5"], "part names")
    texts = [row["text"] for row in needs("held_out") if row["product"] == "pc"]
    visit.route(
        "POST /recommend/selections",
        lambda turn: {"json": {"product": product, "text": texts[turn % len(texts)]}},
        case=case,
    )
    for kind, id_ in (("article", "how-much-memory"), ("spec sheet", f"part:cpu:{CPU}")):
        read = {"id": id_, "params": {"product": product}}
        visit.route("GET /help/{id}", lambda _, read=read: read, case=f"{case}, {kind}")


def _values(visit):
    def search(turn):
        words = ("amd", "ryzen 7", "intel core ultra")[turn % 3]
        return {"q": words, "filter": [f"cores>={turn % 8}"], "sort": "-price", "limit": 30}

    def options(turn, **more):
        return {"attribute": "cpu", "json": {"selections": {"computer_type": "games"}, "limit": 30, **more}}

    for route in ("GET /products", "GET /products/{product}"):
        visit.route(route)
    for route in ("POST /products/{product}/values", "POST /products/{product}/retired"):
        visit.route(route)
    for case, repeats in (("first search", 1), ("search", 30)):
        visit.route(
            VALUES, lambda turn: {"attribute": "cpu", "params": search(turn)}, case=case, repeats=repeats
        )
    route = "POST /products/{product}/attributes/{attribute}/options"
    visit.route(route, options, case="whole list")
    visit.route(route, lambda turn: options(turn, **search(turn)), case="search")


def _page(visit):
    ready = "#page[data-pending=false]"
    visit.pages(
        ("/", "/", ready), ("/, a shared link", f"/?s.computer_type=games&s.cpu={CPU}&budget=1500", ready)
    )
