"""`kill -9` during orders, imports and reseeds, on both databases. A broken guarantee stops the run."""

import argparse
import random
import tempfile
from pathlib import Path

from harness import crashes
from harness.databases import seed_demo, settings_for
from harness.postgres import Postgres
from harness.small_shop import publish_small_shop
from pickwell.base.context import open_context
from pickwell.evaluation.report import print_table

COMMANDS = {
    "Product import": (crashes.kill_product_import, 4),
    "Import of past orders": (crashes.kill_sales_import, 4),
    "Reseed": (crashes.kill_reseed, 3),
}


def trials(database, folder, url, times):
    rng = random.Random(2027)
    settings = seed_demo(settings_for(folder / "data", url))
    with open_context(settings=settings) as context:
        publish_small_shop(context, folder / "small")
    answered = sum(
        crashes.kill_during_orders(settings, rng.randint(1, 40), rng.uniform(0, 0.05)) for _ in range(times)
    )
    yield [database, "Orders", times, f"{answered} acknowledged orders, all there; no retry doubled one"]
    for name, (trial, statements) in COMMANDS.items():
        # First right after each statement, and then around the commit.
        moments = [
            (n + 1, 0) if n < statements else (statements, 10 ** rng.uniform(-4, -2)) for n in range(times)
        ]
        applied = sum(trial(settings, folder / "small", *moment) for moment in moments)
        yield [database, name, times, f"{applied} applied whole, {times - applied} not at all"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=20)
    times = parser.parse_args().times
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres:
        rows = [
            *trials("SQLite", Path(folder, "sqlite"), None, times),
            *trials("PostgreSQL", Path(folder, "postgres"), postgres.url, times),
        ]
    print_table("After kill -9", ["Database", "During", "Kills", "Outcome"], rows)


if __name__ == "__main__":
    main()
