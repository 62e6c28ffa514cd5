"""A running shop lets go of a version once it is replaced."""

import gc
import sys

import pytest

from harness.server import ADMIN, eventually
from pickwell.catalog.stock import with_edits
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing

PART = "cpu", "ryzen-5-5600"
REQUESTS = {
    "/configurator/check": {"selections": {"cpu": PART[1]}, "owned": ["cpu"], "avoid_notes": True},
    "/configurator/complete": {"goal": "fastest"},
    "/recommend/values": {"algorithm": "bayesian_network"},
    "/recommend/configurations": {"budget": 150_000},
    "/recommend/selections": {"text": "a Ryzen with 32 GB for games"},
    "/products/pc/attributes/cpu/options": {"q": "ryzen"},
}
PAGES = ("/", "/help?q=ryzen", "/products/pc", "/admin/products/pc/parts?category=cpu")


@pytest.mark.parametrize("change", [{"price": 9_900}, {"label": "Renamed"}], ids=str)
def test_a_replaced_part_is_freed_without_a_full_collection(fresh_client, change):
    context = fresh_client.app.state.context
    assert all(fresh_client.post(path, json=body).is_success for path, body in REQUESTS.items())
    assert all(fresh_client.get(path, headers=ADMIN).is_success for path in PAGES)
    old = context.get(Products).get("pc").value(PART)
    # As a server does once it has started.
    gc.collect()
    gc.freeze()

    context.get(Publishing).publish(
        "pc", with_edits(context.get(Products).get("pc").product, {PART: change}), "Edited"
    )

    def is_freed():
        gc.collect()
        # One for the variable, and one for the argument.
        return sys.getrefcount(old) <= 2

    eventually(is_freed, 10)
