import re

from playwright.sync_api import expect

from harness.server import ADMIN
from tests.page.shopper import as_on_the_page, euros, fill_in_details, link

GAMES = {"computer_type": "games"}
RIDER = {"riding": "commute", "height": "170"}


def test_the_fastest_build_within_a_budget_is_finished_and_ordered(anyone):
    page, summary = anyone.visit(link(selections=GAMES)).page, anyone.page.locator("#summary")
    build = anyone.ask("/configurator/complete", selections=GAMES, budget=150_050, goal="fastest")
    page.keyboard.press("End")
    expect(anyone.price).to_be_in_viewport()

    anyone.open_summary()
    anyone.write(page.get_by_label("Budget", exact=True), "1500.50")
    anyone.press(anyone.button("Fastest"))
    expect(anyone.price).to_have_text(euros(build["price"]))
    assert anyone.selections == as_on_the_page(build["selections"])
    expect(summary).to_contain_text(f"{euros(build['price_excl_vat'])} without 21% VAT")
    expect(summary).to_contain_text(f"{euros(150_050 - build['price'])} left")
    expect(summary).to_contain_text(f"{build['computed']['days_to_delivery']} days")
    bar = page.get_by_role("progressbar", name="Power draw")
    expect(bar).to_have_attribute("value", str(build["computed"]["power_draw_w"]))
    expect(bar).to_have_attribute("max", str(build["computed"]["power_supply_w"]))

    fill_in_details(anyone)
    anyone.press(anyone.button("Place order"))
    expect(anyone.dialog).to_contain_text("Thank you")
    order = page.request.get(f"/orders/{anyone.order_id}", headers=ADMIN).json()
    assert (order["selections"], order["price"]) == (build["selections"] | build["assumed"], build["price"])
    assert (order["status"], order["customer"]["email"]) == ("pending", "customer@example.com")
    expect(anyone.dialog.locator("code")).to_have_text(order["reference"])


def test_the_other_goals_finish_as_the_api_does(shopper):
    for goal in ("cheapest", "popular"):
        shopper.visit(link(selections=GAMES)).press(shopper.button(goal.title()))
        expect(shopper.page.locator("#toasts")).to_contain_text("Filled in")
        build = shopper.ask("/configurator/complete", selections=GAMES, goal=goal)
        assert shopper.selections == as_on_the_page(build["selections"])
    shopper.visit(link(selections=GAMES, budget=9000)).press(shopper.button("Popular").last)
    expect(shopper.page.locator(".finish")).to_contain_text("of the budget is left")


def test_a_budget_that_is_too_low_offers_to_raise_it(shopper):
    start = shopper.visit(link(selections=GAMES)).expect_price_of(GAMES)["price"]
    least = shopper.ask("/configurator/check", selections=GAMES, attributes=[])["price"]
    assert least < start  # The page starts from a build without warnings.
    shopper.write(shopper.page.get_by_label("Budget", exact=True), "10\n")
    expect(shopper.page.get_by_role("alert")).to_contain_text(f"the cheapest costs {euros(least)}")
    expect(shopper.page.locator("#summary")).to_contain_text(f"{euros(least - 1000)} over budget")
    assert shopper.selections == GAMES

    shopper.press(shopper.button("Show fixes").first)
    shopper.use(shopper.button("Accept", shopper.dialog.locator(".fix", has_text="raise the budget")))
    expect(shopper.price).to_have_text(euros(least))
    expect(shopper.page.locator("#budget-left")).to_have_text("€0.00 left")


def test_a_budget_is_read_as_people_type_it(shopper):
    page = shopper.visit().page
    field = page.get_by_label("Budget", exact=True)
    amounts = {
        "1.200": "1200",
        "1,300.50": "1300.5",
        "€ 1 400,-": "1400",
        "1.5k": "1500",
        "999,9 kr": "999.9",
    }
    for typed, meant in (amounts | {"1.234.567,89": "1234567.89", "1'600 EUR": "1600"}).items():
        field.fill(typed)
        field.press("Enter")
        assert page.evaluate("new URLSearchParams(location.search).get('budget')") == meant
    for typed in ("lots", "-5", "1.2.3", "900-1200"):
        field.fill(typed)
        field.press("Enter")
        expect(page.locator("#budget-left")).to_have_text("Type an amount, such as 1,200")
        assert "budget=1600" in page.url


