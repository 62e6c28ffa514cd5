"""Searching by maker, "only these", parts that the shopper owns, and comparisons."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.shopper import DESKTOP, PHONE, euros, link

GAMES = {"computer_type": "games"}
CARDS = "/products/pc/attributes/video_card"


@pytest.fixture(params=[(DESKTOP, False), (PHONE, True)], ids=["desktop-mouse", "phone-keyboard"])
def buyer(request, new_shopper, server):
    return new_shopper(server, *request.param)


def test_a_filter_holds_for_the_whole_build_until_it_is_dropped(buyer):
    page, row = buyer.visit(link(selections=GAMES)).page, buyer.row("video_card")
    cards = page.request.get(CARDS).json()["values"]
    among = {"video_card": [card["id"] for card in cards if "Radeon" in card["label"]]}
    buyer.open_tab("Components")
    buyer.press(buyer.current("video_card"))
    buyer.write(row.get_by_role("searchbox"), "amd")
    expect(buyer.options("video_card")).to_have_count(len(among["video_card"]))
    buyer.press(buyer.button("Only these for the whole build"))
    price = buyer.ask("/configurator/check", selections=GAMES, among=among)["price"]
    expect(buyer.price).to_have_text(euros(price))
    page.reload()
    expect(buyer.current("video_card")).to_contain_text("Radeon")

    buyer.press(buyer.button("Popular builds"))
    buyer.press(buyer.dialog.get_by_label("Differences only"), "Space")
    cells = buyer.dialog.locator("tr", has=page.get_by_role("rowheader", name="Video card", exact=True))
    expect(cells.locator(".written")).to_contain_text(["Radeon"] * 3)
    buyer.press(buyer.button("Close"))

    buyer.press(buyer.current("video_card"))
    expect(row.get_by_role("searchbox")).to_have_value("amd")
    buyer.write(row.get_by_role("searchbox"), "5070 founders")
    expect(buyer.options("video_card")).to_have_count(1)
    expect(buyer.option("video_card", "nvidia-rtx-5070-fe")).to_contain_text("Filtered out")
    buyer.expect_accessible()
    buyer.press(buyer.option("video_card", "nvidia-rtx-5070-fe"))
    buyer.use(buyer.button("Accept", buyer.dialog.locator(".fix", has_text="drop 1 filter")))
    buyer.expect_price_of(GAMES | {"video_card": "nvidia-rtx-5070-fe"})
    assert "only." not in page.url


def test_an_owned_part_costs_nothing_and_its_replacement_is_bought(buyer):
    chosen = {"cpu": "ryzen-5-5600", "video_card": "sapphire-rx-7600"}
    full = buyer.visit(link(selections=chosen)).expect_price_of(chosen)["price"]
    buyer.open_tab("Components")
    buyer.use(buyer.button("I own this: Video card"))
    buyer.page.reload()
    expect(buyer.price).to_have_text(euros(full - 24_900))
    expect(buyer.current("video_card")).to_contain_text("You own this")
    buyer.expect_accessible()
    buyer.choose("video_card", "msi-rtx-5060")
    buyer.expect_price_of(chosen | {"video_card": "msi-rtx-5060"})
    buyer.page.go_back()
    expect(buyer.price).to_have_text(euros(full - 24_900))


def test_parts_are_sorted_and_compared_and_so_are_builds(buyer):
    page, row = buyer.visit(link(selections=GAMES)).page, buyer.row("video_card")
    first_price = buyer.price.inner_text()
    buyer.press(buyer.button("Compare builds"))
    buyer.press(buyer.button("Keep to compare"))
    expect(buyer.button("Remove Build A")).to_be_focused()
    buyer.press(buyer.button("Close"))

    cards = page.request.get(CARDS, params={"sort": "-length_mm"}).json()["values"][:5]
    buyer.open_tab("Components")
    buyer.press(buyer.current("video_card"))
    buyer.options("video_card").first.wait_for()
    buyer.pick_from_menu(row.get_by_label("Sort by"), "Length: high to low")
    expect(buyer.options("video_card").first).to_contain_text(cards[0]["label"])
    buyer.press(buyer.button("Compare", row))
    for card in cards:
        buyer.press(buyer.option("video_card", card["id"]))
    buyer.press(buyer.button("Compare 4"))
    lengths = buyer.dialog.get_by_role("row", name="Length").locator("td")
    expect(lengths).to_contain_text([f"{card['properties']['length_mm']} mm" for card in cards[:4]])
    buyer.expect_accessible()
    buyer.use(buyer.button(f"Choose {cards[1]['label']}"))
    second = buyer.expect_price_of(GAMES | {"video_card": cards[1]["id"]})

    page.reload()
    buyer.press(buyer.button("Compare builds"))
    expect(buyer.dialog.locator("thead b")).to_have_text([first_price, euros(second["price"])])
    expect(buyer.dialog.locator(".choices .differs").filter(has_text=cards[1]["label"])).to_have_count(1)
    buyer.expect_accessible()
    buyer.use(buyer.button("Use build A"))
    expect(buyer.price).to_have_text(first_price)


def test_a_phone_shows_the_budget_and_takes_large_text(new_shopper, server):
    shopper = new_shopper(server, PHONE)
    page = shopper.visit(link(selections=GAMES | {"cpu": "ryzen-5-7600"}, budget=1500)).page
    shopper.press(shopper.button(re.compile("^Budget €1,500")))
    expect(page.get_by_label("Budget", exact=True)).to_be_focused()
    page.go_back()
    expect(page.locator("#details")).to_be_hidden()
    assert "budget=1500" in page.url

    page.evaluate("document.documentElement.style.fontSize = '200%'")
    shopper.expect_no_overflow()
    shopper.open_tab("Components")
    shopper.press(shopper.current("video_card"))
    shopper.options("video_card").first.wait_for()
    shopper.open_summary()
    shopper.expect_no_overflow()
