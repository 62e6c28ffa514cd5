from dataclasses import replace
from datetime import date
from itertools import product as combinations

import msgspec
import pytest

from harness.databases import copy_sqlite
from harness.server import eventually
from pickwell.base.context import open_context
from pickwell.base.errors import ConflictError
from pickwell.recommend.questions import ALGORITHMS
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from pickwell.shop.recommendations.service import ProfileCounts, Recommendations
from pickwell.shop.recommendations.snapshot import pack_sales
from tests.recommend.shop import BOARDS, CPUS, GAMES, OFFICE, desktop, open_shop, part, sell


@pytest.fixture
def local(empty_sqlite, tmp_path):
    """For what does not depend on the kind of database."""
    with open_context(settings=copy_sqlite(empty_sqlite, tmp_path)) as context:
        yield context


def recommended(service, selections, **options):
    return service.engine("desktop").recommend_values(selections, **options).attributes


def configurations(service, selections, n, **options):
    return service.engine("desktop").recommend_configurations(selections, n=n, **options).configurations


def ranked(service, attribute, selections=None, **options):
    return recommended(service, selections, attributes=[attribute], **options)[attribute]


def scores(service, attribute, selections=None, **options):
    return {found.value: found.score for found in ranked(service, attribute, selections, **options)}


def test_an_order_counts_at_once_and_a_withdrawal_undoes_it(context):
    service = open_shop(context, [OFFICE] * 3 + [GAMES])
    sell(context, [OFFICE, OFFICE])
    before = scores(service, "case")
    order = sell(context, [GAMES])
    assert scores(service, "case")["white"] > before["white"]
    assert service.counts("desktop") == ProfileCounts(real=3, artificial=4)
    assert service.distributions("desktop")["cpu"]["fast"] == ProfileCounts(1, 1)
    with context.database.write() as connection:
        service.withdraw_sales(connection, "desktop", pack_sales(order))
        assert service.stored_counts(connection, "desktop") == ProfileCounts(2, 4)
    assert scores(service, "case") == pytest.approx(before)


def test_a_transaction_that_fails_teaches_nothing(context):
    service = open_shop(context)
    order = sell(context, [GAMES])
    with pytest.raises(RuntimeError), context.database.write() as connection:
        service.add_sales(connection, "desktop", pack_sales(order))
        raise RuntimeError
    sell(context, [OFFICE])
    assert service.counts("desktop").real == 2


def test_another_process_and_a_restart_give_the_same_answers(context):
    service = open_shop(context, [OFFICE, GAMES])
    with open_context(settings=context.settings) as other:
        follower = other.get(Recommendations)
        scores(follower, "board")
        sell(context, [OFFICE] * 20, date(2020, 1, 1))
        for day in (date(2021, 1, 1), date(2020, 6, 1), None):
            sell(context, [GAMES], day)
            other.changes.poll()
        service.learn("desktop")
        other.changes.poll()
        assert scores(follower, "board") == pytest.approx(scores(service, "board"))
    with open_context(settings=context.settings) as restarted:
        assert scores(restarted.get(Recommendations), "board") == pytest.approx(scores(service, "board"))


