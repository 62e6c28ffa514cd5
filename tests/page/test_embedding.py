import httpx
import pytest
from playwright.sync_api import expect

from tests.page.lamp import BULBS, publish_lamp
from tests.page.shopper import link

HOST_PAGE = """<!doctype html><link rel="icon" href="data:,"><title>Shop</title><h1>Shop</h1>
<script src="{server}/static/embed.js" data-product="embedded" {options} async></script>"""
KEEP_THE_BUILD = """() => document.addEventListener('pickwell:build', (event) => {
  event.preventDefault();
  window.build = event.detail;
})"""


@pytest.fixture(scope="module")
def shop_url(own_server, web_shop, tmp_path_factory):
    folder, port = web_shop
    url = f"http://127.0.0.1:{port}"
    settings = f'cart_link = "{url}/cart.html?items={{items}}"'
    publish_lamp(own_server, "embedded", tmp_path_factory.mktemp("lamp"), settings=settings)
    (folder / "index.html").write_text(HOST_PAGE.format(server=own_server.url, options=""))
    (folder / "order.html").write_text(HOST_PAGE.format(server=own_server.url, options="data-checkout=order"))
    (folder / "cart.html").write_text('<link rel="icon" href="data:,">Cart')
    return url


def add_to_cart(frame, shade, button="Go to checkout"):
    frame.locator('[data-key="open:shade"]').click()
    frame.get_by_role("option", name=shade).click()
    frame.get_by_role("button", name="Review order").click()
    frame.get_by_role("button", name=button).click()


def test_the_host_page_receives_the_build(new_shopper, own_server, shop_url):
    page = new_shopper(own_server).page
    page.goto(shop_url)
    page.evaluate(KEEP_THE_BUILD)
    frame = page.frame_locator("iframe")
    add_to_cart(frame, "Steel")

    build = page.wait_for_function("() => window.build").json_value()
    assert (build["selections"], build["price"]) == ({"shade": "steel", "bulb": "dim"}, 3200)
    assert [item["shop_id"] for item in build["items"]] == ["12", "21"]
    assert page.url == f"{shop_url}/"
    expect(frame.locator(".site-header")).to_have_count(0)


@pytest.mark.parametrize("embedded", [True, False])
def test_otherwise_the_cart_link_opens(new_shopper, own_server, shop_url, embedded):
    page = new_shopper(own_server).page
    page.goto(shop_url if embedded else link("embedded"))
    add_to_cart(page.frame_locator("iframe") if embedded else page, "Steel")
    expect(page).to_have_url(f"{shop_url}/cart.html?items=12:1,21:1")


def test_a_part_without_a_shop_id_is_not_handed_over(new_shopper, own_server, shop_url):
    shopper = new_shopper(own_server)
    shopper.page.goto(shop_url)
    shopper.page.evaluate(KEEP_THE_BUILD)
    frame = shopper.page.frame_locator("iframe")
    add_to_cart(frame, "Antique")

    expect(frame.get_by_role("alert")).to_contain_text("the shop has no id for Antique")
    assert shopper.page.evaluate("window.build") is None
    assert "409" in shopper.console.pop()


def test_without_a_cart_the_build_is_ordered_here_and_a_new_price_is_announced(
    new_shopper, own_server, web_shop, shop_url, tmp_path
):
    publish_lamp(own_server, "cartless", tmp_path)
    host = HOST_PAGE.format(server=own_server.url, options="").replace("embedded", "cartless")
    (web_shop[0] / "cartless.html").write_text(host)
    shopper = new_shopper(own_server)
    page, frame = shopper.page, shopper.page.frame_locator("iframe")
    page.goto(f"{shop_url}/cartless.html")
    add_to_cart(frame, "Steel", "Add to cart")
    expect(frame.get_by_role("dialog")).to_contain_text("This shop has no cart")
    expect(frame.get_by_role("button", name="Place order")).to_be_visible()

    frame.get_by_role("button", name="Keep editing").click()
    page.evaluate("document.addEventListener('pickwell:build', (event) => { window.build = event.detail; })")
    frame.get_by_role("button", name="Review order").click()
    frame.get_by_role("button", name="Add to cart").wait_for()
    publish_lamp(own_server, "cartless", tmp_path, ["steel,Steel,35,100,12"], BULBS)
    frame.get_by_role("button", name="Add to cart").click()
    expect(frame.get_by_role("alert")).to_contain_text("it is now €37.00")
    expect(frame.get_by_role("row", name="Steel")).to_contain_text("€35.00")
    assert page.evaluate("window.build") is None
    frame.get_by_role("button", name="Add to cart").click()
    expect(frame.get_by_role("dialog")).to_contain_text("on its way")
    assert page.evaluate("window.build.price") == 3700
    assert "409" in shopper.console.pop()


def test_a_host_may_keep_the_order_form(new_shopper, own_server, shop_url):
    page = new_shopper(own_server).page
    page.goto(f"{shop_url}/order.html")
    page.frame_locator("iframe").get_by_role("button", name="Review order").click()
    expect(page.frame_locator("iframe").get_by_role("button", name="Place order")).to_be_visible()


def test_only_allowed_origins_may_embed(own_server, shop_url):
    allowed = httpx.get(own_server.url, params={"embed": shop_url})
    refused = httpx.get(own_server.url, params={"embed": "https://other.example"})

    assert allowed.headers["content-security-policy"].endswith(f"frame-ancestors 'self' {shop_url}")
    assert refused.status_code == 403
    assert "PICKWELL_ALLOWED_ORIGINS" in refused.text
