"""The pages' own files, and the API reference at /docs. Nothing is loaded from another host."""

from fastapi import FastAPI, Request, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from pickwell.resources import resource_folder
from pickwell.web.replies import page


class RevalidatedFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Otherwise browsers guess a lifetime, and mix old and new modules after an upgrade.
        response.headers["Cache-Control"] = "no-cache"
        return response


def install_static_files(app: FastAPI) -> None:
    # FastAPI's own page takes Swagger UI from a CDN and starts it inline, which the security policy forbids.
    files = RevalidatedFiles(
        directory=resource_folder("frontend") / "static", packages=[("fastapi_offline", "static")]
    )
    app.mount("/static", GZipMiddleware(files, compresslevel=4), name="static")

    @app.get("/docs", include_in_schema=False)
    async def api_reference(request: Request) -> Response:
        return page(request, "reference.html")
