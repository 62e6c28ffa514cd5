import secrets

from harness.server import ADMIN
from harness.small_shop import OFFICE, publish_small_shop
from pickwell.shop.products.service import Products
from pickwell.shop.publishing import Publishing
from pickwell.shop.recommendations.service import Recommendations
from pickwell.web.auth import RateLimits


class Shop:
    """A product of its own on the module's server."""

    def __init__(self, client, folder):
        self.client, self.context = client, client.app.state.context
        self.name = publish_small_shop(self.context, folder, f"small-{secrets.token_hex(4)}").name
        self.context.get(RateLimits).__init__(self.context)

    def order(self, selections=OFFICE, headers=None, **more):
        body = {"product": self.name, "selections": selections, **more}
        return self.client.post("/orders", json=body, headers=headers)

    def change(self, order, step):
        return self.client.post(f"/orders/{order['id']}/{step}", headers=ADMIN)

    def cart(self, selections, **more):
        return self.client.post("/cart", json={"product": self.name, "selections": selections, **more})

    def revise(self, product):
        self.context.get(Publishing).revise(self.live, product, "Revised")

    def listed(self, order):
        return self.client.get(f"/admin/orders?q={order['id']}", headers=ADMIN).json()["orders"][0]

    @property
    def live(self):
        return self.context.get(Products).get(self.name)

    @property
    def taught(self):
        return self.context.get(Recommendations).counts(self.name).real
