import pytest

from tests.page.shopper import DESKTOP, PHONE, link

WITH_A_WARNING = {"computer_type": "games", "cpu": "ryzen-5-5600g", "memory": "crucial-16gb-ddr4-single"}


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_no_view_breaks_wcag_aa_or_scrolls_sideways(new_shopper, server, width, scheme):
    shopper = new_shopper(server, width, color_scheme=scheme)
    page = shopper.visit(link(selections=WITH_A_WARNING | {"gone": "x"})).page

    def inspect(ready):
        page.locator(ready).first.wait_for()
        shopper.expect_accessible()

    def open_and_inspect(opener, ready):
        shopper.press(opener)
        inspect(ready)
        shopper.press(shopper.button("Close"))

    inspect(".tiles .share")
    shopper.press(shopper.button("Dismiss"))
    shopper.open_tab("Components")
    shopper.press(shopper.button("Recommend Video card"))
    shopper.press(shopper.current("memory"))
    shopper.press(shopper.button("Filters"))
    inspect(".evidence")
    open_and_inspect(shopper.option("memory", "crucial-pro-32gb-ddr5"), ".fix")
    open_and_inspect(shopper.button("Popular builds"), ".differs")
    open_and_inspect(shopper.button("Help"), ".result")
    open_and_inspect(shopper.button("Help with Memory"), "dialog article")
    open_and_inspect(shopper.button("Review order"), "#customer")
    shopper.open_summary()
    inspect(".gauge")
