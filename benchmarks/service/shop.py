"""Catalogue, orders and admin. Scale 1 is 40,000 parts, as OpenDB has, and an order book of 100,000."""

import csv
from dataclasses import replace
from datetime import timedelta
from itertools import islice

import httpx
from sqlalchemy import insert, literal, select, true

from harness.databases import settings_for
from harness.large_inputs import skus_of, write_enlarged_pc, write_price_list
from harness.mailbox import Mailbox
from harness.receiver import Receiver
from harness.server import ADMIN_TOKEN, eventually
from harness.workloads import with_single_units
from pickwell.base.context import open_context
from pickwell.base.resources import resource_folder
from pickwell.catalog.formats import read_product
from pickwell.catalog.pricing import price_build
from pickwell.catalog.rulebook import Rulebook
from pickwell.shop.orders import storage as stored
from pickwell.shop.orders.messages import order_messages
from pickwell.shop.orders.model import Customer, new_order
from pickwell.shop.orders.rating_storage import order_ratings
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
    with (
        Mailbox() as mailbox,
        Receiver() as receiver,
        meter.serve("shop", order_email="shop@example.org", **mailbox.settings, **receiver.settings) as visit,
    ):
        catalogue_routes(visit, prices[1])
        editing_routes(visit, skus)
        belief_routes(visit)
        order_routes(visit)
        order = after_order_routes(visit, receiver)
        access_routes(visit)
        visit.pages(
            ("/admin/login", "/admin/login", "#login"),
            ("/admin#products", "/admin#products", ".product"),
            ("/admin#overview", "/admin#overview", "[data-key=days]"),
            ("/admin#products/{product}", "/admin#products/shop", ".listing"),
            ("/admin#products/{product}/parts", "/admin#products/shop/parts", "#view tbody input"),
            ("/admin#products/{product}/rules", "/admin#products/shop/rules", "#view .listing"),
            ("/admin#products/{product}/settings", "/admin#products/shop/settings", "#view .columns"),
            ("/admin/products/{product}/page", "/admin/products/shop/page", "#page[data-pending=false]"),
            ("/admin#orders", "/admin#orders", ".listing"),
            ("/admin#orders/messages", "/admin#orders/messages", ".entries"),
            ("/admin#orders/ratings", "/admin#orders/ratings", ".entries"),
            ("/orders/{id}/page", f"/orders/{order}/page", "h1"),
            ("/admin#genesis", "/admin#genesis/shop", ".bars"),
            ("/admin#keys", "/admin#keys", ".listing"),
            admin=True,
        )
        visit.route("DELETE /admin/products/{product}", lambda _: {"product": "shop"}, repeats=1)


def fill_order_book(meter, count):
    """Orders for the demo PC, written straight to the table: placing a million would take hours."""
    meter.command("versions", "pc", case="on a new database")
    with open_context(settings=settings_for(meter.data_dir)) as context:
        product, rng = with_single_units(context.get(Products).get("pc").product), meter.rng
        rulebook = Rulebook(product)
        with context.database.write() as connection:
            for number in range(min(count, DISTINCT_ORDERS)):
                build = rng.integers([len(attribute.values) for attribute in product.attributes])
                customer = Customer(
                    f"Buyer {number}", f"buyer{number}@example.org", address=f"Street {number}"
                )
                order = new_order("pc", 1, product, price_build(product, build.tolist(), rulebook), customer)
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
            add_messages_and_ratings(connection)


def add_messages_and_ratings(connection):
    """Each order gets a message that was sent, and one in eight a rating with a comment."""
    order = stored.orders.c

    def fill(table, condition, **columns):
        values = (each if hasattr(each, "table") else literal(each) for each in columns.values())
        connection.execute(insert(table).from_select(list(columns), select(*values).where(condition)))

    sent = {"event": "order.placed", "channel": "webhook", "state": "sent", "attempts": 1}
    times = dict.fromkeys(("created_at", "queued_at", "due_at"), order.placed_at)
    fill(order_messages, true(), order_id=order.id, order_status=order.status, **sent, **times)
    said = {"product": "pc", "rating": 4, "comment": "Quiet and quick.", "comment_state": "approved"}
    fill(order_ratings, order.id < "2", order_id=order.id, rated_at=order.placed_at, **said)


