"""The simulator's speed: against scikit-learn's SVM as the learner, and as the network grows.

`--large` adds the run with 1,000 users.
"""

import sys

import numpy as np
from sklearn.svm import LinearSVC

from benchmarks.news_quality import reuters
from pickwell.evaluation.news.simulator import Setup, Simulation
from pickwell.evaluation.report import print_table
from pickwell.news.agents.agent import Policy
from pickwell.news.agents.learners import LEARNERS, PASSED_OVER, dot_rows

SEED = 0


class ScikitLearnModel:
    """LinearSVC, refitted only when asked after new examples. Tuned on other seeds."""

    threshold = -0.55
    C = 5.0

    def __init__(self, library):
        self.library, self.rows, self.labels, self.fitted = library, [], [], 0
        self.weights, self.intercept = np.zeros(library.columns, np.float32), -1.0

    def learn(self, documents, interest):
        self.rows += documents
        self.labels += [interest > PASSED_OVER] * len(documents)

    def score(self, documents):
        library = self.library
        if self.fitted < len(self.rows) and 0 < sum(self.labels) < len(self.labels):
            examples = library.vectors(self.rows)
            examples.indices, examples.indptr = (
                examples.indices.astype(np.int32),
                examples.indptr.astype(np.int32),
            )
            svm = LinearSVC(C=self.C, dual=True, tol=0.1, random_state=0).fit(examples, self.labels)
            self.weights, self.intercept, self.fitted = (
                svm.coef_[0].astype(np.float32),
                svm.intercept_[0],
                len(self.rows),
            )
        return (
            dot_rows(library.starts, library.terms, library.weights, documents, self.weights) + self.intercept
        )


def main():
    corpus = reuters()
    LEARNERS["scikit-learn"] = ScikitLearnModel
    setups = {"100 users": Setup(), "100 users, scikit-learn's LinearSVC": Setup(Policy("scikit-learn"))}
    if "--large" in sys.argv:
        setups = {"100 users": Setup(), "1,000 users": Setup(users=1000)}
    Simulation(corpus, Setup(users=6), SEED).run()  # Compiles the kernels.
    rows = []
    for name, setup in setups.items():
        run = Simulation(corpus, setup, SEED).run()
        each = f"{run.seconds / run.messages * 1e6:.1f}"
        rows.append([name, f"{run.seconds:.1f}", f"{run.messages:,}", each, f"{run.utility[-1]:.0f}"])
    print_table("News simulation", ["run", "CPU s", "messages", "µs per message", "utility"], rows)


if __name__ == "__main__":
    main()
