"""How a route reaches a service."""

from fastapi import Request

from pickwell.base.context import Context, ServiceT


def context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


def service(request: Request, kind: type[ServiceT]) -> ServiceT:
    """A plain call, since each FastAPI dependency costs tens of microseconds."""
    return context_of(request).get(kind)
