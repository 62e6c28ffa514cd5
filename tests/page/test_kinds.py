"""Measures, texts, tick boxes, quantities and nested questions, as a shopper meets them."""

import re

import pytest
from playwright.sync_api import expect

from harness.forks import ForkedServer
from tests.page.lamp import MARKUP
from tests.page.products import data_with
from tests.page.shopper import PHONE, euros, link


@pytest.fixture(scope="module")
def shop(demo_sqlite, tmp_path_factory):
    with ForkedServer(data_with(demo_sqlite, tmp_path_factory.mktemp("kinds"))) as server:
        yield server


@pytest.fixture
def buyer(new_shopper, shop):
    return new_shopper(shop)


@pytest.fixture
def typist(new_shopper, shop):
    return new_shopper(shop, PHONE, keyboard=True, color_scheme="dark")


def enter(shopper, label, text):
    shopper.write(shopper.page.get_by_role("textbox", name=label, exact=True), f"{text}\n")
    shopper.settle()


def box(shopper, attribute, value):
    return shopper.row(attribute).locator(f'[data-value="{value}"]')


def tick(shopper, attribute, value):
    shopper.press(box(shopper, attribute, value).locator("input"), "Space")
    shopper.settle()


def test_a_blind_is_measured_repaired_and_priced_line_by_line(typist):
    page = typist.visit(link("roller")).page
    width = page.get_by_role("textbox", name="Width", exact=True)
    expect(typist.row("remote")).to_have_count(0)
    typist.choose("fabric", "linen")
    expect(typist.option("fabric", "linen")).to_contain_text("Weight 300 g/m²")
    # The default blind has 1.5 m², and Screen costs 15.00 less for each.
    expect(typist.option("fabric", "screen")).to_contain_text("-€22.50")
    expect(typist.row("width")).to_contain_text("Fits: 400–2,200 mm")

    enter(typist, "Width", "1.200")
    enter(typist, "Drop", "2000 mm")
    # 2.4 m² at 54.00, a tube of 19.50 and a chain of 9.00.
    expect(typist.price).to_have_text("€158.10")
    expect(page.locator(".charges li")).to_have_text(["Fabric, by area€129.60", "Tube€19.50"])

    for text, millimetres in (("3 ft 6 in", "1067"), ("1,1m", "1100"), ("120 cm", "1200")):
        enter(typist, "Width", text)
        assert typist.selections["width"] == millimetres
    enter(typist, "Width", "1200 kg")
    expect(typist.row("width")).to_contain_text("Type a number from 400 to 3,000 mm.")
    typist.press(typist.button("Review order"))
    expect(width).to_be_focused()
    enter(typist, "Width", "2500")
    expect(typist.dialog).to_contain_text("Linen comes up to 2200 mm wide.")
    typist.press(typist.button("Cancel"))
    expect(width).to_have_value("1,200")
    enter(typist, "Width", "2500")
    typist.use(typist.button("Accept").first)
    assert typist.selections == {"fabric": "screen", "width": "2500", "drop": "2000"}
    # A repair shrinks a measure no further than it must.
    typist.choose("fabric", "linen")
    expect(typist.dialog.locator(".fix b").filter(has_text="mm").first).to_have_text(re.compile(r"2,?200 mm"))
    typist.press(typist.button("Cancel"))

    typist.choose("drive", "motor")
    expect(typist.option("remote", "handheld")).to_have_attribute("data-look", "default")
    expect(typist.option("remote", "wall")).to_contain_text("-€10")
    expect(typist.option("drive", "chain")).to_contain_text("-€136")
    expect(typist.option("remote", "none")).to_have_count(0)
    typist.choose("remote", "wall")
    expect(typist.option("drive", "chain")).to_have_attribute("data-look", "valid")
    typist.expect_accessible()
    typist.choose("drive", "chain")
    expect(typist.row("remote")).to_have_count(0)
    assert "remote" not in typist.selections
    page.go_back()
    expect(typist.option("remote", "wall")).to_have_attribute("data-look", "selected")