def test_an_option_that_only_the_budget_rules_out_says_so(shopper):
    shopper.visit(link(budget=400)).open_tab("Components")
    shopper.press(shopper.current("cpu"))
    expect(shopper.option("cpu", "ryzen-7-9800x3d")).to_contain_text("Over budget")
    shopper.open_tab("Requirements")
    expect(shopper.option("computer_type", "games")).to_contain_text("Over budget")
    shopper.choose("computer_type", "games")
    expect(shopper.dialog).to_contain_text("raise the budget")


def test_an_order_whose_reply_was_lost_is_not_placed_twice(shopper):
    placed = []

    def lose_the_reply(route):
        placed.append(route.fetch().json()["reference"])
        route.abort()

    fill_in_details(shopper.visit(link(selections=GAMES)))
    shopper.page.route("**/orders", lose_the_reply, times=1)
    shopper.press(shopper.button("Place order"))
    expect(shopper.dialog.get_by_role("alert")).to_contain_text("cannot be reached")
    shopper.press(shopper.button("Place order"))

    expect(shopper.dialog.locator("code")).to_have_text(placed[0])
    assert "ERR_FAILED" in shopper.console.pop()


def test_a_reload_neither_orders_twice_nor_loses_the_number(shopper):
    page, placed = shopper.page, []

    def lose_the_reply(route):
        placed.append(route.fetch().json()["reference"])
        route.abort()

    fill_in_details(shopper.visit(link("bike", RIDER)))
    page.route("**/orders", lose_the_reply, times=1)
    shopper.press(shopper.button("Place order"))
    expect(shopper.dialog.get_by_role("alert")).to_contain_text("cannot be reached")
    page.reload()
    expect(page.locator("#last-order code")).to_have_text(placed[0])
    shopper.press(shopper.button("Review order"))
    warning = f"You have just ordered this very build, as order {placed[0]}."
    expect(shopper.dialog).to_contain_text(f"{warning} With the same details, no second order is made.")
    shopper.press(shopper.button("Place order"))
    expect(shopper.dialog.locator("code")).to_have_text(placed[0])
    page.reload()
    expect(page.locator("#last-order code")).to_have_text(placed[0])

    shopper.press(shopper.button("Dismiss", page.locator("#last-order")))
    fill_in_details(shopper)
    expect(shopper.dialog).to_contain_text(f"{warning} Placing it again makes a second order.")
    shopper.press(shopper.button("Place order"))
    assert shopper.dialog.locator("code").inner_text() != placed[0]
    expect(shopper.dialog).not_to_contain_text("this very build")
    fill_in_details(shopper.visit(link("bike", RIDER | {"height": "180"})))
    expect(shopper.dialog).not_to_contain_text("this very build")
    assert "ERR_FAILED" in shopper.console.pop()


def test_the_review_shows_all_that_the_order_stores(shopper):
    fill_in_details(shopper.visit(link("bike", RIDER)))
    shown = shopper.dialog.get_by_role("table").inner_text()
    shopper.write(shopper.dialog.get_by_label("Name"), "   ")
    assert not shopper.dialog.get_by_label("Name").evaluate("field => field.checkValidity()")
    shopper.write(shopper.dialog.get_by_label("Name"), "Test Customer")
    shopper.press(shopper.button("Place order"))
    order = shopper.page.request.get(f"/orders/{shopper.order_id}").json()
    for line in order["lines"]:
        assert line["attribute_label"] in shown
        assert line["value"] == "none" or line["label"] in shown

    shopper.press(shopper.button("Close").last)
    shopper.press(shopper.button("Review order"))
    shopper.press(shopper.button("Change Weight of the bicycle"))
    expect(shopper.row("max_weight").locator(":focus")).to_be_visible()


