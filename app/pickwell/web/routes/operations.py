"""What an operator's tools ask."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError

from pickwell.base.context import Context
from pickwell.base.errors import UnavailableError
from pickwell.base.watchdog import SILENT
from pickwell.shop.orders.service import Orders
from pickwell.shop.products.service import Products
from pickwell.web.auth import require_client
from pickwell.web.monitoring import request_metrics
from pickwell.web.services import context_of

router = APIRouter(tags=["Operations"])


class Health(BaseModel):
    status: Literal["ready", "alive"]


@router.get("/health", summary="Whether the server is ready")
async def health(request: Request) -> Health:
    """503 while the server is starting, or can store nothing."""
    if fault := context_of(request).watchdog.fault:
        raise UnavailableError(fault, retry_after=1)
    return Health(status="ready")


@router.get("/health/live", summary="Whether the process answers, with or without its database")
async def live() -> Health:
    return Health(status="alive")


class _Metrics:
    def __init__(self, context: Context) -> None:
        self._context = context

    def collect(self) -> Iterator[Metric]:
        yield from request_metrics().collect()
        fault = self._context.watchdog.fault
        yield GaugeMetricFamily("pickwell_database_up", "Whether it answers and can store.", int(not fault))
        products = self._context.get(Products)
        versions = GaugeMetricFamily("pickwell_product_version", "The live version.", labels=["product"])
        for name in products.names():
            versions.add_metric([name], products.get(name).version)
        yield versions
        orders = GaugeMetricFamily("pickwell_orders", "Orders in the database.", labels=["status"])
        with suppress(OperationalError):
            for status, count in self._context.get(Orders).counts().items() if fault != SILENT else ():
                orders.add_metric([status], count)
        yield orders


@router.get(
    "/metrics",
    summary="Metrics in Prometheus's text format",
    dependencies=[Depends(require_client)],
    response_class=PlainTextResponse,
)
def metrics(request: Request) -> Response:
    return Response(generate_latest(_Metrics(context_of(request))), media_type=CONTENT_TYPE_PLAIN_0_0_4)
