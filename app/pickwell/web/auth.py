"""Who is calling: the admin, a client with an API key, or anybody."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from pickwell import limits
from pickwell.access.rate_limit import RateLimit
from pickwell.access.service import Access, Caller
from pickwell.context import Context, Service
from pickwell.errors import ForbiddenError, UnauthorizedError
from pickwell.web.services import service

_bearer = HTTPBearer(auto_error=False, description="The admin token or an API key.")


class RateLimits(Service):
    """Counted by the caller's address."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.writes = RateLimit("changes", limits.ANONYMOUS_WRITES_PER_MINUTE)
        self.orders = RateLimit("orders", limits.ANONYMOUS_ORDERS_PER_MINUTE)
        self.logins = RateLimit("failed logins", limits.FAILED_LOGINS_PER_MINUTE)


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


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
    if caller is None:
        raise UnauthorizedError("The token or API key is wrong or revoked.")
    return caller


OptionalCaller = Annotated[Caller | None, Depends(optional_caller)]


async def require_client(caller: OptionalCaller) -> Caller:
    if caller is None:
        raise UnauthorizedError("Send the admin token or an API key as 'Authorization: Bearer ...'.")
    return caller


async def require_admin(caller: OptionalCaller) -> Caller:
    if caller is None:
        raise UnauthorizedError("Send the admin token as 'Authorization: Bearer ...'.")
    if not caller.is_admin:
        raise ForbiddenError("This needs the admin token; an API key is not enough.")
    return caller
