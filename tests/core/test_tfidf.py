import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from pickwell.core.text.tfidf import TfIdf
from pickwell.core.text.tokens import stems


def test_stems_ignore_case_accents_and_stop_words():
    assert stems("The RUNNERS were running to Amélie's café, DDR5!") == [
        "runner",
        "run",
        "ameli",
        "cafe",
        "ddr5",
    ]


def test_vectors_equal_those_of_scikit_learn():
    rng = np.random.default_rng(1)
    documents = [[f"w{word}" for word in rng.zipf(1.5, size) % 50] for size in [0, *rng.integers(1, 40, 30)]]
    queries = [*documents, ["w1", "unseen"], ["unseen"]]
    ours = TfIdf.fit(documents)
    oracle = TfidfVectorizer(analyzer=list, sublinear_tf=True, vocabulary=ours.vocabulary).fit(documents)
    np.testing.assert_allclose(
        ours.vectors(queries).toarray(), oracle.transform(queries).toarray(), atol=1e-6
    )
