"""Recommended PCs for eight purposes and eight budgets, with and without scores, against CP-SAT's best."""

import argparse
import random
import time
from pathlib import Path

import numpy as np

from harness.build_grid import (
    BUDGETS,
    PURPOSES,
    Judge,
    only,
    row_by_row,
    shaken,
    with_plausible_prices,
    without_scores,
)
from harness.workloads import with_generated_prices
from pickwell.base.errors import ConflictError
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.recommend.batch import cell_of
from pickwell.recommend.standalone import StandaloneEngine

REQUESTS = 200
SHOWN = ("cpu", "video_card", "memory", "drive", "motherboard", "power_supply", "case", "cooler", "os")


def print_grid(engine, scored, judge, rows):
    values = {a.id: {value.id: value for value in a.values} for a in scored.attributes}
    shares, falls, differing = [], 0, 0
    for name, purpose in PURPOSES.items():
        print(f"\n{name}\nbudget  price  of best  card  cpu  warnings  parts")
        before = 0
        for budget in BUDGETS:
            try:
                build = engine.complete(purpose, goal="popular", budget=budget)
            except ConflictError:
                print(f"{budget // 100:6,}  no valid build")
                continue
            parts = build.selections
            share = "-"
            if judge:
                goodness = judge.goodness(purpose, parts)
                shares.append(goodness / judge.best(purpose, budget, parts))
                falls, before, share = falls + (goodness < before), goodness, f"{shares[-1]:.0%}"
            differing += rows and not parts.items() <= row_by_row(engine, purpose, budget).items()
            card, cpu = (values[id_][parts[id_]].properties.get("score", 0) for id_ in ("video_card", "cpu"))
            warnings = sum(note.severity == "warning" for note in build.notes)
            others = [id_ for id_ in parts if id_ not in (*SHOWN, *purpose, "service")]
            listed = " ".join(cell_of(parts[id_]) for id_ in (*SHOWN, *others) if only(parts[id_]) != "none")
            figures = f"{budget // 100:6,} {build.price // 100:6,} {share:>8} {card:5} {cpu:4} {warnings:9}"
            print(f"{figures}  {listed}")
    if judge:
        print(f"\nOf the best: {min(shares):.1%} at least, {sum(shares) / len(shares):.1%} on average.")
        print(f"A larger budget gives a worse build {falls} times in {len(shares)}.")
    if rows:
        print(f"Row by row leads to another build {differing} times.")


def print_times(name, engine, rng):
    """CPU time for three builds, over random purposes and budgets, with up to three valid parts chosen."""
    parts, times = [a.id for a in engine.product.attributes if a.category], []
    engine.recommend_configurations(budget=BUDGETS[-1])
    while len(times) < REQUESTS:
        selections, budget = dict(rng.choice([{}, *PURPOSES.values()])), rng.randrange(60_000, 500_000)
        for id_ in rng.sample(parts, rng.randrange(4)):
            state = engine.check(selections, budget=budget, attributes=[id_]).attributes[id_]
            selections[id_] = rng.choice(state.valid or ["none"])
        start = time.process_time()
        engine.recommend_configurations(selections, budget=budget)
        times.append(1000 * (time.process_time() - start))
    median, p99, worst = np.percentile(times, [50, 99, 100])
    print(f"{name}: median {median:.0f} ms, p99 {p99:.0f} ms, worst {worst:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("product", nargs="?", type=Path, default=resource_folder("seed") / "pc")
    parser.add_argument("--quick", action="store_true", help="one click only, and no CP-SAT")
    parser.add_argument("--speed", type=Path, metavar="OPENDB", help="time three builds, given this checkout")
    parser.add_argument(
        "--shake", type=int, metavar="SEED", help="move the prices and drop a third of the parts"
    )
    arguments = parser.parse_args()
    scored = read_product(arguments.product)
    if arguments.shake is not None:
        scored = shaken(scored, arguments.shake)
    if arguments.speed:
        opendb = read_product(arguments.speed)
        for name, product in (
            (scored.label, scored),
            ("OpenDB, plausible prices", with_plausible_prices(opendb, 7)),
            ("OpenDB, random prices", with_generated_prices(opendb, 7)),
        ):
            print_times(name, StandaloneEngine(product), random.Random(7))
        return
    judge = None if arguments.quick else Judge(scored)
    for title, product in (("With scores", scored), ("Without scores", without_scores(scored))):
        print(f"\n# {title}")
        print_grid(StandaloneEngine(product), scored, judge, not arguments.quick)


if __name__ == "__main__":
    main()
