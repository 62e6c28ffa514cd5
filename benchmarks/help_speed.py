"""Help search on the demo PC, on generated manuals and on OpenDB, beside SQLite's FTS5.

python -m benchmarks.help_speed [--articles 5000]
"""

import argparse
import json
import os
import random
import shutil
import sqlite3
import tempfile
import time
from functools import partial
from itertools import accumulate
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

from benchmarks.public_data import unpack_opendb
from benchmarks.traffic import Client
from harness.help_accuracy import questions
from harness.server import Server, pickwell
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.catalog.index import ProductIndex
from pickwell.core.text.tokens import STOP_WORDS, words
from pickwell.help.library import Library
from pickwell.help.replies import search
from pickwell.help.sheets import sheet_summary

PC = resource_folder("seed") / "pc"
QUERIES = 1000
SHOWN = 10
TOPICS = 8


def made_up_words(count, rng):
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    return list(dict.fromkeys("".join(rng.choices(syllables, k=4)) for _ in range(count)))


def write_manual(folder, articles, rng, length=10):
    """Adds articles to a copy of the demo PC: its own sentences, rarer words by Zipf's law, a deeper tree."""
    demo = Library(read_product(PC))
    sentences = [sentence for article in demo.articles for sentence in article.text.split(". ")]
    invented = made_up_words(articles * 6, rng)
    terms, rare = invented[: articles // 10], invented[articles // 10 :]
    zipf = list(accumulate(1 / rank for rank in range(1, len(rare) + 1)))
    with (folder / "help" / "dictionary.toml").open("a", encoding="utf-8") as file:
        file.writelines(f'{term} = ["{term}x"]\n' for term in terms)
    for number in range(articles - demo.own_articles):
        leaf = rng.randrange(len(terms))
        model = demo.articles[leaf // 8 % len(demo.articles)]
        tags = [*(demo.dictionary.terms[term] for term in model.terms), terms[leaf], terms[leaf // 8]]
        own = rng.choices(rare, cum_weights=zipf, k=40)
        fields = {
            "title": f"{model.title} {own[0]} {own[1]}",
            "terms": tags,
            "questions": model.questions[:2],
        }
        front = "".join(f"{key} = {json.dumps(value)}\n" for key, value in fields.items())
        body = ". ".join([*rng.sample(sentences, length), " ".join(own)])
        (folder / "help" / f"more-{number}.md").write_text(f"+++\n{front}+++\n{body}", encoding="utf-8")
    return folder


def workload(library, rng):
    """Questions, titles and topics in equal parts; a third has a typing mistake, and all have selections."""
    product = library.product
    asked = [row["question"] for row in questions("held_out")]
    titles = [article.title for article in library.articles[: library.own_articles]]
    titles = titles or [value.label for attribute in product.attributes for value in attribute.values]
    nothing = ProductIndex(product).encode({})
    for _ in range(QUERIES):
        query = rng.choice(rng.choice([asked, titles, library.dictionary.terms]))
        if rng.random() < 0.3 and (narrow := search(library, query, nothing, 1).narrow_topics):
            query = rng.choice(narrow).query
        if rng.random() < 1 / 3:
            slip = rng.randrange(len(query))
            query = query[:slip] + query[slip + 1 :]
        attributes = rng.sample(product.attributes, rng.randint(1, 12))
        yield query, {attribute.id: rng.choice(attribute.values).id for attribute in attributes}


def fts5(library):
    """SQLite in memory, with stems, weighted fields and no stop words. It does no spelling or selections.

    The first search gives only the numbers of the best rows. The second also gives what a page of results
    shows: their titles and summaries, the total, and the commonest topics of the matches with their counts.
    """
    rows = [(a.title, " ".join(a.questions + a.keywords), a.text, a.summary) for a in library.articles]
    for row in range(len(rows), len(rows) + len(library.sheets)):
        attribute, value = library.subject(row)
        rows.append(((value or attribute).label, attribute.label, "", sheet_summary(attribute, value)))
    database = sqlite3.connect(":memory:")
    database.executescript("""
        CREATE VIRTUAL TABLE help USING fts5(title, hints, body, tokenize = porter);
        CREATE TABLE entries (document INTEGER PRIMARY KEY, title, summary);
        CREATE TABLE tags (document INTEGER, term INTEGER, PRIMARY KEY (document, term)) WITHOUT ROWID;
    """)
    database.executemany("INSERT INTO help VALUES (?, ?, ?)", (row[:3] for row in rows))
    database.executemany("INSERT INTO entries VALUES (NULL, ?, ?)", ((row[0], row[3]) for row in rows))
    tags = ((row + 1, term) for row in range(len(rows)) for term in library.clusters.terms_of(row))
    database.executemany("INSERT INTO tags VALUES (?, ?)", tags)
    database.execute("INSERT INTO help(help) VALUES ('optimize')")
    matching = "FROM help WHERE help MATCH :words"
    best = f"SELECT rowid {matching} ORDER BY bm25(help, 4, 2, 1) LIMIT {SHOWN}"
    page = (
        f"SELECT title, summary FROM ({best}) AS best CROSS JOIN entries ON document = best.rowid",
        f"SELECT count(*) {matching}",
        f"SELECT term, count(*) FROM (SELECT rowid {matching}) AS found CROSS JOIN tags"
        f" ON document = found.rowid GROUP BY term ORDER BY 2 DESC LIMIT {TOPICS}",
    )

    def ask(statements, query, _):
        match = " OR ".join(f'"{word}"' for word in words(query) if word not in STOP_WORDS) or '""'
        return [database.execute(statement, {"words": match}).fetchall() for statement in statements]

    return partial(ask, [best]), partial(ask, page)


def over_http(client, name):
    def ask(query, selections):
        selected = [f"{attribute}:{value}" for attribute, value in selections.items()]
        fields = {"product": name, "q": query, "selected": selected, "limit": SHOWN}
        client.send("GET", f"/help?{urlencode(fields, doseq=True)}")

    return ask


def milliseconds(ask, load, clock):
    ask("warm up", {})
    times = []
    for query, selections in load:
        start = clock()
        ask(query, selections)
        times.append(1000 * (clock() - start))
    return "{:.2f} / {:.2f}".format(*np.percentile(times, [50, 99]))


def measure(name, path, server):
    product = read_product(path)
    start = time.process_time()
    library, index = Library(product), ProductIndex(product)
    indexing = time.process_time() - start
    load = list(workload(library, random.Random(2)))
    cells = [
        milliseconds(
            lambda q, chosen: search(library, q, index.encode(chosen), SHOWN), load, time.process_time
        ),
        *(milliseconds(ask, load, time.process_time) for ask in fts5(library)),
        milliseconds(over_http(Client(server), name), load, time.perf_counter),
    ]
    sizes = f"{len(library.articles):,} | {len(library.sheets):,}"
    print(f"| {name} | {sizes} | {indexing:.2f} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=5000)
    articles = parser.parse_args().articles
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        products = {
            "generated": write_manual(shutil.copytree(PC, folder / "generated"), articles, random.Random(1))
        }
        if os.environ.get("PICKWELL_TEST_DATA"):
            products["opendb"] = unpack_opendb(folder / "opendb")
        for name, path in products.items():
            imported = pickwell(folder / "data", "import", "product", name, path)
            assert imported.returncode == 0, imported.stderr
        print("Milliseconds, median / p99: of CPU, and for GET /help of wall time.\n")
        print("| Product | Articles | Sheets | Indexing, s | Search | FTS5, rows | FTS5, page | GET /help |")
        print("|---" * 8 + "|")
        with Server(folder / "data") as server:
            for name, path in {"pc": PC, **products}.items():
                measure(name, path, server)


if __name__ == "__main__":
    main()
