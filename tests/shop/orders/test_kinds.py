"""Orders of products with quantities, tick boxes, measures, texts and charges."""

import csv
import io
import json
from base64 import urlsafe_b64decode
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from sqlalchemy import select

from harness import real_products
from harness.databases import dump_rows
from harness.server import ADMIN
from harness.small_shop import OFFICE
from pickwell.catalog.formats import read_product
from pickwell.catalog.model import Charge, Quantity, Rule
from pickwell.configurator.audit import check_product
from pickwell.recommend.sales import read_sales
from pickwell.shop.orders import emails
from pickwell.shop.orders.service import Orders
from pickwell.shop.orders.statement import Statements
from pickwell.shop.publishing import Publishing
from pickwell.shop.recommendations.records import BatchRecord, decode
from pickwell.shop.recommendations.storage import sale_batches
from tests.shop.orders.shop import Shop

BLIND = {"width": 1200, "drop": 1500, "fabric": "linen", "drive": "chain"}
CAMPER = {"van": "long", "accessories": {"solar": 1, "battery": 1, "table": 0}}
TEXT = '=Żółw & "Co" <b>\n{items} %41'
TROPHY = {"cup": "large", "engraved": "yes", "plaque": TEXT}
RACK = """
label = "Rack"
cart_link = "https://shop.example/cart/{items}"
[attributes.board]
parts = "board"
[attributes.memory]
parts = "memory"
min = 1
max = 16
"""


@pytest.fixture
def shop(client, tmp_path):
    return Shop(client, tmp_path / "small")


@pytest.fixture
def selling(shop, tmp_path):
    def selling(write, **changes):
        product = replace(read_product(write(tmp_path / "product")), **changes)
        shop.name += "-other"
        shop.context.get(Publishing).publish(shop.name, product, "For a test")
        return shop

    return selling


def rack(fillers):
    """With many fillers, the memory is lowered to slots in place of counts."""
    memory = [("big", "64 GB", 900, 40, 1), ("small", "8 GB", 30.5, 6, 2)]
    memory += [(f"f{number}", "Filler", 999, "", number + 10) for number in range(fillers)]
    header = ("sku", "name", "price", "stock", "shop_id")
    return lambda folder: real_products.write(
        folder, RACK, board=[header, ("b", "Board", 1200, "", 3)], memory=[header, *memory]
    )


def stock(shop):
    return [part.stock for part in shop.live.product.parts()["memory"][:2]]


def learned(shop):
    with shop.context.database.read() as connection:
        rows = connection.scalars(select(sale_batches.c.data).where(sale_batches.c.product == shop.name))
        return [decode(data, type=BatchRecord).batch().selections(0) for data in rows]


def exported(shop):
    return shop.client.get(f"/admin/orders/export?product={shop.name}", headers=ADMIN).content


def with_shop_ids(product):
    def numbered(attribute):
        values = (replace(value, shop_id=value.id if value.price else None) for value in attribute.values)
        return replace(attribute, values=tuple(values))

    return replace(product, attributes=tuple(map(numbered, product.attributes)))


@pytest.mark.parametrize("fillers", [0, 100], ids=["counts", "slots"])
def test_price_stock_cart_export_and_learning_count_every_unit(selling, fillers):
    shop, build = selling(rack(fillers)), {"board": "b", "memory": {"big": 13, "small": 3}}
    assert shop.cart(build, quantity=2).json()["cart_url"].endswith("/3:2,1:26,2:6")
    assert "9 of 8 GB" in shop.order(build, quantity=3).json()["detail"]
    order = shop.order(build, quantity=2).json()
    assert (order["selections"], order["price"]) == (build, 2 * (120_000 + 13 * 90_000 + 3 * 3050))
    assert shop.change(order, "confirm").is_success
    assert (stock(shop), learned(shop)) == ([14, 0], [{"board": "b", "memory": '{"big":13,"small":3}'}])
    assert "13 × 64 GB" in shop.client.get(f"/orders/{order['id']}/page").text
    (file,) = read_sales(shop.live.product, exported(shop), "orders.csv")
    assert [file.batch.selections(0)] == learned(shop)
    shop.change(order, "cancel")
    assert (stock(shop), shop.taught) == ([40, 6], 0)
    for memory in ({"big": 16, "small": 1}, {}, {"small": 7}):
        assert shop.order(build | {"memory": memory}).status_code == 409


