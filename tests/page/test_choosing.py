import re

from playwright.sync_api import expect

from harness.server import eventually
from tests.page.shopper import as_on_the_page, euros, link

AM4 = {"cpu": "ryzen-5-5600g"}
DDR5 = "crucial-pro-32gb-ddr5"


def background(locator):
    """An element that a redraw has just replaced has no style."""
    return eventually(lambda: locator.evaluate("element => getComputedStyle(element).backgroundColor"))


def test_a_gamer_follows_recommendations_to_a_full_build(anyone):
    shopper = anyone.visit()
    page, games = shopper.page, shopper.option("computer_type", "games")
    green, first_price = background(games), shopper.price.inner_text()
    expect(page.get_by_role("tab")).to_have_count(3)

    shopper.use(games)
    expect(games).to_have_attribute("data-look", "selected")
    assert background(games) != green
    expect(shopper.price).not_to_have_text(first_price)

    product = page.request.get("/products/pc").json()
    settable = [attribute for attribute in product["attributes"] if attribute["settable"]]
    for group in product["groups"]:
        shopper.open_tab(group)
        for attribute in (a["id"] for a in settable if a["group"] == group and a["id"] != "computer_type"):
            advice = shopper.ask("/recommend/values", selections=shopper.selections, attributes=[attribute])
            shopper.press(page.locator(f'[data-key="advise:{attribute}"]'))
            best = advice["attributes"][attribute][0]
            badge = shopper.row(attribute).locator(".evidence .badge")
            expect(badge).to_have_text("Our advice" if best["evidence"]["advice"] else "Artificial profiles")
            shopper.use(page.locator(f'[data-key="follow:{attribute}"]'))
            advised = best["value"] if best.get("selection") is None else best["selection"]
            assert as_on_the_page({attribute: advised}).items() <= shopper.selections.items()

    assert len(shopper.selections) == len(settable)
    assert shopper.expect_price_of(shopper.selections)["consistent"]
    shopper.press(shopper.current("motherboard"))
    assert "incompatible" in shopper.offered("motherboard").values()


def test_options_stand_blue_then_green_then_orange_and_say_so_in_words(shopper):
    shopper.visit(link(selections=AM4)).open_tab("Components")
    shopper.press(shopper.current("memory"))
    answer = shopper.ask("/configurator/check", selections=AM4, details="all")["attributes"]["memory"]
    (default,) = answer["default"]
    valid = [value for value in answer["valid"] if value != default]

    assert list(shopper.offered("memory").items()) == [
        (default, "default"),
        *((value, "valid") for value in valid),
        *((value, "incompatible") for value in answer["incompatible"]),
    ]
    samples = {
        "Selected": shopper.current("cpu"),
        "Default": shopper.option("memory", default),
        "Fits": shopper.option("memory", valid[-1]),
        "Conflicts": shopper.option("memory", DDR5),
    }
    for words, sample in samples.items():
        expect(sample.locator(".status")).to_have_text(words)
    assert len({background(sample) for sample in samples.values()}) == 4
    assert len({sample.locator(".status path").get_attribute("d") for sample in samples.values()}) == 4
    extra = answer["details"][valid[-1]]["price_difference"]
    expect(samples["Fits"]).to_contain_text(f"+{euros(extra).removesuffix('.00')} total")
    expect(samples["Fits"]).to_contain_text("Type DDR4")
    expect(shopper.row("memory").locator(".share").first).to_contain_text(re.compile(r"\d+%"))


def test_a_long_list_is_searched_filtered_and_sorted_and_a_choice_is_locked(anyone):
    anyone.visit().open_tab("Components")
    row, names = anyone.row("memory"), anyone.options("memory").locator(".name")
    anyone.press(anyone.current("memory"))

    anyone.write(row.get_by_role("searchbox"), "ripjaws")
    expect(names).to_have_count(3)
    anyone.pick_from_menu(row.get_by_label("Sort by"), "Highest price")
    expect(names).to_contain_text(["64 GB", "32 GB", "8 GB"])
    anyone.press(anyone.button("Filters"))
    anyone.write(row.get_by_label("Size to"), "32")
    expect(names).to_have_count(2)

    anyone.use(anyone.option("memory", "ripjaws-v-32gb-ddr4"))
    expect(anyone.current("memory")).to_be_focused()
    expect(anyone.line("memory", "ripjaws-v-32gb-ddr4")).to_have_attribute("data-look", "selected")
    anyone.expect_price_of({"memory": "ripjaws-v-32gb-ddr4"})
    anyone.use(anyone.button("Unlock Memory"))
    assert anyone.selections == {}
    expect(anyone.button("Lock Memory")).to_be_focused()


def test_an_incompatible_value_is_explained_and_changes_nothing_until_a_repair_is_accepted(anyone):
    anyone.visit(link(selections=AM4)).open_tab("Components")
    answer = anyone.ask("/configurator/repair", selections=AM4, keep={"memory": DDR5})
    repaired = {"memory": {DDR5: 1}} | answer["repairs"][0]["changes"]
    total = euros(anyone.ask("/configurator/check", selections=repaired, avoid_notes=True)["price"])

    anyone.choose("memory", DDR5)
    expect(anyone.dialog).to_contain_text(answer["conflicts"][0]["reasons"][0]["message"])
    expect(anyone.dialog.locator(".fix")).to_have_count(len(answer["repairs"]))
    expect(anyone.dialog.locator(".fix").first).to_contain_text(f"Total {total}")
    anyone.use(anyone.button("Cancel"))
    assert anyone.selections == AM4

    anyone.press(anyone.option("memory", DDR5))
    anyone.use(anyone.button("Accept").first)
    assert anyone.selections == repaired
    expect(anyone.price).to_have_text(total)
    expect(anyone.current("memory")).to_be_focused()


def test_a_warning_stands_beside_its_part_and_leads_to_its_help(shopper):
    shopper.visit(link(selections={"memory": "crucial-16gb-ddr4-single"})).open_tab("Components")
    expect(shopper.row("memory")).to_contain_text("Warning: One module uses only 1")
    expect(shopper.row("monitor")).not_to_contain_text("Warning")

    shopper.press(shopper.button("Learn more", shopper.row("memory")))
    title = shopper.page.request.get("/help/dual-channel").json()["title"]
    expect(shopper.dialog.get_by_role("article")).to_contain_text(title)


def test_the_bicycle_works_in_the_same_page(anyone):
    anyone.visit()
    anyone.press(anyone.page.locator("summary", has_text="Other products"))
    anyone.press(anyone.page.get_by_role("link", name="Bicycle"))
    expect(anyone.page.get_by_role("heading", level=1)).to_have_text("Configure your Bicycle")
    anyone.settle()
    anyone.choose("riding", "touring")

    answer = anyone.ask("/configurator/check", product="bike", selections={"riding": "touring"})
    orange = [value for value, look in anyone.offered("max_weight").items() if look == "incompatible"]
    assert orange == answer["attributes"]["max_weight"]["incompatible"] != []
    expect(anyone.price).to_have_text(euros(answer["price"]))
