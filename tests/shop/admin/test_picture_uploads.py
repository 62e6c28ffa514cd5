"""Pictures in a running shop: uploads, versions, exports and backups."""

import pytest

from harness.databases import settings_for
from harness.pictures import decoded, picture
from harness.server import ADMIN, eventually
from pickwell.base.children import Children
from pickwell.base.context import open_context
from pickwell.shop.backup import restore_backup, write_backup
from pickwell.shop.pictures import Pictures

CPUS = "/products/pc/attributes/cpu"


@pytest.fixture
def admin(client, monkeypatch):
    monkeypatch.setattr(Children, "run", lambda _, work, *arguments, progress: work(*arguments, progress))
    monkeypatch.setattr(client, "headers", ADMIN)
    return client


def result(client, reply):
    assert reply.status_code == 202, reply.text
    address = f"/admin/jobs/{reply.json()['id']}"
    job = eventually(lambda: (job := client.get(address).json())["state"] != "running" and job)
    assert job["state"] == "done", job
    return job["result"]


def imported(client, content, **query):
    preview = result(client, client.post("/admin/uploads", params=query, content=content))
    return result(client, client.post(f"/admin/uploads/{preview['upload']}/apply"))


def place(client, *edits):
    """Each picture is known by its width."""
    body = [
        edit
        | {"picture": width and client.post("/admin/pictures", content=picture(size=(width, 9))).json()["id"]}
        for width, edit in edits
    ]
    return result(client, client.patch("/admin/products/pc/pictures", json=body))


def widths(client, product="pc"):
    values = client.get(f"/admin/products/{product}/pictures?category=cpu").json()["values"]
    return {v["sku"]: decoded(client.get(v["image"]).content).width for v in values if v["image"]}


def test_uploads_find_their_parts_and_last_through_exports_rollbacks_and_backups(admin, tmp_path):
    imported(admin, "sku,image\nryzen-5-5600,photos/box.png\n", kind="prices")
    findings = result(admin, admin.post("/admin/products/pc/check"))["findings"]
    assert [f["examples"] for f in findings if f["kind"] == "missing_picture"] == [["ryzen-5-5600"]]
    label = next(v["label"] for v in admin.get(CPUS).json()["values"] if v["id"] == "core-i3-12100")
    first = place(
        admin,
        (11, {"filename": "Box.PNG"}),
        (12, {"filename": "Ryzen-5-7600.jpg"}),
        (13, {"filename": f"{label}.png"}),
        (14, {"filename": "holiday.png"}),
        (15, {"filename": "../photo.png", "category": "cpu", "sku": "ryzen-5-5500"}),
        (16, {"filename": "../photo.png", "category": "cpu", "sku": "ryzen-7-7700"}),
    )
    assert (
        first["message"] == "Changed 5 pictures. Left out, as no one part has that SKU or name: holiday.png."
    )
    placed = {
        "ryzen-5-5600": 11,
        "ryzen-5-7600": 12,
        "core-i3-12100": 13,
        "ryzen-5-5500": 15,
        "ryzen-7-7700": 16,
    }
    assert widths(admin) == placed

    imported(admin, admin.get("/admin/products/pc/workbook").content, kind="product", product="copy")
    assert widths(admin, "copy") == placed

    place(admin, (None, {"category": "cpu", "sku": "ryzen-5-5600"}), (17, {"filename": "ryzen-5-7600.jpg"}))
    assert (widths(admin).get("ryzen-5-5600"), widths(admin)["ryzen-5-7600"]) == (None, 17)
    result(admin, admin.post("/admin/products/pc/rollback", json={"version": first["version"]}))
    assert widths(admin) == placed

    id_ = admin.post("/admin/pictures", content=picture()).json()["id"]
    write_backup(admin.app.state.context.database, tmp_path / "backup")
    with open_context(settings=settings_for(tmp_path / "restored")) as restored:
        restore_backup(restored.database, tmp_path / "backup", replace=True)
        assert restored.get(Pictures).read(id_) == picture()


def test_only_the_page_of_a_product_with_addresses_may_load_pictures_from_outside(admin):
    def policy(product):
        return admin.get("/", params={"product": product}).headers["content-security-policy"]

    before, photo = policy("bike"), "https://cdn.shopify.com/s/files/1/frame.jpg?v=1"
    assert "img-src 'self' data:;" in before
    imported(admin, f"sku,image\nrace-carbon,{photo}\n", kind="prices", product="bike")
    assert (policy("bike"), policy("pc")) == (before.replace("data:;", "data: https:;"), before)
    (value,) = admin.post("/products/bike/values", json={"frame": ["race-carbon"]}).json()["frame"]
    assert (value["image"], value["thumbnail"]) == (photo, f"{photo}&width=320")


@pytest.mark.parametrize(
    "edit", [{"picture": "0", "filename": "a.png"}, {"picture": None, "category": "cpu", "sku": "gone"}]
)
def test_an_unknown_picture_or_part_is_refused(admin, edit):
    assert admin.patch("/admin/products/pc/pictures", json=[edit]).status_code == 404
