"""The news reader's page and API."""

from fastapi import APIRouter, Depends

from pickwell.web.routes.news import articles, feeds, peers, reader
from pickwell.web.services import switched_on

router = APIRouter(dependencies=[Depends(switched_on("news"))])
for part in (articles, feeds, reader, peers):
    router.include_router(part.router, tags=["News"])
