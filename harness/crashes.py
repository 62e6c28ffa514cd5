"""`kill -9` during orders, imports and reseeds. Each trial asserts what must hold afterwards."""

import itertools
import os
import secrets
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
from sqlalchemy import Engine, event, select

from harness.forks import Fork, ForkedServer
from harness.server import ADMIN, environment, eventually
from harness.small_shop import OFFICE, stock_of, stored_counts, write_small_shop
from pickwell.base.context import open_context
from pickwell.shop.orders.past_sales import PastSales
from pickwell.shop.orders.service import Orders, Purchase
from pickwell.shop.products.service import Products
from pickwell.shop.recommendations.storage import recommender_parts

SHOPPERS = 4


def _url(settings):
    return settings.database_url and settings.database_url.get_secret_value()


def _doom(writes, delay):
    written = itertools.count(1)

    def die():
        time.sleep(delay)
        os.kill(os.getpid(), signal.SIGKILL)

    def count(_connection, _cursor, statement, *_):
        if statement.startswith(("INSERT", "UPDATE", "DELETE")) and next(written) == writes:
            threading.Thread(target=die).start() if delay else die()

    event.listen(Engine, "after_cursor_execute", count)


def run_killed(settings, arguments, writes, delay):
    """Run a command, and SIGKILL it `delay` seconds after its writing statement number `writes`."""
    variables = environment(settings.data_dir, database_url=_url(settings))
    code = Fork(arguments, variables, [os.devnull], partial(_doom, writes, delay)).wait()
    assert code == -signal.SIGKILL, f"the command ended by itself, with {code}"


def _state(settings):
    with open_context(settings=settings) as context, context.database.read() as connection:
        columns = recommender_parts.c
        artificial = select(columns.revision).where(
            columns.product == "small", columns.part.startswith("artificial")
        )
        (revision,) = set(connection.scalars(artificial))  # The profiles and their settings come as one.
        return context.get(Products).get("small"), stored_counts(context), revision


def kill_product_import(settings, folder, writes, delay=0):
    """Whether the import took effect. It is four statements."""
    part = secrets.token_hex(4)
    with (write_small_shop(folder) / "parts" / "board.csv").open("a") as boards:
        boards.write(f"{part},New board,70,23,A\n")
    live, counts, revision = _state(settings)
    run_killed(settings, ["import", "product", "small", folder], writes, delay)
    now, counts_now, revision_now = _state(settings)
    applied = now.version != live.version
    assert (part in now.index.value_ids[2], revision_now != revision) == (applied, applied)
    assert counts_now == counts
    return applied


def kill_sales_import(settings, folder, writes, delay=0):
    """Whether the import took effect. It is four statements."""
    files = [folder / f"sales-{number}.csv" for number in range(2)]
    for file in files:
        file.write_text(
            "order,cpu,board\n" + "".join(f"{secrets.token_hex(8)},slow,007\n" for _ in range(100))
        )
    before = _state(settings)[1].real
    run_killed(settings, ["import", "orders", "small", *files], writes, delay)
    with open_context(settings=settings) as context:
        added = stored_counts(context).real - before
        still_new = context.get(PastSales).import_files("small", files, apply=False).new
    assert (added, still_new) in ((0, 200), (200, 0))
    return added > 0


def kill_reseed(settings, _folder, writes, delay=0):
    """Whether the reseed took effect. It is three statements."""
    _, counts, revision = _state(settings)
    run_killed(settings, ["reseed", "small", "--profiles", counts.artificial + 1], writes, delay)
    _, now, revision_now = _state(settings)
    applied = revision_now != revision
    assert (now.real, now.artificial) == (counts.real, counts.artificial + applied)
    return applied


def _ledger(context):
    """Three counts that every confirmed order raises together."""
    stock = stock_of(context.get(Products).get("small"), "slow")
    return context.get(Orders).counts()["confirmed"], stored_counts(context).real, -stock


def kill_during_orders(settings, orders, delay=0):
    """Kill a server that has answered this many orders and is busy with more. Returns the count."""
    answered, unanswered = {}, []

    def shop(url):
        with httpx.Client(base_url=url, timeout=120) as client:
            while True:
                key = secrets.token_hex(8)
                try:
                    body = {"product": "small", "selections": OFFICE}
                    reply = client.post("/orders", json=body, headers=ADMIN | {"Idempotency-Key": key})
                except httpx.TransportError:
                    return unanswered.append(key)
                answered[key] = reply.raise_for_status().json()["id"]

    with open_context(settings=settings) as context:
        before = _ledger(context)
    with (
        ThreadPoolExecutor(SHOPPERS) as threads,
        ForkedServer(settings.data_dir, database_url=_url(settings)) as server,
    ):
        shoppers = [threads.submit(shop, server.url) for _ in range(SHOPPERS)]
        eventually(lambda: len(answered) >= orders, 120)
        time.sleep(delay)
        server.process.kill()
    for shopper in shoppers:
        shopper.result()

    with open_context(settings=settings) as context:
        service = context.get(Orders)
        assert all(service.get(order_id).status == "confirmed" for order_id in answered.values())
        for key in unanswered:
            service.place(Purchase("small", OFFICE, client="admin", idempotency_key=key))
    with open_context(settings=settings) as context:
        assert _ledger(context) == tuple(count + len(answered) + len(unanswered) for count in before)
    return len(answered)
