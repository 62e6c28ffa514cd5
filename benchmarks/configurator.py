"""The configurator against PySAT and CP-SAT, along click sequences on OpenDB and Renault big."""

import argparse
import os
import tarfile
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.configurator_peers import CpSatBaseline, SatBaseline, row_tables
from harness.workloads import click_sequence, incompatible_click, with_generated_prices, with_single_units
from pickwell.catalog.formats import read_product
from pickwell.catalog.lowering import pins_of
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.solver import warm_up
from pickwell.evaluation.report import print_table

SAT_ENGINES = ("minisat22", "glucose4")
CP_SAT_SETTINGS = {
    "default": {},
    "no presolve": {"cp_model_presolve": False, "symmetry_level": 0, "cp_model_probing_level": 0},
    "no presolve or LP": {
        "cp_model_presolve": False,
        "symmetry_level": 0,
        "cp_model_probing_level": 0,
        "linearization_level": 0,
    },
}
SEQUENCES = {"OpenDB": 12, "Renault big": 3}
MOST_CLICKS = 87


def timed(function, inputs):
    """The results, and the CPU milliseconds of each call."""
    results, times = [], []
    for argument in inputs:
        started = time.process_time()
        results.append(function(argument))
        times.append((time.process_time() - started) * 1000)
    return results, np.array(times)


def spread(times):
    return [f"{figure:.2f}" for figure in (np.median(times), np.percentile(times, 99), times.max())]


def against(ours, peers):
    """The peer's best setting by median, its figures, and how many times faster we are."""
    best = min(peers, key=lambda name: np.median(peers[name]))
    return [best, *spread(peers[best]), f"{np.median(peers[best]) / np.median(ours):.1f}x"]


def valid_values(configurator, baselines, states):
    ours, times = timed(partial(configurator.valid_values, switch=False), states)
    peers = {}
    for engine, baseline in baselines.items():
        theirs, peers[engine] = timed(baseline.valid_classes, states)
        for found, classes in zip(ours, theirs, strict=True):
            if any((found.valid[a] != baseline.as_values(a, bits)).any() for a, bits in classes.items()):
                raise RuntimeError(f"{engine} finds other valid values.")
    return [*spread(times), *against(times, peers)]


def cheapest(configurator, baseline, states):
    """CP-SAT's fronts are made beforehand. So are its models, which Python is slow to build."""
    builds, times = timed(configurator.cheapest, states)
    models, solving = [baseline.model(state) for state in states], {}
    for name, baseline.parameters in CP_SAT_SETTINGS.items():
        prices, solving[name] = timed(baseline.solve, models)
        if prices != [configurator.price(build) for build in builds]:
            raise RuntimeError("CP-SAT finds other optima.")
    return [*spread(times), *against(times, solving)]


def alone(configurator, states, rng):
    """The searches that have no peer."""
    clicks = [(state, incompatible_click(configurator, state, rng)) for state in states]
    searches = {
        "All valid values, switch view": (configurator.valid_values, states),
        "Repair": (
            lambda click: configurator.repair(*map(pins_of, click)),
            [c for c in clicks if c[1] is not None],
        ),
    }
    prices = [configurator.price(configurator.cheapest(state)) for state in states]
    if None not in prices:
        budgets = [
            (state, int(price * rng.uniform(1, 2))) for state, price in zip(states, prices, strict=True)
        ]
        configurator.fastest(states[-1])
        searches["Switch view within a budget"] = (
            lambda x: configurator.valid_values(x[0], budget=x[1]),
            budgets,
        )
        searches["Fastest within a budget"] = lambda x: configurator.fastest(x[0], budget=x[1]), budgets
    return [[name, *spread(timed(*search)[1])] for name, search in searches.items()]


def products(data, seed):
    with tempfile.TemporaryDirectory() as folder, tarfile.open(data / "opendb" / "opendb.tar.gz") as archive:
        archive.extractall(folder, filter="data")
        yield "OpenDB", with_generated_prices(with_single_units(read_product(Path(folder))), seed)
    yield "Renault big", read_product(data / "renault" / "big" / "model.xml")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    seed = parser.parse_args().seed
    rng, compared, others = np.random.default_rng(seed), [], []
    warm_up()
    for name, product in products(Path(os.environ["PICKWELL_TEST_DATA"]), seed):
        configurator = Configurator(product)
        tables = row_tables(configurator)
        baselines = {engine: SatBaseline(configurator, tables, engine) for engine in SAT_ENGINES}
        cp_sat = CpSatBaseline(configurator, tables) if name == "OpenDB" else None
        for clicks in ("random", "tightest"):
            states = []
            for _ in range(SEQUENCES[name]):
                sequence = click_sequence(configurator, rng, clicks == "tightest", MOST_CLICKS)
                states += [configurator.solver.no_choices, *sequence]
            compared.append(
                [name, clicks, "All valid values", *valid_values(configurator, baselines, states)]
            )
            if cp_sat:
                compared += [[name, clicks, "Cheapest build", *cheapest(configurator, cp_sat, states)]]
            others += [[name, clicks, *row] for row in alone(configurator, states, rng)]
    columns = ["Product", "Clicks", "Search", "Median", "p99", "Worst"]
    peer_columns = ["Peer's best setting", "Its median", "Its p99", "Its worst", "Speed-up of the median"]
    print_table(
        "CPU milliseconds, against PySAT (values) and CP-SAT (builds)", columns + peer_columns, compared
    )
    print_table("CPU milliseconds", columns, others)


if __name__ == "__main__":
    main()
