"""Puts the routes, middleware and services together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from pickwell.base.context import open_context
from pickwell.base.settings import Settings
from pickwell.shop.services import SERVICES
from pickwell.web.monitoring import Monitoring
from pickwell.web.problems import install_problem_handlers
from pickwell.web.reference import REFUSALS, install_reference, operation_id
from pickwell.web.reply_headers import ReplyHeaders
from pickwell.web.request_limits import RequestLimits
from pickwell.web.routes import (
    admin,
    configurator,
    help,
    movies,
    news,
    operations,
    order_page,
    orders,
    pictures,
    products,
    ratings,
    recommend,
    shop_page,
)
from pickwell.web.static_files import install_static_files

# Routes are tried in this order, so the busiest come first.
FEATURES = (
    configurator,
    recommend,
    products,
    pictures,
    help,
    shop_page,
    orders,
    order_page,
    ratings,
    movies,
    news,
    admin,
    operations,
)


class HeadAsGet:
    """Answers HEAD, which uptime monitors and link checkers send and FastAPI's routes refuse."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The server's own scope still says HEAD, so it leaves the body out.
        await self._app({**scope, "method": "GET"} if scope.get("method") == "HEAD" else scope, receive, send)


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings.load()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with open_context(*SERVICES, settings=settings) as context, context.running(*SERVICES):
            app.state.context = context
            yield

    app = FastAPI(
        title="Pickwell",
        summary="Configure products, and recommend parts, films and news.",
        version=version("pickwell"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        # Pickwell has its own metrics, and FastAPI would look for OpenTelemetry's providers on each request.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        responses=REFUSALS,
        generate_unique_id_function=operation_id,
    )
    install_problem_handlers(app)
    for feature in FEATURES:
        app.include_router(feature.router)
    install_reference(app)
    install_static_files(app)
    app.add_middleware(RequestLimits)
    app.add_middleware(ReplyHeaders, settings=settings)
    if settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=settings.allowed_origins, allow_methods=["*"], allow_headers=["*"]
        )
    app.add_middleware(Monitoring)
    app.add_middleware(HeadAsGet)
    return app
