"""Most tasks run here in a thread with a context of their own, which spares the start of a process each."""

import io
import threading
from datetime import UTC, datetime, timedelta

import pytest
from openpyxl import load_workbook
from sqlalchemy import func, select

from harness.server import ADMIN, eventually
from harness.small_shop import OFFICE, publish_small_shop, stock_of
from pickwell.base import limits
from pickwell.base.children import INTERRUPTED, Children
from pickwell.shop.admin.service import Admin
from pickwell.shop.admin.storage import Job, admin_uploads, save_job
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from tests.catalog.samples import write_workbook
from tests.shop.admin.calls import apply, outcome, preview, price

CHEAPER = b"sku,price\nslow,1\n"


def test_a_price_list_is_previewed_applied_once_and_rolled_back(admin):
    version = admin.get("/admin/products/small").json()["version"]
    first = preview(
        admin, "prices", "SKU;Price\nslow;1.299,50 €\nnew;5,00\n".encode("cp1252"), filename="../a.csv"
    )
    second = preview(admin, "prices", b"sku,price\nslow,1\n")
    (change,) = first["result"]["changes"]
    assert (change["id"], change["before"], change["after"]) == ("cpu/slow", "€99.99", "€1,299.50")
    assert "new (line 3)" in first["result"]["notes"][0]
    assert price(admin) == 20049

    assert apply(admin, first)["result"]["version"] == version + 1
    assert price(admin) == 140000
    assert admin.post(f"/admin/uploads/{first['result']['upload']}/apply").status_code == 404
    assert "Preview again" in apply(admin, second)["error"]

    outcome(admin, admin.post("/admin/products/small/rollback", json={"version": version}))
    assert price(admin) == 20049
    notes = [entry["note"] for entry in admin.get("/admin/products/small").json()["versions"]]
    assert notes[:2] == [f"Rolled back to version {version}", "Price list _a.csv"]
    assert admin.post("/admin/products/small/rollback", json={"version": 999}).status_code == 404


def test_a_faulty_discarded_or_forgotten_upload_is_not_kept(admin):
    def kept():
        with admin.app.state.context.database.read() as connection:
            return connection.scalar(select(func.count()).select_from(admin_uploads))

    before = kept()
    job = preview(admin, "prices", b'sku,price\nslow,"1,800"\n', filename="week 7.csv")
    assert (job["state"], job["error"].startswith("week 7.csv, line 2, column price")) == ("failed", True)
    assert kept() == before
    unwanted = preview(admin, "prices", b"sku,price\nslow,1\n")["result"]["upload"]
    assert kept() == before + 1
    admin.delete(f"/admin/uploads/{unwanted}")
    assert kept() == before
    preview(admin, "prices", b"sku,price\nslow,1\n")
    for hours, left in ((23, before + 1), (25, 0)):
        admin.app.state.context.get(Admin).forget_old(datetime.now(UTC) + timedelta(hours=hours))
        assert kept() == left


def test_an_upload_is_discarded_or_applied_but_never_both(admin, monkeypatch):
    started, release, revise = threading.Event(), threading.Event(), Publishing.revise

    def slowly(*arguments, **options):
        started.set()
        release.wait(60)
        return revise(*arguments, **options)

    address = f"/admin/uploads/{preview(admin, 'prices', CHEAPER)['result']['upload']}"
    assert (admin.delete(address).status_code, admin.post(f"{address}/apply").status_code) == (204, 404)
    monkeypatch.setattr(Publishing, "revise", slowly)
    address = f"/admin/uploads/{preview(admin, 'prices', CHEAPER)['result']['upload']}"
    applying = admin.post(f"{address}/apply")
    assert started.wait(60)
    too_late = admin.delete(address)
    release.set()
    assert (too_late.status_code, outcome(admin, applying)["state"], price(admin)) == (409, "done", 10150)


