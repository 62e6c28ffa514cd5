"""A receiver of webhooks on loopback, which takes only those that the reference library verifies."""

import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

from harness.server import free_port

SECRET = f"whsec_{b64encode(b'a key that only the tests use...').decode()}"


class Receiver:
    """It can be stopped and started again. While `is_open` is not set, requests wait for their answer."""

    def __init__(self):
        self.arrived, self.taken, self.status = [], [], 204
        self.is_open, self._port = threading.Event(), free_port()
        self.is_open.set()
        self.settings = {"webhook_url": f"http://127.0.0.1:{self._port}/hook", "webhook_secret": SECRET}

    def __enter__(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                event = Webhook(SECRET).verify(body, dict(self.headers)) | {"id": self.headers["webhook-id"]}
                status = receiver.status
                receiver.arrived.append(event)
                receiver.is_open.wait()
                if status == 204:
                    receiver.taken.append(event)
                self.send_response(status)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self._port), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.is_open.set()
        self._server.shutdown()
        self._server.server_close()

    def events_of(self, order):
        return [event for event in self.taken if event["data"]["id"] == order["id"]]
