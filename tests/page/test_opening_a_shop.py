"""A new owner's first day, all in the browser."""

import io
import re
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from harness.databases import copy_sqlite
from harness.forks import ForkedServer
from harness.mailbox import Mailbox
from harness.server import ADMIN_TOKEN, eventually
from tests.page.shopper import PHONE

WORKBOOK = Path(__file__).parents[1] / "cases/products/small-shop.xlsx"
IMPORT_MS = 180_000


def test_a_workbook_becomes_a_shop_with_a_confirmed_emailed_and_rated_order(
    new_shopper, demo_sqlite, tmp_path
):
    data_dir = copy_sqlite(demo_sqlite, tmp_path).data_dir
    with (
        Mailbox() as mailbox,
        ForkedServer(data_dir, order_email="shop@example.org", **mailbox.settings) as server,
    ):
        owner, buyer = new_shopper(server), new_shopper(server, PHONE)
        owner.page.set_default_timeout(IMPORT_MS)
        load_the_workbook(owner)
        open_the_shop(owner)
        order_on_the_front_page(buyer)

        go(owner, "Overview", "Open the orders")
        owner.page.get_by_role("button", name=re.compile("^Confirm order")).click()
        eventually(lambda: len(mailbox.messages) == 3)
        assert sorted(message["To"] for message in mailbox.messages) == [
            *["buyer@example.org"] * 2,
            "shop@example.org",
        ]
        (confirmation,) = (message for message in mailbox.messages if "confirmed" in message["Subject"])
        buyer.page.goto(re.search(r"http\S+/page", confirmation.get_content())[0])
        buyer.page.locator(".marks label").nth(4).click()
        buyer.press(buyer.button("Send rating"))
        expect(buyer.page.locator("#outcome")).to_contain_text("Your rating is saved")

        go(owner, "Overview")
        expect(owner.page.locator(".tile", has_text="Confirmed orders")).to_contain_text("1")
        expect(owner.page.locator(".tile", has_text="Recommendations taken")).to_contain_text("100%")
        owner.expect_accessible()


def go(owner, *links):
    for name in links:
        owner.page.get_by_role("link", name=name, exact=True).click()


def fill(scope, texts):
    for label, text in texts.items():
        scope.get_by_label(label).first.fill(text)


def told(owner, words):
    owner.page.locator("#toasts").get_by_text(words).wait_for()


def load_the_workbook(owner):
    page = owner.page
    page.goto("/admin")
    page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    owner.button("Log in").click()
    go(owner, "Add your parts")
    fill(page, {"Title": "Custom PC", "Currency": "EUR", "VAT": "21"})
    page.get_by_label("Workbook").set_input_files(WORKBOOK)
    owner.button("Preview").click()
    page.get_by_label("Category of sheet Software").select_option(label="Operating system")
    page.get_by_role("row", name="Windows 11 Pro €179.00").wait_for()
    expect(owner.dialog).to_have_count(1)
    owner.expect_accessible()
    owner.button("Apply").click()
    told(owner, "Version 1 of custom-pc is live.")


def open_the_shop(owner):
    page = owner.page
    owner.button("Open your shop").click()
    fill(page, {"Shop name": "Byte Barn"})
    owner.button("Open the shop").click()
    told(owner, "Your shop is open")

    go(owner, "Shop")
    Image.new("RGB", (90, 30), "teal").save(logo := io.BytesIO(), "PNG")
    page.get_by_label("Logo").set_input_files(
        {"name": "logo.png", "mimeType": "image/png", "buffer": logo.getvalue()}
    )
    owner.button("Save: Name and looks").click()
    expect(page.locator(".brand img")).to_have_js_property("naturalWidth", 90)
    owner.expect_accessible()

    go(owner, "Products", "Custom PC", "Parts")
    fill(page, {"Search the parts": "windows home"})
    expect(page.get_by_role("rowheader")).to_have_count(1)
    fill(page, {"Price, EUR of Windows 11 Home": "1.19,5"})
    owner.button("Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Windows 11 Home: “1.19,5” is not understood")
    fill(page, {"Price, EUR of Windows 11 Home": "119,5"})
    owner.expect_accessible()
    owner.button("Save").click()
    told(owner, "Saved Windows 11 Home.")

    go(owner, "Rules and questions")
    owner.button("Add a question").click()
    fill(owner.dialog, {"Question": "Assembly", "Answers": "Build it for me; 49\nWith a burn-in test; 79,00"})
    owner.button("Add").click()
    page.get_by_text("It is written at the end").wait_for()
    owner.expect_accessible()
    owner.button("Preview").click()
    owner.button("Apply").click()
    told(owner, "Version 3 of custom-pc is live.")


def order_on_the_front_page(buyer):
    page = buyer.visit("/").page
    expect(page).to_have_title("Configure your Custom PC · Byte Barn")
    expect(page.locator("a[href*='product='], a[href='/movies'], a[href='/news']")).to_have_count(0)
    expect(page.get_by_text("Not checked:")).to_have_count(1)
    expect(buyer.row("min_ram")).to_be_visible()
    expect(buyer.row("delivery")).to_have_count(0)
    assert len({tab.bounding_box()["y"] for tab in page.get_by_role("tab").all()}) == 1
    buyer.open_summary()
    buyer.press(buyer.button("Popular", page.locator("#summary")))
    expect(page.locator("#toasts")).to_contain_text("Filled in")
    buyer.press(buyer.button("Review order"))
    expect(buyer.dialog.get_by_role("row", name="Build it for me")).to_contain_text("€49.00")
    expect(buyer.dialog.get_by_text("Not checked:")).to_have_count(1)
    reviewed = buyer.dialog.get_by_role("table").inner_text()
    fill(buyer.dialog, {"Name": "Test Buyer", "Email": "buyer@example.org"})
    buyer.press(buyer.button("Place order"))
    expect(buyer.dialog).to_contain_text("Thank you for your order")
    stored = page.request.get(f"/orders/{buyer.order_id}").json()["lines"]
    assert [line["attribute_label"] for line in stored if line["attribute_label"] not in reviewed] == []
