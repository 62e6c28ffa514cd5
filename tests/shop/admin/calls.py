"""Calls that the admin tests share."""

from harness.server import eventually
from harness.small_shop import OFFICE


def outcome(client, reply):
    assert reply.status_code == 202, reply.text
    address = f"/admin/jobs/{reply.json()['id']}"
    return eventually(lambda: (job := client.get(address).json())["state"] != "running" and job)


def preview(client, kind, content, product="small", **query):
    query |= {"kind": kind, "product": product}
    return outcome(client, client.post("/admin/uploads", params=query, content=content))


def apply(client, previewed):
    return outcome(client, client.post(f"/admin/uploads/{previewed['result']['upload']}/apply"))


def price(client, product="small"):
    return client.post("/cart", json={"product": product, "selections": OFFICE}).json()["price"]
