import csv
import gzip
import json
from collections import Counter
from random import Random

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from typer.testing import CliRunner

from pickwell.base.errors import PickwellError
from pickwell.cli.main import app
from pickwell.evaluation.news.corpus import LabelledArticle, _near_copies, prepare
from pickwell.evaluation.news.corpus_file import read_corpus
from pickwell.evaluation.news.experiments import run_all
from pickwell.evaluation.news.simulator import Setup, Simulation, buddy_tree
from pickwell.news.agents.agent import PAPER_POLICY, Policy


def word(number):
    return "w" + "".join("bcdfghjklm"[int(digit)] for digit in str(number))


@pytest.fixture(scope="module")
def records():
    """Eight topics with words of their own, among articles on nothing."""
    random = Random(0)
    made = []
    for number in range(900):
        topic = random.randrange(12)
        own = [word(1000 * (topic + 1) + random.randrange(8)) for _ in range(8)] if topic < 8 else []
        body = " ".join(own + [word(random.randrange(400)) for _ in range(15)])
        date = f"2020-01-{1 + number // 30:02}T00:{number % 30:02}:00"
        made.append({"date": date, "title": "", "body": body, "topics": [f"t{topic}"] if own else []})
    return made


@pytest.fixture(scope="module")
def corpus_file(records, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.jsonl.gz"
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    return path


@pytest.fixture(scope="module")
def corpus(corpus_file):
    return prepare(read_corpus(corpus_file), days=30)


def test_every_format_gives_the_same_articles(records, corpus_file, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(records, indent=1), "utf-16")
    with (tmp_path / "a.csv").open("w", newline="") as file:
        rows = ([each["date"], each["body"], "|".join(each["topics"])] for each in records)
        csv.writer(file, delimiter=";").writerows([["My corpus"], ["Date", "Text", "Labels"], *rows])
    assert read_corpus(tmp_path / "a.json") == read_corpus(tmp_path / "a.csv") == read_corpus(corpus_file)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"body": "a", "topics": ["b"]}\n{"body": ', "line 2"),
        (b'{"body": "a"}', "'topics'"),
        (b'{"body": "a", "topics": ["b"], "date": "soon"}', "'soon'"),
        (b'{"body": "a", "topics": ["b"]}', "two topics"),
        (b"\x1f\x8b\x08 cut", "unpacked"),
        (b"", "empty"),
    ],
)
def test_a_bad_corpus_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "corpus").write_bytes(content)
    with pytest.raises(PickwellError, match=cause):
        prepare(read_corpus(tmp_path / "corpus"))


def test_copies_and_empty_articles_are_removed():
    report = "output of cocoa beans in the whole of Ghana rose by {} tonnes"
    bodies = {report.format(5): "a", report.format(7): "a", "Copper ore": "b", "copper\nore": "b", " ": "b"}
    articles = [LabelledArticle(None, "", body, frozenset(topic)) for body, topic in bodies.items()]
    assert prepare(articles, days=2, least=1).on_topic.tolist() == [[False, True], [True, False]]


def test_the_copies_are_those_that_comparing_all_pairs_finds():
    random = Random(1)
    originals = [[word(int(3000 ** random.random())) for _ in range(40)] for _ in range(200)]
    bodies = [" ".join(random.sample(random.choice(originals), random.randint(28, 40))) for _ in range(700)]
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(bodies)
    expected = np.flatnonzero(np.tril((vectors @ vectors.T).toarray(), -1).max(axis=1) > 0.9)
    assert 100 < len(expected) < 450
    articles = [LabelledArticle(None, "", body, frozenset("a")) for body in bodies]
    assert _near_copies(articles, frozenset("a")) == set(expected)


def test_the_buddy_tree_has_five_children_to_a_parent():
    assert Counter(parent for parent, _ in buddy_tree(14)) == {0: 5, 1: 5, 2: 3}


def test_the_measures_agree_with_what_the_users_saw(corpus):
    simulation = Simulation(corpus, Setup(users=20, interests=2, sources=4), 3)
    run = simulation.run()
    figures = []
    for number, user in enumerate(simulation.users):
        foreign = set(np.flatnonzero(simulation._source_of_document != simulation._source[number]))
        relevant = set(np.flatnonzero(corpus.on_topic[simulation._interests[number]].any(axis=0))) & foreign
        hits, misses = len(user.seen & relevant), len(user.seen & foreign - relevant)
        figures.append((hits / (hits + misses), hits / len(relevant), 2 * hits - misses))
    assert (run.precision[-1], run.recall[-1], run.utility[-1]) == pytest.approx(np.mean(figures, axis=0))
    assert run.precision[-1] > 0.8
    assert run.recall[-1] > 0.4


def test_a_seed_repeats_its_run_also_in_other_processes(corpus):
    setup = Setup(users=12, interests=2)
    here, there = (run_all(corpus, [setup], range(2), jobs, lambda _: None)[setup] for jobs in (1, 2))
    assert [run.utility.tolist() for run in here] == [run.utility.tolist() for run in there]
    assert here[0].messages != here[1].messages


def test_the_centralized_agent_sends_nothing_and_the_paper_agent_most(corpus):
    setups = [Setup(Policy(), True, 20, 2), Setup(Policy(), False, 20, 2), Setup(PAPER_POLICY, False, 20, 2)]
    none, few, many = (
        run.messages / run.likes for run in (Simulation(corpus, each, 0).run() for each in setups)
    )
    assert 0 == none < few < many / 2


def test_peers_that_left_are_forgotten(corpus):
    simulation = Simulation(
        corpus, Setup(Policy(exploration=0), users=20, interests=2, sources=2, leaving=0.3), 0
    )
    simulation.run()
    gone = simulation.network.gone
    assert len(gone) == 6
    assert not any(
        gone & set(agent.neighbours.memories)
        for agent in simulation.network.agents
        if agent.address not in gone
    )


def test_the_command_prints_one_object_and_draws_the_curves(corpus_file, tmp_path):
    options = (
        f"--users 6 --interests 2 --days 5 --runs 2 --jobs 1 --experiment scaling --json --plots {tmp_path}"
    )
    result = json.loads(
        CliRunner().invoke(app, ["evaluate", "news", str(corpus_file), *options.split()]).stdout
    )
    scaling = result["experiments"]["scaling"]
    assert result["utility"] == scaling["setups"]["peer to peer, 6 users"]["utility"]["mean"]
    assert {"precision", "recall"} < result.keys()
    assert [each["paper"] for each in scaling["comparisons"] if each["measure"] == "recall"] == [">", ">"]
    assert (tmp_path / "scaling.png").read_bytes().startswith(b"\x89PNG")


def test_all_experiments_print_their_verdicts(corpus_file):
    options = "--users 4 --interests 2 --days 3 --runs 2 --jobs 1 --experiment all --agent paper"
    result = CliRunner().invoke(app, ["evaluate", "news", str(corpus_file), *options.split()])
    assert result.stdout.count("verdicts reproduce") == 3


def test_the_default_agent_meets_its_targets_on_reuters(shared_data):
    corpus = prepare(read_corpus(shared_data / "news" / "reuters21578.jsonl.gz"))
    run = Simulation(corpus, Setup(), 0).run()
    assert run.utility[-1] >= 200
    assert run.precision[-1] >= 0.62
    assert run.recall[-1] >= 0.45
    assert run.messages / run.likes <= 25
