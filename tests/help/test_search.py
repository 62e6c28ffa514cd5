from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pickwell.base import limits
from pickwell.catalog.model import Product, Spec, Value
from pickwell.help.library import Library
from tests.help.shop import KETTLES, ask, ids, shop, topics

LIBRARY = Library(shop())
TOP = ["tea", "getting started", "coffee", "water", "ordering"]


def test_a_term_gives_its_cluster_and_its_place_in_the_hierarchy():
    results = ask(LIBRARY, "tea")
    assert set(ids(results)) == {"steeping", "sencha", "whisking"}
    assert [(topic.term, topic.query) for topic in results.spread_topics] == [("drink", "drink")]
    assert [(topic.query, topic.count) for topic in results.narrow_topics] == [("tea > green tea", 2)]
    assert topics(results.related_topics) == ["coffee", "water"]


def test_the_front_page_offers_only_the_top_terms():
    assert topics(ask(LIBRARY, "").narrow_topics) == TOP


def test_a_narrowed_query_can_be_spread_or_lose_a_term():
    results = ask(LIBRARY, "cuppa > water")
    assert ids(results) == ["steeping"]
    assert topics(results.spread_topics) == ["water", "tea", "drink"]
    assert [(term.term, term.query) for term in results.terms] == [("tea", "water"), ("water", "cuppa")]


def test_a_synonym_and_the_longest_phrase_decide_the_term():
    assert topics(ask(LIBRARY, "Green teas").terms) == topics(ask(LIBRARY, "MATCHA").terms) == ["green tea"]


def test_free_text_marks_which_articles_have_all_its_terms():
    results = ask(LIBRARY, "coffee water")
    assert (
        [document.id for document in results.documents if document.in_cluster]
        == ids(results)[:1]
        == ["boiling"]
    )
    assert "grinding" in ids(results)


def test_topics_that_share_no_article_still_give_close_matches():
    assert {"sencha", "grinding"} <= set(ids(ask(LIBRARY, "green tea > coffee")))


@pytest.mark.parametrize(
    ("typed", "corrected", "first"),
    [
        ("grindign benas", "grinding beans", "grinding"),
        ("temprature", "temperature", "boiling"),
        ("bamboowhisk", "bamboo whisk", "whisking"),
        ("Sencha?", None, "sencha"),
    ],
)
def test_typing_mistakes_are_mended(typed, corrected, first):
    results = ask(LIBRARY, typed)
    assert (results.corrected, ids(results)[0]) == (corrected, first)


def test_a_short_unknown_word_is_left_alone_and_the_top_topics_are_offered():
    results = ask(LIBRARY, "coal")
    assert (results.corrected, results.documents) == (None, [])
    assert topics(results.spread_topics) == TOP


def test_selections_move_their_help_up():
    assert ids(ask(LIBRARY, "water", use="tea")) == ["steeping", "boiling"]
    assert ids(ask(LIBRARY, "", use="tea"))[0] == "steeping"
    assert ids(ask(LIBRARY, "", use="coffee"))[0] in ("grinding", "boiling")


def test_the_article_on_a_broken_rule_and_the_selected_part_come_early():
    found = ids(ask(LIBRARY, "", use="coffee", kettle="k/1"))
    assert (found[0], found[3]) == ("boiling", "part:kettle:k/1")


@pytest.mark.parametrize("query", ["acme turbo", "KX200", "kx 200", "acmee", "steel kettle", "k/1"])
def test_a_part_is_found_by_name_spec_or_sku(query):
    assert ids(ask(LIBRARY, query))[0] == "part:kettle:k/1"


def test_a_product_without_articles_has_its_attributes_as_topics():
    library = Library(replace(shop(), documents={}))
    assert [(topic.term, topic.count) for topic in ask(library, "").narrow_topics] == [
        ("getting started", 3),
        ("ordering", 2),
        ("Kettle", 3),
        ("Use", 1),
    ]
    assert ids(ask(library, "kettles")) == ["attribute:kettle", "part:kettle:k/1", "part:kettle:k2"]
    assert ids(ask(library, "is the hearth any good")) == ["part:kettle:k2"]


def test_without_a_dictionary_the_aliases_of_an_attribute_are_its_synonyms():
    library = Library(replace(shop(), documents={}, aliases={"kettle": ("Boiler", "Use")}))
    assert topics(ask(library, "boilers").terms) == ["Kettle"]
    assert topics(ask(library, "use").terms) == ["Use"]


def test_without_a_dictionary_the_specs_that_are_words_are_topics():
    product = shop(documents={})
    use, kettle = product.attributes
    library = Library(replace(product, attributes=(use, replace(kettle, specs=(Spec("body", "Body"),)))))
    assert topics(ask(library, "kettle").narrow_topics) == ["Kettle body"]
    assert topics(ask(library, "kettle > kettle body").narrow_topics) == ["Steel", "Glass"]
    assert topics(ask(library, "glass").spread_topics) == ["Kettle body", "Kettle"]


def test_a_product_with_nothing_of_its_own_still_has_help_on_ordering():
    library = Library(Product("Empty", ()))
    assert ask(library, "zebra").total == 0
    assert ids(ask(library, "how do I order"))[0] == "ordering"


def test_no_narrow_topic_makes_a_query_too_long():
    spaces = " " * (limits.QUERY_CHARACTERS - len("tea brewing > green tea"))
    narrower = ask(LIBRARY, f"tea{spaces} brewing").narrow_topics
    assert [len(topic.query) for topic in narrower] == [limits.QUERY_CHARACTERS]
    assert ask(LIBRARY, f"tea{spaces}  brewing").narrow_topics == []


def test_new_prices_keep_the_index_but_new_names_and_specs_do_not():
    def revised(**changes):
        return LIBRARY.revised(shop(kettles=(replace(KETTLES[0], **changes), KETTLES[1])))

    repriced = revised(price=1, stock=5)
    assert repriced.sheet_search is LIBRARY.sheet_search
    assert repriced.product.attributes[1].values[0].price == 1
    assert ids(ask(revised(label="Zephyr"), "zephyr")) == ["part:kettle:k/1"]
    assert ids(ask(revised(properties={"litres": 2, "body": "Copper"}), "copper")) == ["part:kettle:k/1"]


def test_a_long_result_is_paged_in_the_order_of_the_whole():
    kettles = [Value(f"k{n}", f"Acme {'Turbo ' * (n % 3)}{n}", n, {"litres": 1}) for n in range(400)]
    library = Library(shop(kettles=tuple(kettles)))
    for query in ("", "acme"):
        whole = ids(ask(library, query, kettle="k333"))
        assert len(whole) >= 400 and "part:kettle:k333" in whole[:4]
        assert ids(ask(library, query, limit=7, kettle="k333")) == whole[:7]


WORDS = "tea green coffee water drink cuppa kettle acme steel whisk cofee the > > , 200 é \0"


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=5), max_size=6).map(" ".join))
def test_every_topic_gives_as_many_documents_as_it_says(query):
    results = ask(LIBRARY, query)
    assert len(set(ids(results))) == results.total
    for topic in results.spread_topics + results.related_topics + results.narrow_topics:
        assert ask(LIBRARY, topic.query).total == topic.count > 0
    assert all(topic.count >= results.total for topic in results.spread_topics)
    for topic in results.narrow_topics:
        assert set(ids(ask(LIBRARY, topic.query))) < set(ids(results))
