import csv
import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from math import floor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.server import ADMIN
from harness.small_shop import GAMES, OFFICE, stock_of
from pickwell.base import limits
from pickwell.base.context import open_context
from pickwell.base.errors import ConflictError
from pickwell.catalog.formats import read_product
from pickwell.catalog.formats.prices import read_price_list
from pickwell.catalog.model import Attribute, Product, Rule, Value
from pickwell.catalog.pricing import price_build
from pickwell.catalog.rulebook import Rulebook
from pickwell.catalog.stock import with_edits
from pickwell.shop.orders.model import new_order
from pickwell.shop.orders.service import Orders, Purchase
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from tests.shop.orders.shop import Shop

CUSTOMER = {"name": "Test Buyer", "email": "buyer@example.org"}


@pytest.fixture
def shop(client, tmp_path):
    return Shop(client, tmp_path)


def test_orders_are_found_by_what_the_customer_wrote_until_it_is_erased(shop):
    def found(query):
        reply = shop.client.get("/admin/orders", params={"product": shop.name, "q": query}, headers=ADMIN)
        return reply.json()["total"]

    order = shop.order(customer={"name": "Émile Ørsted"}).json()
    assert [found(query) for query in ("émile øR", "EMILE", order["reference"].upper())] == [1, 1, 1]
    assert [found(query) for query in ("name", "%")] == [0, 0]
    shop.client.delete(f"/admin/orders/{order['id']}/customer", headers=ADMIN)
    assert found("emile") == 0


@pytest.mark.parametrize("few", [2, 100])
def test_a_search_is_paged_and_counted_alike_whether_it_finds_few_or_many(shop, monkeypatch, few):
    monkeypatch.setattr("pickwell.shop.orders.storage.FEW_MATCHES", few)
    placed = [("12345678", None), ("12345678", ADMIN), ("555", None), ("12345678", None), ("12345678", None)]
    ids = [shop.order(customer={"phone": phone}, headers=headers).json()["id"] for phone, headers in placed]
    query = {"product": shop.name, "q": "12345678", "status": "pending", "offset": 1}
    page = shop.client.get("/admin/orders", params=query, headers=ADMIN).json()
    assert (page["total"], page["counts"]) == (3, {"pending": 3, "confirmed": 1, "cancelled": 0})
    assert [order["id"] for order in page["orders"]] == [ids[3], ids[0]]


def test_the_stock_of_a_listed_value_is_counted_down_too(shop):
    use, *rest = shop.live.product.attributes
    use = replace(use, values=(replace(use.values[0], stock=1), *use.values[1:]))
    shop.context.get(Publishing).revise(shop.live, replace(shop.live.product, attributes=(use, *rest)), "One")
    assert [shop.order(headers=ADMIN).status_code for _ in range(2)] == [201, 409]


def test_an_order_has_the_servers_prices_and_keeps_them(shop, tmp_path):
    reply = shop.order()
    order = reply.json()
    assert (reply.status_code, order["status"], order["selections"]) == (201, "pending", OFFICE)
    # 99.99 + 60.50 + 40 = 200.49, and 200.49 / 1.21 = 165.694.
    assert (order["price"], order["price_excl_vat"], order["vat"]) == (20049, 16569, 3480)
    assert len(bytes.fromhex(order["id"])) == 16

    (tmp_path / "prices.csv").write_text("sku,price\nslow,199.99\n")
    dearer = read_price_list(tmp_path / "prices.csv", shop.live.product).product
    shop.context.get(Publishing).publish(shop.name, replace(dearer, vat_percent=Decimal(25)), "Dearer")
    assert shop.client.get(reply.headers["location"]).json() == order
    stale = shop.order(expected_price=20049)
    assert (stale.status_code, stale.json()["price"]) == (409, 30049)
    unpriced = shop.order(OFFICE | {"cpu": "rare"}).json()
    assert (unpriced["price"], unpriced["vat"]) == (None, None)


