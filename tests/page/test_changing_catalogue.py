import httpx
import pytest
from playwright.sync_api import expect

from harness.server import ADMIN, eventually
from tests.page.lamp import BULBS, MARKUP, SHADES, publish_lamp
from tests.page.shopper import link

LATER_SHADES = ["paper,Paper,15,40,11", "steel,Steel,30,50,12", "glass,Glass,40,100,13"]


@pytest.fixture(scope="module")
def changed_lamp(own_server, tmp_path_factory):
    """At version 3. The antique shade went with version 2."""
    for shades in (SHADES, LATER_SHADES[:2], LATER_SHADES):
        publish_lamp(own_server, "changed", tmp_path_factory.mktemp("lamp"), shades, BULBS)
    return "changed"


def test_an_old_link_says_what_changed_and_offers_a_repair(new_shopper, own_server, changed_lamp, mode):
    shopper = new_shopper(own_server, *mode)
    alerts = shopper.visit(link(changed_lamp, {"shade": "paper"}, version=1, total=12)).page.locator(
        "#alerts"
    )
    expect(alerts).to_contain_text("The total was €12.00 and is now €17.00.")

    shopper.visit(link(changed_lamp, {"shade": "steel", "bulb": "bright"}, version=1))
    expect(alerts).to_contain_text("The catalogue has changed")
    expect(shopper.row("shade")).to_contain_text("draws 60 W; the shade takes 50 W.")
    assert shopper.selections == {"shade": "steel", "bulb": "bright"}
    shopper.press(shopper.button("Show fixes", alerts))
    shopper.use(shopper.button("Accept", shopper.dialog.locator(".fix", has_text="Glass")))
    expect(shopper.price).to_have_text("€44.00")

    shopper.visit(link(changed_lamp, {"shade": "antique"}, version=1))
    expect(alerts).to_contain_text("Shade: “Antique” is no longer sold.")
    shopper.use(alerts.get_by_role("button", name="Use "))
    assert shopper.selections["shade"] in {"paper", "steel", "glass"}
    expect(alerts).to_be_empty()


def test_open_pages_learn_that_the_catalogue_changed(new_shopper, own_server, tmp_path):
    publish_lamp(own_server, "changing", tmp_path)
    waiting, ordering = new_shopper(own_server), new_shopper(own_server)
    assert waiting.visit(link("changing", {"shade": "paper"})).page.url.endswith("&version=1&total=12")
    waiting.visit(link("changing", {"shade": "antique"}))
    ordering.visit(link("changing", {"shade": "paper"})).press(ordering.button("Review order"))
    ordering.write(ordering.dialog.get_by_label("Name"), "Test Customer")
    ordering.write(ordering.dialog.get_by_label("Email"), "customer@example.com")

    publish_lamp(own_server, "changing", tmp_path, LATER_SHADES, BULBS)

    waiting.use(waiting.button("Lock Bulb"))
    expect(waiting.page.locator("#alerts")).to_contain_text("“Antique” is no longer sold")
    assert "422" in waiting.console.pop()

    ordering.press(ordering.button("Place order"))
    expect(ordering.dialog.get_by_role("alert")).to_contain_text("17.00")
    expect(ordering.dialog.get_by_role("row", name="Paper")).to_contain_text("€15.00")
    ordering.press(ordering.button("Place order"))
    expect(ordering.dialog).to_contain_text("The total is €17.00.")
    assert "409" in ordering.console.pop()

    httpx.patch(f"{own_server.url}/admin/products/changing", json={"vat_percent": 12}, headers=ADMIN)
    eventually(lambda: httpx.get(f"{own_server.url}/products/changing").json()["vat_percent"] == 12)
    waiting.press(waiting.button("Review order"))
    expect(waiting.dialog.get_by_role("row", name="VAT 12%")).to_be_visible()


def test_markup_stays_text_and_a_missing_spec_is_never_shown_as_a_fit(new_shopper, own_server, tmp_path):
    publish_lamp(own_server, "lamp", tmp_path, SHADES, BULBS)
    shopper = new_shopper(own_server).visit(link("lamp", {"bulb": "bright"}))
    page = shopper.page
    expect(page.get_by_role("heading", level=1)).to_have_text("Configure your Lamp <b>bold</b>")
    expect(page.get_by_role("contentinfo")).to_contain_text("Parts from <i>the attic</i>.")
    expect(page.locator("#summary")).to_contain_text(MARKUP)

    shopper.press(shopper.current("shade"))
    assert shopper.offered("shade") == {"steel": "default", "antique": "unconfirmed", "paper": "incompatible"}
    shopper.use(shopper.option("shade", "antique"))
    expect(shopper.row("shade")).to_contain_text("Not checked")

    shopper.choose("shade", "paper")
    expect(shopper.dialog).to_contain_text(f"{MARKUP} draws 60 W")
    shopper.press(shopper.button("Cancel"))
    shopper.press(shopper.button("Spec sheet of Bulb"))
    expect(shopper.dialog.get_by_role("article")).to_contain_text(MARKUP)
    expect(page.locator("img[src=x]")).to_have_count(0)