def test_a_new_product_takes_no_name_rate_or_cart_that_belongs_to_another(admin, tmp_path):
    def added(name, **stated):
        apply(admin, preview(admin, "product", workbook, name, template="small", new=True, **stated))
        product = admin.get(f"/admin/products/{name}").json()
        (cpu,) = admin.get(f"/products/{name}/attributes/cpu").json()["values"]
        return product["currency"], product["vat_percent"], product["cart_link"], cpu["price"]

    sheets = {"cpu": [["sku", "name", "price excl. VAT"], ["c", "C", 100]]}
    workbook = write_workbook(tmp_path / "net.xlsx", sheets).read_bytes()
    assert added("british", currency="GBP", vat_percent=20) == ("GBP", 20, None, 12000)
    assert added("unsaid") == ("EUR", 0, None, 10000)
    again = preview(admin, "product", workbook, "british", template="small")["result"]
    assert again["summary"] == ["No changes"]
    taken = admin.post("/admin/uploads?kind=product&product=british&new=true", content=workbook)
    assert (taken.status_code, "named british already" in taken.json()["detail"]) == (409, True)


def test_a_model_imported_again_keeps_what_the_shop_added(admin):
    model = b"""<instance><domains><domain name="d">1..2</domain></domains>
        <variables><variable name="a" domain="d"/></variables><constraints/></instance>"""
    apply(admin, preview(admin, "product", model, "model", currency="SEK", vat_percent=25))
    settings = {"label": "Model", "cart_link": "https://shop.example/{items}"}
    outcome(admin, admin.patch("/admin/products/model", json=settings))
    assert preview(admin, "product", model, "model")["result"]["summary"] == ["No changes"]
    product = admin.get("/admin/products/model").json()
    assert (product["currency"], product["vat_percent"]) == ("SEK", 25)


def test_the_order_of_dates_is_stated_with_the_upload(admin):
    sales = b"order,date,computer_type\nA1,03/04/25,games\n"
    assert "dmy" in preview(admin, "orders", sales, "pc")["error"]
    applied = apply(admin, preview(admin, "orders", sales, "pc", dates="dmy"))
    assert applied["result"]["message"] == "Imported 1 order."


def test_a_downloaded_workbook_uploads_unchanged_or_as_a_new_product(admin):
    workbook = admin.get("/admin/products/small/workbook").content
    assert "cpu" in load_workbook(io.BytesIO(workbook)).sheetnames
    assert preview(admin, "product", workbook)["result"]["can_apply"] is False
    assert apply(admin, preview(admin, "product", workbook, product="copy"))["result"]["version"] == 1
    assert price(admin, "copy") == 20049
    findings = outcome(admin, admin.post("/admin/products/copy/check"))["result"]["findings"]
    assert {"unpriced", "out_of_stock"} <= {finding["kind"] for finding in findings}


def test_genesis_shows_uploaded_orders_against_edited_beliefs(admin):
    sales = b"order,use\n1,office\n2,office\n3,office\n4,games\n"
    assert apply(admin, preview(admin, "orders", sales))["result"]["message"] == "Imported 4 orders."
    assert preview(admin, "orders", sales)["result"]["can_apply"] is False
    node = "/admin/genesis/products/small/nodes/use"
    assert admin.put(node, json={"rows": [[0, 0]]}).status_code == 422
    assert outcome(admin, admin.put(node, json={"rows": [[0, 5]]}))["state"] == "done"
    genesis = admin.get("/admin/genesis/products/small").json()
    assert genesis["nodes"][0]["rows"] == [[0, 1]]
    outcome(admin, admin.post("/admin/products/small/rollback", json={"version": genesis["version"] - 1}))
    assert admin.get("/admin/genesis/products/small").json()["nodes"] == genesis["nodes"]
    assert genesis["distributions"][0] == {
        "attribute": "use",
        "label": "Use",
        "orders": 4,
        "distance": 0.75,
        "values": [
            {"label": "Games", "artificial": 1, "real": 0.25},
            {"label": "Office", "artificial": 0, "real": 0.75},
        ],
    }


