"""Whose films and news a request is about: a visitor's by cookie, or those of a client's own user."""

import re
import secrets
from typing import Annotated

from fastapi import Depends, Query, Request

from pickwell.base import limits
from pickwell.base.access import client_user, visitor_user
from pickwell.base.allowances import Source, Sources
from pickwell.base.errors import InvalidInputError, UnauthorizedError
from pickwell.web.auth import OptionalCaller, RateLimits, address_of, refuse_cross_site
from pickwell.web.reply_headers import SET_COOKIE
from pickwell.web.services import service

COOKIE = "pickwell_visitor"
COOKIE_SECONDS = 400 * 24 * 3600  # The most that browsers keep one.
COOKIE_BYTES = 32
_WELL_FORMED = re.compile(r"[A-Za-z0-9_-]{32,100}")

_UserId = Annotated[
    str | None,
    Query(
        min_length=1,
        max_length=limits.ID_CHARACTERS,
        description="With an API key or the admin token: your own id for the user.",
    ),
]


def _visitor(request: Request, cookie: str) -> str:
    """Sends the cookie with each reply, so that it runs out only after a long absence."""
    header = f"{COOKIE}={cookie}; Max-Age={COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
    setattr(request.state, SET_COOKIE, header)
    return visitor_user(cookie)


async def optional_user(request: Request, caller: OptionalCaller, user: _UserId = None) -> str | None:
    """The user's stored id, or `None` for one who is not known yet."""
    if user is not None:
        if caller is None:
            raise UnauthorizedError("Naming a user takes an API key or the admin token.", field="user")
        return client_user(caller.client, user)
    cookie = request.cookies.get(COOKIE, "")
    return _visitor(request, cookie) if _WELL_FORMED.fullmatch(cookie) else None


OptionalUser = Annotated[str | None, Depends(optional_user)]


async def current_user(request: Request, caller: OptionalCaller, known: OptionalUser) -> str:
    """As `optional_user`, but a new visitor gets a cookie, and anonymous writes are rate-limited."""
    if caller is None and request.method != "GET":
        refuse_cross_site(request)
        service(request, RateLimits).writes.count(address_of(request))
    if known is not None:
        return known
    if caller is not None:
        raise InvalidInputError("With a token, name the user in the query: ?user=ID.", field="user")
    return _visitor(request, secrets.token_urlsafe(COOKIE_BYTES))


CurrentUser = Annotated[str, Depends(current_user)]


def current_source(request: Request, caller: OptionalCaller) -> Source:
    """Whose allowance pays for what the request stores. It may query, so it is not `async`."""
    return None if caller else service(request, Sources).of(address_of(request))


CurrentSource = Annotated[Source, Depends(current_source)]
