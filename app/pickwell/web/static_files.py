"""The pages' own files, and Swagger UI's. Nothing is loaded from another host."""

import re
from pathlib import Path, PurePath

from fastapi import FastAPI, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from pickwell.base.resources import resource_folder

# Python asks the system, and Windows' registry often says text/plain, which browsers refuse to use.
_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8"}
# Indentation, and comments that begin a line. No script of the page has a string of several lines.
_UNNEEDED = re.compile(rb"^[ \t]*(?://.*|/\*(?s:.*?)\*/)?", re.MULTILINE)
_COMPACTED = ("configurator", "shared", "base.css")


def _compacted(response: FileResponse) -> Response:
    """A seventh smaller, with every line at its number."""
    content = _UNNEEDED.sub(lambda found: b"\n" * found[0].count(b"\n"), Path(response.path).read_bytes())
    return Response(content, headers={name: response.headers[name] for name in ("etag", "last-modified")})


class RevalidatedFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        if isinstance(response, FileResponse) and PurePath(path).parts[0] in _COMPACTED:
            response = _compacted(response)
        # Otherwise browsers guess a lifetime, and mix old and new modules after an upgrade.
        response.headers["Cache-Control"] = "no-cache"
        if media_type := _TYPES.get(PurePath(path).suffix):
            response.headers["Content-Type"] = media_type
        return response


def install_static_files(app: FastAPI) -> None:
    files = RevalidatedFiles(
        directory=resource_folder("frontend") / "static", packages=[("fastapi_offline", "static")]
    )
    app.mount("/static", GZipMiddleware(files, compresslevel=4), name="static")
