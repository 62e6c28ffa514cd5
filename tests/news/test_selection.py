from datetime import UTC, datetime, timedelta

import pytest

from harness.feeds import COCOA, COPPER, feed_of, headlines, like, subscribe
from pickwell.base.errors import InvalidInputError
from pickwell.news.agents import collection
from pickwell.news.agents.collection import Collector, renew
from pickwell.news.agents.library import Library, terms_of
from pickwell.news.collectors import Collectors, all_collectors
from pickwell.news.own_data import OwnData
from pickwell.news.readers import Preferences
from pickwell.news.reading import Reading
from pickwell.news.selection import Selection
from pickwell.news.service import News

COCOA_TITLES = [title for title, _ in COCOA]


def recommended(context, reader):
    return {each.title: each for each in context.get(Selection).recommend(reader)}


def review(context, days=0):
    context.get(Collectors).review(datetime.now(UTC) + timedelta(days=days))


def test_one_like_of_a_sample_brings_its_topic_to_the_top(context):
    context.seed(News)
    assert all(each.score == 0 and each.sample for each in recommended(context, "ann").values())
    like(context, "ann", "What a sourdough starter needs")
    best = list(recommended(context, "ann").values())
    assert {each.title for each in best[:2]} == {
        "Steam gives bread its crust",
        "A slow rise makes better pizza dough",
    }
    assert best[0].reason == "Close to “What a sourdough starter needs”, which you liked."
    assert all("Close to" not in each.reason for each in best[2:])
    assert [each.score for each in best] == sorted((each.score for each in best), reverse=True)


@pytest.mark.parametrize(("seconds", "is_interested"), [(3, False), (40, True)])
def test_reading_time_is_a_signal(context, site, seconds, is_interested):
    subscribe(context, site, "ann", feed_of(COCOA + COPPER))
    context.get(Reading).read("ann", headlines(context, "ann")[COCOA_TITLES[0]].id, seconds)
    matches = {title for title, each in recommended(context, "ann").items() if each.score > 0}
    assert matches == (set(COCOA_TITLES[1:]) if is_interested else set())


def test_taking_back_a_like_takes_back_what_it_taught(context, site):
    subscribe(context, site, "ann", feed_of(COCOA + COPPER))
    like(context, "ann", COCOA_TITLES[0])
    assert set(recommended(context, "ann")) == set(COCOA_TITLES[1:])
    context.get(Reading).unlike("ann", headlines(context, "ann")[COCOA_TITLES[0]].id)
    assert {each.score for each in recommended(context, "ann").values()} == {0}


def test_another_readers_like_is_offered_unless_its_feed_is_private(context, site):
    subscribe(context, site, "ann", feed_of(COCOA[:1]), "/open", shared=True)
    subscribe(context, site, "ann", feed_of(COCOA[1:]), "/paid")
    context.get(Preferences).change("ann", sharing=True)
    context.get(Preferences).change("bob", keywords=["beans"])
    for title in COCOA_TITLES:
        like(context, "ann", title)
    review(context)
    assert {title: each.channel for title, each in recommended(context, "bob").items()} == {
        COCOA_TITLES[0]: "readers"
    }


def test_a_keyword_needs_all_its_words_and_searches_every_shared_feed(context, site):
    subscribe(context, site, "ann", feed_of(COCOA + COPPER), shared=True)
    assert context.get(Preferences).change("bob", keywords=["Cocoa  tree", "cocoa tree", " "]).keywords == [
        "Cocoa tree"
    ]
    [found] = recommended(context, "bob").values()
    assert (found.title, found.reason) == (COCOA_TITLES[2], "Matches your keyword “Cocoa tree”.")
    context.get(Reading).read("bob", found.id)
    assert recommended(context, "bob") == {}
    with pytest.raises(InvalidInputError, match="no word"):
        context.get(Preferences).change("bob", keywords=["the"])


