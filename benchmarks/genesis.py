"""Reseeding 10,000 PC profiles, against the same procedure written with pgmpy's queries."""

import tempfile
import time
from pathlib import Path

import numpy as np

from harness.databases import settings_for
from harness.paper_sampling import PaperProcedure
from harness.workloads import with_single_units
from pickwell.base.context import open_context
from pickwell.configurator.configurator import Configurator
from pickwell.evaluation.report import print_table
from pickwell.genesis.prior_file import read_prior
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from pickwell.shop.reseeding import Genesis

PROFILES = 10_000
BASELINE_PROFILES = 300
SEED = 2027


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        open_context(Publishing, settings=settings_for(Path(folder))) as context,
    ):
        live = context.get(Products).get("pc")
        # The baseline gets the same fast solver, so only the inference and the loop around it differ.
        # It is also spared the counts of quantities.
        plain = Configurator(with_single_units(live.product))
        procedure = PaperProcedure(
            read_prior(plain.product),
            lambda choices, attribute: plain.valid_values(choices, [attribute]).valid[attribute],
        )
        rng = np.random.default_rng(SEED)
        sampled = seconds(lambda: [procedure.sample(rng) for _ in range(BASELINE_PROFILES)])
        baseline = sampled * PROFILES / BASELINE_PROFILES
        ours = seconds(lambda: context.get(Genesis).reseed("pc", PROFILES, SEED))
    print_table(
        "Genesis on seed/pc",
        ["Method", "Profiles", "Seconds", "Speed-up"],
        [
            [f"pgmpy queries, scaled from {BASELINE_PROFILES}", f"{PROFILES:,}", f"{baseline:.0f}", "1"],
            ["Reseed, storing included", f"{PROFILES:,}", f"{ours:.2f}", f"{baseline / ours:.0f}"],
        ],
    )


if __name__ == "__main__":
    main()
