"""The parts table, edits of rules and categories, previews and the overview, through their routes."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from harness import real_products
from harness.small_shop import GAMES, OFFICE
from pickwell.catalog.formats import read_product
from pickwell.shop.orders.storage import orders
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from tests.catalog.samples import write_workbook
from tests.shop.admin.calls import apply, outcome, preview, price

HEADER = ["Art. no.", "Description", "Price", "Qty", "Socket"]
MESSY = {
    "CPUs": [
        HEADER,
        ["AM5"],
        ["AMD", "Ryzen 7000 series"],
        ["AMD | Ryzen 7000 series"],
        ["00101", "Ryzen 5 7600", "1.199,00 €", 5, "Socket AM5"],
        ["00102", "Ryzen 7 7700", 0, 2, "Socket AM5"],
        ["00103", "Ryzen 9 7900"],
        ["Subtotal CPUs", None, 1199, 7],
        [None, "Subtotal RAM", 1199, 7],
    ],
    "Motherboards": [HEADER, ["00201", "B650 Tomahawk", 199, 4, "AM5"]],
    "Software": [HEADER[:3], ["00901", "Windows 11 Home", 129]],
}


def parts(client, **query):
    return client.get("/admin/products/small/parts", params=query).json()["parts"]


def skus(client, **query):
    return [part["sku"] for part in parts(client, **query)]


def test_parts_are_found_by_name_sku_or_shop_id_and_edited(admin):
    assert skus(admin, q="cpu FAST") == ["fast"]
    assert skus(admin, q="22") == ["b"]
    assert skus(admin, category="cpu", sort="-price") == ["fast", "slow", "gone", "rare"]
    assert [skus(admin, only=only) for only in ("sold_out", "few_left", "unpriced")] == [
        ["gone"],
        ["fast"],
        ["rare"],
    ]
    assert skus(admin, category="drive", offset=1) == ["hdd"]

    version = admin.get("/admin/products/small").json()["version"]
    edit = {"category": "cpu", "sku": "gone", "stock": 3, "shop_id": None}
    assert admin.patch("/admin/products/small/inventory", json=[edit]).status_code == 204
    assert parts(admin, q="gone")[0].items() >= (edit | {"price": 8000}).items()
    assert (
        "gone"
        in admin.post("/configurator/check", json={"product": "small"}).json()["attributes"]["cpu"]["valid"]
    )

    cheaper = {"category": "cpu", "sku": "slow", "price": 5000}
    assert admin.patch("/admin/products/small/parts", json=[cheaper, edit | {"sku": "x"}]).status_code == 404
    saved = outcome(admin, admin.patch("/admin/products/small/parts", json=[cheaper]))["result"]
    assert saved == {"message": "Saved Slow CPU.", "version": version + 1}
    assert price(admin) == 15050


def test_the_rules_of_a_long_parts_list_open_without_waiting_for_other_jobs(admin, monkeypatch):
    text = admin.get("/admin/products/small/definition").json()["text"]
    product = admin.app.state.context.get(Products).get("small").product
    listed = sum(len(a.values) for a in product.attributes if a.category is None)
    monkeypatch.setattr("pickwell.web.routes.admin.products.EXPORTED_IN_PLACE", listed)
    monkeypatch.setattr("pickwell.shop.admin.service.Admin.run", None)
    assert admin.get("/admin/products/small/definition").json()["text"] == text


def test_rules_are_edited_with_errors_by_line_and_rolled_back(admin):
    version = admin.get("/admin/products/small").json()["version"]
    text = admin.get("/admin/products/small/definition").json()["text"]
    assert not preview(admin, "definition", text)["result"]["can_apply"]
    rule = '\n[rules.solid]\nmessage = "No hard disks."\nrequire = "drive.prize > 3500"\n'
    error = preview(admin, "definition", text + rule)["error"]
    assert f"line {(text + rule).count(chr(10))}: " in error
    assert "Did you mean 'drive.price'" in error
    assert "line 1: currency" in preview(admin, "definition", f'currency = "USD"\n{text}')["error"]

    impossible = preview(admin, "definition", text + rule.replace("prize >", "price * 0 >"))["result"]
    assert impossible["warnings"][0].startswith("No build would be left to sell.")
    previewed = preview(admin, "definition", text + rule.replace("prize", "price"))
    assert (previewed["result"]["summary"], previewed["result"]["warnings"]) == (["1 rule added"], [])
    admin.post("/orders", json={"product": "small", "selections": GAMES})
    apply(admin, previewed)
    on_a_hard_disk = {"product": "small", "selections": OFFICE | {"drive": "hdd"}}
    assert "No hard disks." in admin.post("/cart", json=on_a_hard_disk).json()["detail"]
    assert parts(admin, q="fast")[0]["stock"] == 1, "the sale since the preview stands"
    outcome(admin, admin.post("/admin/products/small/rollback", json={"version": version}))
    assert admin.post("/cart", json=on_a_hard_disk).is_success


@pytest.mark.parametrize("kind", ["blind", "camper", "trophy"])
def test_products_with_quantities_numbers_and_texts_are_listed_edited_and_previewed(admin, tmp_path, kind):
    product = read_product(getattr(real_products, kind)(tmp_path / kind))
    admin.app.state.context.get(Publishing).publish(kind, product, "For a test")
    text = admin.get(f"/admin/products/{kind}/definition").json()["text"]
    result = preview(admin, "definition", f'credit = "Ours"\n{text}', kind)["result"]
    assert (result["summary"], result["warnings"]) == (["1 setting changed"], [])
    first, *_ = admin.get(f"/admin/products/{kind}/parts").json()["parts"]
    edit = {"category": first["category"], "sku": first["sku"], "price": 123, "stock": 9}
    outcome(admin, admin.patch(f"/admin/products/{kind}/parts", json=[edit]))
    assert admin.get(f"/admin/products/{kind}/parts").json()["parts"][0] == first | edit
    assert "stock = 9" not in admin.get(f"/admin/products/{kind}/definition").json()["text"]


def test_a_category_is_added_and_its_parts_replaced(admin):
    before = parts(admin)
    apply(
        admin,
        preview(admin, "category", "SKU; Name; Price; Stock\nf1; Quiet fan; 7,50; 4\n", label="Case fans"),
    )
    *others, fan = parts(admin)
    assert others == before
    assert fan.items() >= {"category": "case_fans", "label": "Quiet fan", "price": 750, "stock": 4}.items()
    apply(admin, preview(admin, "category", "SKU\tName\tPrice\nf2\tLoud fan\t3\n", label="case fan"))
    assert skus(admin, category="case_fans") == ["f2"]


def test_a_preview_shows_what_was_read_and_warns(admin, tmp_path):
    content = write_workbook(tmp_path / "messy.xlsx", MESSY).read_bytes()
    result = preview(admin, "product", content, "messy")["result"]
    processors, _, software = result["sheets"]
    read = [row["read"] for row in processors["rows"] if row["read"]]
    assert read == [
        ["00101", "Ryzen 5 7600", "€1,199.00", "5", "Socket AM5"],
        ["00102", "Ryzen 7 7700", "€0.00", "2", "Socket AM5"],
        ["00103", "Ryzen 9 7900", "on request", "not counted", "unknown"],
    ]
    unshared, free = result["warnings"]
    assert "socket of Processor ('Socket AM5') with socket of Motherboard ('AM5')" in unshared
    assert "at a price of 0: Ryzen 7 7700." in free
    assert result["missing"][0]["message"].startswith("Parts that do not fit together could be sold")
    assert (software["category"], result["categories"]["os"]) == (None, "Operating system")

    apply(admin, preview(admin, "product", content, "messy", sheet="Software:os", label="Own PC"))
    assert admin.get("/products/messy").json()["label"] == "Own PC"
    assert preview(admin, "product", content, "messy")["result"]["sheets"][2]["category"] == "os"


def test_a_workbook_with_no_known_sheet_asks_what_they_hold(admin, tmp_path):
    content = write_workbook(tmp_path / "a.xlsx", {"Blad1": MESSY["Software"]}).read_bytes()
    result = preview(admin, "product", content, "unnamed")["result"]
    assert (result["can_apply"], [sheet["title"] for sheet in result["sheets"]]) == (False, ["Blad1"])
    assert preview(admin, "product", content, "unnamed", sheet="Blad1:(add)")["result"]["can_apply"]
    assert "no category 'cpus'" in preview(admin, "product", content, "unnamed", sheet="Blad1:cpus")["error"]


def test_a_stock_list_that_leaves_no_build_is_warned_of(admin):
    (warning,) = preview(admin, "prices", "sku,stock\nssd,0\nhdd,0\n")["result"]["warnings"]
    assert warning.startswith("No build would be left to sell.")


def test_the_overview_counts_confirmed_orders_by_the_owners_days(admin):
    def place(selections, headers=None, **more):
        body = {"product": "small", "selections": selections, **more}
        return admin.post("/orders", json=body, headers=headers).json()

    def overview(**query):
        return admin.get("/admin/overview", params={"product": "small"} | query).json()

    with admin.app.state.context.database.write() as connection:
        connection.execute(orders.delete())
    admin.patch("/admin/products/small/inventory", json=[{"category": "drive", "sku": "ssd", "stock": 5}])
    old = place(OFFICE, quantity=2, recommended={"cpu": ["slow"], "board": ["b"], "use": ["office"]})
    place(GAMES)
    admin.post(f"/orders/{place(OFFICE)['id']}/cancel")
    late = (datetime.now(UTC) - timedelta(10)).replace(hour=23)
    with admin.app.state.context.database.write() as connection:
        connection.execute(update(orders).where(orders.c.id == old["id"]).values(placed_at=late))

    figures = overview()
    sold = {p["start"]: (p["orders"], p["revenue"]["EUR"]) for p in figures["periods"] if p["orders"]}
    assert sold == {str(late.date()): (1, 2 * 20049), str(datetime.now(UTC).date()): (1, 44000)}
    in_tokyo = next(period for period in overview(zone="Asia/Tokyo")["periods"] if period["orders"])
    assert in_tokyo["start"] == str(late.date() + timedelta(1))
    assert [(s["label"], s["units"]) for s in figures["best_sellers"][:2]] == [
        ("Solid drive", 3),
        ("Board A", 2),
    ]
    left = [(s["sku"], s["stock"], s["days_left"]) for s in figures["shortages"]]
    assert left == [("ssd", 2, 20), ("fast", 1, 30), ("gone", 0, None)]
    assert figures["advice"] == {"orders": 1, "recommended_parts": 2, "taken_parts": 1}
    assert overview(days=7)["advice"]["orders"] == 0
    assert sum(period["orders"] for period in overview(days=365)["periods"]) == 2
