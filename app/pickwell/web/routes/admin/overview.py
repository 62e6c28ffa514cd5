"""Orders, revenue, best sellers and stock at a glance."""

from datetime import UTC
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from fastapi import APIRouter, Query, Request

from pickwell.shop.admin.overview import Figures, Overview
from pickwell.web.services import service

MOST_DAYS = 3660

router = APIRouter()
_zones = cache(available_timezones)


@router.get("/admin/overview", summary="Orders and revenue over time, best sellers, and stock that runs out")
def read_overview(
    request: Request,
    product: str | None = None,
    days: Annotated[int, Query(ge=1, le=MOST_DAYS)] = 30,
    zone: Annotated[str, Query(description="Such as Europe/Berlin. An unknown one is UTC.")] = "UTC",
) -> Figures:
    return service(request, Overview).figures(product, days, ZoneInfo(zone) if zone in _zones() else UTC)