def test_an_order_asks_for_the_facts_that_have_no_default(shopper):
    fill_in_details(shopper.visit(link("bike", {"frame": "race-carbon"})))
    dialog, height = shopper.dialog, shopper.dialog.get_by_label("Your height")
    expect(dialog.get_by_role("combobox")).to_have_count(2)
    expect(dialog.get_by_role("table")).not_to_contain_text("Your height")
    shopper.press(shopper.button("Place order"))
    expect(dialog.get_by_label("Type of riding")).to_be_focused()

    dialog.get_by_label("Type of riding").select_option("road")
    height.select_option(label=height.locator("option", has_text="does not fit").last.inner_text())
    expect(shopper.button("Show fixes", dialog)).to_be_visible()
    expect(shopper.button("Place order")).to_be_hidden()
    height.select_option("180")
    shopper.press(shopper.button("Place order"))
    order = shopper.page.request.get(f"/orders/{shopper.order_id}").json()
    assert [order["selections"][fact] for fact in ("riding", "height", "max_weight")] == [
        "road",
        "180",
        "any",
    ]
    assert "409" in shopper.console.pop()


def test_an_order_is_confirmed_even_if_its_dialog_was_closed_meanwhile(shopper):
    held = []
    fill_in_details(shopper.visit(link(selections=GAMES)))
    shopper.page.route("**/orders", lambda route: held.append(route), times=1)
    with shopper.page.expect_request("**/orders"):
        shopper.press(shopper.button("Place order"))
    shopper.press(shopper.button("Keep editing"))
    expect(shopper.page.get_by_role("dialog")).to_have_count(0)
    held[0].continue_()
    expect(shopper.dialog).to_contain_text("Your order number is")


def test_popular_builds_are_compared_and_one_is_applied(anyone):
    anyone.visit(link(selections=GAMES)).press(anyone.button("Popular builds"))
    dialog, algorithm = anyone.dialog, "weighted_majority_voter"
    advised = anyone.ask("/recommend/configurations", selections=GAMES)["configurations"]
    cards = dialog.locator("tr", has=anyone.page.get_by_role("rowheader", name="Video card", exact=True))
    expect(cards.locator(".why")).to_have_text([build["why"]["video_card"] for build in advised])
    builds = anyone.ask("/recommend/configurations", selections=GAMES, algorithm=algorithm)["configurations"]

    anyone.pick_from_menu(dialog.get_by_label("Algorithm"), "Weighted Majority Voter")
    expect(dialog.locator("thead b")).to_have_text([euros(build["price"]) for build in builds])
    sentences = [build["evidence"]["sentence"] for build in builds]
    shown = sentences[: 1 if len(set(sentences)) == 1 else 3]
    expect(dialog.locator(".evidence p")).to_have_text(shown)
    expect(dialog.locator(".evidence .badge")).to_have_text(["Artificial profiles"] * len(shown))
    checks = [anyone.ask("/configurator/check", selections=build["selections"]) for build in builds]
    expect(dialog.get_by_role("row", name="Performance value").locator("td b")).to_have_text(
        [f"{check['computed']['performance_value']:,}" for check in checks]
    )
    first, *others = (build["selections"] for build in builds)
    differences = sum(other[id_] != first[id_] for other in others for id_ in first)
    expect(dialog.locator(".choices .differs")).to_have_count(differences)

    anyone.use(anyone.button("Use build 2"))
    assert anyone.selections == as_on_the_page(builds[1]["selections"])
    expect(anyone.price).to_have_text(euros(builds[1]["price"]))


def test_the_printed_quote_takes_the_place_of_the_page(shopper):
    selections = GAMES | {"cpu": "ryzen-5-7600"}
    check = shopper.visit(link(selections=selections)).expect_price_of(selections)
    shopper.page.emulate_media(media="print")
    assert shopper.page.pdf().startswith(b"%PDF")

    quote = shopper.page.locator("#quote")
    expect(shopper.page.locator("#page")).to_be_hidden()
    expect(quote.get_by_role("row", name="Processor AMD Ryzen 5 7600")).to_be_visible()
    amounts = [
        int(re.sub(r"\D", "", text) or 0) for text in quote.locator("tbody .number").all_text_contents()
    ]
    assert sum(amounts) == check["price"]
    net, total = check["price_excl_vat"], check["price"]
    expect(quote.locator("tfoot .number")).to_have_text([euros(net), euros(total - net), euros(total)])
    expect(shopper.page.get_by_role("contentinfo")).to_contain_text("illustrative")
