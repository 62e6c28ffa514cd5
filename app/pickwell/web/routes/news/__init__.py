"""The news reader's page and API."""

from fastapi import APIRouter

from pickwell.web.routes.news import articles, feeds, peers, reader

router = APIRouter()
for part in (articles, feeds, reader, peers):
    router.include_router(part.router, tags=["News"])