def catalogue_commands(meter, folder, prices):
    workbook, beliefs = meter.scratch / "shop.xlsx", meter.scratch / "beliefs.xml"
    meter.command("import product", "shop", folder, case="folder")
    meter.command("import prices", "shop", prices, "--apply", case="every part")
    meter.command("export product", "shop", workbook, case="workbook")
    meter.command("import product", "shop", workbook, "--preview", case="workbook, preview")
    meter.command("export beliefs", "shop", beliefs)
    meter.command("import beliefs", "shop", beliefs, "--preview", case="preview")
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


def editing_routes(visit, skus):
    shop = {"product": "shop"}

    def edit(**changes):
        return lambda _: shop | {"json": [{"category": "cpu", "sku": "ryzen-5-7600", **changes}]}

    def upload(kind, content, **more):
        request = {"params": {"kind": kind, **shop, **more}, "content": content.encode()}
        job = visit.route("POST /admin/uploads", lambda _: request, case=kind, repeats=1).json()
        visit.route(
            "POST /admin/uploads/{id}/apply", lambda _: {"id": job["result"]["upload"]}, case=kind, repeats=1
        )

    visit.route("PATCH /admin/products/{product}/inventory", edit(stock=700))
    visit.route("PATCH /admin/products/{product}/parts", edit(price=12_345), repeats=1)
    visit.route("PUT /admin/products/{product}/visibility", lambda _: shop)
    text = visit.route("GET /admin/products/{product}/definition", lambda _: shop).json()["text"]
    rule = """\n[rules.timed]\nrequire = 'cpu != "ryzen-5-5500"'\nmessage = "No longer built."\n"""
    upload("definition", text + rule)
    desks = "".join(f"desk-{at},Desk {at},{90 + at % 400}\n" for at in range(len(skus) // 20))
    upload("category", f"sku,name,price\n{desks}", label="Desk", filename="desk.csv")


def belief_routes(visit):
    shop, build = {"product": "shop"}, cheapest(visit, "shop")
    visit.send("POST /orders", json=build)
    visit.route("GET /admin/genesis/products/{product}/xmlbif", lambda _: shop, repeats=1)
    visit.route("POST /admin/genesis/products/{product}/learn", lambda _: shop, repeats=1)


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


def after_order_routes(visit, receiver):
    """Gives the id of an order."""
    build = cheapest(visit, "shop") | {"customer": {"name": "Buyer", "email": "buyer@example.org"}}

    def new_order_id(_):
        return {"id": visit.send("POST /orders", json=build).json()["id"]}

    def delivered(_):
        order = new_order_id(_)
        return eventually(lambda: receiver.events_of(order)) and order

    order = visit.time("An order reaches the webhook", delivered, repeats=3)
    visit.route("GET /orders/{id}/quote.pdf", lambda _: order, case="the first", repeats=1)
    for prefix in ("", "/admin"):
        visit.route(f"GET {prefix}/orders/{{id}}/quote.pdf", lambda _: order, repeats=5)
    visit.route("PUT /orders/{id}/rating", new_order_id, repeats=6)
    visit.send("PUT /orders/{id}/rating", **order)
    visit.route("PUT /admin/orders/{id}/comment", lambda _: order)
    for method in ("GET", "POST"):
        visit.route(f"{method} /products/{{product}}/ratings", lambda _: {"product": "shop"})
    for name in ("GET /admin/ratings", "GET /admin/messages", "POST /admin/messages/retry"):
        visit.route(name)
    return order["id"]


def access_routes(visit):
    visit.route("POST /admin/keys")
    visit.route("GET /admin/keys")
    visit.route("DELETE /admin/keys/{id}", lambda _: {"id": visit.send("POST /admin/keys").json()["id"]})
    visit.route("POST /admin/session", lambda _: {"json": {"token": ADMIN_TOKEN}})
    visit.route("DELETE /admin/session")