def test_a_keyword_heeds_its_numbers_and_no_other_word_passes_for_it(context, site):
    lookalike = "w35268"
    assert terms_of("", lookalike) == terms_of("", "cocoa")
    stories = [("Windows 10 ends", "Old."), ("Windows 11 grows", "New."), (f"About {lookalike}", "Other.")]
    subscribe(context, site, "ann", feed_of(stories), shared=True)
    context.get(Preferences).change("bob", keywords=["windows 11", "cocoa"])
    assert list(recommended(context, "bob")) == ["Windows 11 grows"]


def test_a_collector_finds_for_matching_readers_learns_from_them_and_retires(context, site):
    subscribe(context, site, "ann", feed_of(COCOA[:1]), "/ann", shared=True)
    subscribe(context, site, "bob", feed_of(COCOA[1:] + COPPER), "/bob", shared=True)
    context.get(Preferences).change("ann", sharing=True)
    like(context, "ann", COCOA_TITLES[0])
    assert {each.channel for each in recommended(context, "ann").values()} == {"shared"}
    review(context)
    found = recommended(context, "ann")
    assert {title: each.channel for title, each in found.items()} == dict.fromkeys(
        COCOA_TITLES[1:], "collector"
    )
    assert "collector" not in {each.channel for each in recommended(context, "cy").values()}

    context.get(Reading).like("ann", found[COCOA_TITLES[1]].id)
    review(context)
    with context.database.read() as connection:
        assert [len(row.examples) for row in all_collectors(connection)] == [2]
    review(context, days=8)
    assert context.get(Collectors).topics() == []


def test_forgetting_a_reader_leaves_nothing(context, site):
    subscribe(context, site, "ann", feed_of(COCOA), shared=True)
    context.get(Preferences).change("ann", sharing=True)
    like(context, "ann", COCOA_TITLES[0])
    assert recommended(context, "bob")
    context.get(OwnData).forget("ann")
    assert recommended(context, "ann") == recommended(context, "bob") == headlines(context, "ann") == {}


@pytest.fixture
def vectors():
    library = Library()
    library.add([terms_of(*story) for story in COCOA + COPPER])
    return library.vectors


def test_the_interest_of_most_readers_is_covered_first(vectors):
    _, started = renew({}, {0: {"ann"}, 1: {"ann"}, 2: {"ann"}, 3: {"bob"}, 4: {"cy"}}, vectors)
    assert [each.examples for each in started] == [[3, 4], [0, 1, 2]]


@pytest.mark.parametrize(("age_days", "retired"), [(1, set()), (8, {1})])
def test_an_unpopular_collector_gives_way_after_its_probation(vectors, monkeypatch, age_days, retired):
    monkeypatch.setattr(collection, "MOST_COLLECTORS", 1)
    gone, started = renew({1: Collector([0], age_days, readers={"ann"})}, {3: {"bob", "cy"}}, vectors)
    assert (gone, len(started)) == (retired, len(retired))


def test_a_collector_whose_finds_nobody_likes_is_retired(vectors):
    collector = Collector([0], 8)
    for reader in "abcde":
        collector.hear(reader, 1, liked=False)
    assert renew({1: collector}, {}, vectors) == ({1}, [])


def test_a_keyword_with_signs_is_not_its_bare_letters(context, site):
    stories = [
        ("Vitamin C", "On the net, AT a glance."),
        ("C++26 is out", "So is c++."),
        ("C# on .NET", "AT&T"),
    ]
    subscribe(context, site, "bob", feed_of(stories), shared=True)
    for keyword, title in [("C++", "C++26 is out"), ("c#", "C# on .NET"), (".net", "C# on .NET")]:
        context.get(Preferences).change("ann", keywords=[keyword])
        assert [each.title for each in context.get(Selection).recommend("ann")] == [title]


def test_a_topic_is_named_for_its_subject_and_not_for_the_longest_words_of_a_title(context, site):
    talks = "Coffee growers want coffee quotas, as coffee prices fall. Brazil sells most coffee."
    stories = [("Executive board meets in November", talks), *COPPER]
    subscribe(context, site, "ann", feed_of(stories), shared=True)
    context.get(Preferences).change("ann", sharing=True)
    like(context, "ann", stories[0][0])
    review(context)
    assert [topic.label.split(", ")[0] for topic in context.get(Collectors).topics()] == ["coffee"]