def test_a_camper_takes_accessories_a_pack_and_cushions_in_pairs(buyer):
    page = buyer.visit(link("camper", {"van": "short"})).page
    expect(buyer.row("accessories").get_by_role("checkbox")).to_have_count(30)
    expect(box(buyer, "accessories", "table").locator("input")).to_be_checked()
    for value in ("table", "solar", "battery", "ladder"):
        tick(buyer, "accessories", value)
    expect(page.locator(".charges li")).to_have_text(["Off-grid pack-€200.00"])
    expect(buyer.price).to_have_text(euros((48_000 + 700 + 500 + 200 - 200 + 2 * 20) * 100))
    expect(box(buyer, "accessories", "bike-rack")).to_have_attribute("data-look", "incompatible")

    tick(buyer, "accessories", "bike-rack")
    expect(buyer.dialog).to_contain_text("The rear door takes a rack or a ladder.")
    expect(box(buyer, "accessories", "bike-rack").locator("input")).not_to_be_checked()
    buyer.use(buyer.button("Accept").first)
    expect(box(buyer, "accessories", "ladder").locator("input")).not_to_be_checked()

    buyer.choose("van", "long")
    tick(buyer, "accessories", "awning")
    buyer.choose("awning_colour", "blue")
    tick(buyer, "accessories", "awning")
    expect(buyer.row("awning_colour")).to_have_count(0)

    buyer.use(buyer.button("One more: Plain"))
    expect(page.get_by_label("Number of Plain")).to_have_value("3")
    expect(box(buyer, "cushions", "wool")).to_have_attribute("data-look", "default")
    buyer.use(buyer.button("One fewer: Wool"))
    buyer.use(buyer.button("Accept").first)
    buyer.expect_accessible()
    price = buyer.price.inner_text()
    page.reload()
    expect(buyer.price).to_have_text(price)
    expect(page.locator(".tick input:checked")).to_have_count(3)


def test_an_engraving_stays_text_and_is_needed_for_an_order(typist):
    page = typist.visit(link("trophy", {"engraved": "yes", "cup": "small"})).page
    plaque = page.get_by_role("textbox", name="Plaque")
    typist.press(typist.button("Review order"))
    expect(plaque).to_be_focused()
    page.keyboard.type("Zoë & 李 #1")
    expect(typist.price).to_have_text("€28.00")

    enter(typist, "Plaque", MARKUP)
    expect(typist.dialog).to_contain_text("Small cup has room for 12 letters.")
    typist.use(typist.button("Accept").first)
    page.reload()
    expect(plaque).to_have_value(MARKUP)
    expect(page.locator(".parts")).to_contain_text(MARKUP)
    typist.expect_accessible()
    enter(typist, "Plaque", "x" * 43)
    expect(typist.row("plaque")).to_contain_text("This is 3 characters too long.")

    typist.choose("engraved", "no")
    expect(plaque).to_have_count(0)
    assert typist.selections == {"engraved": "no", "cup": "large"}


def test_a_server_takes_mixed_parts_up_to_the_stock(typist):
    page = typist.visit(link("server", {"board": "dual", "psu": "1200"})).page
    asked = {"product": "server", "selections": {"board": "dual", "psu": "1200", "drives": {}}}
    typist.press(typist.current("drives"))
    first, second = [value for value, look in typist.offered("drives").items() if look == "valid"][:2]
    typist.use(typist.option("drives", first))
    typist.choose("drives", second)
    typist.use(box(typist, "drives", second).get_by_role("button").last)
    expect(typist.row("drives")).to_contain_text("3 chosen · at most 24 in all")
    asked["selections"]["drives"] = {first: 1, second: 2}
    expect(typist.price).to_have_text(euros(typist.ask("/configurator/check", **asked)["price"]))

    details = typist.ask("/configurator/check", **asked, details={"drives": [first]})["attributes"]["drives"]
    ((_, most),) = details["details"][first]["quantities"]
    expect(box(typist, "drives", first)).to_contain_text(f"1–{most} fit")
    count = box(typist, "drives", first).locator("input")
    typist.write(count, f"{most}\n")
    expect(typist.row("drives")).to_contain_text(f"{most + 2} chosen")
    typist.expect_accessible()
    typist.use(box(typist, "drives", first).get_by_role("button").last)
    typist.press(typist.button("Cancel"))
    page.reload()
    expect(count).to_have_value(str(most))
    typist.write(count, "0\n")
    expect(box(typist, "drives", first)).to_have_count(0)


