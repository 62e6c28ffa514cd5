"""A repair says everything that it changes."""

import re

from playwright.sync_api import expect

from tests.page.shopper import euros, link

GAMES = {"computer_type": "games"}


def cents(text):
    return (-1 if re.search("[−-]", text) else 1) * round(100 * float(re.sub(r"[^\d.]", "", text)))


def total(shopper):
    return shopper.ask("/configurator/check", selections=shopper.selections, avoid_notes=True)["price"]


def test_its_lines_add_up_to_the_price_that_the_page_then_shows(shopper):
    shopper.visit(link(selections={"motherboard": "msi-b550-tomahawk"}))
    before = total(shopper)
    shopper.open_tab("Components")
    shopper.choose("memory", "crucial-pro-32gb-ddr5")
    fix = shopper.dialog.locator(".fix").first
    expect(fix).to_contain_text("This changes too")
    lines = sum(map(cents, fix.locator(".swap-price").all_inner_texts()))
    assert cents(fix.locator(".fix-action b").inner_text()) == lines
    shopper.use(shopper.button("Accept", fix))
    assert total(shopper) == before + lines


def test_a_lower_budget_gets_the_best_part_that_it_allows(shopper):
    build = shopper.ask("/configurator/complete", selections=GAMES, goal="popular", budget=150_000)
    cheapest = shopper.ask(
        "/configurator/repair", selections=build["selections"], budget=120_000, goal="cheapest"
    )["repairs"][0]
    parts = {name: value for name, value in build["selections"].items() if isinstance(value, str)}
    shopper.visit(link(selections=parts, budget=1200))
    shopper.press(shopper.button("Show fixes").first)
    expect(shopper.dialog.locator(".conflict")).to_contain_text(euros(total(shopper)))
    shopper.use(shopper.button("Accept").first)
    assert cheapest["price"] < 110_000 < total(shopper) <= 120_000


def test_games_open_without_warnings_and_a_second_kit_replaces_the_first(shopper):
    shopper.visit(link(selections=GAMES)).open_tab("Components")
    expect(shopper.current("video_card")).to_contain_text("RTX 5050")
    expect(shopper.page.get_by_text("Warning:")).to_have_count(0)
    shopper.choose("memory", "vengeance-lpx-16gb-ddr4")
    before = total(shopper)
    shopper.press(shopper.current("memory"))
    change = cents(shopper.option("memory", "crucial-pro-32gb-ddr5").locator(".change").inner_text())
    shopper.use(shopper.option("memory", "crucial-pro-32gb-ddr5"))
    assert shopper.selections["memory"] == {"crucial-pro-32gb-ddr5": 1}
    expect(shopper.price).to_have_text(euros(before + change))
    shopper.press(shopper.button("Add to Memory:"))
    shopper.use(shopper.option("memory", "flare-x5-32gb-ddr5"))
    assert shopper.selections["memory"] == {"crucial-pro-32gb-ddr5": 1, "flare-x5-32gb-ddr5": 1}
