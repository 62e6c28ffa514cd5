"""Every failure as `application/problem+json` (RFC 9457)."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict
from sqlalchemy import exc
from starlette.exceptions import HTTPException

from pickwell.errors import SHOWN_CHARACTERS, InvalidInputError, PickwellError, UnavailableError, nearest
from pickwell.web.replies import JsonReply

MEDIA_TYPE = "application/problem+json"

logger = logging.getLogger(__name__)


class Problem(BaseModel):
    model_config = ConfigDict(extra="allow")

    title: str
    status: int
    detail: str
    field: str | None = None
    value: Any = None
    nearest: str | None = None


def problem_reply(error: PickwellError) -> Response:
    headers = {}
    if error.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    if "retry_after" in error.details:
        headers["Retry-After"] = str(error.details["retry_after"])
    return _reply(error.status, error.message, error.details, headers)


def _reply(
    status: int, detail: str, details: Mapping[str, object], headers: Mapping[str, str] | None
) -> Response:
    body = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail, **details}
    return JsonReply(body, status, headers, MEDIA_TYPE)


def _first_fault(error: RequestValidationError) -> InvalidInputError:
    fault = error.errors()[0]
    source, *path = fault["loc"]
    field = ".".join(str(step)[:SHOWN_CHARACTERS] for step in path) or source
    value = fault.get("input")
    if isinstance(value, bytes):
        return InvalidInputError("Send the body as JSON, with 'Content-Type: application/json'.", field=field)
    details: dict[str, object] = {"field": field}
    if isinstance(value, str | int | float):
        details["value"] = value[:SHOWN_CHARACTERS] if isinstance(value, str) else value
    if fault["type"] in ("literal_error", "enum") and isinstance(value, str):
        # Pydantic gives the choices only as prose: 'a', 'b' or 'c'.
        details["nearest"] = nearest(value, fault["ctx"]["expected"].split("'")[1::2])
    return InvalidInputError(f"{field}: {fault['msg']}", **details)


def install_problem_handlers(app: FastAPI) -> None:
    @app.exception_handler(PickwellError)
    async def refused(_: Request, error: PickwellError) -> Response:
        return problem_reply(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return problem_reply(_first_fault(error))

    @app.exception_handler(HTTPException)
    async def not_routed(_: Request, error: HTTPException) -> Response:
        return _reply(error.status_code, error.detail, {}, error.headers)

    @app.exception_handler(exc.OperationalError)
    @app.exception_handler(exc.TimeoutError)
    async def database_down(_: Request, error: Exception) -> Response:
        logger.warning("The database refused a request: %s", getattr(error, "orig", error))
        return problem_reply(UnavailableError("The database does not answer. Try again.", retry_after=1))

    @app.exception_handler(Exception)
    async def crashed(_: Request, __: Exception) -> Response:
        return _reply(HTTPStatus.INTERNAL_SERVER_ERROR, "The server failed; its log has the cause.", {}, None)
