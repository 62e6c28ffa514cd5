"""Refuses oversized and unstorable input before any route sees it."""

import re
from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar

import msgspec
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pickwell.base import limits
from pickwell.base.errors import InvalidInputError, PickwellError, TooLargeError
from pickwell.web.problems import problem_reply

# PostgreSQL cannot store NUL in text.
_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_NUL_MESSAGE = "Text must not contain the NUL character."
_BODY_LIMITS: dict[object, int] = {}

Endpoint = TypeVar("Endpoint")


def body_limit(most_bytes: int) -> Callable[[Endpoint], Endpoint]:
    """Gives a route a limit of its own, in place of `REQUEST_BYTES`. JSON never gets a higher one."""

    def register(endpoint: Endpoint) -> Endpoint:
        _BODY_LIMITS[endpoint] = most_bytes
        return endpoint

    return register


class RequestLimits:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                receive = await _checked(scope, receive)
            except PickwellError as error:
                await problem_reply(Request(scope), error)(scope, receive, send)
                return
        await self._app(scope, receive, send)


async def _checked(scope: Scope, receive: Receive) -> Receive:
    if "\0" in scope["path"] or b"%00" in scope["query_string"]:
        raise InvalidInputError(_NUL_MESSAGE)
    if scope["method"] == "GET":
        return receive
    headers = Headers(scope=scope)
    declared = int(headers.get("content-length", 0))
    if headers.get("content-type", "").partition(";")[0].strip().lower().endswith("json"):
        receive = await _read_json(receive, declared)
    return _counting(scope, receive, declared)


def _too_large(limit: int) -> TooLargeError:
    return TooLargeError(f"The request is larger than the limit of {limit:,} bytes.")


def _counting(scope: Scope, receive: Receive, declared: int) -> Receive:
    received = 0

    def check(size: int) -> None:
        # The route is known by the time that it reads.
        limit = _BODY_LIMITS.get(scope.get("endpoint"), limits.REQUEST_BYTES)
        if size > limit:
            # FastAPI turns any other exception raised while it reads a body into a 400.
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, _too_large(limit).message)

    async def counted() -> Message:
        nonlocal received
        check(declared)
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return counted


def _has_too_many_values(decoded: object) -> bool:
    values = [decoded]
    for value in values:
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
            if len(values) > limits.REQUEST_VALUES:
                return True
    return False


async def _read_json(receive: Receive, declared: int) -> Receive:
    """Read the body now, and refuse what Python's parser lets through: NaN and lone surrogates."""
    body = bytearray()
    more = True
    while more and max(declared, len(body)) <= limits.REQUEST_BYTES:
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
    if max(declared, len(body)) > limits.REQUEST_BYTES:
        raise _too_large(limits.REQUEST_BYTES)
    try:
        decoded = msgspec.json.decode(body or b"null")
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InvalidInputError(f"The body is not valid JSON: {error}", field="body") from None
    # Pydantic reports every bad value, at about 2 KB each. A value takes at least two bytes.
    if len(body) > 2 * limits.REQUEST_VALUES and _has_too_many_values(decoded):
        raise TooLargeError(f"The body holds more than the limit of {limits.REQUEST_VALUES:,} values.")
    if b"\\u0000" in body and _ESCAPED_NUL.search(body):
        raise InvalidInputError(_NUL_MESSAGE, field="body")
    waiting = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
