"""Telling the owner's own systems about an order, as https://www.standardwebhooks.com specifies."""

import hmac
import ssl
import time
from base64 import b64decode, b64encode
from datetime import datetime

import httpx
import msgspec

from pickwell.base.errors import InvalidInputError
from pickwell.base.faults import unreachable_in_words
from pickwell.base.mail import Failure
from pickwell.shop.orders.model import Order
from pickwell.shop.orders.replies import OrderReply

TIMEOUT_SECONDS = 15


class Webhook:
    """The owner gives the address, so unlike a feed's it may be private."""

    def __init__(self, url: str, secret: str) -> None:
        encoded = secret.strip().removeprefix("whsec_")
        try:
            self._key = b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        except ValueError:
            self._key = b""
        if not self._key:
            raise InvalidInputError(
                "PICKWELL_WEBHOOK_URL needs PICKWELL_WEBHOOK_SECRET: whsec_ followed by a key in base64, "
                "such as `openssl rand -base64 32` prints."
            )
        self._url, self._tls = url, ssl.create_default_context()

    def attempt(self, key: str, event: str, moment: datetime, order: Order) -> Failure | None:
        data = OrderReply.of(order).model_dump(mode="json")
        body = msgspec.json.encode({"type": event, "timestamp": moment, "data": data})
        now = str(int(time.time()))
        signature = hmac.digest(self._key, f"{key}.{now}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "webhook-id": key,
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{b64encode(signature).decode()}",
        }
        try:
            with (
                httpx.Client(verify=self._tls, timeout=TIMEOUT_SECONDS, trust_env=False) as client,
                client.stream("POST", self._url, content=body, headers=headers) as reply,
            ):
                if reply.is_success:
                    return None
        except httpx.HTTPError as error:
            return Failure(unreachable_in_words(error, httpx.URL(self._url).host))
        return Failure(f"The receiver answered {reply.status_code}.", reply.status_code == httpx.codes.GONE)
