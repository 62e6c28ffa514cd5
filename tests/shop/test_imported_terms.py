"""What a list says beyond today's figures keeps holding: sale days, net prices and shared stock."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from harness.server import eventually
from harness.small_shop import OFFICE, publish_small_shop
from pickwell.base.context import open_context
from pickwell.base.errors import ConflictError
from pickwell.base.progress import silent
from pickwell.catalog import price_terms
from pickwell.catalog.diff import diff_products
from pickwell.catalog.formats import read_import
from pickwell.catalog.formats.export import export_product
from pickwell.catalog.formats.prices import read_price_list
from pickwell.catalog.stock import values_by_part
from pickwell.shop.admin.tasks import Tasks
from pickwell.shop.orders.service import Orders, Purchase
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing

TODAY = datetime.now(UTC).date()
WOO = "ID,Type,SKU,Stock,Parent,Regular price,Sale price,Date sale price starts,Date sale price ends\n"


class Shop:
    def __init__(self, context, folder):
        self.context, self.folder, self.publishing = context, folder, context.get(Publishing)
        publish_small_shop(context, folder / "small")

    @property
    def live(self):
        return self.context.get(Products).get("small")

    def load(self, text):
        (self.folder / "list.csv").write_text(text)
        product = read_price_list(self.folder / "list.csv", self.live.product).product
        if diff_products(self.live.product, product):
            self.publishing.revise(self.live, product, "A list")

    def export_and_import(self):
        export_product(self.live.product, self.folder / "all.xlsx")
        imported = read_import(self.folder / "all.xlsx", current=self.live.product)
        assert not diff_products(self.live.product, imported.product)

    def figures(self, field, *skus):
        values = {sku: value for (_, sku), value in values_by_part(self.live.product)}
        return [getattr(values[sku], field) for sku in skus]


@pytest.fixture
def shop(context, tmp_path):
    return Shop(context, tmp_path)


def test_a_sale_begins_and_ends_on_its_days(shop, monkeypatch):
    def prices_after(days):
        monkeypatch.setattr(price_terms, "today", lambda: TODAY + timedelta(days))
        shop.publishing.follow_sales(datetime.now(UTC))
        return shop.figures("price", "slow", "fast", "ssd", "hdd")

    ends, later = f"{TODAY + timedelta(2)} 23:59:59", f"{TODAY + timedelta(2)} 0:00:00,{TODAY + timedelta(3)}"
    rows = [f"1,simple,{sku},,,100,80,,{ends}" for sku in ("slow", "ssd", "hdd")]
    shop.load(WOO + "\n".join([*rows, f"2,simple,fast,,,250,200,{later}"]))
    on_sale = shop.live.version
    shop.export_and_import()
    shop.load("sku,price\nslow,80\nssd,70")
    shop.context.get(Tasks).edit_parts(silent, name="small", edits={("drive", "hdd"): {"price": 6000}})
    assert prices_after(1) == [8000, 25000, 7000, 6000]
    assert prices_after(2) == [8000, 20000, 7000, 6000]
    assert prices_after(3) == [10000, 20000, 7000, 6000]

    monkeypatch.setattr(price_terms, "today", lambda: TODAY + timedelta(4))
    with open_context(settings=shop.context.settings) as server, server.running(Publishing):
        eventually(lambda: server.get(Products).get("small").value(("cpu", "fast")).price == 25000)
    assert shop.publishing.roll_back("small", on_sale).value(("cpu", "slow")).price == 10000


@pytest.mark.parametrize("target", ["all.xlsx", "folder"])
@pytest.mark.parametrize(("exported", "imported", "price"), [(0, 1, 8000), (1, 2, 8000), (1, 3, 10000)])
def test_an_export_neither_prolongs_nor_ends_a_sale(shop, monkeypatch, target, exported, imported, price):
    def pass_to(day):
        monkeypatch.setattr(price_terms, "today", lambda: TODAY + timedelta(day))
        shop.publishing.follow_sales(datetime.now(UTC))

    shop.load(f"{WOO}1,simple,slow,,,100,80,{TODAY + timedelta(1)},{TODAY + timedelta(2)}")
    pass_to(exported)
    export_product(shop.live.product, shop.folder / target)
    pass_to(imported)
    product = read_import(shop.folder / target, current=shop.live.product).product
    shop.publishing.revise(shop.live, product, "An import")
    assert shop.figures("price", "slow") == [price]
    pass_to(3)
    assert shop.figures("price", "slow") == [10000]
    elsewhere = dict(values_by_part(read_import(shop.folder / target).product))
    assert elsewhere["cpu", "slow"].price == 10000


def test_the_regular_price_in_an_edited_export_ends_a_sale_without_days(shop):
    shop.load("sku,regular price excl. VAT,sale price excl. VAT\nslow,100,80")
    export_product(shop.live.product, shop.folder / "folder")
    table = shop.folder / "folder" / "parts" / "cpu.csv"
    assert "96.8" in table.read_text()
    table.write_text(table.read_text().replace("96.80", "121").replace("96.8", "121"))
    product = read_import(shop.folder / "folder", current=shop.live.product).product
    assert shop.publishing.revise(shop.live, product, "An import").value(("cpu", "slow")).price == 12100


def test_net_prices_follow_a_corrected_vat_rate(shop):
    shop.load("sku,price excl. VAT\nslow,84.0252\nfast,200.00")
    shop.load("sku,price\nfast,240")
    shop.export_and_import()
    at_21 = shop.live.version
    assert shop.figures("price", "slow", "fast", "ssd") == [10167, 24000, 4000]
    shop.publishing.change_settings("small", vat_percent=Decimal(19))
    assert shop.figures("price", "slow", "fast", "ssd") == [9999, 24000, 4000]
    assert shop.publishing.roll_back("small", at_21).value(("cpu", "slow")).price == 9999


def test_variations_draw_on_their_parents_stock(shop):
    def order(drive, second_drive="none"):
        build = OFFICE | {"drive": drive, "second_drive": second_drive}
        return shop.context.get(Orders).place(Purchase("small", build, client="shop"))

    variations = "2,variation,ssd,parent,id:1,40,,,\n3,variation,hdd,parent,id:1,30,,,\n"
    shop.load(f"{WOO}1,variable,,3,,,,,\n{variations}")
    shop.export_and_import()
    both = order("ssd", "hdd")
    assert shop.figures("stock", "ssd", "hdd") == [1, 1]
    with pytest.raises(ConflictError, match="2 of Solid drive and its variations"):
        order("ssd", "hdd")
    order("ssd")
    with pytest.raises(ConflictError, match="stock"):
        order("hdd")
    shop.context.get(Orders).cancel(both.id)
    shop.load(WOO + variations)
    assert shop.figures("stock", "ssd", "hdd") == [2, 2]
    shop.context.get(Products).set_inventory("small", {"stock": {("drive", "ssd"): 9}})
    assert shop.figures("stock", "ssd", "hdd") == [9, 9]
    shop.load(f"{WOO}1,variable,,9,,,,,\n2,variation,ssd,4,id:1,40,,,\n3,variation,hdd,parent,id:1,30,,,\n")
    order("ssd")
    assert shop.figures("stock", "ssd", "hdd") == [3, 9]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_shopifys_two_exports_give_the_same_stock_in_either_order(shop, order):
    skus = "slow", "fast", "ssd", "hdd"

    def stock_after(states, counts):
        products = (
            "Handle,Variant SKU,Variant Inventory Tracker,Variant Inventory Policy,Status,Variant Price\n"
        )
        inventory = "Handle,Option1 Value,SKU,Location,Available\n"
        for sku, state, count in zip(skus, states, counts, strict=True):
            products, inventory = (
                f"{products}{sku},{sku},{state},9\n",
                f"{inventory}{sku},,{sku},Shop,{count}\n",
            )
        for which in order:
            shop.load((products, inventory)[which])
        return shop.figures("stock", *skus)

    states = ["shopify,deny,active", "shopify,continue,active", ",deny,active", "shopify,deny,draft"]
    assert stock_after(states, [4, 0, 0, 7]) == [4, None, None, 0]
    assert stock_after(states[::-1], [3, 1, 2, 6]) == [0, None, None, 6]
    assert stock_after(states[:1] * 4, [5, 0, 8, 1]) == [5, 0, 8, 1]