@given(
    st.lists(st.integers(0, limits.PRICE_MINOR_UNITS), min_size=1, max_size=30), st.decimals(0, 100, places=2)
)
def test_vat_equals_exact_fractions_rounded_half_up(prices, percent):
    attributes = tuple(Attribute("a", "A", "", (Value("v", "V", price),)) for price in prices)
    product = Product("P", attributes, vat_percent=percent)
    order = new_order("p", 1, product, price_build(product, [0] * len(prices), Rulebook(product)), None)
    net = floor(sum(prices) / (1 + Fraction(percent) / 100) + Fraction(1, 2))
    assert (order.price_excl_vat, order.vat) == (net, sum(prices) - net)


def test_what_cannot_be_ordered_is_refused_with_its_cause(shop):
    refusals = [
        (shop.order(OFFICE | {"board": "b"}), 409, "needs socket A"),
        (shop.order(OFFICE | {"cpu": "gone"}, ADMIN), 409, "out of stock"),
        (shop.order({"cpu": "slow", "board": "007"}), 422, "use, drive, second_drive"),
        (shop.order(OFFICE | {"cpu": "sloow"}), 422, "'slow'"),
        (shop.order(customer={"email": "nobody"}), 422, "email must be an address"),
        (shop.order(customer={"name": " \u200b\t"}), 422, "more than spaces"),
        (shop.order(quantity=0), 422, "quantity"),
        (shop.order(expectedPrice=1), 422, "'expected_price'"),
        (shop.cart(OFFICE, amount=4), 422, "amount"),
        (shop.cart(OFFICE, expected_price=20000), 409, "now €200.49"),
        (shop.order(product="nothing"), 404, "nothing"),
        (shop.order(headers={"Authorization": "Bearer wrong"}), 401, "wrong"),
    ]
    for reply, status, cause in refusals:
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text
    assert shop.client.get(f"/admin/orders?product={shop.name}", headers=ADMIN).json()["total"] == 0


def test_only_a_confirmed_order_takes_stock_and_teaches(shop):
    def state():
        return stock_of(shop.live, "fast"), shop.taught

    first, second = shop.order(GAMES).json(), shop.order(GAMES).json()
    assert state() == (2, 0)
    assert [shop.change(first, "confirm").json()["status"] for _ in range(2)] == ["confirmed"] * 2
    assert state() == (1, 1)
    assert shop.order(GAMES, ADMIN).json()["status"] == "confirmed"
    assert shop.change(second, "confirm").status_code == shop.order(GAMES).status_code == 409
    assert shop.client.get(f"/orders/{second['id']}").json()["status"] == "pending"
    assert shop.change(second, "cancel").json()["status"] == "cancelled"
    assert state() == (0, 2)
    assert [shop.change(first, "cancel").status_code for _ in range(2)] == [200, 200]
    assert state() == (1, 1)
    assert shop.change(first, "confirm").status_code == 409


def test_a_quantity_multiplies_price_stock_and_cart_but_teaches_once(shop):
    order = shop.order(quantity=3, expected_price=60147).json()
    # 601.47 / 1.21 = 497.083, where three times the rounded net of one would be 497.07.
    assert [order[name] for name in ("unit_price", "price", "price_excl_vat")] == [20049, 60147, 49708]
    assert shop.change(order, "confirm").json()["today"]["price"] == 60147
    assert (stock_of(shop.live, "slow"), shop.taught) == (99_997, 1)
    shop.change(order, "cancel")
    assert stock_of(shop.live, "slow") == 100_000
    cart = shop.cart(OFFICE | {"second_drive": "ssd"}, quantity=3).json()
    assert (cart["cart_url"], cart["price"]) == ("https://shop.example/cart/11:3,21:3,31:6", 72147)
    for refused in (shop.order(GAMES, quantity=3), shop.cart(GAMES, quantity=3)):
        assert (refused.status_code, "3 of Fäst CPU" in refused.json()["detail"]) == (409, True)
    two = shop.order(GAMES, quantity=2).json()
    shop.order(GAMES, ADMIN)
    assert shop.change(two, "confirm").status_code == 409
    key = {"Idempotency-Key": shop.name}
    assert [shop.order(OFFICE, key, quantity=n).status_code for n in (2, 2, 1)] == [201, 201, 422]