@pytest.mark.parametrize("fillers", [0, 100], ids=["counts", "slots"])
def test_owned_parts_are_free_and_neither_taken_nor_handed_over_nor_learned(selling, fillers):
    shop, build = selling(rack(fillers)), {"board": "b", "memory": {"big": 1, "small": 10}}
    owned = {"board": ["b"], "memory": ["small"]}
    assert shop.cart(build, owned=owned).json()["cart_url"].endswith("/1:1")
    order = shop.order(build, owned=owned).json()
    assert (order["price"], order["owned"], order["selections"]) == (90_000, owned, build)
    assert shop.change(order, "confirm").json()["today"]["price"] == 90_000
    assert (stock(shop), learned(shop)) == ([39, 6], [{"memory": "big"}])
    assert shop.order(build, owned=["memory"]).json()["price"] == 120_000
    assert "nothing to order" in shop.order(build, owned=["board", "memory"]).json()["detail"]
    assert shop.order({"memory": {"big": 1}}, owned=["board"]).status_code == 422


def test_orders_outlive_a_gained_and_a_lost_max(shop):
    plain = shop.live.product
    *rest, second = plain.attributes
    several = replace(second, values=second.values[1:], quantity=Quantity(most=3))
    before = [shop.order(OFFICE | {"second_drive": drive}).json() for drive in ("hdd", "none")]
    shop.revise(replace(plain, attributes=(*rest, several)))
    assert [shop.change(order, "confirm").json()["today"]["price"] for order in before] == [23049, 20049]
    after = [shop.order(OFFICE | {"second_drive": drives}).json() for drives in ("hdd", {}, {"hdd": 2})]
    shop.revise(plain)
    assert [shop.change(order, "confirm").status_code for order in after] == [200, 200, 409]
    assert learned(shop)[:2] == learned(shop)[2:]


def test_measures_and_charges_reach_the_order_and_what_is_hidden_need_not_be_given(selling):
    shop = selling(real_products.blind)
    order = shop.order(BLIND).json()
    # 1.8 m² at 54.00, a tube of up to 2,000 mm at 19.50, and the chain at 9.00.
    assert (order["price"], order["selections"]) == (9720 + 1950 + 900, BLIND | {"remote": "none"})
    assert shop.change(order, "confirm").is_success
    assert learned(shop)[0]["width"] == "1200"
    page = shop.client.get(f"/orders/{order['id']}/page").text
    assert all(part in page for part in ("1200 mm", "Fabric, by area", "€97.20"))
    (row,) = csv.DictReader(io.StringIO(exported(shop).decode("utf-8-sig")))
    assert (row["width"], row["order_charges"]) == ("1200", "Fabric, by area: 97.20; Tube: 19.50")
    assert shop.order(BLIND | {"drive": "motor"}).json()["missing"] == ["remote"]
    assert shop.order({"fabric": "linen", "drive": "chain"}).json()["missing"] == ["width", "drop"]
    assert [shop.order(BLIND | more).status_code for more in ({"remote": "wall"}, {"width": 10})] == [
        409,
        422,
    ]


def test_a_text_reaches_the_order_and_the_shop_and_nothing_else(selling):
    shop = selling(real_products.trophy)
    assert shop.order(TROPHY | {"plaque": ""}).json()["missing"] == ["plaque"]
    order = shop.order(TROPHY, customer={"email": "ann@example.org"}).json()
    assert (order["selections"], order["price"]) == (TROPHY, 4500 + 500 + 30 * len(TEXT))
    assert shop.change(order, "confirm").json()["selections"] == TROPHY
    assert learned(shop) == [{"cup": "large", "engraved": "yes"}]
    statement = shop.context.get(Statements).of(shop.context.get(Orders).get(order["id"]))
    assert "Żółw" in emails.to_shop(statement, None).text
    assert "Żółw" not in emails.to_buyer(statement, None, None).text
    assert "Żółw &amp; &#34;Co&#34; &lt;b&gt;" in shop.client.get(f"/orders/{order['id']}/page").text
    assert next(csv.DictReader(io.StringIO(exported(shop).decode())))["plaque"] == f"'{TEXT}"
    (file,) = read_sales(shop.live.product, exported(shop), "orders.csv")
    assert "plaque" in file.unused_columns
    shop.client.delete(f"/admin/orders/{order['id']}/customer", headers=ADMIN)
    assert "Żółw" not in str(dump_rows(shop.context))


def test_spaces_around_a_text_are_neither_charged_nor_kept(selling):
    shop = selling(real_products.trophy)
    plain, padded = (shop.order(TROPHY | {"plaque": text}).json() for text in ("Ann Lee", " Ann Lee   \n"))
    assert (padded["price"], padded["selections"]) == (plain["price"], plain["selections"])
    assert shop.order(TROPHY | {"plaque": "Ann Leeson"}).json()["price"] > plain["price"]


