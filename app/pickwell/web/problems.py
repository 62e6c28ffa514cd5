"""Every failure as `application/problem+json` (RFC 9457), or as a page when a browser opens the address."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict
from sqlalchemy import exc
from starlette.exceptions import HTTPException

from pickwell.base.errors import (
    SHOWN_CHARACTERS,
    InvalidInputError,
    NotFoundError,
    PickwellError,
    UnavailableError,
    nearest,
    unknown,
)
from pickwell.base.faults import invalid_in_words
from pickwell.base.watchdog import FULL, fault_of
from pickwell.shop.storefront import Storefront
from pickwell.web.replies import JsonReply, page
from pickwell.web.services import context_of, service

MEDIA_TYPE = "application/problem+json"
_SECTIONS = {"movies": "Find a film", "news": "Read the news", "admin": "Go to the admin pages"}
_SEND_JSON = "Send the body as JSON, with 'Content-Type: application/json'."

logger = logging.getLogger(__name__)


class Problem(BaseModel):
    model_config = ConfigDict(extra="allow")

    title: str
    status: int
    detail: str
    field: str | None = None
    value: Any = None
    nearest: str | None = None


def problem_reply(request: Request, error: PickwellError) -> Response:
    headers = {}
    if error.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    if "retry_after" in error.details:
        headers["Retry-After"] = str(error.details["retry_after"])
    return _reply(request, error.status, error.message, error.details, headers)


def _reply(
    request: Request, status: int, detail: str, details: Mapping[str, object], headers: Mapping[str, str]
) -> Response:
    if _is_browsing(request):
        reply = _refusal_page(request, status, detail)
        reply.headers.update(headers)
        return reply
    body = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail, **details}
    return JsonReply(body, status, headers, MEDIA_TYPE)


def _is_browsing(request: Request) -> bool:
    # Java's HTTP client also asks for text/html first, but not for XHTML next, as browsers do.
    return request.headers.get("accept", "").startswith("text/html,application/xhtml+xml")


def _refusal_page(request: Request, status: int, message: str) -> Response:
    section = request.scope["path"].split("/")[1]
    if (
        section in _SECTIONS
        and {"movies": "films"}.get(section, section) not in context_of(request).switched_off
    ):
        ways_on = [(f"/{section}", _SECTIONS[section])]
    else:
        ways_on = [
            (f"/?{urlencode({'product': live.name})}", f"Configure {live.product.label}")
            for live in service(request, Storefront).open_products()
        ]
    heading = "This page does not exist" if status == HTTPStatus.NOT_FOUND else "This page is not available"
    return page(request, "refused.html", status, heading=heading, message=message, ways_on=ways_on)


def install_problem_handlers(app: FastAPI) -> None:
    @app.exception_handler(PickwellError)
    async def refused(request: Request, error: PickwellError) -> Response:
        return problem_reply(request, error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return problem_reply(request, _first_fault(request, error))

    @app.exception_handler(HTTPException)
    async def not_routed(request: Request, error: HTTPException) -> Response:
        if error.status_code == HTTPStatus.NOT_FOUND:
            if _is_browsing(request):
                return _refusal_page(request, error.status_code, "Check the address, or start again here.")
            return problem_reply(request, await run_in_threadpool(_unknown_path, request))
        detail = error.detail
        if error.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            detail = f"This route does not take {request.method}. /docs lists the methods of each."
        return _reply(request, error.status_code, detail, {}, error.headers or {})

    @app.exception_handler(exc.OperationalError)
    @app.exception_handler(exc.InternalError)
    @app.exception_handler(exc.TimeoutError)
    async def database_down(request: Request, error: Exception) -> Response:
        if isinstance(error, exc.InternalError) and fault_of(error) != FULL:
            raise error
        logger.warning("The database refused a request: %s", getattr(error, "orig", error))
        return problem_reply(request, UnavailableError(f"{fault_of(error)} Try again.", retry_after=1))

    @app.exception_handler(Exception)
    async def crashed(request: Request, _: Exception) -> Response:
        detail = "The server failed; its log has the cause."
        return _reply(request, HTTPStatus.INTERNAL_SERVER_ERROR, detail, {}, {})


def _unknown_path(request: Request) -> NotFoundError:
    """Describing the API takes a moment the first time, so keep this off the event loop."""
    path = request.scope["path"][:SHOWN_CHARACTERS]
    routes = request.app.openapi()["paths"]
    below = [route for route in routes if route.startswith(f"{path.rstrip('/')}/")]
    closest = nearest(path, below or routes)
    hint = f"Below it are {', '.join(below)}." if below else f"The nearest route is {closest}."
    return NotFoundError(f"There is nothing at {path}. {hint}", field="path", value=path, nearest=closest)


def _first_fault(request: Request, error: RequestValidationError) -> PickwellError:
    # A mistyped field is also a missing one, and the first is the better explanation.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    source, *path = fault["loc"]
    field = ".".join(str(step)[:SHOWN_CHARACTERS] for step in path) or source
    value = fault.get("input")
    if isinstance(value, bytes) or (field == "body" and fault["type"] == "missing"):
        return InvalidInputError(_SEND_JSON, field=field)
    if fault["type"] == "extra_forbidden" and source == "body" and len(path) == 1:
        model = request.scope["route"].body_field.field_info.annotation
        return unknown("field", field, field, getattr(model, "model_fields", ()))
    details: dict[str, object] = {"field": field}
    if isinstance(value, str | int | float):
        details["value"] = value[:SHOWN_CHARACTERS] if isinstance(value, str) else value
    if fault["type"] in ("literal_error", "enum") and isinstance(value, str):
        # Pydantic gives the choices only as prose: 'a', 'b' or 'c'.
        details["nearest"] = nearest(value, fault["ctx"]["expected"].split("'")[1::2])
    return InvalidInputError(invalid_in_words(fault, path), **details)