def test_an_order_counts_the_recommended_parts_that_were_taken(shop):
    advice = {"use": ["office"], "cpu": ["fast"], "board": ["b", "007"], "nothing": ["x"]}
    order = shop.context.get(Orders).get(shop.order(recommended=advice).json()["id"])
    assert (order.recommended_parts, order.taken_parts) == (2, 1)

    use, *parts = shop.live.product.attributes
    paid = replace(use, values=tuple(replace(value, price=500) for value in use.values))
    shop.revise(replace(shop.live.product, attributes=(paid, *parts)))
    order = shop.context.get(Orders).get(shop.order(recommended=advice).json()["id"])
    assert (order.recommended_parts, order.taken_parts) == (3, 2)


def test_confirming_checks_the_order_against_todays_product(shop):
    product, order = shop.live.product, shop.order(GAMES).json()
    use, cpu, *rest = product.attributes
    slower = replace(cpu, values=tuple(value for value in cpu.values if value.id != "fast"))
    corrected = with_edits(product, {("cpu", "fast"): {"properties": {"socket": "A"}}})
    case = Attribute("case", "Case", "All", (Value("tower", "Tower", 50),), "case")
    noise = Attribute("noise", "Noise", "All", (Value("low", "Low", 0), Value("any", "Any", 0)))
    asking = replace(product, attributes=(*product.attributes, noise))
    for changed, cause in [
        (replace(product, attributes=(use, slower, *rest)), "Processor (Fäst CPU) is no longer on offer"),
        (replace(product, attributes=product.attributes[:-1]), "Second drive (Hard disk) is no longer"),
        (corrected, "needs socket A"),
        (replace(product, attributes=(*product.attributes, case)), "It lacks Case"),
        (replace(asking, rules=(Rule("loud", "cpu != 'fast'", "Too loud."),)), "Too loud."),
    ]:
        shop.revise(changed)
        refused = shop.change(order, "confirm")
        assert (refused.status_code, cause in refused.json()["detail"]) == (409, True), refused.text
        assert shop.listed(order)["today"]["refusal"] == refused.json()["detail"]
    assert shop.taught == 0

    shop.revise(with_edits(asking, {("cpu", "fast"): {"price": 30000}}))
    today = {"price": 49000, "currency": "EUR", "refusal": None}
    assert shop.listed(order)["today"] == today
    confirmed = shop.change(order, "confirm").json()
    assert (confirmed["status"], confirmed["price"], confirmed["today"]) == ("confirmed", 44000, today)
    assert stock_of(shop.live, "fast") == 1


def test_a_replica_that_is_behind_confirms_against_the_newest_version(shop):
    order = shop.order(GAMES).json()
    with open_context(settings=shop.context.settings) as behind:
        product = behind.get(Products).get(shop.name).product
        shop.revise(with_edits(product, {("cpu", "fast"): {"properties": {"socket": "A"}}}))
        with pytest.raises(ConflictError, match="needs socket A"):
            behind.get(Orders).confirm(order["id"])


def test_each_visitor_has_keys_of_their_own(shop):
    key, other = {"Idempotency-Key": shop.name}, {"name": "Other", "email": "other@example.org"}
    ids = [shop.order(OFFICE, key, customer=who).json()["id"] for who in (CUSTOMER, other, CUSTOMER)]
    assert ids[0] == ids[2] != ids[1]
    assert shop.order(GAMES, key, customer=CUSTOMER).status_code == 422
    nameless = [Purchase(shop.name, OFFICE, idempotency_key=shop.name, source=at) for at in (1, 2, 1)]
    ids = [shop.context.get(Orders).place(purchase).id for purchase in nameless]
    assert ids[0] == ids[2] != ids[1]


def test_simultaneous_requests_sell_no_unit_twice(shop):
    pending = shop.order(OFFICE).json()
    with ThreadPoolExecutor(6) as threads:
        statuses = sorted(threads.map(lambda _: shop.order(GAMES, ADMIN).status_code, range(6)))
        list(threads.map(lambda _: shop.change(pending, "confirm"), range(6)))
    assert statuses == [201, 201, 409, 409, 409, 409]
    assert (stock_of(shop.live, "fast"), stock_of(shop.live, "slow"), shop.taught) == (0, 99_999, 3)


