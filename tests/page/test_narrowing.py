"""Searching by maker, "only these", parts that the shopper owns, and comparisons."""

import re

from playwright.sync_api import expect

from tests.page.shopper import PHONE, euros, link

GAMES = {"computer_type": "games"}
CARDS = "/products/pc/attributes/video_card"


def test_a_filter_holds_for_the_whole_build_until_it_is_dropped(shopper):
    page, row = shopper.visit(link(selections=GAMES)).page, shopper.row("video_card")
    cards = page.request.get(CARDS).json()["values"]
    among = {"video_card": [card["id"] for card in cards if "Radeon" in card["label"]]}
    shopper.open_tab("Components")
    shopper.press(shopper.current("video_card"))
    shopper.write(row.get_by_role("searchbox"), "amd")
    expect(shopper.options("video_card")).to_have_count(len(among["video_card"]))
    shopper.press(shopper.button("Only these for the whole build"))
    price = shopper.ask("/configurator/check", selections=GAMES, among=among, avoid_notes=True)["price"]
    expect(shopper.price).to_have_text(euros(price))
    page.reload()
    expect(shopper.current("video_card")).to_contain_text("Radeon")

    shopper.press(shopper.button("Popular builds"))
    shopper.press(shopper.dialog.get_by_label("Differences only"), "Space")
    cells = shopper.dialog.locator("tr", has=page.get_by_role("rowheader", name="Video card", exact=True))
    expect(cells.locator(".written")).to_contain_text(["Radeon"] * 3)
    shopper.press(shopper.button("Close"))

    shopper.press(shopper.current("video_card"))
    expect(row.get_by_role("searchbox")).to_have_value("amd")
    shopper.write(row.get_by_role("searchbox"), "5070 founders")
    expect(shopper.options("video_card")).to_have_count(1)
    expect(shopper.option("video_card", "nvidia-rtx-5070-fe")).to_contain_text("Filtered out")
    shopper.expect_accessible()
    shopper.press(shopper.option("video_card", "nvidia-rtx-5070-fe"))
    shopper.use(shopper.button("Accept", shopper.dialog.locator(".fix", has_text="drop 1 filter")))
    shopper.expect_price_of(GAMES | {"video_card": "nvidia-rtx-5070-fe"})
    assert "only." not in page.url


def test_an_owned_part_costs_nothing_and_its_replacement_is_bought(shopper):
    chosen = {"cpu": "ryzen-5-5600", "video_card": "sapphire-rx-7600"}
    full = shopper.visit(link(selections=chosen)).expect_price_of(chosen)["price"]
    shopper.open_tab("Components")
    shopper.use(shopper.button("I own this: Video card"))
    shopper.page.reload()
    expect(shopper.price).to_have_text(euros(full - 24_900))
    expect(shopper.current("video_card")).to_contain_text("You own this")
    shopper.expect_accessible()
    shopper.choose("video_card", "msi-rtx-5060")
    shopper.expect_price_of(chosen | {"video_card": "msi-rtx-5060"})
    shopper.page.go_back()
    expect(shopper.price).to_have_text(euros(full - 24_900))


def test_parts_are_sorted_and_compared_and_so_are_builds(shopper):
    page, row = shopper.visit(link(selections=GAMES)).page, shopper.row("video_card")
    first_price = shopper.price.inner_text()
    shopper.press(shopper.button("Compare builds"))
    shopper.press(shopper.button("Keep to compare"))
    expect(shopper.button("Remove Build A")).to_be_focused()
    shopper.press(shopper.button("Close"))

    cards = page.request.get(CARDS, params={"sort": "-length_mm"}).json()["values"][:5]
    shopper.open_tab("Components")
    shopper.press(shopper.current("video_card"))
    shopper.options("video_card").first.wait_for()
    shopper.pick_from_menu(row.get_by_label("Sort by"), "Length: high to low")
    expect(shopper.options("video_card").first).to_contain_text(cards[0]["label"])
    shopper.press(shopper.button("Compare", row))
    for card in cards:
        shopper.press(shopper.option("video_card", card["id"]))
    shopper.press(shopper.button("Compare 4"))
    lengths = shopper.dialog.get_by_role("row", name="Length").locator("td")
    expect(lengths).to_contain_text([f"{card['properties']['length_mm']} mm" for card in cards[:4]])
    shopper.expect_accessible()
    shopper.use(shopper.button(f"Choose {cards[1]['label']}"))
    second = shopper.expect_price_of(GAMES | {"video_card": cards[1]["id"]})

    page.reload()
    shopper.press(shopper.button("Compare builds"))
    expect(shopper.dialog.locator("thead b")).to_have_text([first_price, euros(second["price"])])
    expect(shopper.dialog.locator(".choices .differs").filter(has_text=cards[1]["label"])).to_have_count(1)
    shopper.expect_accessible()
    shopper.use(shopper.button("Use build A"))
    expect(shopper.price).to_have_text(first_price)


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
