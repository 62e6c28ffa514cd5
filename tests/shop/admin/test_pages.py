"""The admin pages in Chromium, on a server of their own."""

import secrets

import httpx
import pytest
from playwright.sync_api import expect

from harness.browser import accessibility_faults
from harness.databases import copy_sqlite
from harness.forks import ForkedServer
from harness.server import ADMIN_TOKEN
from harness.small_shop import GAMES, OFFICE, publish_small_shop
from pickwell.base.context import open_context
from pickwell.base.settings import Settings
from pickwell.catalog.formats import read_product
from pickwell.shop.orders.past_sales import PastSales

PATIENCE_MS = 180_000


@pytest.fixture(scope="module")
def shop(demo_sqlite, tmp_path_factory):
    settings = copy_sqlite(demo_sqlite, tmp_path_factory.mktemp("admin"))
    with open_context(settings=settings) as context:
        publish_small_shop(context, tmp_path_factory.mktemp("small"))
    with ForkedServer(settings.data_dir) as server:
        yield server


@pytest.fixture
def page(browser, shop):
    faults = []
    with browser.new_context(base_url=shop.url, viewport={"width": 360, "height": 740}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        yield page
    assert faults == []


def log_in(page, view):
    page.goto(f"/admin#{view}")
    page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    page.get_by_role("button", name="Log in").click()
    page.locator("#view h1").wait_for()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def assert_usable(page):
    assert not accessibility_faults(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_an_order_is_read_confirmed_and_cancelled(page, shop):
    body = {
        "product": "small",
        "selections": OFFICE,
        "customer": {"name": "Test Customer", "note": secrets.token_hex(60)},
    }
    order = httpx.post(f"{shop.url}/orders", json=body).json()
    log_in(page, "orders")
    page.get_by_text("Test Customer").wait_for()
    assert_usable(page)
    press(page, order["reference"])
    expect(page.get_by_role("dialog")).to_contain_text("200.49")
    press(page, f"Confirm order {order['reference']}")
    page.get_by_role("button", name="Confirmed 1").wait_for()
    press(page, f"Cancel order {order['reference']}")
    press(page, "Cancel the order")
    page.get_by_role("button", name="Cancelled 1").wait_for()

    page.route("**/admin/session", lambda route: route.abort(), times=1)
    press(page, "Log out")
    expect(page.get_by_role("dialog")).to_contain_text("You are still logged in")
    press(page, "Close")
    assert page.request.post("/admin/session", data={"token": ADMIN_TOKEN}).ok, "a login in another tab"
    press(page, "Log out")
    page.get_by_label("Admin token").wait_for()
    assert page.request.get("/admin/orders").status == 401


def test_a_price_list_is_previewed_and_applied(page, shop):
    order = httpx.post(f"{shop.url}/orders", json={"product": "small", "selections": GAMES}).json()
    log_in(page, "products/small")
    assert_usable(page)
    file = {"name": "week.csv", "mimeType": "text/csv", "buffer": "SKU;Price\nfast;1.299,50 €\n".encode()}
    page.get_by_label("Prices and stock").set_input_files(file)
    page.get_by_role("button", name="Preview").first.click()
    expect(page.get_by_role("row", name="Fäst CPU")).to_contain_text(
        "€250.00 → €1,299.50", timeout=PATIENCE_MS
    )
    assert_usable(page)
    held = []
    page.route("**/apply", lambda route: held.append(route), times=1)
    with page.expect_request("**/apply"):
        press(page, "Apply")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Discard")).to_be_disabled()
    held[0].continue_()
    page.get_by_text("Price list week.csv").wait_for()
    with page.expect_download() as download:
        press(page, "Download workbook")
    assert read_product(download.value.path()).parts()["cpu"][1].price == 129950

    page.goto("/admin#orders")
    press(page, f"Confirm order {order['reference']}")
    expect(page.get_by_role("dialog")).to_contain_text("ordered for €440.00, and today's price is €1,489.50")
    press(page, "Go back")


def test_the_belief_net_is_drawn_and_opens_its_tables(page):
    log_in(page, "genesis/pc")
    nodes = page.request.get("/admin/genesis/products/pc").json()["nodes"]
    assert page.locator(".node").count() == len(nodes)
    assert page.locator(".network path").count() == sum(len(node["parents"]) for node in nodes)
    assert_usable(page)
    press(page, "Video card")
    expect(page.get_by_role("dialog").get_by_role("definition").last).to_contain_text("RTX 5080")
    press(page, "Discard")
    press(page, "Graphic applications")
    (node,) = (node for node in nodes if node["id"] == "graphics")
    shown = page.get_by_label("photo, games", exact=True).input_value()
    assert float(shown) == pytest.approx(100 * node["rows"][2][1], abs=0.01)


def test_beliefs_are_updated_from_orders_and_put_back_from_their_file(page, shop):
    def belief_in_games():
        return page.request.get("/admin/genesis/products/small").json()["nodes"][0]["rows"][0][1]

    sales = "order,use\n" + "".join(f"{number},games\n" for number in range(200))
    with open_context(settings=Settings(data_dir=shop.data_dir)) as context:
        (shop.data_dir / "sales.csv").write_text(sales)
        context.get(PastSales).import_files("small", [shop.data_dir / "sales.csv"], apply=True)
    log_in(page, "genesis/small")
    with page.expect_download() as download:
        press(page, "Download XMLBIF")
    press(page, "Update from orders")
    page.get_by_text("Use: games goes from 50% to 9").wait_for()
    assert_usable(page)
    assert belief_in_games() == 0.5
    press(page, "Apply")
    page.get_by_text("of small is live").wait_for()
    assert belief_in_games() == pytest.approx(205 / 210, abs=0.02)
    page.get_by_role("dialog").wait_for(state="hidden")
    page.get_by_label("Belief net").and_(page.locator("input")).set_input_files(download.value.path())
    press(page, "Preview")
    page.get_by_text("to 50% of shoppers").wait_for()


def test_a_key_is_created_and_revoked(page):
    page.clock.install()
    log_in(page, "keys")
    page.get_by_label("Client").fill("Till")
    page.get_by_role("button", name="Create key").dblclick()
    key = {"Authorization": f"Bearer {page.get_by_label('Key', exact=True).input_value()}"}
    assert page.request.get("/metrics", headers=key).ok
    assert len(page.request.get("/admin/keys").json()["keys"]) == 1
    press(page, "Done")
    press(page, "Revoke the key of Till")
    press(page, "Revoke")
    page.get_by_text("Revoked", exact=True).wait_for()
    page.clock.fast_forward(60_000)
    expect(page.locator("#toasts")).to_have_text("The key is revoked.")
    assert page.request.get("/metrics", headers=key).status == 401