def test_taps_on_a_slow_line_share_one_answer_and_one_conflict(buyer):
    page, held = buyer.visit(link("camper", {"van": "long", "cushions": "4*wool"})).page, []

    def tap_while_the_server_is_silent(name, times):
        page.route("**/configurator/check", lambda route: held.append(route))
        for _ in range(times):
            buyer.button(name).click(force=True)

    def let_it_answer():
        page.unroute("**/configurator/check")
        buyer.settle()

    tap_while_the_server_is_silent("One more: Plain", 5)
    let_it_answer()
    assert buyer.selections["cushions"] == {"wool": 4, "plain": 4}
    expect(page.get_by_role("dialog")).to_have_count(1)
    expect(buyer.dialog).to_contain_text("5 × Plain does not fit yet")
    buyer.use(buyer.button("Cancel"))

    tap_while_the_server_is_silent("One more: Plain", 2)
    box(buyer, "accessories", "solar").locator("input").click()
    let_it_answer()
    expect(page.locator("#toasts")).to_contain_text("5 × Plain does not fit yet")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert buyer.selections["accessories"] == {"solar": 1}


def test_a_link_opens_with_what_is_possible_of_it(new_shopper, shop):
    shopper = new_shopper(shop).visit(link("roller", {"width": "99999", "drop": "1200.0", "fabric": "linen"}))
    expect(shopper.page.locator("#alerts li")).to_contain_text(["Width: “99999” is no longer possible."])
    shopper.expect_price_of({"drop": 1200, "fabric": "linen"}, "roller")
    shopper.visit(link("camper") + "&s.accessories=solar&s.accessories=9*awning&s.accessories=gone&own=x")
    expect(shopper.page.locator("#alerts li")).to_have_count(2)
    shopper.expect_price_of({"accessories": {"solar": 1}}, "camper")


def test_thousands_of_boxes_are_nested_searched_and_coloured_before_they_are_priced(new_shopper, shop):
    shopper, held = new_shopper(shop), []
    page = shopper.page
    page.route(
        "**/configurator/check",
        lambda route: held.append(route) if "details" in route.request.post_data_json else route.continue_(),
    )
    shopper.visit(link("machine"))
    expect(page.locator(".attribute")).to_have_count(20)
    expect(box(shopper, "q0", "f0-1")).to_have_attribute("data-look", "valid")
    tick(shopper, "q0", "f0-1")
    expect(page.locator(".attribute").nth(1)).to_have_attribute("data-attribute", "q21")

    page.get_by_label("Find a choice").fill("feature 299.7")
    expect(page.locator(".tick")).to_have_count(1)
    expect(shopper.row("q299")).to_contain_text("Question 1 › Question 24 › Question 93")
    expect(box(shopper, "q299", "f299-7")).to_have_attribute("data-look", "valid")
    assert held
    expect(page.locator(".change")).to_have_count(0)
    page.unroute("**/configurator/check")
    page.reload()
    page.get_by_label("Find a choice").fill("feature 299.7")
    # Its own 8, and 2, 2 and 1 for the boxes that it is nested in.
    expect(box(shopper, "q299", "f299-7")).to_contain_text("+€13")
    tick(shopper, "q299", "f299-7")
    page.get_by_label("Find a choice").fill("")
    expect(box(shopper, "q1", "f1-1").locator("input")).to_be_checked()
    expect(shopper.row("q299")).to_be_attached()