def test_sales_survive_a_version_that_drops_their_part_and_one_that_brings_it_back(context):
    service = open_shop(context)
    sell(context, [GAMES] * 200)
    context.get(Publishing).publish("desktop", desktop(cpus=(CPUS[2], CPUS[0])), "Without the fast one")
    assert ranked(service, "board")[0].value == "b2"
    context.get(Publishing).roll_back("desktop", 1)
    assert ranked(service, "cpu")[0].evidence.orders == 200


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("orders", [[], [OFFICE], [OFFICE] * 9 + [{"cpu": "gone"}, {"case": "white"}]])
@pytest.mark.parametrize("artificial", [[], [OFFICE, GAMES]])
def test_every_algorithm_gives_exactly_what_is_valid(local, algorithm, orders, artificial):
    service = open_shop(local, artificial)
    sell(local, orders)
    shopper = {"selections": {"cpu": "middle"}, "algorithm": algorithm, "budget": 39_000}
    found = recommended(service, **shopper, attributes=["board", "case", "cpu"])
    assert {id_: {value.value for value in values} for id_, values in found.items()} == {
        "board": {"b1", "b2"},
        "case": {"black", "white"},
        "cpu": {"slow", "middle"},
    }
    for values in found.values():
        shares = [value.score for value in values]
        assert sum(shares) == pytest.approx(1)
        assert shares == sorted(shares, reverse=True)

    builds = configurations(service, **shopper, n=20)
    affordable = [("b1", "black"), ("b1", "white"), ("b2", "black")]
    assert sorted(tuple(build.selections.values()) for build in builds) == sorted(
        (use, "middle", *rest) for use, rest in combinations(["office", "games"], affordable)
    )
    assert [build.score for build in builds] == sorted((build.score for build in builds), reverse=True)


def test_contradictory_and_complete_selections(local):
    service = open_shop(local, [OFFICE])
    contradiction = {**OFFICE, "cpu": "fast"}
    with pytest.raises(ConflictError):
        recommended(service, contradiction)
    with pytest.raises(ConflictError):
        configurations(service, contradiction, 1)
    assert list(scores(service, "cpu", contradiction)) == ["slow"]
    for algorithm in ALGORITHMS:
        assert recommended(service, GAMES, algorithm=algorithm) == {}
        (build,) = configurations(service, GAMES, 3, algorithm=algorithm)
        assert (build.selections, build.price) == (GAMES, 49_500)


def test_genesis_fades_but_stays_for_what_nobody_has_ordered(local):
    service = open_shop(local, [OFFICE] * 1000 + [GAMES] * 1000)
    shares = [ranked(service, "case", {"use": "office"})[0].evidence.artificial_share]
    for count in (5, 45, 1950):
        sell(local, [{**OFFICE, "case": "white"}] * count)
        shares.append(ranked(service, "case", {"use": "office"})[0].evidence.artificial_share)
    assert shares == [1, 0.67, 0.17, 0]
    assert scores(service, "case", {"use": "office"})["white"] > 0.98
    assert ranked(service, "cpu", {"use": "games"})[0].value == "fast"


def test_the_prior_steers_sales_that_lack_the_requirements(local):
    service = open_shop(local, [OFFICE] * 50 + [GAMES] * 50)
    parts = [{"cpu": "slow", "board": "a1"}] * 1400 + [{"cpu": "fast", "board": "b1"}] * 600
    sell(local, parts)
    assert ranked(service, "cpu")[0].value == "slow"
    best = ranked(service, "cpu", {"use": "games"})[0]
    assert best.value == "fast"
    assert best.evidence.artificial_share > 0.3
    assert ranked(service, "board", {"use": "games", "cpu": "fast"})[0].value == "b1"


def test_recent_orders_count_for_more_and_a_mistyped_year_does_no_harm(local):
    service = open_shop(local)
    sell(local, [OFFICE] * 300, date(2018, 1, 1))
    sell(local, [GAMES] * 100, date(2020, 1, 1))
    assert scores(service, "case")["white"] > 0.75
    sell(local, [OFFICE], date(2999, 1, 1))
    sell(local, [GAMES] * 100)
    assert scores(service, "case")["white"] > 0.85


def test_a_new_part_borrows_from_the_one_it_resembles(local):
    cpus = (*CPUS, part("faster", 31_000, socket="b", cores=16), part("tiny", 4_000, socket="c", cores=1))
    boards = (*BOARDS, part("c1", 3_000, socket="c"))
    service = open_shop(local, product=desktop(cpus, boards))
    sell(local, [GAMES] * 300 + [OFFICE] * 600 + [{**GAMES, "cpu": "middle"}] * 20)
    service.learn("desktop")
    found = scores(service, "cpu", {"use": "games"})
    assert list(found)[:2] == ["fast", "faster"]
    assert found["faster"] > 10 * found["tiny"]
    assert scores(service, "case", {"cpu": "faster"})["white"] > 0.9

    sold_out = tuple(replace(cpu, stock=0) if cpu.id == "fast" else cpu for cpu in cpus)
    local.get(Publishing).publish("desktop", desktop(sold_out, boards), "Sold out")
    assert ranked(service, "cpu", {"use": "games"})[0].value == "faster"


