"""Times every command, route and page, with memory, on the demo data and on large generated inputs."""

import argparse
import importlib
import secrets
import sys
import tempfile

from typer.main import get_command

from benchmarks.service.meter import Meter
from harness.examples import examples_of
from pickwell.cli.main import app
from pickwell.evaluation.report import print_table
from pickwell.web.app import create_app

AREAS = ("operations", "engine", "kinds", "shop", "help", "movies", "news")
COLUMNS = ["Step", "Demo, ms", "MB", "Large, ms", "Worst, ms", "MB", "Silent, s"]


def commands(group, name):
    if not hasattr(group, "commands"):
        return {name}
    return {found for word, part in group.commands.items() for found in commands(part, f"{name} {word}")}


def measured(area, scale, seed):
    with tempfile.TemporaryDirectory() as scratch:
        meter = Meter(scratch, scale, seed)
        importlib.import_module(f"benchmarks.service.{area}").measure(meter)
    return meter.rows


def line(subject, case, demo, large):
    def shown(row, field):
        value = getattr(row, field, None)
        return "" if value is None else f"{value:,.{int(value < 100)}f}"

    silences = [row.silent_seconds for row in (demo, large) if row and row.silent_seconds]
    return [
        f"`{subject}`, {case}" if case else f"`{subject}`",
        *(shown(demo, field) for field in ("milliseconds", "peak_megabytes")),
        *(shown(large, field) for field in ("milliseconds", "worst_milliseconds", "peak_megabytes")),
        f"{max(silences):.1f}" if silences else "",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", default=AREAS, help=f"Some of {', '.join(AREAS)}.")
    parser.add_argument(
        "--scale", type=float, default=10, help="Size of the large inputs; 0 leaves them out."
    )
    parser.add_argument("--no-demo", action="store_true", help="Leave the demo data out.")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10_000), help="By default a new one.")
    options = parser.parse_args()
    untimed = commands(get_command(app), "pickwell") | {e.name for e in examples_of(create_app().openapi())}
    for area in options.areas:
        demo = {} if options.no_demo else measured(area, 0, options.seed)
        large = measured(area, options.scale, options.seed) if options.scale else {}
        rows = [line(*key, demo.get(key), large.get(key)) for key in large | demo]
        print_table(f"{area.title()}, scale {options.scale:g}, seed {options.seed}", COLUMNS, rows)
        untimed -= {subject for subject, _ in demo | large}
    if untimed and set(options.areas) == set(AREAS):
        sys.exit(f"Not timed: {', '.join(sorted(untimed))}")


if __name__ == "__main__":
    main()
