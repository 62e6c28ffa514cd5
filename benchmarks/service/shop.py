"""Catalogue, orders and admin. Scale 1 is 40,000 parts, as OpenDB has, and an order book of 100,000."""

import csv
from dataclasses import replace
from datetime import timedelta
from itertools import islice

import httpx
from sqlalchemy import insert, select

from harness.databases import settings_for
from harness.large_inputs import skus_of, write_enlarged_pc, write_price_list
from harness.server import ADMIN_TOKEN
from harness.workloads import with_single_units
from pickwell.base.context import open_context
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.catalog.pricing import price_build
from pickwell.shop.orders import storage as stored
from pickwell.shop.orders.model import Customer, new_order
from pickwell.shop.products.service import Products

DEMO = resource_folder("seed") / "pc"
PARTS, ORDERS = 40_000, 100_000
DEMO_ORDERS, DISTINCT_ORDERS = 100, 1_000
STATUSES = ("confirmed",) * 8 + ("pending", "cancelled")


def measure(meter):
    folder, seed = DEMO, int(meter.rng.integers(2**32))
    if meter.scale:
        folder = meter.scratch / "pc"
        skus = write_enlarged_pc(folder, round(PARTS * meter.scale), seed)
    else:
        skus = skus_of(read_product(folder))
    prices = [meter.scratch / f"week-{week}.csv" for week in (1, 2)]
    for week, path in enumerate(prices):
        write_price_list(path, skus, seed + week)
    fill_order_book(meter, round(ORDERS * meter.scale) or DEMO_ORDERS)
    catalogue_commands(meter, folder, prices[0])
    order_commands(meter)
    with meter.serve("shop") as visit:
        catalogue_routes(visit, prices[1])
        order_routes(visit)
        access_routes(visit)
        visit.pages(
            ("/admin/login", "/admin/login", "#login"),
            ("/admin#products", "/admin#products", ".product"),
            ("/admin#products/{product}", "/admin#products/shop", ".listing"),
            ("/admin#orders", "/admin#orders", ".listing"),
            ("/admin#genesis", "/admin#genesis/shop", ".bars"),
            ("/admin#keys", "/admin#keys", ".listing"),
            admin=True,
        )


def fill_order_book(meter, count):
    """Orders for the demo PC, written straight to the table: placing a million would take hours."""
    meter.command("versions", "pc", case="on a new database")
    with open_context(settings=settings_for(meter.data_dir)) as context:
        product, rng = with_single_units(context.get(Products).get("pc").product), meter.rng
        with context.database.write() as connection:
            for number in range(min(count, DISTINCT_ORDERS)):
                build = rng.integers([len(attribute.values) for attribute in product.attributes])
                customer = Customer(
                    f"Buyer {number}", f"buyer{number}@example.org", address=f"Street {number}"
                )
                order = new_order("pc", 1, product, price_build(product, build.tolist()), customer)
                stored.add_order(connection, replace(order, status=STATUSES[number % len(STATUSES)]), None)
            rows = [row._asdict() for row in connection.execute(select(stored.orders))]
        began = order.placed_at - timedelta(minutes=count)
        with context.database.write() as connection:
            for start in range(len(rows), count, len(rows)):
                some = [
                    row | {"id": rng.bytes(16).hex(), "placed_at": began + timedelta(minutes=number)}
                    for number, row in zip(range(start, count), rows, strict=False)
                ]
                connection.execute(insert(stored.orders), some)


def catalogue_commands(meter, folder, prices):
    workbook = meter.scratch / "shop.xlsx"
    meter.command("import product", "shop", folder, case="folder")
    meter.command("import prices", "shop", prices, "--apply", case="every part")
    meter.command("export product", "shop", workbook, case="workbook")
    meter.command("import product", "shop", workbook, "--preview", case="workbook, preview")
    meter.command("rollback", "shop", 1)
    meter.command("versions", "shop")
    # The check exits with 1 when it finds a part that fits no build.
    meter.command("check", "shop", exit_codes=(0, 1))


def order_commands(meter):
    exported, lines, backup = (meter.scratch / name for name in ("orders.csv", "lines.csv", "shop.backup"))
    meter.command("export orders", "pc", exported)
    parts, count = ("cpu", "motherboard", "memory", "drive", "case"), round(ORDERS * meter.scale / 10)
    with exported.open(encoding="utf-8-sig") as file:
        orders = enumerate(islice(csv.DictReader(file), count or DEMO_ORDERS))
        lines.write_text(
            "Order,SKU\n" + "".join(f"{at},{order[part]}\n" for at, order in orders for part in parts)
        )
    exported.unlink()
    meter.command("import orders", "pc", lines, "--preview", case="order lines, preview")
    meter.command("backup", backup, case="order book")
    served, meter.data_dir = meter.data_dir, meter.scratch / "restored"
    meter.command("restore", backup, case="order book")
    meter.data_dir = served


