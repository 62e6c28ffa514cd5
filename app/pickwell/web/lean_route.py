"""A shortcut through FastAPI for the busiest routes."""

from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class LeanRoute(APIRoute):
    """For `async def route(request, body) -> Response` without dependencies.

    FastAPI's general resolver costs more than a typical search. It still answers every request that is not
    plainly valid, so refusals read the same as on other routes.
    """

    def get_route_handler(self) -> Handler:
        general = super().get_route_handler()
        endpoint = self.endpoint
        model: type[BaseModel] = get_type_hints(endpoint)["body"]

        async def handle(request: Request) -> Response:
            if request.headers.get("content-type") != "application/json":
                return await general(request)
            try:
                body = model.model_validate_json(await request.body())
            except ValidationError:
                return await general(request)
            reply: Response = await endpoint(request, body)
            return reply

        return handle
