"""The recommenders' accuracy: on Renault's sales, real PC builds, and with Genesis."""

import argparse
from dataclasses import replace

import numpy as np

import pickwell
from benchmarks.public_data import data
from pickwell.base.progress import progress
from pickwell.base.resources import resource_folder
from pickwell.catalog.facets import Facets
from pickwell.catalog.formats import read_product
from pickwell.configurator.configurator import Configurator
from pickwell.core.metrics import estimate
from pickwell.evaluation.configurations.study import BEST_SELLERS, Entrant, Study, split_into_folds
from pickwell.evaluation.report import print_table
from pickwell.genesis.prior_file import read_prior
from pickwell.genesis.sampler import sample_profiles
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.faceting import batch_of
from pickwell.recommend.questions import ALGORITHMS
from pickwell.recommend.sales import read_sales

GENESIS_ORDERS = (0, 1, 5, 20, 200, 1_000)
BUILD_ORDERS = (20, 50, 200, None)


def renault(name):
    folder = data("renault") / name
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


def served_ranks(folder, training, sales, random):
    """Where each choice stands in the reply of the Python API, which the routes call too."""
    engine, ranks = pickwell.load(folder), []
    engine.learn(training.selections(row) for row in range(len(training)))
    for sale in map(sales.selections, range(len(sales))):
        so_far = {}
        for attribute in random.permutation(list(sale)).tolist():
            reply = engine.recommend_values(so_far, attributes=[attribute])
            ranks.append([found.value for found in reply.attributes[attribute]].index(sale[attribute]) + 1)
            so_far[attribute] = sale[attribute]
    return ranks


def on_builds(options):
    folder = data("builds")
    product = read_product(folder / "product")
    folds = split_into_folds([read_sales(product, folder / "sales.csv")[0].batch], 5, options.seed)
    entrants = [Entrant(name, size, True) for size in BUILD_ORDERS for name in (BEST_SELLERS, "auto")]
    entrants += [Entrant(name, None, True) for name in options.algorithms if name != "auto"]
    results = Study(product, folds, constrained=True, seed=options.seed).run(entrants, options.sample)
    print_table(
        "Real PC builds, with Genesis",
        [
            "Method",
            "Training sales",
            "Error %",
            "Top five %",
            "MRR",
            "Times best sellers",
            "Calibration error",
        ],
        [
            (
                entrant.algorithm,
                entrant.orders or "all",
                f"{result.error.mean:.1f}",
                f"{result.top_five:.1f}",
                f"{result.mrr:.3f}",
                f"{result.mrr.mean / results[entrant._replace(algorithm=BEST_SELLERS)].mrr.mean:.2f}",
                f"{result.calibration_error:.3f}",
            )
            for entrant, result in results.items()
        ],
    )
    random, ranks = np.random.default_rng(options.seed), []
    for fold in folds:
        training = ConfigurationBatch.concatenate([other for other in folds if other is not fold])
        ranks += served_ranks(folder / "product", training, fold.take(slice(options.sample)), random)
    print(f"auto through pickwell.load, in other attribute orders: MRR {np.mean(1 / np.array(ranks)):.3f}")


def simulated_shop(product, replaced, orders, seed):
    """Orders from the product's prior, with a share of its table rows replaced by random ones."""
    random, prior = np.random.default_rng(seed), read_prior(product)
    network = []
    for node in prior.network:
        noise = random.dirichlet(np.ones(len(node.states)), len(node.rows))
        network.append(node.with_rows(np.where(random.random((len(noise), 1)) < replaced, noise, node.rows)))
    shoppers = replace(prior, network=tuple(network))
    builds = sample_profiles(Configurator(product), shoppers, orders, int(random.integers(1, 2**32)))
    return batch_of(Facets(product), builds)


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
    parser.add_argument("experiment", choices=["renault", "few-sales", "builds", "genesis"])
    parser.add_argument("--models", nargs="+", default=["medium", "big"])
    parser.add_argument("--protocols", nargs="+", default=["unconstrained", "constrained"])
    parser.add_argument("--algorithms", nargs="+", default=ALGORITHMS, choices=ALGORITHMS)
    parser.add_argument("--sample", type=int, help="replay only so many sales of each fold")
    parser.add_argument("--shops", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.experiment == "genesis":
        with_genesis(options)
    elif options.experiment == "builds":
        on_builds(options)
    else:
        on_renault(options, [None] if options.experiment == "renault" else [20, 200])


if __name__ == "__main__":
    main()