def catalogue_routes(visit, prices):
    shop = {"product": "shop"}

    def upload(content, product="shop"):
        return {"params": {"kind": "prices", "product": product}, "content": content}

    def uploaded(*arguments):
        return {"id": visit.send("POST /admin/uploads", **upload(*arguments)).json()["result"]["upload"]}

    visit.route("GET /admin/products")
    visit.route("GET /admin/products/{product}", lambda _: shop)
    visit.route("GET /admin/products/{product}/parts", lambda _: shop | {"params": {"q": "ryzen 7"}})
    visit.route("GET /admin/overview", lambda _: {"params": {"days": 365}})
    visit.route("GET /admin/products/{product}/workbook", case="demo PC")
    job = visit.route(
        "POST /admin/uploads", lambda _: upload(prices.read_bytes()), case="price list", repeats=1
    ).json()
    visit.route("GET /admin/jobs/{id}", lambda _: {"id": job["id"]})
    visit.route(
        "POST /admin/uploads/{id}/apply",
        lambda _: {"id": job["result"]["upload"]},
        case="price list",
        repeats=1,
    )
    visit.route(
        "DELETE /admin/uploads/{id}", lambda _: uploaded(b"sku,price\nryzen-5-5500,1\n", "pc"), repeats=1
    )
    visit.route("GET /admin/genesis/products/{product}", lambda _: shop)
    visit.route("POST /admin/genesis/jobs", lambda _: {"json": {"target": "shop"}}, repeats=1)
    shop_ids = "SKU,Shop id\n" + "".join(
        f"{sku},{at}\n" for at, sku in enumerate(skus_of(read_product(DEMO)))
    )
    visit.send("POST /admin/uploads/{id}/apply", **uploaded(shop_ids.encode(), "pc"))
    # These run the code of commands that were timed at full size.
    for name in (
        "POST /admin/products/{product}/check",
        "PATCH /admin/products/{product}",
        "PUT /admin/genesis/products/{product}/nodes/{node}",
    ):
        visit.route(name, case="demo PC", repeats=1)
    visit.route("POST /cart", lambda _: {"json": cheapest(visit, "pc")}, case="demo PC")
    visit.route("POST /admin/products/{product}/rollback", case="demo PC", repeats=1)


def cheapest(visit, product):
    reply = visit.client.post("/configurator/complete", json={"product": product, "goal": "cheapest"})
    build = reply.raise_for_status().json()
    return {"product": product, "selections": build["selections"] | build["assumed"]}


def order_routes(visit):
    build = cheapest(visit, "shop")
    order = visit.route("POST /orders", lambda _: {"json": build}, case="confirmed, taking stock").json()
    visit.route("GET /orders/{id}", lambda _: {"id": order["id"]})

    def pending(_):
        reply = httpx.post(f"{visit.server.url}/orders", json=build).raise_for_status()
        return {"id": reply.json()["id"]}

    def confirmed(_):
        return {"id": visit.send("POST /orders", json=build).json()["id"]}

    for prefix in ("", "/admin"):
        visit.route(f"POST {prefix}/orders/{{id}}/confirm", pending, repeats=8)
        visit.route(f"POST {prefix}/orders/{{id}}/cancel", confirmed, repeats=8)
    visit.route("DELETE /admin/orders/{id}/customer", lambda _: {"id": order["id"]})
    for case, query in {
        "newest": {},
        "pending, of one product": {"status": "pending", "product": "pc"},
        "by reference": {"q": order["reference"]},
        "by customer": {"q": "buyer77@"},
    }.items():
        visit.route("GET /admin/orders", lambda _, query=query: {"params": query}, case=case)
    visit.route(
        "GET /admin/orders/export", lambda _: {"params": {"status": "pending"}}, case="a tenth of the book"
    )
    visit.route("GET /metrics", case="order book")


def access_routes(visit):
    visit.route("POST /admin/keys")
    visit.route("GET /admin/keys")
    visit.route("DELETE /admin/keys/{id}", lambda _: {"id": visit.send("POST /admin/keys").json()["id"]})
    visit.route("POST /admin/session", lambda _: {"json": {"token": ADMIN_TOKEN}})
    visit.route("DELETE /admin/session")