def test_a_cart_link_carries_the_text_or_is_reported_and_refused(selling, tmp_path):
    shop, link = selling(real_products.trophy), "https://shop.example/cart/{items}"
    trophy = with_shop_ids(shop.live.product)

    def handed_over(product, selections=TROPHY):
        shop.context.get(Publishing).publish(shop.name, product, "Changed")
        faults = [finding.message for finding in check_product(product) if finding.kind == "not_in_cart_link"]
        return shop.cart(selections, quantity=2).json(), " ".join(faults)

    cart, faults = handed_over(trophy)
    assert sum(item["price"] * item["quantity"] for item in cart["items"]) == cart["price"]
    assert (cart["items"][-1]["shop_id"], cart["details"], faults) == (None, {"Plaque": TEXT}, "")
    cart, faults = handed_over(replace(trophy, cart_link=link + "?note={note}"))
    assert (cart["missing"], "Engraving" in faults) == (["letters"], True)
    cart, faults = handed_over(replace(trophy, charges=(), cart_link=link))
    assert (cart["missing"], "Plaque" in faults) == (["plaque"], True)
    assert shop.cart({"cup": "small", "engraved": "no"}).json()["cart_url"].endswith("/small:1")
    cart, faults = handed_over(
        replace(trophy, charges=(), cart_link=link + "?properties={properties}&note={note}")
    )
    query = parse_qs(urlsplit(cart["cart_url"]).query)
    assert json.loads(urlsafe_b64decode(query["properties"][0])) == {"Plaque": TEXT}
    assert (query["note"], faults) == ([f"Plaque: {TEXT}"], "")


def test_tick_boxes_and_their_discount(selling):
    shop = selling(real_products.camper)
    order = shop.order(CAMPER, ADMIN).json()
    assert (order["price"], order["selections"]["accessories"]) == (5_500_000, {"solar": 1, "battery": 1})
    assert "-€200.00" in shop.client.get(f"/orders/{order['id']}/page").text
    assert shop.order({"van": "short"}).json()["price"] == 4_800_000, "a default is not ordered unasked"


def test_a_fact_that_is_left_out_takes_its_default_and_never_another_answer(shop):
    product, build = shop.live.product, {name: value for name, value in OFFICE.items() if name != "use"}
    use, *rest = product.attributes
    shop.revise(replace(product, attributes=(replace(use, about_shopper=True), *rest)))
    assert shop.order(build).json()["missing"] == ["use"]
    usual = replace(product, attributes=(replace(use, about_shopper=True, default="office"), *rest))
    shop.revise(usual)
    assert shop.order(build).json()["selections"] == OFFICE
    assert "needs socket A" in shop.order(build | {"board": "b"}).json()["detail"]
    shop.revise(replace(usual, rules=(Rule("r", "use == 'games' or drive == 'hdd'", "Too quick."),)))
    order = shop.order(build).json()
    assert order["selections"] == shop.change(order, "confirm").json()["selections"] == build
    assert learned(shop) == [build]


@pytest.mark.parametrize("fillers", [0, 100], ids=["counts", "slots"])
def test_owned_parts_earn_no_discount_and_are_still_fitted(selling, fillers):
    pack = Charge("pack", "Pack", "-20000", '["big", "small"] in memory')
    shop = selling(rack(fillers), charges=(Charge("fitting", "Fitting", "100 * count(memory)"), pack))
    build = {"board": "b", "memory": {"big": 1, "small": 1}}
    prices = [shop.order(build, owned=owned).json()["price"] for owned in (["board"], {"memory": ["small"]})]
    assert prices == [90_000 + 3_050 + 200 - 20_000, 120_000 + 90_000 + 200]


def test_an_option_that_is_no_part_cannot_be_owned(selling):
    refused = selling(real_products.camper).order(CAMPER, owned=["accessories"])
    assert (refused.status_code, "only parts" in refused.json()["detail"]) == (422, True)


def test_an_order_need_not_name_mandatory_features(selling):
    def model(path):
        lines = ["features", " Machine {price 400}", "  mandatory", "   Warranty {price 20}", "  optional"]
        lines += ["   Milk", "    mandatory", "     Jug {price 5}"]
        path.with_suffix(".uvl").write_text("\n".join(lines))
        return path.with_suffix(".uvl")

    shop = selling(model)
    assert [shop.order({"machine": {"Milk": n}}).json()["price"] for n in (0, 1)] == [42_000, 42_500]
