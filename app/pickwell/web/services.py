"""How a route reaches a service."""

from collections.abc import Awaitable, Callable

from fastapi import Request

from pickwell.base.context import Context, ServiceT
from pickwell.base.errors import NotFoundError


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


def service(request: Request, kind: type[ServiceT]) -> ServiceT:
    """A plain call, since each FastAPI dependency costs tens of microseconds."""
    return context_of(request).get(kind)


def switched_on(section: str) -> Callable[[Request], Awaitable[None]]:
    """A dependency for the routes of a section that the shop can turn off."""

    async def require(request: Request) -> None:
        if section in context_of(request).switched_off:
            raise NotFoundError(f"This site has no {section}.")

    return require
