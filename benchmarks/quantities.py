"""Checks with a budget on products with measures and quantities, along shoppers' clicks."""

import argparse
import random
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.configurator import spread
from benchmarks.public_data import unpack_opendb
from harness import real_products
from harness.workloads import with_generated_prices
from pickwell.catalog.formats import read_product
from pickwell.configurator.solver import warm_up
from pickwell.evaluation.report import print_table
from pickwell.recommend.standalone import StandaloneEngine

CLICKS = 12
HEADROOM = (1.02, 1.1, 1.3, 2, 5)
"""A budget, over the cheapest price with the shopper's needs."""


def click(engine, selections, reply, budget, rng):
    """The selections after one more valid value, count or measure."""
    open_ = [a for a in engine.product.attributes if a.id not in selections or a.quantity]
    for attribute in rng.sample(open_, len(open_)):
        state = reply.attributes[attribute.id]
        if attribute.number and state.ranges:
            return selections | {attribute.id: rng.randint(*rng.choice(state.ranges))}
        if state.valid and attribute.quantity:
            part, named = rng.choice(state.valid), selections.get(attribute.id, {})
            asked = selections | {attribute.id: named | {part: 1}}
            detailed = engine.check(asked, budget=budget, attributes=[], details={attribute.id: [part]})
            if counts := detailed.attributes[attribute.id].details[part].quantities:
                low, high = counts[0]
                return selections | {attribute.id: named | {part: min(high, low + rng.choice([0, 1, 3, 7]))}}
        elif state.valid:
            return selections | {attribute.id: rng.choice(state.valid)}
    return None


def checks(engine, shoppers, seed):
    """The CPU milliseconds of each check, with its request. A shopper states two needs, and then a budget."""
    needs = [a for a in engine.product.attributes if a.about_shopper]
    for shopper in range(shoppers):
        rng, price = random.Random(f"{seed} {shopper}"), None
        while price is None:
            selections = {a.id: rng.choice(a.values).id for a in rng.sample(needs, min(2, len(needs)))}
            price = engine.check(selections, attributes=[]).price
        budget = round(price * rng.choice(HEADROOM))
        for _ in range(CLICKS):
            started = time.process_time()
            reply = engine.check(selections, budget=budget)
            yield (time.process_time() - started) * 1000, selections, budget
            assert reply.consistent and not reply.undecided, (selections, budget)
            if (selections := click(engine, selections, reply, budget, rng)) is None:
                break


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shoppers", type=int, default=40)
    arguments = parser.parse_args()
    warm_up()
    with tempfile.TemporaryDirectory() as scratch:
        products = {
            "Blind": read_product(real_products.blind(Path(scratch, "blind"))),
            "Server": read_product(real_products.server(Path(scratch, "server"), seed=arguments.seed)),
            "OpenDB": with_generated_prices(read_product(unpack_opendb(Path(scratch, "db"))), arguments.seed),
        }
    rows = []
    for name, product in products.items():
        times = [ms for ms, _, _ in checks(StandaloneEngine(product), arguments.shoppers, arguments.seed)]
        rows.append([name, str(len(times)), *spread(np.array(times))])
    print_table("A check with a budget", ["Product", "Checks", "Median ms", "p99", "Worst"], rows)


if __name__ == "__main__":
    main()
