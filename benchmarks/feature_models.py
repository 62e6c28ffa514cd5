"""The configurator against a tuned PySAT loop on real feature models, and alone on generated products."""

import argparse
import os
import time
from functools import partial
from pathlib import Path

import numpy as np
from pysat.solvers import Solver

from benchmarks.configurator import against, spread, timed
from harness.feature_models import MODELS, FeatureModel, free_clicks
from harness.options import tight_sums, yes_no_options
from harness.workloads import incompatible_click
from pickwell.catalog.index import OPEN
from pickwell.catalog.lowering import pins_of
from pickwell.configurator.clauses.encoding import subsumed
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.kernels.exploring import UNDECIDED, VALID
from pickwell.evaluation.report import print_table
from pickwell.recommend.training import artificial_profiles

ENGINES = ("minisat22", "cadical195")
SEQUENCES, MOST_CLICKS = 3, 50
GENERATED_CLICKS, STRIDE = 40, 5
PRICED_OPTIONS = (200, 500)
DEADLINE_MS = 2_000


class SatLoop:
    """One incremental solver, which is asked only about the literals that no earlier answer has settled.

    It knows what is forced: by the model, by propagation, and by the clicks before the last.
    """

    def __init__(self, model, clauses, engine, hints):
        self.model, self.hints = model, hints
        self.solver = Solver(name=engine, bootstrap_with=clauses)
        self.literals = np.concatenate(model.literals)
        self.owners = np.repeat(np.arange(len(model.literals)), [len(row) for row in model.literals])
        self.refuted = np.zeros(2 * model.top + 1, dtype=bool)
        self.never = self.refuted.copy()
        self.valid(model.configurator.solver.no_choices)
        self.never = self.refuted.copy()
        self.solver.append_formula(
            [[-literal] for literal in self.literals[self.never[self.literals]].tolist()]
        )

    def valid(self, choices):
        """For the values of the open variables. The choices are none, or the last call's and more."""
        solver, assumed, is_open = self.solver, self.model.assumed(choices), choices[self.owners] == OPEN
        refuted = self.refuted = self.refuted if assumed else self.never.copy()
        refuted[-np.array(solver.propagate(assumed)[1], dtype=int)] = True
        seen = np.zeros_like(refuted)
        unseen = self.literals[is_open & ~refuted[self.literals]]
        while len(unseen):
            if self.hints:
                solver.set_phases(unseen[: self.hints].tolist())
            if solver.solve([*assumed, target := int(unseen[0])]):
                seen[solver.get_model()] = True
            else:
                assumed.append(-target)
                refuted[[target, *(-literal for literal in solver.propagate(assumed)[1])]] = True
            unseen = unseen[~(seen[unseen] | refuted[unseen])]
        return is_open & seen[self.literals]


def repairs(configurator, states, rng):
    clicks = [(state, incompatible_click(configurator, state, rng)) for state in states]
    pins = [(pins_of(state), pins_of(keep)) for state, keep in clicks if keep is not None]
    return timed(lambda click: configurator.repair(*click), pins)[1]


def compared(name, model, rng):
    configurator = model.configurator
    states = [state for _ in range(SEQUENCES) for state in free_clicks(configurator, rng, MOST_CLICKS)]
    ours, times = timed(partial(configurator.valid_values, switch=False), states)
    implied = set(subsumed(model.clauses))
    clauses = [clause for position, clause in enumerate(model.clauses) if position not in implied]
    # The settings are tried on the first clicks, and the best two run them all.
    loops = {
        f"{engine}, {hints or 'no'} hints": SatLoop(model, clauses, engine, hints)
        for engine in ENGINES
        for hints in (0, 50, 10_000)
    }
    trials = {setting: timed(loop.valid, states[:4])[1].sum() for setting, loop in loops.items()}
    peers = {}
    for setting in sorted(trials, key=trials.get)[:2]:
        theirs, peers[setting] = timed(loops[setting].valid, states)
        if any((found.verdicts != VALID * valid).any() for found, valid in zip(ours, theirs, strict=True)):
            raise RuntimeError(f"{setting} finds other valid values on {name}.")
    switched, switch_times = timed(configurator.valid_values, states)
    if any(UNDECIDED in found.verdicts for found in switched):
        raise RuntimeError(f"{name} has undecided values.")
    others = [*spread(switch_times)[:2], *spread(repairs(configurator, states, rng))[:2]]
    return [name, str(len(states)), *spread(times), *against(times, peers), *others]


def generated(name, product, rng):
    started = time.process_time()
    configurator = Configurator(product)
    artificial_profiles(configurator)
    seconds = time.process_time() - started
    states = list(free_clicks(configurator, rng, GENERATED_CLICKS))[::STRIDE]
    everything = {a: range(len(attribute.values)) for a, attribute in enumerate(product.attributes)}

    def check(state, budget=None):
        if UNDECIDED in configurator.valid_values(state, budget=budget).verdicts:
            raise RuntimeError(f"{name} has undecided values.")
        return configurator.price(configurator.cheapest(state, budget=budget))

    prices, checks = timed(check, states)
    budgets = [int(price * rng.uniform(1, 1.1)) for price in prices]
    times = [checks, timed(lambda pair: check(*pair), zip(states, budgets, strict=True))[1]]
    times.append(repairs(configurator, states, rng))
    priced = states if len(everything) in PRICED_OPTIONS else []
    times.append(timed(lambda state: configurator.build_prices(state, everything), priced)[1])
    figures = [f"{np.median(row):.0f} / {row.max():.0f}" if len(row) else "" for row in times]
    return [name, f"{seconds:.1f}", *figures, str(np.count_nonzero(np.concatenate(times) > DEADLINE_MS))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", choices=["real", "generated"])
    arguments = parser.parse_args()
    seed, rng = arguments.seed, np.random.default_rng(arguments.seed)
    if arguments.only != "generated":
        data = Path(os.environ["PICKWELL_TEST_DATA"])
        rows = [compared(name, FeatureModel(data, name), rng) for name in MODELS]
        ours = ["Model", "States", "Median", "p99", "Worst"]
        peer = ["PySAT's best setting", "Its median", "Its p99", "Its worst", "Speed-up of the median"]
        others = ["Switch view, median", "p99", "Repair, median", "p99"]
        print_table("All valid values, CPU milliseconds", ours + peer + others, rows)
    if arguments.only != "real":
        Configurator(yes_no_options(50, seed))  # Compiles the kernels.
        products = {f"{count} options": yes_no_options(count, seed) for count in (200, 500, 1_000, 2_000)}
        products["30 categories, two sums"] = tight_sums(seed)
        columns = [
            "Compile and sample, s",
            "Check",
            "Within a budget",
            "Repair",
            "All prices",
            "Past the deadline",
        ]
        rows = [generated(name, product, rng) for name, product in products.items()]
        print_table("Generated products, CPU milliseconds, median / worst", ["Product", *columns], rows)


if __name__ == "__main__":
    main()
