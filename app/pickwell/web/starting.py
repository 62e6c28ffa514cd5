"""Holds the port while the server starts, and says what it is doing. It imports little, to open at once."""

import json
import socket
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from string import Template

from pickwell.base.errors import UnavailableError
from pickwell.base.resources import resource_folder

POLL_SECONDS = 0.02


class StartingPage(ThreadingHTTPServer):
    step = "Loading the program"

    def __init__(self, host: str, port: int) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise UnavailableError(f"Cannot listen on {host}:{port}: {error.strerror}") from None
        self.port: int = self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(POLL_SECONDS,), daemon=True).start()

    def server_bind(self) -> None:
        # HTTPServer would also look up the host's name, which can take seconds.
        TCPServer.server_bind(self)

    def close(self) -> None:
        """Frees the port. It may be called again."""
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: StartingPage
    timeout = 5

    def _answer(self) -> None:
        status, detail = HTTPStatus.SERVICE_UNAVAILABLE, f"Pickwell is starting. {self.server.step}."
        if self.path == "/health/live":
            status, kind, body = HTTPStatus.OK, "application/json", json.dumps({"status": "alive"})
        elif self.headers.get("Accept", "").startswith("text/html"):
            page = Template((resource_folder("frontend") / "templates" / "starting.html").read_text("utf-8"))
            kind, body = "text/html; charset=utf-8", page.substitute(detail=detail)
        else:
            problem = {"title": status.phrase, "status": status, "detail": detail, "retry_after": 1}
            kind, body = "application/problem+json", json.dumps(problem)
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Retry-After": "1", "Cache-Control": "no-store"}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body.encode())

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _answer  # noqa: N815

    def log_message(self, *_: object) -> None:
        """Paths may hold secrets, and the log is JSON."""
