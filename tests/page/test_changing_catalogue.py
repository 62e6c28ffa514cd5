from playwright.sync_api import expect

from tests.page.lamp import BULBS, MARKUP, SHADES, publish_lamp
from tests.page.shopper import PHONE, link


def test_old_links_and_open_pages_say_what_changed_and_offer_a_repair(new_shopper, own_server, tmp_path):
    publish_lamp(own_server, "changing", tmp_path)
    waiting, ordering = new_shopper(own_server), new_shopper(own_server)
    repriced = waiting.visit(link("changing", {"shade": "paper"})).page.url
    conflicting = waiting.visit(link("changing", {"shade": "steel", "bulb": "bright"})).page.url
    removed = waiting.visit(link("changing", {"shade": "antique"})).page.url
    ordering.visit(repriced).press(ordering.button("Review order"))
    ordering.write(ordering.dialog.get_by_label("Name"), "Test Customer")
    ordering.write(ordering.dialog.get_by_label("Email"), "customer@example.com")

    shades = ["paper,Paper,15,40,11", "steel,Steel,30,50,12", "glass,Glass,40,100,13"]
    publish_lamp(own_server, "changing", tmp_path, shades, BULBS)

    for shopper in (new_shopper(own_server), new_shopper(own_server, PHONE, keyboard=True)):
        alerts = shopper.visit(repriced).page.locator("#alerts")
        expect(alerts).to_contain_text("The total was €12.00 and is now €17.00.")

        shopper.visit(conflicting)
        expect(alerts).to_contain_text("The catalogue has changed")
        expect(shopper.row("shade")).to_contain_text("draws 60 W; the shade takes 50 W.")
        assert shopper.selections == {"shade": "steel", "bulb": "bright"}
        shopper.press(shopper.button("Show fixes", alerts))
        shopper.use(shopper.button("Accept", shopper.dialog.locator(".fix", has_text="Glass")))
        expect(shopper.price).to_have_text("€44.00")

        shopper.visit(removed)
        expect(alerts).to_contain_text("Shade: “antique” is no longer sold.")
        shopper.use(alerts.get_by_role("button", name="Use "))
        assert shopper.selections["shade"] in {"paper", "steel", "glass"}
        expect(alerts).to_be_empty()

    waiting.use(waiting.button("Lock Bulb"))
    expect(waiting.page.locator("#alerts")).to_contain_text("“antique” is no longer sold")
    assert "422" in waiting.console.pop()

    ordering.press(ordering.button("Place order"))
    expect(ordering.dialog.get_by_role("alert")).to_contain_text("17.00")
    expect(ordering.dialog.get_by_role("row", name="Paper")).to_contain_text("€15.00")
    ordering.press(ordering.button("Place order"))
    expect(ordering.dialog).to_contain_text("The total is €17.00.")
    assert "409" in ordering.console.pop()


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
