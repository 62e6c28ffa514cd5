"""Runs the app under uvicorn."""

import gc
import logging.config
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI

from pickwell.base.access import Access
from pickwell.base.context import open_context
from pickwell.base.logs import log_config
from pickwell.base.progress import progress_bar
from pickwell.base.terminal import say
from pickwell.shop.services import SERVICES
from pickwell.web.monitoring import SHARED_FOLDER_VARIABLE
from pickwell.web.starting import StartingPage

SHUTDOWN_SECONDS = 20
# Longer than the 60 s of common proxies, which would otherwise reuse a connection just as it closes.
KEEP_ALIVE_SECONDS = 75
# A worker that compiles the solver on a busy machine is slow to answer its supervisor.
WORKER_SILENCE_SECONDS = 60
# A request waits this long for a thread that loads a new version, each time numpy lets go of the GIL.
THREAD_SWITCH_SECONDS = 0.00005


def serve(host: str, page: StartingPage, workers: int) -> None:
    """Takes the port over from `page` once everything is loaded."""
    # Uvicorn drains the requests under way and then calls this handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    logging.config.dictConfig(log_config())
    port = page.port
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    with ExitStack() as stack:
        starting = stack.enter_context(ExitStack())
        starting.enter_context(progress_bar(f"Starting at {address}; the first time takes about a minute"))
        page.step = "Preparing the database and, the first time, the solver and the demo data"
        # Seeding here, and not first in the workers, reports a fault once and as a plain message.
        with open_context(*SERVICES) as context:
            access = context.get(Access)
            lines = [f"Pickwell is at {address}"]
            if access.admin_token and context.settings.admin_token is None:
                lines.insert(0, f"The admin token is in {access.token_file}")

        page.step = "Loading the products and recommenders"

        def announce() -> None:
            page.close()
            starting.close()
            say("\n".join(lines))

        if workers > 1:
            # Their supervisor binds the port before they load.
            page.close()
            threading.Thread(target=_once_open, args=(host, port, announce), daemon=True).start()
        if workers > 1 and SHARED_FOLDER_VARIABLE not in os.environ:
            os.environ[SHARED_FOLDER_VARIABLE] = stack.enter_context(
                TemporaryDirectory(prefix="pickwell-metrics-")
            )
        uvicorn.run(
            f"{__name__}:worker_app" if workers > 1 else partial(worker_app, announce),
            factory=True,
            host=host,
            port=port,
            workers=workers,
            access_log=False,
            log_config=log_config(),
            http="pickwell.web.header_limit:BoundedProtocol",
            ws="none",
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
            timeout_worker_healthcheck=WORKER_SILENCE_SECONDS,
        )


def worker_app(when_ready: Callable[[], None] = lambda: None) -> FastAPI:
    from pickwell.web.app import create_app

    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    threading.Thread(target=_stop_with_supervisor, name="supervisor", daemon=True).start()
    app = create_app()
    started = app.router.lifespan_context

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with started(app):
            # A full collection would otherwise walk all modules and snapshots in the middle of a request.
            gc.collect()
            gc.freeze()
            when_ready()
            yield

    app.router.lifespan_context = lifespan
    return app


def _stop_with_supervisor() -> None:
    """Workers that outlived a killed supervisor would keep the port from its successor."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _once_open(host: str, port: int, action: Callable[[], None]) -> None:
    """Uvicorn opens the port once a worker has loaded everything."""
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    while True:
        with suppress(OSError), socket.create_connection((reachable, port)):
            break
        time.sleep(0.02)
    action()
