from playwright.sync_api import expect

from harness.forks import forked_pickwell
from harness.server import eventually
from tests.page.lamp import publish
from tests.page.shopper import link


def test_renault_big_is_configured_with_recommendations_from_real_sales(new_shopper, own_server, shared_data):
    folder = shared_data / "renault" / "big"
    publish(own_server, "renault", folder / "model.xml")
    imported = forked_pickwell(
        own_server.data_dir, "import", "orders", "renault", *folder.glob("sales-*.csv")
    )
    assert "17,715" in imported.stdout
    shopper = new_shopper(own_server)

    def best(attribute, selections):
        body = {"product": "renault", "selections": selections, "attributes": [attribute]}
        return shopper.ask("/recommend/values", **body)["attributes"][attribute][0]

    eventually(lambda: best("v1", {})["evidence"]["real_share"] > 0.9)
    page = shopper.visit(link("renault")).page
    expect(page.locator(".attribute")).to_have_count(268)
    expect(page.locator("#summary")).to_contain_text("Price on request")

    shopper.press(shopper.button("Recommend v1"))
    expect(shopper.row("v1").locator(".evidence .badge")).to_contain_text("eal orders")
    shopper.use(shopper.button("Choose this"))
    assert shopper.selections == {"v1": best("v1", {})["value"]}
    expect(page.locator(".tiles [data-look=incompatible]").first).to_be_attached()

    shopper.press(shopper.button("Popular"))
    expect(page.locator("#toasts")).to_contain_text("Filled in 267 choices")
    expect(page.locator(".attribute .locked")).to_have_count(268)  # Rows out of view catch up.
    page.reload()
    expect(page.locator(".attribute .locked")).to_have_count(268)
    shopper.write(page.get_by_label("Find a choice"), "v190")
    expect(page.locator(".attribute:visible")).to_have_count(1)


def test_a_feature_model_with_a_price_list_is_configured_within_a_budget_and_ordered(
    new_shopper, own_server, shared_data, tmp_path
):
    folder, prices = shared_data / "features", tmp_path / "prices.csv"
    prices.write_text((folder / "pc-richmond-prices.csv").read_text() + "PC RICHMOND F,841.90\n")
    publish(own_server, "richmond", folder / "pc-richmond.uvl")
    assert not forked_pickwell(
        own_server.data_dir, "import", "prices", "richmond", prices, "--apply"
    ).returncode
    shopper = new_shopper(own_server)
    eventually(lambda: shopper.ask("/configurator/check", product="richmond", selections={})["price"])
    page = shopper.visit(link("richmond")).page

    shopper.write(page.get_by_label("Budget", exact=True), "1500")
    shopper.open_tab("Processor")
    shopper.choose("processor", "Intel Core i7 Prozessoren")
    shopper.choose("intel_core_i7_prozessoren", "i7-7700K Kaby Lake")
    shopper.expect_price_of(shopper.selections, "richmond")
    shopper.open_tab("Graphic card")
    shopper.press(shopper.button("Recommend Graphic card"))
    shopper.use(shopper.button("Choose this"))
    shopper.use(shopper.button("Popular"))

    shopper.press(shopper.button("Review order"))
    shopper.write(shopper.dialog.get_by_label("Name"), "Test Customer")
    shopper.write(shopper.dialog.get_by_label("Email"), "customer@example.com")
    shopper.press(shopper.button("Place order"))
    expect(shopper.dialog).to_contain_text("Thank you")
    order = page.request.get(f"/orders/{shopper.order_id}").json()
    assert order["selections"]["intel_core_i7_prozessoren"] == "i7-7700K Kaby Lake"
    assert 84_190 + 17_790 <= order["price"] <= 150_000


def test_opendb_is_paged_and_searched_on_the_server(new_shopper, own_server, opendb_checkout):
    publish(own_server, "opendb", opendb_checkout)
    shopper = new_shopper(own_server)
    page, sizes = shopper.page, []
    page.on("requestfinished", lambda request: sizes.append(request.sizes()["responseBodySize"]))
    shopper.visit(link("opendb")).open_tab("Components")
    expect(page.get_by_role("contentinfo")).to_contain_text("BuildCores")

    kits = page.request.get("/products/opendb/attributes/memory", params={"limit": 1}).json()["total"]
    shopper.press(shopper.current("memory"))
    expect(shopper.row("memory")).to_contain_text(f"30 of {kits:,} options")
    shopper.options("memory").first.press("End")
    expect(shopper.options("memory")).to_have_count(60)

    shopper.write(shopper.row("memory").get_by_role("searchbox"), "trident ddr5 64gb")
    expect(shopper.options("memory").first).to_contain_text("Trident")
    name = shopper.options("memory").first.locator(".name").inner_text()
    shopper.use(shopper.options("memory").first)
    page.reload()
    expect(shopper.row("memory").locator("[data-look=selected]")).to_contain_text(name)
    assert kits > 4000
    assert max(sizes) < 300_000
