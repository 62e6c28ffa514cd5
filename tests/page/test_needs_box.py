from playwright.sync_api import expect

from tests.page.shopper import PHONE, link


def cards(shopper):
    return shopper.page.get_by_role("list", name="Builds for you").locator("> li")


def test_a_novice_on_a_phone_has_three_builds_after_three_clicks(new_shopper, server):
    shopper = new_shopper(server, PHONE).visit()
    box = shopper.page.get_by_role("region", name="Your needs")
    expect(shopper.button("Show builds")).to_be_in_viewport(ratio=1)
    shopper.press(shopper.button("Games", box))
    shopper.write(box.get_by_label("Spend up to"), "1.200")
    shopper.press(shopper.button("Show builds"))

    expect(cards(shopper)).to_have_count(3)
    expect(cards(shopper).first).to_be_in_viewport()
    assert "budget=1200&s.computer_type=games" in shopper.page.url
    shopper.expect_accessible()
    price = cards(shopper).nth(1).locator("b").inner_text()
    shopper.use(shopper.button("Take build 2"))
    expect(shopper.price).to_have_text(price)


def test_words_become_chips_that_can_be_removed_and_new_words_replace_them(new_shopper, server):
    shopper = new_shopper(server, keyboard=True).visit()
    box = shopper.page.get_by_role("region", name="Your needs")

    def say(words):
        shopper.write(box.get_by_label("What do you need?"), words)
        shopper.page.keyboard.press("Enter")

    say("quiet <b>purple</b> PC for Blender under 1,500")
    chips = box.get_by_role("list", name="Understood").get_by_role("button")
    expect(chips).to_have_text(["Graphic applications: 3D, CAD and AI", "Noise: Quiet", "Budget: €1,500.00"])
    expect(box).to_contain_text("Not understood: b purple")
    expect(cards(shopper)).to_have_count(3)
    shopper.use(shopper.button("Remove Noise: Quiet"))
    assert shopper.selections == {"graphics": "3d"}

    say("for my small business, no monitor, an Intel processor")
    expect(chips).to_have_text(
        [
            "Type of computer: Business",
            "Processor: Intel processor (11 to choose from)",
            "Monitor: None",
        ]
    )
    expect(cards(shopper)).to_contain_text(["Intel Core"] * 3)
    assert shopper.selections == {"computer_type": "business", "monitor": "none"}
    assert "budget" not in shopper.page.url


def test_builds_that_differ_in_an_extra_say_so(new_shopper, server):
    shopper = new_shopper(server, PHONE).visit(link(selections={"computer_type": "games"}, budget=1200))
    with shopper.page.expect_response("**/recommend/configurations") as asked:
        shopper.press(shopper.button("Show builds"))
    systems = [build["labels"]["os"] for build in asked.value.json()["configurations"]]
    assert len(set(systems)) > 1
    expect(cards(shopper)).to_contain_text(systems)


def test_on_a_phone_no_button_covers_a_rows_name(new_shopper, server):
    shopper = new_shopper(server, PHONE).visit(link(selections={"motherboard": "msi-a520m-a-pro"}))
    shopper.open_tab("Minor components")
    name, sheet = (
        shopper.button(f"{what} Motherboard").bounding_box() for what in ("Help with", "Spec sheet of")
    )
    assert name["x"] + name["width"] <= sheet["x"] + 1
