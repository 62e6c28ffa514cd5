"""The admin pages and the routes behind them."""

from fastapi import APIRouter, Depends, Response

from pickwell.web.auth import require_admin
from pickwell.web.routes.admin import (
    genesis,
    jobs,
    keys,
    orders,
    overview,
    parts,
    pictures,
    products,
    session,
    storefront,
    uploads,
)


async def _never_cached(response: Response) -> None:
    response.headers["Cache-Control"] = "no-store"


router = APIRouter(tags=["Admin"])
router.include_router(session.router)
for _area in (overview, storefront, products, parts, pictures, uploads, jobs, orders, genesis, keys):
    router.include_router(_area.router, dependencies=[Depends(require_admin), Depends(_never_cached)])
