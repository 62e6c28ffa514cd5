"""The three routes on a product small enough to work out by hand."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal

import pytest
from fastapi.testclient import TestClient
from pydantic import TypeAdapter

from harness.databases import copy_sqlite
from pickwell.catalog.index import ProductIndex
from pickwell.catalog.model import Attribute, Computed, Product, Rule, Value
from pickwell.configurator.check import check
from pickwell.configurator.configurator import Configurator
from pickwell.configurator.replies import CheckReply, CompleteReply, RepairReply
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from pickwell.web import searching
from pickwell.web.app import create_app
from tests.configurator.test_hard_products import pigeons

REPLIES = {"check": CheckReply, "repair": RepairReply, "complete": CompleteReply}

DRIVES = (Value("none", "None", 0), Value("ssd", "Last SSD", 50, stock=1), Value("hdd", "Disk", 30, stock=0))
TINY = Product(
    "Tiny",
    (
        Attribute(
            "card",
            "Card",
            "Parts",
            (
                Value("short", "Short card", 200, {"mm": 200, "fps": 60}),
                Value("long", "Long card", 500, {"mm": 336, "fps": 140}),
                Value("vague", "Vague card", 300, {"mm": None, "fps": 200}),
                Value("rare", "Rare card", None, {"mm": 100, "fps": 10}),
            ),
            category="card",
        ),
        Attribute(
            "case",
            "Case",
            "Parts",
            (Value("mini", "Mini", 42, {"mm": 320}), Value("tower", "Tower", 100, {"mm": 340})),
            category="case",
        ),
        Attribute("drive", "Drive", "Parts", DRIVES, category="drive"),
        Attribute("spare", "Spare drive", "Parts", DRIVES, category="drive"),
    ),
    groups=("Parts",),
    computed=(Computed("fps", "Frames", "card.fps"),),
    rules=(
        Rule(
            "length",
            "card.mm <= case.mm",
            "This card is {card.mm} mm long; the case takes {case.mm} mm.",
            label="Card length",
        ),
        Rule("snug", 'card != "long"', "{card} is a snug fit.", severity="warning"),
    ),
    vat_percent=Decimal(21),
    performance="fps",
)


@pytest.fixture(scope="module")
def shop(demo_sqlite, tmp_path_factory):
    settings = copy_sqlite(demo_sqlite, tmp_path_factory.mktemp("data"))
    with TestClient(create_app(settings)) as client:
        client.app.state.context.get(Publishing).publish("tiny", TINY, "")
        yield client


def ask(client, route, status=200, **body):
    reply = client.post(f"/configurator/{route}", json={"product": "tiny", **body})
    assert reply.status_code == status, reply.text
    if status == 200:
        TypeAdapter(REPLIES[route]).validate_json(reply.content, strict=True, extra="forbid")
    return reply.json()


def test_check_colours_values_and_describes_the_cheapest_build(shop):
    reply = ask(shop, "check", selections={"case": "mini"})
    assert (reply["consistent"], reply["price"], reply["price_excl_vat"]) == (True, 242, 200)
    assert (reply["computed"], reply["notes"]) == ({"fps": 60}, [])
    assert reply["attributes"]["card"] == {
        "selected": None,
        "default": "short",
        "valid": ["short", "vague", "rare"],
        "incompatible": ["long"],
        "undecided": [],
    }
    assert reply["attributes"]["case"]["valid"] == ["mini", "tower"]


def test_a_contradiction_is_an_answer_that_shows_the_ways_out(shop):
    reply = ask(shop, "check", selections={"case": "mini", "card": "long"})
    assert (reply["consistent"], reply["price"], reply["computed"]) == (False, None, {"fps": None})
    assert {state["default"] for state in reply["attributes"].values()} == {None}
    assert reply["attributes"]["case"]["valid"] == ["tower"]
    assert reply["attributes"]["drive"]["valid"] == []


def test_a_part_without_a_price_is_not_free(shop):
    assert ask(shop, "check", selections={"card": "rare"})["price"] is None
    assert ask(shop, "check", budget=342)["attributes"]["card"]["valid"] == ["short", "vague"]
    assert ask(shop, "check", budget=341)["attributes"]["card"]["valid"] == ["short"]
    [conflict] = ask(shop, "repair", keep={"card": "rare"}, budget=10**9)["conflicts"]
    assert "without a price" in conflict["message"]


def test_warnings_and_missing_specs_leave_notes_and_do_not_block(shop):
    [warning] = ask(shop, "check", selections={"card": "long"})["notes"]
    assert (warning["severity"], warning["message"]) == ("warning", "Long card is a snug fit.")
    [unchecked] = ask(shop, "check", selections={"card": "vague"})["notes"]
    assert unchecked == {
        "severity": "not_checked",
        "message": "Card length is not checked: a spec of Vague card is missing.",
        "attributes": ["card", "case"],
        "rule": "length",
        "help": None,
    }


def test_details_price_each_value_and_tell_whether_its_fit_is_confirmed(shop):
    reply = ask(shop, "check", budget=400, attributes=["card"], lists=False, details="all")
    assert list(reply["attributes"]) == ["card"]
    assert reply["attributes"]["card"]["counts"] == {"valid": 2, "incompatible": 2, "undecided": 0}
    assert {
        id_: tuple(detail.values()) for id_, detail in reply["attributes"]["card"]["details"].items()
    } == {
        "short": ("valid", True, 242, 0),
        "long": ("incompatible", False, 600, 358),
        "vague": ("valid", False, 342, 100),
        "rare": ("incompatible", False, None, None),
    }
    named = ask(shop, "check", attributes=[], details={"case": ["tower"]})["attributes"]
    assert named["case"]["details"]["tower"]["price_difference"] == 58


def test_a_repair_gives_both_figures_and_the_price_difference(shop):
    reply = ask(
        shop, "repair", selections={"card": "short", "case": "mini", "drive": "ssd"}, keep={"card": "long"}
    )
    [conflict] = reply["conflicts"]
    assert conflict["attributes"] == ["card", "case"]
    assert conflict["message"].endswith("This card is 336 mm long; the case takes 320 mm.")
    assert [reason["rule"] for reason in conflict["reasons"]] == ["length"]
    assert reply["repairs"] == [{"changes": {"case": "tower"}, "price": 650, "price_difference": 358}]


def test_selections_that_contradict_each_other_are_repaired_without_a_new_choice(shop):
    repairs = ask(shop, "repair", selections={"card": "long", "case": "mini"})["repairs"]
    assert [repair["changes"] for repair in repairs] == [{"card": "short"}, {"case": "tower"}]


def test_a_choice_that_fits_needs_no_change(shop):
    reply = ask(shop, "repair", selections={"card": "short"}, keep={"case": "tower"})
    assert (reply["conflicts"], reply["repairs"]) == (
        [],
        [{"changes": {}, "price": 300, "price_difference": 58}],
    )


def test_stock_counts_across_attributes_and_the_explanation_says_so(shop):
    assert ask(shop, "check", selections={"drive": "ssd"})["attributes"]["spare"]["valid"] == ["none"]
    sold_out = ask(shop, "repair", keep={"drive": "hdd"})
    assert sold_out["repairs"] == []
    assert "Disk is out of stock." in sold_out["conflicts"][0]["message"]
    last_one = ask(shop, "repair", selections={"spare": "ssd"}, keep={"drive": "ssd"})
    assert "needed 2 times, but the stock is 1" in last_one["conflicts"][0]["message"]
    assert last_one["repairs"][0]["changes"] == {"spare": "none"}


def test_the_goals(shop):
    cheapest = ask(shop, "complete", goal="cheapest")
    assert cheapest["selections"] == {"card": "short", "case": "mini", "drive": "none", "spare": "none"}
    # The vague card is faster still, but nobody knows whether it fits.
    assert ask(shop, "complete", goal="fastest")["selections"]["card"] == "long"
    assert ask(shop, "complete", goal="fastest", budget=599)["selections"]["card"] == "short"
    popular = ask(shop, "complete", goal="popular", selections={"case": "mini"}, budget=400)
    assert (popular["selections"]["card"], popular["selections"]["case"]) == ("short", "mini")


@pytest.mark.parametrize("goal", ["cheapest", "popular", "fastest"])
def test_no_completion_is_a_conflict_that_names_the_cause(shop, goal):
    problem = ask(shop, "complete", 409, goal=goal, budget=241)
    assert problem["detail"] == "The cheapest build costs €2.42; the budget is €2.41."


@pytest.mark.parametrize(
    ("route", "body", "status", "nearest"),
    [
        ("check", {"product": "tiney"}, 404, "tiny"),
        ("check", {"selections": {"kard": "long"}}, 422, "card"),
        ("check", {"details": {"card": ["lung"]}}, 422, "long"),
        ("check", {"budget": -1}, 422, None),
        ("repair", {"keep": {"card": "lung"}}, 422, "long"),
        ("complete", {"goal": "best"}, 422, None),
    ],
)
def test_bad_input_is_refused(shop, route, body, status, nearest):
    problem = ask(shop, route, status, **body)
    assert nearest is None or problem["nearest"] == nearest


def test_a_search_that_outgrows_the_event_loop_gives_the_same_answer(shop, monkeypatch):
    body = {"product": "pc", "selections": {"computer_type": "games"}, "budget": 90_000, "details": "all"}
    inline = ask(shop, "check", **body)
    monkeypatch.setattr(searching, "INLINE_WORK", 50)
    assert ask(shop, "check", **body) == inline


def test_a_hard_search_meets_its_deadline_while_others_are_served(shop, monkeypatch):
    context = shop.app.state.context
    tiny = context.get(Products).get("tiny")
    hard = pigeons(16)
    live = replace(tiny, name="hard", product=hard.product, index=ProductIndex(hard.product))
    vars(live)["configurator"] = hard
    monkeypatch.setitem(context.get(Products)._live, "hard", live)
    started, deadlines = threading.Event(), []

    def announcing(asked, *arguments):
        if threading.current_thread().name.startswith("search"):
            deadlines.append(asked.deadline)
            started.set()
        return check(asked, *arguments)

    monkeypatch.setattr("pickwell.recommend.engine.check", announcing)
    monkeypatch.setattr(context, "settings", context.settings.model_copy(update={"search_seconds": 600}))
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(ask, shop, "check", product="hard")
        assert started.wait(60)
        assert ask(shop, "check")["price"] == 242
        assert not slow.done()
        deadlines[0].expire()
        assert slow.result()["attributes"]["mode"]["undecided"] == ["mode_1"]

    monkeypatch.setattr(context, "settings", context.settings.model_copy(update={"search_seconds": 0.05}))
    reply = ask(shop, "check", product="hard", selections={"mode": "mode_1"})
    assert (reply["consistent"], reply["undecided"], reply["price"]) == (None, True, None)
    ask(shop, "complete", 503, product="hard", selections={"mode": "mode_1"})


def test_recommendations_past_the_deadline_say_so(shop, monkeypatch):
    proven = Configurator.valid_values

    def late(*arguments, deadline, **options):
        found = proven(*arguments, deadline=deadline, **options)
        deadline.expire()
        return found

    assert not shop.post("/recommend/values", json={"product": "tiny"}).json()["undecided"]
    monkeypatch.setattr(Configurator, "valid_values", late)
    assert shop.post("/recommend/values", json={"product": "tiny"}).json()["undecided"]
