"""Security headers on every reply, and the cookies."""

from collections.abc import Mapping
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pickwell.base.settings import Settings

SET_COOKIE = "set_cookie"
"""The key in `request.state` of a cookie to send, whatever reply the route returns."""

FRAMED_BY = "framed_by"
"""The key in `request.state` of the sites that may frame the reply. By default, none may."""

OUTSIDE_PICTURES = "outside_pictures"
"""The key in `request.state` of whether the page may show pictures from https sites, which may redirect."""

# A proxy that kept such a reply would hand one visitor's identity to the next.
_PRIVATE = (b"cache-control", b"private, no-store")


def _headers(state: Mapping[str, Any]) -> list[tuple[bytes, bytes]]:
    frame_ancestors = " ".join(state.get(FRAMED_BY, ["'none'"]))
    pictures = "'self' data: https:" if state.get(OUTSIDE_PICTURES) else "'self' data:"
    policy = (
        f"default-src 'self'; img-src {pictures}; object-src 'none'; base-uri 'none'; "
        f"form-action 'self'; frame-ancestors {frame_ancestors}"
    )
    return [
        (b"content-security-policy", policy.encode()),
        (b"x-content-type-options", b"nosniff"),
        (b"referrer-policy", b"same-origin"),
    ]


class ReplyHeaders:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._plain = _headers({})
        self._is_https = (settings.public_url or "").startswith("https:")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                state = scope.get("state", {})
                extra = _headers(state) if FRAMED_BY in state or OUTSIDE_PICTURES in state else self._plain
                message["headers"] = [*message.get("headers", ()), *extra]
                if cookie := state.get(SET_COOKIE):
                    message["headers"].extend([(b"set-cookie", cookie.encode()), _PRIVATE])
                if self._is_https or scope["scheme"] == "https":
                    message["headers"] = [
                        (name, value + b"; Secure" if name == b"set-cookie" else value)
                        for name, value in message["headers"]
                    ]
            await send(message)

        await self._app(scope, receive, send_with_headers)
