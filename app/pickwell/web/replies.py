"""JSON and HTML replies."""

from typing import Any

import msgspec
from fastapi import Request, Response
from fastapi.templating import Jinja2Templates
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pickwell.base.resources import resource_folder
from pickwell.shop.storefront import Storefront
from pickwell.web.services import service

_encode = msgspec.json.Encoder().encode

templates = Jinja2Templates(
    env=Environment(
        loader=FileSystemLoader(resource_folder("frontend") / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
)
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
CSV = "text/csv"


class JsonReply(Response):
    """Encodes dicts, dataclasses and `msgspec.Raw` directly.

    FastAPI does not validate a returned `Response`, which halves the cost of a large reply. The route
    still declares its `response_model`, and the tests check replies against it.
    """

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return _encode(content)


def page(request: Request, template: str, status_code: int = 200, **values: object) -> Response:
    site = service(request, Storefront).site
    return templates.TemplateResponse(request, template, {"site": site, **values}, status_code=status_code)


def attachment(filename: str) -> dict[str, str]:
    """Headers for a name that needs no quoting."""
    return {"Content-Disposition": f'attachment; filename="{filename}"', "Cache-Control": "no-store"}


def file_reply(media_type: str) -> dict[int | str, dict[str, object]]:
    """For a route's `responses`."""
    return {200: {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}}
