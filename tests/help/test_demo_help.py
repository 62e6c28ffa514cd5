"""The articles that ship with the demo products."""

from functools import cache

import pytest

from harness.help_accuracy import offered_pairs, pickwell_top_three, questions, true_pairs
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.help.library import Library
from tests.help.shop import ask, ids, topics


@cache
def demo(name):
    return Library(read_product(resource_folder("seed") / name))


def test_every_attribute_rule_and_figure_of_the_pc_has_an_article():
    library = demo("pc")
    product = library.product
    assert len(library.articles) >= 50
    for item in (*product.attributes, *product.rules, *product.computed):
        assert item.help in library.article_rows, item.id


@pytest.mark.parametrize("name", ["pc", "bike"])
def test_every_term_tags_an_article_and_the_articles_are_marked_as_samples(name):
    library = demo(name)
    assert all(library.clusters.article_counts)
    assert library.note.startswith("Sample article")


@pytest.mark.parametrize("name", ["pc", "bike"])
def test_browsing_reaches_every_article_in_a_short_list_and_never_a_dead_end(name):
    library = demo(name)
    reached, queries = set(), [""]
    for _ in range(3):
        narrowed = [topic for query in queries for topic in ask(library, query).narrow_topics]
        queries = []
        for topic in narrowed:
            results = ask(library, topic.query)
            assert results.total == topic.count > 0
            articles = [document.id for document in results.documents if document.kind == "article"]
            if len(articles) <= 8:
                reached.update(articles)
            else:
                queries.append(topic.query)
        reached.update(id_ for query in queries for id_ in ids(ask(library, query, limit=3)))
    assert library.article_rows.keys() - reached == set()


def test_the_motherboard_lies_under_pc_as_in_the_paper():
    assert topics(ask(demo("pc"), "motherboard").spread_topics) == ["PC"]
    assert "motherboard" in topics(ask(demo("pc"), "PC").narrow_topics)


@pytest.mark.parametrize("name", ["pc", "bike"])
def test_broader_and_narrower_topics_are_true_and_broader_ones_never_give_less(name):
    library, true = demo(name), true_pairs(name)
    offered = set(offered_pairs(library))
    assert offered <= true and len(offered) >= 0.9 * len(true)
    narrowed = [
        topic.query for term in library.dictionary.terms for topic in ask(library, term).narrow_topics
    ]
    for query in [*library.dictionary.terms, *narrowed, *(row["question"] for row in questions("tuning"))]:
        results = ask(library, query, limit=1)
        assert all(topic.count >= results.total for topic in results.spread_topics), query


def test_the_catalogue_puts_values_under_their_spec_and_specs_under_their_category():
    library = demo("pc")
    assert topics(ask(library, "DDR4").spread_topics) == ["memory", "PC"]
    assert topics(ask(library, "LGA1700").spread_topics)[0] == "socket"
    assert {"socket", "chipset"} <= set(topics(ask(library, "motherboard").narrow_topics))
    assert not any(id_.startswith("part:cpu") for id_ in ids(ask(library, "motherboard")))
    assert ask(library, "do I need wifi").narrow_topics == []


@pytest.mark.parametrize("name", ["pc", "bike"])
def test_there_is_help_on_ordering_and_on_the_page(name):
    assert ids(ask(demo(name), "how do I order"))[0] == "ordering"
    assert ids(ask(demo(name), "what does orange mean"))[0] == "colours-and-conflicts"


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("how much ram for games", "how-much-memory"),
        ("hwo much rma for gmaes", "how-much-memory"),
        ("AM5 BIOS", "bios-update"),
        ("9800x3d", "part:cpu:ryzen-7-9800x3d"),
        ("samsung 990 2tb", "part:drive:samsung-990-pro-2tb"),
    ],
)
def test_novices_and_experts_get_their_answer_first(query, first):
    assert ids(ask(demo("pc"), query))[0] == first


def test_every_part_is_first_for_its_own_name():
    library = demo("pc")
    for parts in library.product.parts().values():
        for part in parts:
            assert part.label in [document.title for document in ask(library, part.label, limit=1).documents]


def test_a_warning_brings_its_article_to_the_top():
    library = demo("pc")
    assert ids(ask(library, "memory"))[0] != "dual-channel"
    assert ids(ask(library, "memory", memory="crucial-16gb-ddr5-single"))[0] == "dual-channel"


def test_an_answer_counts_as_much_as_a_part_with_many_specs():
    assert "gaming-pc" in ids(ask(demo("pc"), "", limit=3, computer_type="games", cpu="ryzen-5-7600"))


def test_the_tuning_questions_stay_answered():
    top_three = pickwell_top_three(demo("pc"))
    hits = [row["article"] in top_three(row["question"]) for row in questions("tuning")]
    assert sum(hits) / len(hits) >= 0.95
