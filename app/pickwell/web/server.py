"""Runs the app under uvicorn."""

import socket

import uvicorn

from pickwell.access.service import Access
from pickwell.context import open_context
from pickwell.errors import UnavailableError
from pickwell.features import SERVICES

SHUTDOWN_SECONDS = 20


def serve(host: str, port: int, workers: int) -> None:
    port = _free_port(host, port)
    # Seeding here, and not first in the workers, reports a fault once and as a plain message.
    with open_context(*SERVICES) as context:
        access = context.get(Access)
        if access.admin_token and context.settings.admin_token is None:
            print(f"The admin token is in {access.token_file}")
    print(f"Pickwell is at http://{f'[{host}]' if ':' in host else host}:{port}", flush=True)
    uvicorn.run(
        "pickwell.web.app:create_app",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        access_log=False,
        log_level="warning",
        ws="none",
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )


def _free_port(host: str, port: int) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise UnavailableError(f"Cannot listen on {host}:{port}: {error.strerror}") from None
