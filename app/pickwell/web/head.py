"""Answers HEAD, which uptime monitors and link checkers send and FastAPI's routes refuse."""

from starlette.types import ASGIApp, Receive, Scope, Send


class HeadAsGet:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The server's own scope still says HEAD, so it leaves the body out.
        await self._app({**scope, "method": "GET"} if scope.get("method") == "HEAD" else scope, receive, send)
