"""The error of the configuration recommenders: on Renault's sales, with few of them, and with Genesis."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from pickwell.base.progress import progress
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.catalog.index import ProductIndex
from pickwell.configurator.configurator import Configurator
from pickwell.core.metrics import estimate
from pickwell.evaluation.configurations.study import Entrant, Study
from pickwell.evaluation.report import print_table
from pickwell.genesis.prior_file import read_prior
from pickwell.genesis.sampler import sample_profiles
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.questions import ALGORITHMS
from pickwell.recommend.sales import read_sales

GENESIS_ORDERS = (0, 1, 5, 20, 200, 1_000)


def renault(name):
    folder = Path(os.environ["PICKWELL_TEST_DATA"]) / "renault" / name
    product = read_product(folder / "model.xml")
    return product, [read_sales(product, path)[0].batch for path in sorted(folder.glob("sales-*.csv"))]


def on_renault(options, sizes):
    entrants = [Entrant(algorithm, size) for size in sizes for algorithm in options.algorithms]
    for name in options.models:
        product, folds = renault(name)
        for protocol in options.protocols:
            study = Study(product, folds, protocol == "constrained", seed=options.seed)
            with progress(f"{name}, {protocol}", study.replayed(options.sample)) as advance:
                results = study.run(entrants, options.sample, advance)
            print_table(
                f"Renault {name}, {protocol}: {study.replayed(options.sample):,} sales replayed",
                ["Algorithm", "Training sales", "Error %", "Calibration error", "Clicks saved"],
                [
                    (
                        entrant.algorithm,
                        entrant.orders or "all",
                        f"{result.error:.2f}",
                        f"{result.calibration_error:.4f}",
                        f"{result.clicks_saved:.1f} of {result.choices:.1f}",
                    )
                    for entrant, result in results.items()
                ],
            )


def simulated_shop(product, replaced, orders, seed):
    """Orders from the product's prior, with a share of its table rows replaced by random ones."""
    random, prior = np.random.default_rng(seed), read_prior(product)
    network = []
    for node in prior.network:
        noise = random.dirichlet(np.ones(len(node.states)), len(node.rows))
        network.append(node.with_rows(np.where(random.random((len(noise), 1)) < replaced, noise, node.rows)))
    shoppers = replace(prior, network=tuple(network))
    builds = sample_profiles(Configurator(product), shoppers, orders, int(random.integers(1, 2**32)))
    return ConfigurationBatch.from_choices(ProductIndex(product), builds)


def with_genesis(options):
    product, most = read_product(resource_folder("seed") / "pc"), max(GENESIS_ORDERS)
    entrants = [Entrant("auto", size, genesis) for size in GENESIS_ORDERS for genesis in (False, True)]
    for title, replaced in (("a third", 1 / 3), ("all", 1)):
        errors = []
        for seed in range(options.seed, options.seed + options.shops):
            orders = simulated_shop(product, replaced, 2 * most, seed)
            halves = [orders.take(slice(most)), orders.take(slice(most, None))]
            results = Study(product, halves, constrained=True, seed=seed).run(entrants, options.sample or 150)
            errors.append([results[entrant].error.mean for entrant in entrants])
        without, seeded = np.array(errors).reshape(options.shops, -1, 2).T
        print_table(
            f"seed/pc with {title} of the prior's rows replaced: error % in {options.shops} shops",
            ["Real orders", "Without Genesis", "With Genesis", "Difference"],
            [
                (size, f"{a.mean():.2f}", f"{b.mean():.2f}", f"{estimate(b - a):.2f}")
                for size, a, b in zip(GENESIS_ORDERS, without, seeded, strict=True)
            ],
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=["renault", "few-sales", "genesis"])
    parser.add_argument("--models", nargs="+", default=["medium", "big"])
    parser.add_argument("--protocols", nargs="+", default=["unconstrained", "constrained"])
    parser.add_argument("--algorithms", nargs="+", default=ALGORITHMS, choices=ALGORITHMS)
    parser.add_argument("--sample", type=int, help="replay only so many sales of each fold")
    parser.add_argument("--shops", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.experiment == "genesis":
        with_genesis(options)
    else:
        on_renault(options, [None] if options.experiment == "renault" else [20, 200])


if __name__ == "__main__":
    main()
