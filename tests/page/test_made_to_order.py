"""What the page tells the buyer of a product that is not a computer."""

import pytest
from playwright.sync_api import expect

from harness import real_products
from harness.forks import ForkedServer
from tests.page.products import data_with
from tests.page.shopper import PHONE, fill_in_details, link

TABLE = """
label = "Table"
[attributes.height]
label = "Your height"
type = "number"
min = 150
max = 200
about_shopper = true
[attributes.wood]
values = [
  { id = "pine", label = "Pine", price = 100, hardness = 1 },
  { id = "oak", label = "Oak", price = 150, hardness = 3, lead_days = 42 },
]
[attributes.finish]
default = "sage"
values = [{ id = "white", label = "White" }, { id = "sage", label = "Sage" }]
[attributes.chair]
parts = "chairs"
[attributes.extras]
max_each = 1
values = [{ id = "kit", price = 10 }, { id = "leaf", price = 60 }]
[attributes.leaf_length]
show_if = '"leaf" in extras'
type = "number"
min = 30
max = 60
default = 40
[attributes.leaf_cover]
show_if = '"leaf" in extras'
optional = true
default = "felt"
values = [{ id = "felt", price = 5 }]
[attributes.leaf_pegs]
show_if = '"leaf" in extras'
max = 4
default = { brass = 2 }
values = [{ id = "brass", price = 1 }]
[merits.wear]
measure = "wood.hardness"
[purposes.any]
weights = { wear = 1 }
"""


@pytest.fixture(scope="module")
def shop(demo_sqlite, tmp_path_factory):
    def table(folder):
        return real_products.write(folder, TABLE, chairs=[("sku", "name", "price"), ("w", "Windsor", 129)])

    with ForkedServer(data_with(demo_sqlite, tmp_path_factory.mktemp("table"), {"table": table})) as server:
        yield server


@pytest.fixture
def buyer(new_shopper, shop):
    return new_shopper(shop, PHONE).visit(link("table"))


def test_the_summary_has_the_standard_colour_but_no_height_that_nobody_gave(buyer):
    expect(buyer.row("height")).not_to_contain_text("Default")
    buyer.open_summary()
    expect(buyer.page.locator("#summary .parts .grow")).to_have_text(
        ["Wood Pine", "Finish Sage", "Chair Windsor"]
    )


def test_the_best_table_is_not_the_fastest_and_its_review_names_the_wait(buyer):
    buyer.open_summary()
    buyer.use(buyer.button("Best"))
    buyer.press(buyer.button("Review order"))
    expect(buyer.dialog).to_contain_text("Oak ships in 42 days.")


def test_the_switches_below_the_popular_builds_do_not_overlap_on_a_phone(buyer):
    buyer.press(buyer.button("Popular builds"))
    reasons = buyer.dialog.locator("footer label", has_text="Reasons")
    assert reasons.evaluate("label => label.scrollWidth <= label.clientWidth")
    menu = buyer.dialog.get_by_label("Algorithm")
    width = menu.bounding_box()["width"]
    menu.evaluate("menu => { menu.style.minWidth = 'max-content'; }")
    assert menu.bounding_box()["width"] == width


def test_help_describes_each_option_and_links_no_word_that_only_looks_like_one(buyer):
    def article(id_):
        return buyer.page.request.get(f"/help/{id_}?product=table").json()["html"]

    assert "<li>Oak · €150.00 · ships in 42 days</li>" in article("attribute:wood")
    assert "<strong>Finish it for me</strong>" in article("where-to-start")


def test_suggested_builds_show_the_choices_that_are_no_parts_and_an_order_names_them(buyer):
    buyer.press(buyer.button("Show builds"))
    cards = buyer.page.get_by_role("list", name="Builds for you").locator("> li")
    expect(cards).to_contain_text(["WoodOak", "WoodPine"])

    buyer.use(buyer.button("Take build 1"))
    buyer.visit(f"{buyer.page.url}&s.height=170")
    expect(buyer.page.get_by_role("list", name="Colours")).to_contain_text("an estimate, not sales")
    fill_in_details(buyer)
    with buyer.page.expect_request("**/orders") as sent:
        buyer.press(buyer.button("Place order"))
    advice = sent.value.post_data_json["recommended"]
    assert (advice["wood"][0], set(advice["chair"])) == ("oak", {"w"})
    assert "height" not in advice


def test_a_finished_build_still_offers_the_box_that_shows_a_question(buyer):
    buyer.visit(link("table", {"extras": "1*kit"})).open_summary()
    buyer.use(buyer.button("Best"))
    assert "leaf_length" not in buyer.selections
    expect(buyer.line("extras", "leaf")).to_contain_text("Fits")
    expect(buyer.price).to_have_text("€289.00")
    buyer.press(buyer.button("Summary"))
    buyer.use(buyer.line("extras", "leaf").get_by_role("checkbox"))
    expect(buyer.price).to_have_text("€356.00")
