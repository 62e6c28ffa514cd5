import numpy as np
import pytest

from harness.server import ADMIN
from harness.small_shop import OFFICE
from pickwell.base.context import open_context
from pickwell.shop.products.service import Products
from pickwell.shop.recommendations.service import Recommendations
from tests.shop.orders.shop import Shop

WITH_DISK = OFFICE | {"drive": "hdd"}


@pytest.fixture
def shop(client, tmp_path):
    return Shop(client, tmp_path)


def rate(shop, order, rating, **more):
    return shop.client.put(f"/orders/{order['id']}/rating", json={"rating": rating, **more})


def bought(shop, selections, *ratings):
    orders = [shop.order(selections, ADMIN).json() for _ in ratings]
    for order, rating in zip(orders, ratings, strict=True):
        rate(shop, order, rating).raise_for_status()
    return orders


def shown(shop):
    return shop.client.get(f"/products/{shop.name}/ratings").json()


def of_build(shop, selections):
    return shop.client.post(f"/products/{shop.name}/ratings", json={"selections": selections}).json()[
        "rating"
    ]


def test_only_a_confirmed_order_is_rated_and_only_from_one_to_five(shop):
    order = shop.order().json()
    assert rate(shop, order, 5).status_code == 409
    shop.change(order, "confirm")
    assert [rate(shop, order, rating).status_code for rating in (0, 6, 4.5, True, 5)] == [422] * 4 + [200]
    assert rate(shop, {"id": order["reference"]}, 5).status_code == 404
    shop.change(order, "cancel")
    assert rate(shop, order, 5).status_code == 409


def test_averages_show_from_five_ratings_up(shop):
    first, *_ = bought(shop, OFFICE, 1, 4, 4, 5)
    rate(shop, first, 3)
    assert (shown(shop)["overall"], shown(shop)["values"], of_build(shop, OFFICE)) == (None, {}, None)
    bought(shop, WITH_DISK | {"second_drive": "hdd"}, 2)
    five = {"average": 3.6, "count": 5}
    assert shown(shop)["values"] == {"cpu": {"slow": five}, "board": {"007": five}}
    assert of_build(shop, OFFICE) is None

    bought(shop, OFFICE | {"use": "games"}, 5)
    assert (
        of_build(shop, OFFICE) == shown(shop)["values"]["second_drive"]["ssd"] == {"average": 4.2, "count": 5}
    )
    assert (shown(shop)["overall"], of_build(shop, WITH_DISK)) == ({"average": 3.8, "count": 6}, None)
    shop.change(first, "cancel")
    assert (shown(shop)["overall"], of_build(shop, OFFICE)) == ({"average": 4.0, "count": 5}, None)


def test_a_comment_waits_for_the_admin_each_time_that_it_changes(shop):
    def approve(comment):
        body = {"comment": comment, "state": "approved"}
        return shop.client.put(f"/admin/orders/{order['id']}/comment", json=body, headers=ADMIN).status_code

    def comments():
        return [(each["rating"], each["comment"]) for each in shown(shop)["comments"]]

    order = shop.order(OFFICE, ADMIN).json()
    rate(shop, order, 5, comment="Quiet.")
    waiting = shop.client.get("/admin/ratings?state=waiting", headers=ADMIN).json()["ratings"]
    assert (waiting[0]["comment"], comments()) == ("Quiet.", [])
    assert (approve("Quiet."), comments()) == (200, [(5, "Quiet.")])
    assert order["reference"] not in str(shown(shop))
    rate(shop, order, 4, comment="Quiet.")
    assert comments() == [(4, "Quiet.")]
    rate(shop, order, 4, comment="Visit my site.")
    assert (approve("Quiet."), comments()) == (409, [])
    approve("Visit my site.")
    shop.client.delete(f"/admin/orders/{order['id']}/customer", headers=ADMIN)
    assert comments() == []
    assert "my site" not in shop.client.get(f"/orders/{order['id']}/page").text


def test_a_badly_rated_order_counts_for_less_on_every_replica(shop):
    def best():
        asked = {"product": shop.name, "selections": {"cpu": "slow"}, "attributes": ["drive"]}
        replies = (
            shop.client.post("/recommend/values", json=asked | {"algorithm": a})
            for a in ("auto", "bayesian_network")
        )
        return {reply.json()["attributes"]["drive"][0]["value"] for reply in replies}

    def weights(context):
        return context.get(Recommendations).recommender(context.get(Products).get(shop.name)).orders.weights

    bought(shop, OFFICE, *[5] * 20)
    disks = bought(shop, WITH_DISK, *[3] * 40)
    assert best() == {"hdd"}
    for order in disks:
        rate(shop, order, 1)
    assert (best(), shop.taught) == ({"ssd"}, 60)
    with open_context(settings=shop.context.settings) as replica:
        np.testing.assert_allclose(weights(replica), weights(shop.context))
    for order in disks[:20]:
        shop.change(order, "cancel")
    for order in disks[20:]:
        rate(shop, order, 4)
    np.testing.assert_allclose(*weights(shop.context))
