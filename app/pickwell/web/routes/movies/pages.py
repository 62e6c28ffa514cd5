"""The film pages. Their scripts use the same routes as any client."""

from fastapi import APIRouter, Request, Response

from pickwell.movies.service import Movies
from pickwell.web.replies import page
from pickwell.web.routes.movies.schemas import FilmInPath
from pickwell.web.services import service

router = APIRouter(include_in_schema=False)


@router.get("/movies")
async def movies_page(request: Request) -> Response:
    return page(request, "movies/home.html")


@router.get("/movies/{id:path}/page")
def film_page(request: Request, film: FilmInPath) -> Response:
    snapshot = service(request, Movies).snapshot
    return page(request, "movies/film.html", film=snapshot.films[snapshot.find(film)])
