"""A top ten for a new user with five ratings, on MovieLens: against LensKit's item kNN, and over HTTP.

Needs benchmarks/peers.txt for the comparison; without it, only Pickwell is timed.
"""

import tempfile
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.public_data import data
from benchmarks.traffic import Client
from harness.databases import settings_for
from harness.server import Server
from pickwell.base.context import open_context
from pickwell.evaluation.movies.splits import given_five
from pickwell.evaluation.report import print_table
from pickwell.movies.filters import Wanted
from pickwell.movies.readers.dataset import read_dataset
from pickwell.movies.service import Movies
from pickwell.movies.viewers import Viewers

ROUNDS = 3
COLUMNS = ["", "Median ms", "p99 ms", "Mean CPU ms of the caller"]


def timings(contenders, queries):
    """A row for each. They take turns, so that a busy machine slows all alike; round one warms up."""
    spent = {name: [] for name in contenders}
    for number in range(ROUNDS + 1):
        for name, call in contenders.items():
            for query in queries:
                wall, cpu = time.perf_counter(), time.process_time()
                call(query)
                if number:
                    spent[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    rows = []
    for name, pairs in spent.items():
        wall, cpu = 1000 * np.array(pairs).T
        rows.append([name, *(f"{ms:.2f}" for ms in (*np.percentile(wall, [50, 99]), cpu.mean()))])
    return rows


def as_request(dataset, history):
    ratings = dataset.scale.rating(history.stars).round(1).tolist()
    return {dataset.films[film].id: rating for film, rating in zip(history.films, ratings, strict=True)}


def lenskit_contenders(split):
    import lenskit

    from benchmarks import movie_peers as peers

    frame = peers.training_frame(replace(split, training=np.ones_like(split.training)))
    contenders = {}
    for feedback, saved in (("explicit", None), ("implicit", None), ("implicit", 100)):
        pipeline = peers.lenskit_pipeline(peers.ItemKNNScorer(feedback=feedback, save_nbrs=saved), frame)
        contenders[f"LensKit item kNN, {feedback}, {saved or 'all'} neighbours saved"] = (
            lambda history, pipeline=pipeline: lenskit.recommend(pipeline, peers.lenskit_query(history), 10)
        )
    return contenders


def main():
    dataset = read_dataset(data("movies/ml-latest-small"))
    split = given_five(dataset.ratings(), np.random.default_rng(0))
    histories = [case.given for case in split.cases]
    requests = {id(history): as_request(dataset, history) for history in histories}
    with tempfile.TemporaryDirectory() as folder:
        with open_context(settings=settings_for(Path(folder))) as context:
            context.get(Movies).replace_catalogue(dataset)
            viewers = context.get(Viewers)
            contenders = {
                "Pickwell, with predictions and reasons": lambda history: viewers.lists(
                    None, requests[id(history)]
                ).top(Wanted()),
            }
            if find_spec("lenskit"):
                contenders |= lenskit_contenders(split)
            print_table("In one process", COLUMNS, timings(contenders, histories))
        with Server(Path(folder)) as server:
            print_table(
                "Over HTTP", COLUMNS, timings(routes(Client(server).send, dataset), list(requests.values()))
            )


def routes(call, dataset):
    """Each takes five ratings."""
    user = dataset.user_ids[0]
    return {
        "Top ten": lambda ratings: call("POST", "/recommend/movies", {"ratings": ratings}),
        "Top ten of a stored user": lambda _: call("POST", f"/recommend/movies?user={user}", {}),
        "Search": lambda ratings: call("POST", "/recommend/movies/search", {"ratings": ratings, "q": "war"}),
        "Predictions": lambda ratings: call(
            "POST", "/recommend/movies/predictions", {"ratings": ratings, "items": list(ratings)}
        ),
        "Similar films": lambda ratings: call("GET", f"/movies/{min(ratings)}/similar"),
        "Also liked": lambda ratings: call("GET", f"/movies/{min(ratings)}/also-liked"),
        "A film's average": lambda ratings: call("GET", f"/movies/{min(ratings)}"),
        "Rating a film": lambda ratings: call(
            "PUT", f"/movies/{min(ratings)}/rating?user=new", {"rating": 4}
        ),
    }


if __name__ == "__main__":
    main()
