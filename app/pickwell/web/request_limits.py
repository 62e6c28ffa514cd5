"""Refuses oversized and unstorable input before any route sees it."""

import re
from http import HTTPStatus

import msgspec
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pickwell import limits
from pickwell.errors import InvalidInputError, PickwellError, TooLargeError
from pickwell.web.problems import problem_reply

# PostgreSQL cannot store NUL in text.
_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")
_NUL_MESSAGE = "Text must not contain the NUL character."


class RequestLimits:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                receive = await _checked(scope, receive)
            except PickwellError as error:
                await problem_reply(error)(scope, receive, send)
                return
        await self._app(scope, receive, send)


async def _checked(scope: Scope, receive: Receive) -> Receive:
    if "\0" in scope["path"] or b"%00" in scope["query_string"]:
        raise InvalidInputError(_NUL_MESSAGE)
    if scope["method"] in ("GET", "HEAD"):
        return receive
    headers = Headers(scope=scope)
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    is_json = media_type.endswith("json")
    is_form = media_type == "application/x-www-form-urlencoded"
    limit = limits.REQUEST_BYTES if is_json or is_form else limits.UPLOAD_BYTES
    if int(headers.get("content-length", 0)) > limit:
        raise _too_large(limit)
    return await _read_json(receive, limit) if is_json else _counting(receive, limit)


def _too_large(limit: int) -> TooLargeError:
    return TooLargeError(f"The request is larger than the limit of {limit:,} bytes.")


def _counting(receive: Receive, limit: int) -> Receive:
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            # FastAPI turns any other exception raised while it reads a body into a 400.
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, _too_large(limit).message)
        return message

    return counted


async def _read_json(receive: Receive, limit: int) -> Receive:
    """Read the body now, and refuse what Python's parser lets through: NaN and lone surrogates."""
    body = bytearray()
    more = True
    while more:
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
        if len(body) > limit:
            raise _too_large(limit)
    try:
        msgspec.json.decode(body or b"null")
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InvalidInputError(f"The body is not valid JSON: {error}", field="body") from None
    if b"\\u0000" in body and _ESCAPED_NUL.search(body):
        raise InvalidInputError(_NUL_MESSAGE, field="body")
    waiting = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
