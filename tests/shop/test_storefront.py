import re

import pytest

from harness.server import ADMIN
from harness.small_shop import OFFICE, publish_small_shop
from pickwell.shop.admin.sessions import Sessions
from pickwell.web.theme import stylesheet

BROWSER = {"Accept": "text/html,application/xhtml+xml"}


def change(client, **settings):
    reply = client.patch("/admin/shop", json=settings, headers=ADMIN)
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_an_owner_makes_the_site_their_own(fresh_client, tmp_path):
    client = fresh_client
    publish_small_shop(client.app.state.context, tmp_path)
    assert "product=bike" in client.get("/?product=small").text
    own = {"name": "Bits & <b>", "colour": "#ffdd00", "home": "small", "demos": False, "films": False}
    assert change(client, **own, news=False).items() >= own.items()

    page = client.get("/").text
    assert "Configure your Small PC · Bits &amp; &lt;b&gt;" in page
    assert not re.search(r"Pickwell|\?product=|/movies|/news|/docs", page)
    assert "--accent" in client.get(re.search(r"/theme/\w+\.css", page)[0]).text
    assert [product["id"] for product in client.get("/products").json()["products"]] == ["small"]
    for address in ("/?product=pc", "/movies", "/news", "/news/feeds"):
        refusal = client.get(address, headers=BROWSER)
        assert refusal.status_code == 404
        assert re.findall(r'class="button" href="(.*?)"', refusal.text) == ["/?product=small"]
    assert "Only you see this page" in client.get("/admin/products/pc/page", headers=ADMIN).text
    assert client.get("/admin/products/pc/page").status_code == 401

    change(client, demos=True, news=True)
    assert [client.get(address).status_code for address in ("/?product=pc", "/news", "/movies")] == [
        200,
        200,
        404,
    ]


def test_a_hidden_product_takes_no_orders_and_a_deleted_one_keeps_them(fresh_client, tmp_path):
    client, context = fresh_client, fresh_client.app.state.context
    publish_small_shop(context, tmp_path)
    change(client, home="small")
    body = {"product": "small", "selections": OFFICE}
    pending, sold = (client.post("/orders", json=body, headers=headers).json() for headers in ({}, ADMIN))

    client.put("/admin/products/small/visibility", json={"hidden": True}, headers=ADMIN)
    assert "Small PC" not in client.get("/").text
    assert [client.post(route, json=body).status_code for route in ("/orders", "/cart")] == [404, 404]

    assert client.delete("/admin/products/small", headers=ADMIN).status_code == 204
    assert client.get("/products/small").status_code == 404
    assert client.get("/admin/orders", headers=ADMIN).json()["total"] == 2
    assert client.get(f"/orders/{sold['id']}").json()["price"] == sold["price"]
    assert client.post(f"/orders/{pending['id']}/confirm", headers=ADMIN).status_code == 409
    assert client.post(f"/orders/{sold['id']}/cancel", headers=ADMIN).json()["status"] == "cancelled"

    assert publish_small_shop(context, tmp_path).version == 2
    again = client.get("/admin/products/small", headers=ADMIN).json()
    assert (again["hidden"], again["is_home"], [v["number"] for v in again["versions"]]) == (
        False,
        False,
        [2],
    )
    assert (
        client.post("/admin/products/small/rollback", json={"version": 1}, headers=ADMIN).status_code == 404
    )


def test_only_a_token_or_the_admins_preview_sees_a_hidden_product(client):
    fillings = {"product": "bike", "attribute": "frame", "id": "attribute:frame"}
    bodies = {"values": {}, "retired": {}, "options": {}, "ratings": {}, "selections": {"text": "light"}}
    routes = [
        (method.upper(), path)
        for path, methods in client.get("/openapi.json").json()["paths"].items()
        for method in methods
        if path.startswith(("/products/", "/help", "/configurator/"))
        or path in ("/recommend/values", "/recommend/configurations", "/recommend/selections")
    ]

    def statuses(headers=None):
        def status(method, path):
            body = bodies.get(path.rpartition("/")[2], {}) | ({} if "{" in path else {"product": "bike"})
            query = {"product": "bike"} if path.startswith("/help") else {}
            address = path.format(**fillings)
            return client.request(method, address, json=body, params=query, headers=headers).status_code

        return {status(*route) for route in routes}

    client.put("/admin/products/bike/visibility", json={"hidden": True}, headers=ADMIN)
    assert len(routes) >= 16
    assert (statuses(), statuses(ADMIN)) == ({404}, {200})
    assert "bike" not in client.get("/products/bikr").text
    sessions = client.app.state.context.get(Sessions)
    for stale in (sessions.preview_pass(expiry=1), f"9{sessions.preview_pass()}", "x"):
        assert statuses({"Cookie": f"pickwell_preview={stale}"}) == {404}
    client.get("/admin/products/bike/page", headers=ADMIN)
    assert statuses() == {200}
    client.delete("/admin/session", headers=ADMIN)
    assert statuses() == {404}
    client.put("/admin/products/bike/visibility", json={"hidden": False}, headers=ADMIN)


def test_an_embed_on_a_site_that_is_not_allowed_says_how_to_allow_it(client):
    def framed_by(reply):
        return reply.headers["content-security-policy"].partition("frame-ancestors ")[2]

    refusal = client.get("/?embed=https://shop.example")
    assert (refusal.status_code, framed_by(refusal)) == (403, "*")
    assert "<code>https://shop.example</code>" in refusal.text
    assert not re.search("<button|<script|<form", refusal.text)
    assert (
        client.patch("/admin/shop", json={"origins": ["https://a.example *"]}, headers=ADMIN).status_code
        == 422
    )
    change(client, origins=["https://Shop.example/"])
    assert framed_by(client.get("/?embed=https://shop.example")) == "'self' https://shop.example"


@pytest.mark.parametrize(
    ("colour", "light", "dark"), [("#000000", "#000000", "#8"), ("#ffffff", "#6", "#ffffff")]
)
def test_a_colour_is_kept_where_it_can_be_read_and_shaded_where_not(colour, light, dark):
    assert re.search(rf"--accent: light-dark\({light}\w*, {dark}\w*\)", stylesheet(colour))