def test_what_was_learned_of_parts_survives_a_restart_and_serves_a_version_with_a_new_one(local):
    service = open_shop(local)
    sell(local, [GAMES] * 300 + [OFFICE] * 600)
    service.learn("desktop")
    with open_context(settings=local.settings) as restarted:
        assert scores(restarted.get(Recommendations), "board") == pytest.approx(scores(service, "board"))
    newer = desktop((part("faster", 31_000, socket="b", cores=16), *CPUS))
    local.get(Publishing).publish("desktop", newer, "One more")
    before = scores(service, "cpu", {"use": "games"})
    assert before["faster"] > 0.1
    sell(local, [{**GAMES, "cpu": "middle"}])
    assert scores(service, "cpu", {"use": "games"})["middle"] > before["middle"]


def test_a_fit_without_the_second_stage_serves_and_is_made_anew(local):
    service = open_shop(local)
    sell(local, [GAMES] * 30 + [OFFICE] * 10)
    released = {"attributes": list(GAMES), "arrays": {}, "profiles": 40, "version": 1, "broken_keys": b""}
    service._store_part("desktop", "order_fit", 40, msgspec.msgpack.encode(released))
    assert ranked(service, "case")[0].value == "white"
    service.learn("desktop")
    assert service.recommender(local.get(Products).get("desktop")).parts is not None


def test_a_confirmed_fit_is_preferred_until_orders_vouch_for_the_other(local):
    service = open_shop(local, product=desktop(boards=(part("unknown", 1_000), *BOARDS)))
    sell(local, [{**GAMES, "board": "unknown"}] * 12 + [GAMES] * 8)
    assert ranked(service, "board", {"cpu": "fast"})[0].value == "b2"
    assert configurations(service, {"cpu": "fast"}, 1)[0].selections == GAMES
    sell(local, [{**GAMES, "board": "unknown"}] * 120 + [GAMES] * 80)
    assert ranked(service, "board", {"cpu": "fast"})[0].value == "unknown"


def test_builds_are_best_sellers_that_differ_in_more_than_a_detail(local):
    service = open_shop(local)
    sell(local, [GAMES] * 50 + [{**GAMES, "case": "black"}] * 40 + [OFFICE] * 10)
    first, second = configurations(service, {}, 2)
    assert (first.selections, second.selections) == (GAMES, OFFICE)
    assert first.score == pytest.approx(0.5, abs=0.02)
    assert first.evidence.sentence.startswith("50 of 100 real orders chose this build.")


def test_builds_are_valid_although_the_survey_of_valid_values_is_cut_short(local, monkeypatch):
    monkeypatch.setattr("pickwell.recommend.builds.SURVEY_WORK", 0)
    service = open_shop(local, [GAMES] * 5)
    builds = configurations(service, {"use": "games"}, 20, budget=32_000)
    assert sorted(build.price for build in builds) == [19_000, 19_500, 32_000]


def test_a_server_learns_by_itself(local):
    service = open_shop(local)
    with local.running(Recommendations):
        sell(local, [GAMES, OFFICE, {**OFFICE, "cpu": "fast"}] * 20)
        live = local.get(Products).get("desktop")
        eventually(lambda: len(service.recommender(live).orders.broken) == 1)
        assert ranked(service, "case", {"use": "games"}, algorithm="bayesian_network")
        eventually(lambda: service.recommender(live).structure, seconds=240)
        assert scores(service, "case", {"use": "games"}, algorithm="bayesian_network")["white"] > 0.9