def test_a_reseed_answers_with_its_count_and_keeps_real_orders(admin):
    admin.post("/orders", json={"product": "small", "selections": OFFICE})
    real = admin.get("/admin/products/small").json()["real_profiles"]
    assert (
        admin.post("/admin/genesis/reseed", json={"target": "small", "profiles": 30}).json()["profiles"] == 30
    )
    assert admin.get("/admin/genesis/products/small").json()["profiles"] == {"real": real, "artificial": 30}
    refused = admin.post("/admin/genesis/reseed", json={"target": "smal"})
    assert (refused.status_code, refused.json()["nearest"]) == (404, "small")


def test_settings_change_one_at_a_time(admin):
    address, link = "/admin/products/small", "https://shop.example/checkout-link/?products={items}"
    version = admin.get(address).json()["version"]
    assert admin.patch(address, json={"cart_link": "javascript:{items}"}).status_code == 422
    outcome(admin, admin.patch(address, json={"cart_link": link, "label": "Small PC"}))
    outcome(admin, admin.patch(address, json={"vat_percent": 8.1}))
    product = admin.get(address).json()
    assert (product["label"], product["vat_percent"]) == ("Small PC", 8.1)
    assert product["version"] == version
    cart = admin.post("/cart", json={"product": "small", "selections": OFFICE}).json()
    assert cart["cart_url"] == "https://shop.example/checkout-link/?products=11:1,21:1,31:1"


def test_jobs_report_progress_and_are_limited_in_number(admin, monkeypatch):
    release = threading.Event()

    def halfway(*_, progress):
        progress(0.5)
        release.wait(60)

    monkeypatch.setattr(Children, "run", halfway)
    replies = [
        admin.post("/admin/genesis/jobs", json={"target": "small"}) for _ in range(limits.ADMIN_JOBS + 1)
    ]
    assert replies.pop().status_code == 429
    eventually(
        lambda: any(admin.get(f"/admin/jobs/{r.json()['id']}").json()["progress"] == 0.5 for r in replies)
    )
    release.set()
    assert {outcome(admin, reply)["state"] for reply in replies} == {"done"}


def test_a_job_whose_process_died_is_reported_as_interrupted(client):
    with client.app.state.context.database.write() as connection:
        save_job(connection, Job("orphan", datetime.now(UTC)))
    job = client.get("/admin/jobs/orphan", headers=ADMIN).json()
    assert (job["state"], job["error"]) == ("failed", INTERRUPTED)


def test_updating_the_beliefs_from_orders_twice_equals_doing_it_once(admin, tmp_path):
    name = publish_small_shop(admin.app.state.context, tmp_path, "learner").name
    address = f"/admin/genesis/products/{name}"

    def update(numbers):
        orders = "order,use\n" + "".join(f"{number},games\n" for number in numbers)
        apply(admin, preview(admin, "orders", orders.encode(), name))
        apply(admin, outcome(admin, admin.post(f"{address}/learn")))
        assert not outcome(admin, admin.post(f"{address}/learn"))["result"]["can_apply"]
        return admin.get(address).json()["nodes"][0]["rows"][0][1]

    assert update(range(10)) == pytest.approx((5 + 10) / 20, abs=0.01)
    outcome(admin, admin.post(f"/admin/products/{name}/rollback", json={"version": 1}))
    assert update(range(30)) == pytest.approx((5 + 30) / 40, abs=0.01)


def test_an_edited_download_does_not_undo_the_sales_made_meanwhile(admin, tmp_path):
    context = admin.app.state.context
    name = publish_small_shop(context, tmp_path, "edited").name

    def sell():
        admin.post("/orders", json={"product": name, "selections": OFFICE}).raise_for_status()

    def stock_after_upload(**edits):
        for cell, content in edits.items():
            workbook["cpu"][cell] = content
        workbook.save(edited := io.BytesIO())
        assert apply(admin, preview(admin, "product", edited.getvalue(), name))["state"] == "done"
        return stock_of(context.get(Products).get(name), "slow")

    sell()
    workbook = load_workbook(io.BytesIO(admin.get(f"/admin/products/{name}/workbook").content))
    sell()
    assert [stock_after_upload(C2=80), stock_after_upload(C2=81)] == [99_998, 99_998]
    assert [stock_after_upload(D2=5), stock_after_upload(D2=99_999)] == [5, 99_999]
