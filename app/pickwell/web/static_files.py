"""The pages' own files, and Swagger UI's. Nothing is loaded from another host."""

from fastapi import FastAPI, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from pickwell.base.resources import resource_folder


class RevalidatedFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Otherwise browsers guess a lifetime, and mix old and new modules after an upgrade.
        response.headers["Cache-Control"] = "no-cache"
        return response


def install_static_files(app: FastAPI) -> None:
    files = RevalidatedFiles(
        directory=resource_folder("frontend") / "static", packages=[("fastapi_offline", "static")]
    )
    app.mount("/static", GZipMiddleware(files, compresslevel=4), name="static")
