"""A column of a parts file is public only if the product shows, reads or declares it."""

import shutil

import pytest
from fastapi.testclient import TestClient

from harness.databases import copy_sqlite
from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.export import export_product
from pickwell.catalog.rulebook import public_columns
from pickwell.shop.publishing import Publishing
from pickwell.web.app import create_app
from tests.catalog.samples import CASES, LAMP, part

BULBS = "/products/lamp/attributes/bulb"


@pytest.fixture
def folder(tmp_path):
    folder = shutil.copytree(LAMP, tmp_path / "lamp")
    shutil.copy(CASES / "parts" / "cost-column.csv", folder / "parts" / "bulb.csv")
    return folder


def test_no_public_reply_gives_away_a_cost_or_a_supplier(folder, demo_sqlite, tmp_path):
    with TestClient(create_app(copy_sqlite(demo_sqlite, tmp_path / "data"))) as client:
        client.app.state.context.get(Publishing).publish("lamp", read_product(folder), "test")
        build = {"product": "lamp", "selections": {"base": "B-1", "bulb": "1", "shade": "none"}}
        showing = [
            client.get("/products/lamp"),
            client.get(BULBS),
            client.post(f"{BULBS}/options", json={"selections": {}}),
            client.post("/products/lamp/values", json={"bulb": ["1"]}),
            client.get("/help/part:bulb:1", params={"product": "lamp"}),
        ]
        others = [
            client.get("/help", params={"product": "lamp", "q": "globe"}),
            client.post("/configurator/check", json=build),
            client.post("/recommend/configurations", json=build),
            client.post("/recommend/values", json={"product": "lamp", "selections": {"base": "B-1"}}),
        ]
        refused = [
            client.get(BULBS, params=query)
            for query in ({"sort": "cost_price"}, {"filter": "cost_price<5"}, {"filter": "supplier=Acme"})
        ]
        assert all("E27" in reply.text for reply in showing)
        assert [reply.status_code for reply in (*others, *refused)] == [200] * 4 + [422] * 3
        for reply in (*showing, *others, client.get(BULBS, params={"sort": "suplier"})):
            assert not any(secret in reply.text.lower() for secret in ("cost", "supplier", "acme", "4.1,"))
        assert client.get(BULBS, params={"q": "acme"}).json()["total"] == 0
        for word in ("acme", "acmee"):
            found = client.get("/help", params={"product": "lamp", "q": word}).text
            assert "part:bulb" not in found
            assert '"acme"' not in found.replace(f'"{word}"', "")
        assert client.get("/admin/products/lamp/workbook").status_code == 401


@pytest.mark.parametrize("target", ["out", "out.xlsx"])
def test_columns_are_stored_and_stay_as_private_as_they_were_through_an_export(folder, tmp_path, target):
    with (folder / "product.toml").open("a") as definition:
        definition.write('[columns.bulb]\nsupplier = "text"\n')
    product = read_product(folder)
    assert part(product, "bulb", "1").properties["cost_price"] == 4.1
    assert public_columns(product)["bulb"] == {"cap", "power_w", "supplier"}
    export_product(product, tmp_path / target)
    assert read_product(tmp_path / target) == product
