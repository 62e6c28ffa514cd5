"""Counts, times and logs requests."""

import logging
import os
import time
from functools import cache
from http import HTTPMethod, HTTPStatus

from prometheus_client import REGISTRY, Histogram
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pickwell.base.logs import LogSettings

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
ALWAYS_LOGGED = {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN}

logger = logging.getLogger("pickwell.requests")

_durations = Histogram(
    "pickwell_request_duration_seconds",
    "Time from a request's arrival to the end of its reply.",
    ["method", "route", "status"],
    buckets=[0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10],
)
_series = cache(_durations.labels)


def request_metrics() -> Collector:
    """Summed over all workers of this server."""
    if SHARED_FOLDER_VARIABLE in os.environ:
        return MultiProcessCollector(None)  # type: ignore[no-untyped-call]
    return REGISTRY


class Monitoring:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._log_all = LogSettings.load().access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        status = HTTPStatus.INTERNAL_SERVER_ERROR.value

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        started = time.perf_counter()
        try:
            await self._app(scope, receive, send_noting_status)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's pattern, never the path: paths hold order ids, and callers could make endless series.
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        _series(method, route, status).observe(seconds)
        failed = status >= HTTPStatus.INTERNAL_SERVER_ERROR
        if self._log_all or failed or status in ALWAYS_LOGGED:
            fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 2)}
            logger.log(logging.WARNING if failed else logging.INFO, "Request", extra=fields)
