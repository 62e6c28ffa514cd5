"""The film routes."""

from fastapi import APIRouter, Depends

from pickwell.web.routes.movies import admin, films, lists, own, pages
from pickwell.web.services import switched_on

router = APIRouter(tags=["Movies"], dependencies=[Depends(switched_on("films"))])
# An id may hold a slash, so the route that ends in one is in the last of these.
for _part in (lists, pages, own, admin, films):
    router.include_router(_part.router)
