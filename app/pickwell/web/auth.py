"""Who is calling: the admin, a client with an API key, or anybody."""

import hmac
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from pickwell.base import limits
from pickwell.base.access import ADMIN_CLIENT, Access, Caller
from pickwell.base.allowances import network_of
from pickwell.base.context import Context, Service
from pickwell.base.errors import ForbiddenError, UnauthorizedError
from pickwell.base.rate_limit import RateLimit
from pickwell.shop.admin.sessions import Sessions
from pickwell.shop.products.service import LiveProduct, Products
from pickwell.shop.storefront import Storefront
from pickwell.web.services import service

SESSION_COOKIE = "pickwell_admin"
PREVIEW_COOKIE = "pickwell_preview"
CSRF_HEADER = "X-CSRF-Token"

_bearer = HTTPBearer(auto_error=False, description="The admin token or an API key.")


class RateLimits(Service):
    """Counted by the caller's address."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.writes = RateLimit("changes", limits.ANONYMOUS_WRITES_PER_MINUTE)
        self.orders = RateLimit("orders", limits.ANONYMOUS_ORDERS_PER_MINUTE)
        self.quotes = RateLimit("quotes", limits.ANONYMOUS_QUOTES_PER_MINUTE)
        self.logins = RateLimit("failed logins", limits.FAILED_LOGINS_PER_MINUTE)
        self.wrong_tokens = RateLimit("different wrong tokens", limits.WRONG_TOKENS_PER_MINUTE)


def address_of(request: Request) -> str:
    return network_of(request.client.host) if request.client else ""


def refuse_cross_site(request: Request) -> None:
    """Browsers say where a request comes from; other clients send no such header and no cookie unasked."""
    if request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
        raise ForbiddenError("Another site's page cannot make this request.")


async def optional_caller(
    request: Request, credentials: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Caller | None:
    """`None` without a token. A wrong token is refused, never taken for an anonymous call."""
    if credentials is None:
        return None
    caller = service(request, Access).identify(credentials.credentials)
    guesses = service(request, RateLimits).wrong_tokens
    if caller is None:
        # A client that keeps sending one revoked key must not lock the admin out.
        guesses.count_once(address_of(request), credentials.credentials)
        raise UnauthorizedError("The token or API key is wrong or revoked.")
    if caller.is_admin:
        # Or a right guess would stand out. API keys are too long to guess, so they keep working.
        guesses.check(address_of(request))
    return caller


OptionalCaller = Annotated[Caller | None, Depends(optional_caller)]


async def require_client(caller: OptionalCaller) -> Caller:
    if caller is None:
        raise UnauthorizedError("Send the admin token or an API key as 'Authorization: Bearer ...'.")
    return caller


async def visible_product(request: Request, name: str) -> LiveProduct:
    """To a visitor, a hidden product does not exist. A token or the admin's preview sees it."""
    storefront = service(request, Storefront)
    if name not in storefront.site.hidden or not (
        service(request, Sessions).is_preview_pass(request.cookies.get(PREVIEW_COOKIE, ""))
        or await optional_caller(request, await _bearer(request))
    ):
        storefront.require_open(name)
    return service(request, Products).get(name)


def session_cookie(request: Request) -> str | None:
    """The cookie of an open admin session. Queries the database, so keep it off the event loop."""
    cookie = request.cookies.get(SESSION_COOKIE)
    return cookie if cookie and service(request, Sessions).is_open(cookie) else None


async def require_admin(request: Request, caller: OptionalCaller) -> Caller:
    """The admin token, or the session that a login with it opened."""
    if caller is not None:
        if not caller.is_admin:
            raise ForbiddenError("This needs the admin token; an API key is not enough.")
        return caller
    cookie = await run_in_threadpool(session_cookie, request)
    if cookie is None:
        raise UnauthorizedError("Send the admin token as 'Authorization: Bearer ...', or log in at /admin.")
    if request.method != "GET":
        refuse_cross_site(request)
        expected = service(request, Sessions).csrf_token(cookie)
        if not hmac.compare_digest(request.headers.get(CSRF_HEADER, "").encode(), expected.encode()):
            raise ForbiddenError(f"The {CSRF_HEADER} header is missing or out of date. Reload the page.")
    return Caller(ADMIN_CLIENT, is_admin=True)