def test_a_retry_gives_the_same_order_even_when_the_first_try_took_the_last_unit(shop):
    shop.order(GAMES, ADMIN)
    key = {"Idempotency-Key": shop.name}
    with ThreadPoolExecutor(6) as threads:
        replies = list(threads.map(lambda _: shop.order(GAMES, ADMIN | key), range(12)))
    assert {(reply.status_code, reply.json()["id"]) for reply in replies} == {(201, replies[0].json()["id"])}
    assert shop.taught == 2
    assert shop.order(OFFICE, ADMIN | key).status_code == 422
    assert shop.order(OFFICE, key).json()["status"] == "pending", "a visitor's keys are not the admin's"


def test_personal_details_need_a_token_and_can_be_erased(shop):
    order = shop.order(customer=CUSTOMER).json()
    address = f"/orders/{order['id']}"
    assert "uyer" not in shop.client.get(address).text
    assert CUSTOMER.items() <= shop.client.get(address, headers=ADMIN).json()["customer"].items()
    found = shop.client.get(f"/admin/orders?product={shop.name}&q=BUYER@", headers=ADMIN).json()
    assert found["counts"] == {"pending": 1, "confirmed": 0, "cancelled": 0}
    shop.client.delete(f"/admin{address}/customer", headers=ADMIN)
    assert shop.client.get(address, headers=ADMIN).json() == order | {"customer": None}
    assert shop.client.get(f"/orders/{order['reference']}").status_code == 404


def test_visitors_are_rate_limited_and_clients_are_not(shop):
    statuses = [shop.order().status_code for _ in range(limits.ANONYMOUS_ORDERS_PER_MINUTE + 1)]
    assert (set(statuses[:-1]), statuses[-1]) == ({201}, 429)
    assert shop.order(headers=ADMIN).status_code == 201


def test_the_cart_link_lists_shop_ids_with_quantities(shop):
    cart = shop.cart(OFFICE | {"second_drive": "ssd"}).json()
    assert (cart["cart_url"], cart["price"]) == ("https://shop.example/cart/11:1,21:1,31:2", 24049)
    assert shop.cart(GAMES).json()["cart_url"].endswith("/12:1,22:1,31:1,3%202%2F%3F:1")
    refused = shop.cart(OFFICE | {"cpu": "rare"})
    assert (refused.status_code, refused.json()["missing"]) == (409, ["rare"])
    assert shop.cart(OFFICE | {"board": "b"}).status_code == 409


def test_the_cart_adds_up_to_the_price_or_is_refused(shop):
    gift = read_product(Path(__file__).parents[2] / "cases/products/gift")
    shop.context.get(Publishing).publish(shop.name, gift, "Gift")
    board = {"board": "B1", "font": "serif"}
    refused = shop.cart(board | {"engraving": "front"})
    assert (refused.status_code, refused.json()["missing"]) == (409, ["front"])
    assert "Engraving (Front)" in refused.json()["detail"]
    for engraving, price in (("none", 3900), ("both", 5900)):
        cart = shop.cart(board | {"engraving": engraving}).json()
        assert sum(item["price"] * item["quantity"] for item in cart["items"]) == cart["price"] == price
    shop.revise(with_edits(gift, {("board", "B1"): {"shop_id": "222"}}))
    assert "one id for both" in shop.cart(board | {"engraving": "both"}).json()["detail"]


def test_the_example_in_the_schema_can_be_ordered(client):
    (example,) = client.get("/openapi.json").json()["components"]["schemas"]["OrderRequest"]["examples"]
    assert client.post("/orders", json=example, headers=ADMIN).status_code == 201


def test_the_export_has_prices_values_and_whole_customer_details(shop):
    shop.order(customer={"name": "=1+1", "phone": "+46 8", "note": "@SUM(A1)\nsecond line"})
    text = shop.client.get(f"/admin/orders/export?product={shop.name}", headers=ADMIN).text
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["price"], row["vat"], row["board"]) == ("200.49", "34.80", "007")
    texts = [row[f"customer_{name}"] for name in ("name", "phone", "note")]
    assert texts == ["'=1+1", "'+46 8", "'@SUM(A1)\nsecond line"]
