"""Pictures, from the admin's upload to the shopper's larger view."""

import re

import pytest
from playwright.sync_api import expect

from harness.pictures import picture
from harness.server import ADMIN, ADMIN_TOKEN, eventually
from tests.page.shopper import DESKTOP, PHONE, link

SCRIPTED = """<svg xmlns="http://www.w3.org/2000/svg" width="50" height="50"
    onload="console.log('ran'); fetch('https://cdn.example/ran')"/>"""


def expect_width(image, width):
    image.scroll_into_view_if_needed()
    expect(image).to_have_js_property("naturalWidth", width)


@pytest.mark.parametrize(("width", "keyboard"), [(DESKTOP, False), (PHONE, True)])
def test_a_swatch_is_enlarged_and_another_is_chosen_from_there(new_shopper, server, width, keyboard):
    shopper = new_shopper(server, width, keyboard).visit(link("blind"))
    linen = shopper.option("fabric", "linen")
    shopper.row("fabric").scroll_into_view_if_needed()
    expect_width(linen.locator("img"), 320)
    shopper.expect_accessible()
    shopper.use(shopper.option("fabric", "stripe"))
    shopper.press(
        shopper.button("Pictures of Fabric")
        if keyboard
        else shopper.option("fabric", "stripe").locator(".zoom")
    )
    expect_width(shopper.dialog.get_by_alt_text("Harbour stripe"), 800)
    shopper.expect_accessible()
    shopper.page.keyboard.press("ArrowRight")
    expect(shopper.dialog).to_contain_text("Green fern")
    shopper.press(shopper.button("Choose this"))
    expect(shopper.option("fabric", "fern")).to_have_attribute("data-look", "selected")


def test_uploads_and_addresses_show_in_a_list_and_an_outside_site_learns_and_runs_nothing(
    new_shopper, own_server
):
    shopper, asked = new_shopper(own_server), []
    page = shopper.page

    def serve(route):
        asked.append((route.request.url, route.request.all_headers().get("referer")))
        route.fulfill(body=SCRIPTED, content_type="image/svg+xml")

    def finished(reply):
        address = f"/admin/jobs/{reply.json()['id']}"
        return eventually(lambda: page.request.get(address, headers=ADMIN).json()["result"], 120)

    page.route(re.compile("^https:"), serve)
    upload = {"params": {"kind": "prices", "product": "pc"}, "headers": ADMIN}
    listed = page.request.post(
        "/admin/uploads", data=b"sku,image\nryzen-5-5500,https://cdn.example/a.svg", **upload
    )
    finished(page.request.post(f"/admin/uploads/{finished(listed)['upload']}/apply", headers=ADMIN))

    page.request.post("/admin/session", data={"token": ADMIN_TOKEN})
    page.goto("/admin#products/pc/pictures")
    files = [
        {"name": name, "mimeType": "image/png", "buffer": picture(size=(width, 30))}
        for name, width in (("ryzen-5-5600.png", 60), ("holiday.png", 70))
    ]
    page.get_by_label("Upload several").set_input_files(files)
    expect(page.get_by_text("Changed 1 picture. Left out")).to_contain_text("holiday.png", timeout=120_000)
    shopper.expect_accessible()

    shopper.visit(link("pc", {"computer_type": "games"}))
    shopper.open_tab("Components")
    shopper.press(shopper.current("cpu"))
    expect_width(shopper.option("cpu", "ryzen-5-5600").locator("img"), 60)
    shopper.option("cpu", "ryzen-5-5500").locator(".zoom").click()
    expect_width(shopper.dialog.locator("img"), 50)
    assert "cpu" not in shopper.selections
    assert set(asked) == {("https://cdn.example/a.svg", None)}
