"""Recommending all open attributes of Renault big, beside scikit-learn's Hamming neighbours with a vote."""

import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors

from benchmarks.recommend_accuracy import renault
from harness.databases import settings_for
from pickwell.base.context import open_context
from pickwell.catalog.index import OPEN
from pickwell.core.ranking import rank_within
from pickwell.evaluation.configurations.study import without_rules
from pickwell.evaluation.report import print_table
from pickwell.recommend.batch import ConfigurationBatch
from pickwell.recommend.questions import ALGORITHMS, DEFAULT_NEIGHBOURS, Questions
from pickwell.shop.publishing import Publishing
from pickwell.shop.recommendations.service import Recommendations
from pickwell.shop.recommendations.snapshot import pack_sales

QUERIES = 400


def click_states(sales, count, seed):
    """Parts of sales, with every number of selections equally likely."""
    random = np.random.default_rng(seed)
    rows = sales[random.choice(len(sales), count)]
    selected = random.integers(1, sales.shape[1], (count, 1))
    return np.where(random.random(rows.shape).argsort(axis=1) < selected, rows, OPEN).astype(np.int32)


def hamming_voters(layout, sales):
    """Both ways to compare only the selected columns, with scikit-learn's input checks turned off."""
    columns, flat = np.ascontiguousarray(sales.T, dtype=np.float64), layout.flat(sales)
    rows, everything = np.ascontiguousarray(columns.T), np.ones(layout.values, dtype=bool)

    def vote(search, data, query):
        with config_context(assume_finite=True, skip_parameter_validation=True):
            distances, found = search.fit(data).kneighbors(query[None].astype(np.float64))
        votes = np.bincount(flat[found[0]].ravel(), np.repeat(1 - distances[0], len(columns)), layout.values)
        return rank_within(layout.attribute_of, votes, everything)

    def search(**options):
        return NearestNeighbors(
            n_neighbors=DEFAULT_NEIGHBOURS, algorithm="brute", metric="hamming", **options
        )

    return {
        "scikit-learn, selected columns": lambda q: vote(search(), columns[q != OPEN].T, q[q != OPEN]),
        "scikit-learn, column weights": lambda q: vote(
            search(metric_params={"w": 1.0 * (q != OPEN)}), rows, q
        ),
    }


def ranked_by(scorer, layout):
    def run(query):
        is_open = query == OPEN
        scores = scorer.score(Questions(query[None], [np.flatnonzero(is_open)]))[0]
        return rank_within(layout.attribute_of, scores, layout.spread(is_open))

    return run


def cpu_milliseconds(run, queries):
    run(queries[0])
    times = []
    for query in queries:
        start = time.process_time()
        run(query)
        times.append(time.process_time() - start)
    return 1000 * np.array(times)


def main():
    product, (held_out, *folds) = renault("big")
    sales = ConfigurationBatch.concatenate(folds)
    with (
        tempfile.TemporaryDirectory() as folder,
        open_context(settings=settings_for(Path(folder))) as context,
    ):
        # scikit-learn knows no rules, so both sides get the 87 attributes of the sales, without rules.
        plain = without_rules(product, ConfigurationBatch.concatenate([held_out, sales]))
        live = context.get(Publishing).publish("big", plain, "Benchmark")
        service = context.get(Recommendations)
        with context.database.write() as connection:
            service.add_sales(connection, "big", pack_sales(sales))
        service.learn("big")
        recommender = service.recommender(live)
        layout = recommender.facts.layout
        numbering = layout.attribute_ids, layout.value_positions
        queries = click_states(held_out.recode(*numbering), QUERIES, seed=1)
        contenders = hamming_voters(layout, sales.recode(*numbering))
        peers = list(contenders)
        contenders |= {name: ranked_by(recommender.scorer(name), layout) for name in ALGORITHMS}
        contenders["auto, with validity and evidence"] = lambda q: service.engine("big").recommend_values(
            live.index.decode(q)
        )
        times = {name: cpu_milliseconds(run, queries) for name, run in contenders.items()}
    peer = min((times[name] for name in peers), key=np.mean)
    print_table(
        f"All open attributes of Renault big, {len(sales):,} sales, {QUERIES} requests, CPU ms",
        ["Method", "Median", "Mean", "p99", "Speed-up, median", "Speed-up, mean"],
        [
            (
                name,
                *(f"{figure:.2f}" for figure in (np.median(ms), ms.mean(), np.percentile(ms, 99))),
                f"{np.median(peer) / np.median(ms):.1f}",
                f"{peer.mean() / ms.mean():.1f}",
            )
            for name, ms in times.items()
        ],
    )


if __name__ == "__main__":
    main()
