"""The news agents on Reuters-21578, over ten seeds that nothing was tuned on."""

import numpy as np

from benchmarks.public_data import data
from pickwell.base.progress import progress
from pickwell.evaluation.news.corpus import prepare
from pickwell.evaluation.news.corpus_file import read_corpus
from pickwell.evaluation.news.experiments import Experiment, churn, run_all
from pickwell.evaluation.news.report import print_experiment
from pickwell.evaluation.news.simulator import Setup
from pickwell.evaluation.report import print_table
from pickwell.news.agents.agent import PAPER_POLICY, Policy

SEEDS = range(10)
SETUPS = {
    "default, peer to peer": Setup(),
    "default, centralized": Setup(centralized=True),
    "default, judging each like once": Setup(Policy(offer_days=1)),
    "paper, peer to peer": Setup(PAPER_POLICY),
    "paper, centralized": Setup(PAPER_POLICY, centralized=True),
    **churn(Setup()).setups,
}


def reuters():
    return prepare(read_corpus(data("news/reuters21578.jsonl.gz")))


def main():
    corpus = reuters()
    with progress("Simulating", len(SETUPS) * len(SEEDS) * len(corpus.days)) as advance:
        runs = run_all(corpus, list(SETUPS.values()), SEEDS, 1, advance)
    print_experiment("News agents", Experiment(SETUPS), runs)

    apart, together, *_, shrunk, small = (
        np.mean([run.utility for run in runs[setup]], axis=0) for setup in SETUPS.values()
    )
    shares = {
        "peer to peer, of centralized": apart[-1] / together[-1],
        "after the loss, of 70 users: all days": shrunk[-1] / small[-1],
        "after the loss, of 70 users: days 31 to 60": (shrunk[-1] - shrunk[29]) / (small[-1] - small[29]),
    }
    print_table(
        "Shares of utility", ["", "share"], [(name, f"{share:.0%}") for name, share in shares.items()]
    )


if __name__ == "__main__":
    main()
